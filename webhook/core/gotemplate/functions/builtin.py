"""The built-in functions of text/template, but for the comparisons."""

from collections.abc import Callable, Sequence
from urllib.parse import quote_plus

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.printf import sprintf
from webhook.core.gotemplate.printing import NO_VALUE, show, show_all
from webhook.core.gotemplate.text import STRAY_BYTE, Builder, to_bytes, translate
from webhook.core.gotemplate.values import INTEGERS, Byte, Int, StringMap, Value, wrong_type

_HTML = {'"': "&#34;", "'": "&#39;", "&": "&amp;", "<": "&lt;", ">": "&gt;", "\0": "\ufffd"}


@function("not", steps=2)
def negate(value: Value) -> bool:
    return not value


@function("len")
def length(budget: Budget, value: Value) -> Int:
    if type(value) is str and not value.isascii():
        budget.scan(value)
        return Int(len(to_bytes(value)))
    if not isinstance(value, str | list | dict):
        raise wrong_type("a string, a list or a dict", value)
    return Int(len(value))


@function("index", steps=4)
def index(budget: Budget, value: Value, *keys: Value) -> Value:
    if value is None:
        raise wrong_type("something to index", value)
    for key in keys:
        if isinstance(value, dict):
            if type(key) is not str:
                raise wrong_type("a string as the key", key)
            budget.scan(key)
            value = value.get(key, "" if type(value) is StringMap else None)
        elif isinstance(value, list):
            value = value[_position(key, len(value))]
        elif type(value) is str:
            budget.scan(value)
            data = to_bytes(value)
            value = Byte(data[_position(key, len(data))])
        else:
            raise wrong_type("something to index", value)
    return value


def _position(key: Value, size: int) -> int:
    if type(key) not in INTEGERS:
        raise wrong_type("an integer as the index", key)
    if not 0 <= key < size:
        raise Fault("the index is out of range")
    return int(key)


@function("call")
def call(callee: Value, *arguments: Value) -> Value:
    """No value in a template is a function, so Go fails too."""
    raise wrong_type("a function", callee)


@function("print", steps=8)
def sprint(budget: Budget, *values: Value) -> str:
    out = Builder()
    for position, value in enumerate(values):
        budget.spend(3)
        if position and type(value) is not str and type(values[position - 1]) is not str:
            out.add(" ")
        out.add(show(budget, value))
    return out.text()


@function("println", steps=8)
def sprintln(budget: Budget, *values: Value) -> str:
    return show_all(budget, values, " ") + "\n"


@function("printf", steps=14)
def printf(budget: Budget, layout: str, *values: Value) -> str:
    return sprintf(budget, layout, values)


@function("html", steps=20)
def html(budget: Budget, *values: Value) -> str:
    return _escaped(budget, values, lambda character: _HTML.get(character, character))


@function("js", steps=20)
def javascript(budget: Budget, *values: Value) -> str:
    return _escaped(budget, values, _escape_for_javascript)


@function("urlquery", steps=20)
def url_query(budget: Budget, *values: Value) -> str:
    def escape(character: str) -> str:
        budget.spend(6)
        return quote_plus(to_bytes(character))

    return _escaped(budget, values, escape)


def _escaped(budget: Budget, values: Sequence[Value], escape: Callable[[str], str]) -> str:
    text = sprint(budget, *(NO_VALUE if value is None else value for value in values))
    out = Builder()
    out.add_escaped(budget, text, lambda budget, piece: translate(budget, piece, escape))
    return out.text()


def _escape_for_javascript(character: str) -> str:
    if character in "\\'\"":
        return "\\" + character
    plain = character.isprintable() or character == "\x7f" or STRAY_BYTE.match(character)
    return character if plain and character not in "<>&=" else f"\\u{ord(character):04X}"
