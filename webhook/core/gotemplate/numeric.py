"""Numbers to and from text, as Go's strconv has them."""

import math
import re

MIN_INT, MAX_INT, MAX_UINT = -(2**63), 2**63 - 1, 2**64 - 1

_INTEGER = re.compile(
    r"[+-]?(?:0x(?:_?[0-9a-f])++|0b(?:_?[01])++|0o(?:_?[0-7])++|(?P<octal>0(?:_?[0-7])*+)|[1-9](?:_?[0-9])*+)",
    re.IGNORECASE | re.ASCII,
)
_DIGITS = r"[0-9](?:_?[0-9])*+"
_HEX_DIGITS = r"[0-9a-f](?:_?[0-9a-f])*+"
_FLOAT = re.compile(
    rf"[+-]?(?:(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:e[+-]?{_DIGITS})?"
    rf"|(?P<hex>0x(?:_?{_HEX_DIGITS}(?:\.(?:{_HEX_DIGITS})?)?|\.{_HEX_DIGITS})p[+-]?{_DIGITS}))"
    r"|(?P<word>[+-]?inf(?:inity)?|nan)",
    re.IGNORECASE | re.ASCII,
)
# No number that fits 64 bits is longer, unless it is padded to no purpose.
_MAX_LENGTH = 1100


def parse_integer(text: str) -> int | None:
    """An integer in the syntax of Go's source, of any size. A leading zero means octal."""
    match = _INTEGER.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    return int(text, 8 if match["octal"] else 0) if match else None


def parse_digits(text: str, base: int) -> int | None:
    """A sign and plain digits, of any size."""
    digits = text[1:] if text.startswith(("+", "-")) else text
    if not digits or len(digits) > _MAX_LENGTH or digits.strip("0123456789"[:base]):
        return None
    return int(text, base)


def parse_float(text: str) -> float | None:
    """None also for a number too large for a float64."""
    match = _FLOAT.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    if not match:
        return None
    try:
        number = float.fromhex(text.replace("_", "")) if match["hex"] else float(text)
    except OverflowError:
        return None
    return number if match["word"] or math.isfinite(number) else None


def fits(number: int) -> bool:
    return MIN_INT <= number <= MAX_INT


def wrap(number: int) -> int:
    """What 64-bit arithmetic leaves of `number`."""
    return (number - MIN_INT) % 2**64 + MIN_INT


def shortest(number: float, exponents: range = range(-4, 6)) -> str:
    """The fewest digits that identify `number`: plain if its exponent is in `exponents`, else scientific."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "+Inf" if number > 0 else "-Inf"
    text = repr(number)
    if 1e-4 <= abs(number) < 1e6 or not number:
        return text.removesuffix(".0")
    sign = "-" if number < 0 else ""
    mantissa, _, power = text.lstrip("-").partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    exponent = int(power or 0) + len(digits) - len(fraction) - 1
    digits = digits.rstrip("0")
    if exponent not in exponents:
        return f"{sign}{digits[0]}.{digits[1:]}".rstrip(".") + f"e{exponent:+03d}"
    if exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{digits}"
    return f"{sign}{digits[: exponent + 1].ljust(exponent + 1, '0')}.{digits[exponent + 1 :]}".rstrip(".")
