"""One `printf` directive applied to one string or number. Each function returns None for a verb that does not fit."""

import math
import re
from dataclasses import dataclass, replace

from webhook.core.gotemplate.limits import Budget, check_length
from webhook.core.gotemplate.numeric import shortest
from webhook.core.gotemplate.text import escape_character, quote, to_bytes

_NOT_IN_RAW_STRING = re.compile("[\x00-\x08\x0a-\x1f`\x7f\ufeff\ud800-\udfff]")
_BASES = {"v": "d", "d": "d", "b": "b", "o": "o", "O": "o", "x": "x", "X": "X"}


@dataclass(slots=True)
class Directive:
    verb: str
    flags: str = ""
    width: int = 0
    precision: int | None = None
    go_syntax: bool = False  # %#v

    @property
    def pads_with_zeros(self) -> bool:
        return "0" in self.flags and "-" not in self.flags

    def sign(self, *, negative: bool) -> str:
        return "-" if negative else "+" if "+" in self.flags else " " if " " in self.flags else ""

    def pad(self, text: str, *, zeros: bool = True) -> str:
        if "-" in self.flags:
            return text.ljust(self.width)
        return text.rjust(self.width, "0" if zeros and "0" in self.flags else " ")


def format_string(budget: Budget, directive: Directive, text: str) -> str | None:
    verb, flags = directive.verb, directive.flags
    if verb in "xX":
        return directive.pad(_hexadecimal(directive, to_bytes(text)[: directive.precision]))
    text = text[: directive.precision]
    if verb == "q" and "#" in flags and not _NOT_IN_RAW_STRING.search(text):
        return directive.pad(f"`{text}`")
    if verb == "q" or directive.go_syntax:
        return directive.pad(quote(budget, text, ascii_only="+" in flags))
    return directive.pad(text) if verb in "sv" else None


def _hexadecimal(directive: Directive, data: bytes) -> str:
    check_length(2 * len(data))
    prefix = "0x" if "#" in directive.flags and data else ""
    text = prefix + (data.hex(" ").replace(" ", f" {prefix}") if " " in directive.flags else data.hex())
    return text.upper() if directive.verb == "X" else text


def format_integer(directive: Directive, number: int) -> str | None:
    verb, precision = directive.verb, directive.precision
    if verb in "cqU":
        return _format_character(directive, number % 2**64)
    if verb not in _BASES:
        return None
    if precision == 0 and number == 0:
        return directive.pad("", zeros=False)
    sign = directive.sign(negative=number < 0)
    if precision is None:
        precision = directive.width - len(sign) if directive.pads_with_zeros else 0
    digits = format(abs(number), _BASES[verb]).rjust(precision, "0")
    if "#" in directive.flags and verb in "bxX":
        digits = f"0{verb}{digits}"
    elif "#" in directive.flags and verb in "oO" and digits[0] != "0":
        digits = f"0{digits}"
    return directive.pad(sign + ("0o" if verb == "O" else "") + digits, zeros=False)


def _format_character(directive: Directive, code: int) -> str:
    valid = code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF
    character = chr(code) if valid else "\ufffd"
    if directive.verb == "c":
        return directive.pad(character)
    if directive.verb == "q":
        escaped = escape_character(character, ascii_only="+" in directive.flags)
        return directive.pad(f"'\\{character}'" if character in "'\\" else f"'{escaped}'")
    shown = f" '{character}'" if "#" in directive.flags and valid and character.isprintable() else ""
    return directive.pad("U+" + f"{code:04X}".rjust(directive.precision or 0, "0") + shown, zeros=False)


def format_float(directive: Directive, number: float) -> str | None:
    if directive.verb not in "vbeEfFgGxX":
        return None
    if math.isnan(number):
        return directive.pad(directive.sign(negative=False) + "NaN", zeros=False)
    sign = directive.sign(negative=math.copysign(1, number) < 0)
    if math.isinf(number):
        return directive.pad((sign or "+") + "Inf", zeros=False)
    digits = _magnitude(directive, abs(number))
    if "#" in directive.flags and directive.verb != "b":
        digits = _with_point(directive, digits)
    if directive.pads_with_zeros:
        return sign + digits.rjust(directive.width - len(sign), "0")
    return directive.pad(sign + digits)


def format_complex(directive: Directive, number: complex) -> str | None:
    real = format_float(directive, number.real)
    return real and f"({real}{format_float(replace(directive, flags=directive.flags + '+'), number.imag)}i)"


def _magnitude(directive: Directive, number: float) -> str:
    verb, precision = directive.verb, directive.precision
    if verb in "eEfF":
        return format(number, f".{6 if precision is None else precision}{verb}")
    if verb == "b":
        exponent = max(math.frexp(number)[1] - 53, -1074) if number else -1074
        return f"{int(math.ldexp(number, -exponent))}p{exponent:+d}"
    if verb in "xX":
        text = _hexadecimal_float(number, precision)
    else:
        text = shortest(number) if precision is None else format(number, f".{precision}g")
    return text.upper() if verb in "GX" else text


def _hexadecimal_float(number: float, precision: int | None) -> str:
    fraction, exponent = math.frexp(number)
    places = 13 if precision is None else min(precision, 13)
    scaled = round(fraction * 2 * 16**places)
    if scaled == 2 * 16**places:
        scaled, exponent = scaled // 2, exponent + 1
    digits = f"{scaled:x}".ljust(places + 1, "0")
    tail = digits[1:].rstrip("0") if precision is None else digits[1:].ljust(precision, "0")
    return f"0x{digits[0]}{tail and '.'}{tail}p{exponent - 1 if number else 0:+03d}"


def _with_point(directive: Directive, text: str) -> str:
    """The `#` flag: always a decimal point, and for some verbs the trailing zeros too."""
    cut = max(map(text.rfind, "pP" if directive.verb in "xX" else "eE"))
    mantissa, exponent = (text, "") if cut < 0 else (text[:cut], text[cut:])
    wanted = 0
    if directive.verb in "vgGx":
        wanted = 6 if directive.precision is None else directive.precision
    present = 1 if mantissa == "0" else len(mantissa.replace(".", "").lstrip("0"))
    return mantissa + ("" if "." in mantissa else ".") + "0" * (wanted - present) + exponent
