"""JSON as Go's encoding/json writes and reads it. Without `must`, Sprig turns an error into an empty result."""

import json
import math
import re
from json.encoder import encode_basestring

from webhook.core.gotemplate.errors import Fault, LimitFault
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget, deeper
from webhook.core.gotemplate.numeric import shortest
from webhook.core.gotemplate.printing import show
from webhook.core.gotemplate.text import Builder, runes
from webhook.core.gotemplate.values import FLOATS, NILS, OwnMap, Value, Version, as_float, sorted_keys

_PLAIN_EXPONENTS = range(-6, 21)
_ALWAYS_ESCAPED = "\u2028\u2029\ud800-\udfff"
_RAW_ESCAPES = re.compile(f"[{_ALWAYS_ESCAPED}]")
_HTML_ESCAPES = re.compile(f"[<>&{_ALWAYS_ESCAPED}]")
_SHORT = 256


class _Encoder:
    def __init__(self, budget: Budget, escapes: re.Pattern[str], indent: str = "") -> None:
        self.budget = budget
        self.escapes = escapes
        self.indent = indent
        self.out = Builder()

    def encode(self, value: Value) -> str:
        self._write("", value, 0)
        return self.out.text()

    def _write(self, before: str, value: Value, depth: int) -> None:
        """`before` is the punctuation in front of the value: one piece is cheaper to add than two."""
        kind = type(value)
        if kind is str:
            self.out.add(before + self._string(value))
        elif kind in NILS:
            self.out.add(before + "null")
        elif kind in FLOATS:
            self.out.add(before + self._number(as_float(value)))
        elif isinstance(value, list | dict):
            self.out.add(before)
            self._collection(value, deeper(depth))
        elif isinstance(value, Version):
            self.out.add(f'{before}"{show(self.budget, value)}"')
        elif kind is complex:
            raise Fault("JSON has no complex numbers")
        else:
            self.out.add(before + show(self.budget, value))

    def _collection(self, value: Value, depth: int) -> None:
        self.budget.spend(5 + 3 * len(value))
        margin = self.indent and "\n" + self.indent * depth
        before, between = margin, "," + margin
        if isinstance(value, list):
            before, closing = "[" + before, "]"
            for item in value:
                self._write(before, item, depth)
                before = between
        else:
            before, closing = "{" + before, "}"
            self.budget.spend(len(value))
            colon = ": " if self.indent else ":"
            for key in sorted_keys(self.budget, value):
                self._write(before + self._string(key) + colon, value[key], depth)
                before = between
        self.out.add(margin.removesuffix(self.indent) + closing if value else before[0] + closing)

    def _number(self, number: float) -> str:
        if number.is_integer() and 0 < abs(number) < 2**53:
            return str(int(number))
        if not math.isfinite(number):
            raise Fault("JSON has no infinity and no NaN")
        self.budget.spend(12)
        return shortest(number, _PLAIN_EXPONENTS).replace("e-0", "e-")

    def _string(self, text: str) -> str:
        if len(text) < _SHORT and not self.escapes.search(text):
            return encode_basestring(text)
        out = Builder()
        out.add_escaped(self.budget, text, self._escape)
        return f'"{out.text()}"'

    def _escape(self, budget: Budget, text: str) -> str:
        escaped, count = self.escapes.subn(_unicode_escape, encode_basestring(text)[1:-1])
        budget.spend(10 + len(text) // 24 + 4 * count)
        return escaped


def _unicode_escape(match: re.Match[str]) -> str:
    return f"\\u{ord(runes(match[0])):04x}"


def _or_empty(encoder: _Encoder, value: Value) -> str:
    try:
        return encoder.encode(value)
    except LimitFault:
        raise
    except Fault:
        return ""


@function("toJson", steps=14)
def to_json(budget: Budget, value: Value) -> str:
    return _or_empty(_Encoder(budget, _HTML_ESCAPES), value)


@function("mustToJson", steps=14)
def must_to_json(budget: Budget, value: Value) -> str:
    return _Encoder(budget, _HTML_ESCAPES).encode(value)


@function("toPrettyJson", steps=14)
def to_pretty_json(budget: Budget, value: Value) -> str:
    return _or_empty(_Encoder(budget, _HTML_ESCAPES, "  "), value)


@function("mustToPrettyJson", steps=14)
def must_to_pretty_json(budget: Budget, value: Value) -> str:
    return _Encoder(budget, _HTML_ESCAPES, "  ").encode(value)


@function("toRawJson", "mustToRawJson", steps=14)
def to_raw_json(budget: Budget, value: Value) -> str:
    return _Encoder(budget, _RAW_ESCAPES).encode(value)


@function("fromJson", steps=24)
def from_json(budget: Budget, text: str) -> Value:
    try:
        return must_from_json(budget, text)
    except LimitFault:
        raise
    except Fault:
        return None


@function("mustFromJson", steps=24)
def must_from_json(budget: Budget, text: str) -> Value:
    budget.spend(len(text) // 32)
    budget.allocate_objects(1 + text.count(",") + text.count("[") + 3 * text.count("{"))
    budget.keep(text)
    try:
        value = _decode(_whole_characters(budget, text))
    except ValueError:
        raise Fault("the text is not valid JSON") from None
    except RecursionError:
        raise LimitFault("the JSON is nested deeper than the limit") from None
    return _adopt(budget, value, 0)


def _no_constant(name: str) -> None:
    raise ValueError


_decode = json.JSONDecoder(parse_int=float, parse_constant=_no_constant).decode


def _whole_characters(budget: Budget, text: str) -> str:
    if not text.isascii():
        budget.spend(len(text) // 8)
    return runes(text)


def _adopt(budget: Budget, value: Value, depth: int) -> Value:
    """Makes decoded JSON the render's own. Go reads half a surrogate pair as U+FFFD."""
    budget.spend(2)
    if type(value) is str:
        return _whole_characters(budget, value)
    if type(value) is float and math.isinf(value):
        raise Fault("a number in the JSON is too large")
    if type(value) is list:
        depth = deeper(depth)
        return [_adopt(budget, item, depth) for item in value]
    if type(value) is dict:
        depth = deeper(depth)
        return OwnMap({_adopt(budget, key, depth): _adopt(budget, item, depth) for key, item in value.items()})
    return value
