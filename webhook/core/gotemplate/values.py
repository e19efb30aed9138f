"""Go's types as Python classes. Templates can tell them apart, so the engine dispatches on the exact class.

The data's own classes stand for what Go's JSON decoder yields. So a plain `int` is a float64, and the data needs no
conversion; Go's integers, which only literals and functions make, are the subclasses below.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.limits import Budget, deeper

Value: TypeAlias = Any
Map: TypeAlias = dict[str, Any]


class Missing:
    """An absent key. Unlike null, it can be asked for further fields."""

    def __bool__(self) -> bool:
        return False


MISSING = Missing()


class Int(int):
    __slots__ = ()


class Int64(int):
    __slots__ = ()


class Uint64(int):
    __slots__ = ()


class Byte(int):
    __slots__ = ()


class Strings(list[str]):
    __slots__ = ()


class Ints(list[Int]):
    __slots__ = ()


class Lists(list[list[Value]]):
    __slots__ = ()


class NilList(list[Value]):
    """Go's nil slice: empty, but null in JSON."""

    __slots__ = ()


class NilStrings(Strings):
    __slots__ = ()


class OwnMap(dict[str, Any]):
    """A dict that this render made, and so may change. A plain dict belongs to the caller."""

    __slots__ = ()


class NilMap(dict[str, Any]):
    """What a function that takes a dict gets for an absent key."""

    __slots__ = ()


class StringMap(dict[str, str]):
    """What `split` returns. The dict functions do not accept it."""

    __slots__ = ()


@dataclass(slots=True)
class Version:
    """What `semver` returns: in Go, a pointer."""

    major: int
    minor: int
    patch: int
    prerelease: str = ""
    metadata: str = ""
    original: str = ""

    def __str__(self) -> str:
        suffix = (self.prerelease and f"-{self.prerelease}") + (self.metadata and f"+{self.metadata}")
        return f"{self.major}.{self.minor}.{self.patch}{suffix}"


class DerivedVersion(Version):
    """What `.IncMinor` and its like return: in Go, a struct, which has fewer methods than the pointer."""

    __slots__ = ()


# The name and the kind of each type in Go.
_TYPES: dict[type, tuple[str, str]] = {
    type(None): ("<nil>", "invalid"),
    Missing: ("<nil>", "invalid"),
    bool: ("bool", "bool"),
    str: ("string", "string"),
    int: ("float64", "float64"),
    float: ("float64", "float64"),
    complex: ("complex128", "complex128"),
    Int: ("int", "int"),
    Int64: ("int64", "int64"),
    Uint64: ("uint64", "uint64"),
    Byte: ("uint8", "uint8"),
    list: ("[]interface {}", "slice"),
    NilList: ("[]interface {}", "slice"),
    Strings: ("[]string", "slice"),
    NilStrings: ("[]string", "slice"),
    Ints: ("[]int", "slice"),
    Lists: ("[][]interface {}", "slice"),
    dict: ("map[string]interface {}", "map"),
    OwnMap: ("map[string]interface {}", "map"),
    NilMap: ("map[string]interface {}", "map"),
    StringMap: ("map[string]string", "map"),
    Version: ("*semver.Version", "ptr"),
    DerivedVersion: ("semver.Version", "struct"),
}
INTEGERS = frozenset({Int, Int64, Uint64, Byte})
FLOATS = frozenset({int, float})
NILS = frozenset({type(None), NilList, NilStrings, NilMap})


def type_name(value: Value) -> str:
    return _described(value)[0]


def kind_name(value: Value) -> str:
    return _described(value)[1]


def _described(value: Value) -> tuple[str, str]:
    try:
        return _TYPES[type(value)]
    except KeyError:
        raise Fault("the data holds something that is not a JSON value") from None


def wrong_type(wanted: str, value: Value) -> Fault:
    found = "no value" if value is None or value is MISSING else type_name(value)
    return Fault(f"expected {wanted}, got {found}")


def as_float(number: float) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def pay_for_keys(budget: Budget, mapping: Map) -> None:
    """For comparing each key with another, which reads the whole of a long one."""
    budget.spend(len(mapping) + sum(map(len, mapping)) // 64)


def sorted_keys(budget: Budget, mapping: Map) -> list[str]:
    """The keys in the order in which Go ranges over them and prints them."""
    pay_for_keys(budget, mapping)
    return sorted(mapping)


def deep_equal(budget: Budget, left: Value, right: Value, depth: int = 0) -> bool:
    """Go's reflect.DeepEqual, for which values of two types always differ."""
    budget.spend(3)
    if type(left) is str:
        budget.scan(left)
        return bool(left == right)
    if type_name(left) != type_name(right) or (type(left) in NILS) != (type(right) in NILS):
        return False
    if not isinstance(left, list | dict):
        return as_float(left) == as_float(right) if type(left) in FLOATS else bool(left == right)
    if left is right:
        return True
    if len(left) != len(right):
        return False
    budget.spend(8)
    depth = deeper(depth)
    if isinstance(left, list):
        return all(deep_equal(budget, item, right[index], depth) for index, item in enumerate(left))
    pay_for_keys(budget, left)
    return all(key in right and deep_equal(budget, item, right[key], depth) for key, item in left.items())


class DataIsSharedError(Exception):
    """The template is about to change a dict of the caller's. The render starts again, on a private copy."""


def private_copy(value: Value) -> Value:
    if type(value) is dict:
        return OwnMap(zip(value, map(private_copy, value.values()), strict=True))
    return list(map(private_copy, value)) if type(value) is list else value
