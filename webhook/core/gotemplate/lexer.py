"""Source to tokens. Comments and trim markers end here."""

import re
from collections.abc import Generator, Iterator
from typing import NamedTuple

from webhook.core.gotemplate.errors import Fault, excerpt


class Token(NamedTuple):
    kind: str  # "text", "end of template", a group of _TOKEN, or the punctuation itself
    text: str
    offset: int
    after_space: bool = False


_SPACE = " \t\r\n"
_OPENING = re.compile(r"\{\{(?P<trim>-[ \t\r\n])?(?P<comment>/\*)?")
_CLOSING = re.compile(r"(?P<trim>[ \t\r\n]-)?\}\}")
_SPACES = re.compile(r"[ \t\r\n]*+")
_TOKEN = re.compile(
    r"""(?P<number>(?:[-+0-9]|\.[0-9])(?:[\w.]|[-+](?!\}\}))*+)
    |(?P<field>\.\w++)
    |(?P<variable>\$\w*+)
    |(?P<word>\w++)
    |(?P<string>"(?:[^"\\\n]++|\\[^\n])*+"|`[^`]*+`)
    |(?P<character>'(?:[^'\\\n]++|\\[^\n])*+')
    |(?P<punctuation>:=|[=|(),.])""",
    re.VERBOSE,
)
_AFTER_NAME = re.compile(r"[ \t\r\n.,|:()]|\}\}|\Z")
_UNCLOSED = {'"': "string", "`": "raw string", "'": "character constant"}


def tokenize(source: str) -> Iterator[Token]:
    """Lazy, so that a source which is too long or too deep is refused without being read to its end."""
    position, trim = 0, False
    while True:
        opening = _OPENING.search(source, position)
        text = source[position : opening.start() if opening else None]
        if trim:
            text = text.lstrip(_SPACE)
        if opening and opening["trim"]:
            text = text.rstrip(_SPACE)
        if text:
            yield Token("text", text, position)
        if not opening:
            yield Token("end of template", "", len(source))
            return
        closing = _comment(source, opening) if opening["comment"] else (yield from _action(source, opening))
        position, trim = closing.end(), bool(closing["trim"])


def _comment(source: str, opening: re.Match[str]) -> re.Match[str]:
    end = source.find("*/", opening.end())
    if end < 0:
        raise Fault("unclosed comment", opening.start())
    closing = _CLOSING.match(source, end + 2)
    if not closing:
        raise Fault("a comment must end with */}} or */ -}}", end)
    return closing


def _action(source: str, opening: re.Match[str]) -> Generator[Token, None, re.Match[str]]:
    yield Token("{{", "{{", opening.start())
    position = opening.end()
    while True:
        spaces = _SPACES.match(source, position)
        start = spaces.end() if spaces else position
        after_space = start > position
        if closing := (after_space and _CLOSING.match(source, start - 1)) or _CLOSING.match(source, start):
            yield Token("}}", "}}", start)
            return closing
        if start == len(source):
            raise Fault("unclosed action: }} is missing", opening.start())
        match = _TOKEN.match(source, start)
        if not match:
            unclosed = _UNCLOSED.get(source[start])
            raise Fault(f"unclosed {unclosed}" if unclosed else f"unexpected {excerpt(source[start])}", start)
        kind, text, position = str(match.lastgroup), match[0], match.end()
        if kind in ("field", "variable", "word") and not _AFTER_NAME.match(source, position):
            hint = "; for a key with a dash, use index" if kind == "field" and source[position] == "-" else ""
            raise Fault(f"unexpected {excerpt(source[position])} after {excerpt(text)}{hint}", position)
        yield Token(text if kind == "punctuation" else kind, text, start, after_space)
