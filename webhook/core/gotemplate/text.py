"""Go's strings, which are bytes. Here they are `str`, with each byte that is not UTF-8 as a surrogate escape."""

import re
from collections.abc import Callable

from webhook.core.gotemplate.limits import Budget, check_length

# Go's unicode.IsSpace. Python's own idea of white space also has four control characters.
SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
STRAY_BYTE = re.compile("[\ud800-\udfff]")
_ESCAPES = {"\a": r"\a", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\v": r"\v"}
_CHUNK = 16 * 1024


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes | bytearray) -> str:
    return data.decode("utf-8", "surrogateescape")


def runes(text: str) -> str:
    """The text as Go reads it character by character: a stray byte becomes U+FFFD."""
    return text if text.isascii() else STRAY_BYTE.sub("\ufffd", text)


class Builder:
    """A string in the making, which stops at the limit for strings."""

    __slots__ = ("_bytes",)

    def __init__(self) -> None:
        self._bytes = bytearray()

    def add(self, piece: str) -> None:
        self._bytes += piece.encode("utf-8", "surrogateescape")
        check_length(len(self._bytes))

    def add_escaped(self, budget: Budget, text: str, escape: Callable[[Budget, str], str]) -> None:
        """Escaping can make text six times as long, so it is done a piece at a time."""
        for start in range(0, len(text), _CHUNK):
            piece = text[start : start + _CHUNK]
            escaped = escape(budget, piece)
            budget.spend((len(escaped) - len(piece)) // 6)  # each escape costs more than the character it replaces
            self.add(escaped)

    def text(self) -> str:
        return from_bytes(self._bytes)


def translate(budget: Budget, text: str, convert: Callable[[str], str]) -> str:
    """Applies `convert` to each character, calling it once for each distinct one."""
    budget.spend(4 + len(text) // 3)
    distinct = set(text)
    budget.spend(3 * len(distinct))
    return text.translate({ord(character): convert(character) for character in distinct})


def quote(budget: Budget, text: str, *, ascii_only: bool = False) -> str:
    """A Go string literal."""
    quoted = Builder()
    quoted.add_escaped(budget, text, _escape_to_ascii if ascii_only else _escape)
    return f'"{quoted.text()}"'


def _escape(budget: Budget, text: str) -> str:
    budget.spend(4 + len(text) // 14)
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\t", "\\t")
    return text if text.isprintable() else translate(budget, text, escape_character)


def _escape_to_ascii(budget: Budget, text: str) -> str:
    return translate(budget, _escape(budget, text), lambda character: escape_character(character, ascii_only=True))


def escape_character(character: str, *, ascii_only: bool = False) -> str:
    """The character as it stands in a Go literal, but for quotes and backslashes."""
    code = ord(character)
    if character.isprintable() and (code < 0x80 or not ascii_only):
        return character
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return _ESCAPES.get(character) or f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
