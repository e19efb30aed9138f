"""What a scalar means to sigs.k8s.io/yaml, which follows neither YAML 1.1 nor 1.2 exactly."""

import base64
import math
import re
import struct
from decimal import Decimal
from typing import TypeAlias

Scalar: TypeAlias = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"), False),
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **dict.fromkeys((".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"), math.inf),
    **dict.fromkeys(("-.inf", "-.Inf", "-.INF"), -math.inf),
}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(?P<octal>0[0-7]*)|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_FRACTION = re.compile(r"\.[0-9]+(?:_[0-9]+)*(?:[eE][-+]?[0-9]+(?:_[0-9]+)*)?")
_TAG_PREFIX = "tag:yaml.org,2002:"
_TAG_TYPES = {"null": (type(None),), "bool": (bool,), "int": (int,), "float": (int, float)}


class ScalarError(ValueError):
    """A scalar that has no JSON form."""


def resolve(text: str) -> Scalar:
    """The value of an unquoted scalar. Dates and `12:30` stay strings."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789":
        return text
    digits = text.replace("_", "")
    if match := _INTEGER.fullmatch(digits):
        integer = int(digits, 8 if match["octal"] else 0)
        if -(2**63) <= integer < (2**63 if text[0] == "+" else 2**64):
            return integer
    is_float = _FRACTION.fullmatch(text) if text[0] == "." else _FLOAT.fullmatch(digits)
    return float(digits) if is_float and math.isfinite(float(digits)) else text


def resolve_tagged(tag: str, text: str) -> Scalar:
    name = tag.removeprefix(_TAG_PREFIX)
    if name == "binary":
        try:
            return base64.b64decode(text.replace("\n", ""), validate=True).decode(errors="replace")
        except ValueError:
            raise ScalarError("this !!binary value is not base64") from None
    if name not in _TAG_TYPES:
        return text
    value = resolve(text)
    if type(value) not in _TAG_TYPES[name]:
        raise ScalarError(f"this value is not a !!{name}")
    return value


def as_number(number: float) -> int | float:
    """A float after its trip through JSON, where Go writes 1.0 as 1."""
    if not math.isfinite(number):
        raise ScalarError("JSON has no infinity or NaN: put this value in quotes")
    if number.is_integer() and abs(number) < 2**63:
        return int(Decimal(repr(number)))
    return number


def as_key(value: object) -> str:
    """A map key as the string that JSON needs."""
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, float):
        return _float_key(value)
    if value is None:
        raise ScalarError("a key cannot be null or empty: put it in quotes")
    raise ScalarError("a key cannot be a map or a list: put text that starts with {{ in quotes")


def _float_key(number: float) -> str:
    """Go writes such a key as the shortest text that gives the same 32-bit float."""
    if math.isnan(number):
        return ".nan"
    single = _single(number)
    if math.isinf(single):
        return ".inf" if single > 0 else "-.inf"
    shortest = next(text for digits in range(9) if _single(float(text := f"{single:.{digits}e}")) == single)
    return f"{Decimal(shortest):f}" if -4 <= int(shortest.partition("e")[2]) < 6 else shortest


def _single(number: float) -> float:
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)
