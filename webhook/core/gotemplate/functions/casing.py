"""Changing case. Go maps one character to one, so `ß` stays, where Python would write `SS`."""

import re
import unicodedata
from collections.abc import Iterator

from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.text import SPACES, runes, translate

_CONNECTORS = "-_" + SPACES
# Words, in a string that has one letter for the class of each character: see `_class_of`. Of a run of capitals, the
# last one starts the next word, as in HTTPServer.
_WORD = re.compile(r"[-_]+|p[p_]*|U+(?=Ua)|U{2,}|Ua*|a+|n+|o+")


def _upper(character: str) -> str:
    return next((mapped for mapped in (character.upper(), character.title()) if len(mapped) == 1), character)


def _lower(character: str) -> str:
    return character.lower()[0]


def _title(character: str) -> str:
    return mapped if len(mapped := character.title()) == 1 else character


def _in_pairs(budget: Budget, text: str) -> Iterator[tuple[str, str]]:
    """Each character with the one before it; a space stands before the first."""
    budget.spend(4 * len(text))
    text = runes(text)
    return zip(" " + text, text, strict=False)


@function("upper")
def upper(budget: Budget, text: str) -> str:
    return text.upper() if text.isascii() else translate(budget, text, lambda character: _upper(runes(character)))


@function("lower")
def lower(budget: Budget, text: str) -> str:
    return text.lower() if text.isascii() else translate(budget, text, lambda character: _lower(runes(character)))


@function("title", steps=10)
def title(budget: Budget, text: str) -> str:
    def separates(character: str) -> bool:
        return not (character.isalnum() or character == "_") if character.isascii() else character in SPACES

    return "".join(_title(this) if separates(before) else this for before, this in _in_pairs(budget, text))


@function("untitle", steps=10)
def untitle(budget: Budget, text: str) -> str:
    return "".join(_lower(this) if before in SPACES else this for before, this in _in_pairs(budget, text))


@function("swapcase", steps=10)
def swap_case(budget: Budget, text: str) -> str:
    def swap(before: str, this: str) -> str:
        category = unicodedata.category(this)
        if category == "Ll":
            return _title(this) if before in SPACES else _upper(this)
        return _lower(this) if category in ("Lu", "Lt") else this

    budget.spend(2 * len(text))
    return "".join(swap(before, this) for before, this in _in_pairs(budget, text))


@function("camelcase", steps=12)
def camel_case(budget: Budget, text: str) -> str:
    """Drops the last connector before each word but the first. Sprig doubles the last one if there is no word."""
    budget.spend(len(text) // 8)
    words = text.lstrip(_CONNECTORS)
    if not words:
        return text + text[-1:]
    out = [text[: -len(words)]]
    for position, (before, this) in enumerate(_in_pairs(budget, words)):
        starts_word = before in _CONNECTORS and this not in _CONNECTORS
        if starts_word and position:
            out.pop()
        out.append(_upper(this) if starts_word else _lower(this))
    return "".join(out)


@function("snakecase", steps=16)
def snake_case(budget: Budget, text: str) -> str:
    return _delimited(budget, text, "_")


@function("kebabcase", steps=16)
def kebab_case(budget: Budget, text: str) -> str:
    return _delimited(budget, text, "-")


def _class_of(character: str) -> str:
    if character in _CONNECTORS:
        return "_" if character in "-_" else "-"  # only the first two are punctuation as well
    category = unicodedata.category(character)
    if category == "Lu":
        return "U"
    is_ideograph = "\u3400" <= character <= "\u4d85" or "\u4e00" <= character <= "\u9fcc"
    if category[0] == "L" and not is_ideograph and not "\U00020000" <= character <= "\U0002b81d":
        return "a"
    return {"P": "p", "N": "n"}.get(category[0], "o")


def _delimited(budget: Budget, text: str, connector: str) -> str:
    """A number sticks to the word before it, unless lower case follows: `http2_server`, but `http_2xx`."""
    budget.spend(8 * len(text))
    classes = translate(budget, text, _class_of)
    spans = [match.span() for match in _WORD.finditer(classes)]
    kinds = " " + "".join(classes[start] for start, _ in spans) + " "
    out = []
    in_number = False  # within a run of digits and lower case that starts with a digit
    for position, (start, end) in enumerate(spans):
        before, kind, after = kinds[position], kinds[position + 1], kinds[position + 2]
        continues = kind in "an" if in_number else kind == "n" and after != "a"
        if not continues and before not in " -_p" and kind not in "-_p":
            out.append(connector)
        in_number = kind == "n" or (in_number and kind == "a")
        word = text[start:end]
        out.append(connector * len(word) if kind in "-_" else "".join(map(_lower, word)) if kind == "U" else word)
    return "".join(out)
