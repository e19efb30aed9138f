"""Arithmetic. Integers wrap at 64 bits. Floats are computed in decimal, as Sprig does, so 0.1 + 0.2 is 0.3."""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.functions.conversion import decimal_integer, integer, to_float
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.numeric import wrap
from webhook.core.gotemplate.values import Int, Int64, Ints, Value

_DIVISION_SCALE = 10**16


@function("add", steps=8)
def add(budget: Budget, *values: Value) -> Int64:
    return Int64(wrap(sum(integer(budget, value) for value in values)))


@function("add1")
def increment(budget: Budget, value: Value) -> Int64:
    return Int64(wrap(integer(budget, value) + 1))


@function("sub")
def subtract(budget: Budget, left: Value, right: Value) -> Int64:
    return Int64(wrap(integer(budget, left) - integer(budget, right)))


@function("mul", steps=8)
def multiply(budget: Budget, first: Value, *others: Value) -> Int64:
    product = integer(budget, first)
    for other in others:
        product = wrap(product * integer(budget, other))
    return Int64(product)


@function("div", steps=8)
def divide(budget: Budget, left: Value, right: Value) -> Int64:
    return Int64(wrap(_quotient(integer(budget, left), integer(budget, right))))


@function("mod", steps=8)
def remainder(budget: Budget, left: Value, right: Value) -> Int64:
    dividend, divisor = integer(budget, left), integer(budget, right)
    return Int64(dividend - divisor * _quotient(dividend, divisor))


def _quotient(dividend: int, divisor: int) -> int:
    """Go rounds towards zero."""
    if not divisor:
        raise Fault("division by zero")
    return abs(dividend) // abs(divisor) * (-1 if (dividend < 0) != (divisor < 0) else 1)


@function("max", "biggest", steps=8)
def largest(budget: Budget, first: Value, *others: Value) -> Int64:
    return Int64(max(integer(budget, value) for value in (first, *others)))


@function("min", steps=8)
def smallest(budget: Budget, first: Value, *others: Value) -> Int64:
    return Int64(min(integer(budget, value) for value in (first, *others)))


@function("maxf", steps=12)
def largest_float(budget: Budget, first: Value, *others: Value) -> float:
    return _extreme(budget, (first, *others), 1)


@function("minf", steps=12)
def smallest_float(budget: Budget, first: Value, *others: Value) -> float:
    return _extreme(budget, (first, *others), -1)


def _extreme(budget: Budget, values: Sequence[Value], direction: int) -> float:
    """In Go, infinity beats NaN, NaN beats every number, and zero has a sign."""
    budget.spend(4 * len(values))
    numbers = [to_float(budget, value) * direction for value in values]
    if math.inf not in numbers and any(map(math.isnan, numbers)):
        return math.nan
    return direction * max((number, math.copysign(1, number)) for number in numbers if not math.isnan(number))[0]


@function("addf")
def add_floats(budget: Budget, *values: Value) -> float:
    return _fold(budget, operator.add, 0.0, values)


@function("add1f")
def increment_float(budget: Budget, value: Value) -> float:
    return _fold(budget, operator.add, value, [1.0])


@function("subf")
def subtract_floats(budget: Budget, first: Value, *others: Value) -> float:
    return _fold(budget, operator.sub, first, others)


@function("mulf")
def multiply_floats(budget: Budget, first: Value, *others: Value) -> float:
    return _fold(budget, operator.mul, first, others)


@function("divf")
def divide_floats(budget: Budget, first: Value, *others: Value) -> float:
    budget.spend(40 * len(others))
    return _fold(budget, _divide_to_scale, first, others)


def _divide_to_scale(dividend: Fraction, divisor: Fraction) -> Fraction:
    if not divisor:
        raise Fault("division by zero")
    exact = dividend * _DIVISION_SCALE / divisor
    rounded = (2 * abs(exact.numerator) + exact.denominator) // (2 * exact.denominator)
    return Fraction(-rounded if exact < 0 else rounded, _DIVISION_SCALE)


def _fold(
    budget: Budget, combine: Callable[[Fraction, Fraction], Fraction], first: Value, others: Sequence[Value]
) -> float:
    result = _decimal(budget, first)
    for other in others:
        result = combine(result, _decimal(budget, other))
        budget.spend((result.numerator.bit_length() + result.denominator.bit_length()) // 16)
    try:
        return float(result)
    except OverflowError:
        return math.inf if result > 0 else -math.inf


def _decimal(budget: Budget, value: Value) -> Fraction:
    budget.spend(30)
    number = to_float(budget, value)
    if not math.isfinite(number):
        raise Fault("expected a finite number")
    return Fraction(repr(number))


@function("floor", steps=7)
def floor(budget: Budget, value: Value) -> float:
    return _whole(math.floor, to_float(budget, value))


@function("ceil", steps=7)
def ceil(budget: Budget, value: Value) -> float:
    return _whole(math.ceil, to_float(budget, value))


@function("round", steps=12)
def round_to(budget: Budget, value: Value, places: int, *threshold: float) -> float:
    if abs(places) > 308:
        return math.nan
    scale = 10.0**places if places >= 0 else 1 / 10.0**-places
    scaled = to_float(budget, value) * scale
    rounds_up = math.modf(scaled)[0] >= (threshold[0] if threshold else 0.5)
    return _whole(math.ceil if rounds_up else math.floor, scaled) / scale


def _whole(rounding: Callable[[float], int], number: float) -> float:
    return math.copysign(rounding(number), number) if math.isfinite(number) else number


@function("until", steps=10)
def until(budget: Budget, count: int) -> Ints:
    return until_step(budget, 0, count, -1 if count < 0 else 1)


@function("untilStep", steps=10)
def until_step(budget: Budget, start: int, stop: int, step: int) -> Ints:
    return Ints(map(Int, _counting(budget, start, stop, step)))


@function("seq", steps=12)
def sequence(budget: Budget, *bounds: int) -> str:
    """`seq LAST`, `seq FIRST LAST` or `seq FIRST STEP LAST`."""
    if not 1 <= len(bounds) <= 3:
        return ""
    first, last = bounds[0] if len(bounds) > 1 else 1, bounds[-1]
    direction = -1 if last < first else 1
    step = bounds[1] if len(bounds) == 3 else direction
    return " ".join(map(str, _counting(budget, first, wrap(last + direction), step)))


def _counting(budget: Budget, start: int, stop: int, step: int) -> range:
    if not step:
        return range(0)
    budget.allocate_objects(max(0, -((start - stop) // step)))
    return range(start, stop, step)


@function("duration", steps=12)
def duration(budget: Budget, value: Value) -> str:
    """Seconds as `1h2m3s`. Sprig reads only a string or an int64, and takes anything else for 0."""
    given = decimal_integer(budget, value) if type(value) is str else value if type(value) is Int64 else 0
    nanoseconds = wrap(given * 10**9)
    whole, fraction = divmod(abs(nanoseconds), 10**9)
    hours, minutes = divmod(whole // 60, 60)
    seconds = f"{whole % 60}.{fraction:09d}".rstrip("0").rstrip(".")
    larger = f"{hours}h{minutes}m" if hours else f"{minutes}m" if minutes else ""
    return f"{'-' if nanoseconds < 0 else ''}{larger}{seconds}s"
