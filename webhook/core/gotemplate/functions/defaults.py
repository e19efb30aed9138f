"""Choosing between values, and giving up. Sprig's "empty" is what Python calls false."""

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.text import runes
from webhook.core.gotemplate.values import Value

_MAX_MESSAGE = 500


@function("default", steps=2)
def default(fallback: Value, *given: Value) -> Value:
    return given[0] if given and given[0] else fallback


@function("empty", steps=2)
def empty(value: Value) -> bool:
    return not value


@function("coalesce", steps=3)
def coalesce(*values: Value) -> Value:
    return next(filter(None, values), None)


@function("all", steps=2)
def all_set(*values: Value) -> bool:
    return all(values)


@function("any", steps=2)
def any_set(*values: Value) -> bool:
    return any(values)


@function("ternary", steps=2)
def ternary(if_true: Value, if_false: Value, condition: bool) -> Value:
    return if_true if condition else if_false


@function("fail")
def fail(message: str) -> Value:
    raise Fault("the template gave up", computed=runes(message[:_MAX_MESSAGE]))
