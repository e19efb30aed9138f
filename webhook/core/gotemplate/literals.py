"""The values of string, character and number tokens."""

import re

from webhook.core.gotemplate.errors import Fault, excerpt
from webhook.core.gotemplate.lexer import Token
from webhook.core.gotemplate.numeric import MAX_UINT, MIN_INT, fits, parse_float, parse_integer
from webhook.core.gotemplate.text import from_bytes, to_bytes
from webhook.core.gotemplate.values import Int

_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-3][0-7]{2}|.)")
_LETTERS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_COMPLEX = re.compile(r"(?:(?P<real>.*[^eEpP])(?=[-+]))?(?P<imaginary>.+)i")


def string_value(token: Token) -> str:
    if token.text[0] == "`":
        return token.text[1:-1].replace("\r", "")
    return from_bytes(to_bytes(_unescape(token)))


def character_value(token: Token) -> Int:
    character = _unescape(token)
    if len(character) != 1:
        raise Fault(f"{excerpt(token.text)} is not one character; strings take double quotes", token.offset)
    return Int(ord(character) & 0xFF if "\udc80" <= character <= "\udcff" else ord(character))


def _unescape(token: Token) -> str:
    def meaning(match: re.Match[str]) -> str:
        escape = match[1]
        if escape in _LETTERS or escape == token.text[0]:
            return _LETTERS.get(escape, escape)
        if len(escape) == 3:
            return from_bytes(bytes([int(escape[1:], 16) if escape[0] == "x" else int(escape, 8)]))
        if len(escape) > 3 and (code := int(escape[1:], 16)) <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
            return chr(code)
        reason = f"invalid escape sequence at {excerpt(escape)}; double the backslash or use backquotes"
        raise Fault(reason, token.offset + 1 + match.start())

    return _ESCAPE.sub(meaning, token.text[1:-1])


def number_value(token: Token) -> int | float | complex:
    """An Int, a float or a complex number. A plain int stands for an integer that only fits a uint64."""
    text = token.text
    integer = parse_integer(text)
    if integer is not None:
        if not MIN_INT <= integer <= MAX_UINT:
            raise Fault(f"{excerpt(text)} does not fit in 64 bits", token.offset)
        return Int(integer) if fits(integer) else integer
    if not set(text).isdisjoint(".eEpP") and (number := parse_float(text)) is not None:
        return number
    if text.endswith("i") and (parts := _COMPLEX.fullmatch(text)):
        real, imaginary = parse_float(parts["real"] or "0"), parse_float(parts["imaginary"])
        if real is not None and imaginary is not None:
            return complex(real, imaginary)
    raise Fault(f"invalid number {excerpt(text)}", token.offset)
