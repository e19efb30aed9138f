"""The built-in comparisons. Go compares any two integers, but never an integer with a float."""

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.text import to_bytes
from webhook.core.gotemplate.values import INTEGERS, NILS, Value, Version, kind_name, type_name


@function("eq", steps=3)
def equals_any(budget: Budget, value: Value, first: Value, *others: Value) -> bool:
    if _equal(budget, value, first):
        return True
    return bool(others) and any(_equal(budget, value, other) for other in others)


@function("ne", steps=3)
def differs(budget: Budget, left: Value, right: Value) -> bool:
    return not _equal(budget, left, right)


@function("lt")
def less(budget: Budget, left: Value, right: Value) -> bool:
    if type(left) is str and type(right) is str:
        budget.scan(left)
        budget.scan(right)
        return to_bytes(left) < to_bytes(right)
    if (type(left) is float and type(right) is float) or (type(left) in INTEGERS and type(right) in INTEGERS):
        return bool(left < right)
    raise _incomparable(left, right)


@function("le", steps=7)
def at_most(budget: Budget, left: Value, right: Value) -> bool:
    return less(budget, left, right) or bool(left == right)


@function("gt", steps=7)
def greater(budget: Budget, left: Value, right: Value) -> bool:
    return not at_most(budget, left, right)


@function("ge")
def at_least(budget: Budget, left: Value, right: Value) -> bool:
    return not less(budget, left, right)


def _equal(budget: Budget, left: Value, right: Value) -> bool:
    kind, other = type(left), type(right)
    if kind is str and other is str:
        budget.scan(left)
        return bool(left == right)
    if left is None or right is None:
        return kind in NILS and other in NILS
    if kind in INTEGERS and other in INTEGERS:
        return bool(left == right)
    budget.spend(3)
    if kind_name(left) != kind_name(right):
        raise _incomparable(left, right)
    if kind in NILS or other in NILS:
        return kind in NILS and other in NILS
    if isinstance(left, list | dict):
        raise _incomparable(left, right)
    return left is right if kind is Version else bool(left == right)


def _incomparable(left: Value, right: Value) -> Fault:
    names = ["no value" if value is None else type_name(value) for value in (left, right)]
    mixes_numbers = "float64" in names and (type(left) in INTEGERS or type(right) in INTEGERS)
    hint = " (numbers in the data are float64: write 4.0 for 4, or convert with int)" if mixes_numbers else ""
    return Fault(f"cannot compare {names[0]} with {names[1]}{hint}")
