"""Converting values and asking for their types. As in Sprig, what is not a number converts to 0."""

import math

from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.numeric import MAX_INT, MIN_INT, fits, parse_digits, parse_float, parse_integer, wrap
from webhook.core.gotemplate.printing import show
from webhook.core.gotemplate.values import Int, Int64, Strings, Value, deep_equal, kind_name, type_name


def integer(budget: Budget, value: Value) -> int:
    budget.spend(3)
    if type(value) is float:
        # Go leaves the result for a float out of range to the processor. This is amd64's.
        return int(value) if math.isfinite(value) and fits(int(value)) else MIN_INT
    if isinstance(value, int):
        return wrap(value)
    if type(value) is not str:
        return 0
    _pay_for_parsing(budget, value)
    whole, _, fraction = value.rpartition(".")
    number = parse_integer(whole if whole and fraction and not fraction.strip("0") else value)
    return number if number is not None and fits(number) else 0


def _pay_for_parsing(budget: Budget, text: str) -> None:
    budget.spend(6 + len(text) // 3)


@function("int")
def to_int(budget: Budget, value: Value) -> Int:
    return Int(integer(budget, value))


@function("int64")
def to_int64(budget: Budget, value: Value) -> Int64:
    return Int64(integer(budget, value))


@function("float64")
def to_float(budget: Budget, value: Value) -> float:
    if type(value) is str:
        _pay_for_parsing(budget, value)
        number = parse_float(value)
        return 0.0 if number is None else number
    return float(value) if isinstance(value, int | float) else 0.0


def decimal_integer(budget: Budget, text: str) -> int:
    _pay_for_parsing(budget, text)
    return max(MIN_INT, min(parse_digits(text, 10) or 0, MAX_INT))


@function("atoi")
def atoi(budget: Budget, text: str) -> Int:
    return Int(decimal_integer(budget, text))


@function("toDecimal")
def from_octal(budget: Budget, value: Value) -> Int64:
    text = show(budget, value)
    _pay_for_parsing(budget, text)
    number = parse_digits(text, 8) or 0
    return Int64(number if fits(number) else 0)


@function("toString")
def to_string(budget: Budget, value: Value) -> Value:
    return show(budget, value)


@function("toStrings", steps=8)
def to_strings(budget: Budget, value: Value) -> Strings:
    if isinstance(value, Strings):
        return value
    items = value if isinstance(value, list) else [value]
    budget.allocate_objects(len(items))
    return Strings(show(budget, item) for item in items if item is not None)


function("typeOf")(type_name)
function("kindOf")(kind_name)


@function("typeIs")
def type_is(name: str, value: Value) -> bool:
    return type_name(value) == name


@function("typeIsLike")
def type_is_like(name: str, value: Value) -> bool:
    return type_name(value) in (name, f"*{name}")


@function("kindIs")
def kind_is(name: str, value: Value) -> bool:
    return kind_name(value) == name


@function("deepEqual")
def deeply_equal(budget: Budget, left: Value, right: Value) -> bool:
    return deep_equal(budget, left, right)
