"""Values as text, in Go's default format."""

from collections.abc import Iterable

from webhook.core.gotemplate.limits import Budget, deeper
from webhook.core.gotemplate.numeric import shortest
from webhook.core.gotemplate.text import Builder
from webhook.core.gotemplate.values import FLOATS, INTEGERS, Value, Version, as_float, sorted_keys, wrong_type

NO_VALUE = "<no value>"


def show(budget: Budget, value: Value) -> str:
    """What `%v` prints."""
    kind = type(value)
    if kind is str:
        text: str = value
        return text
    if kind is bool:
        return "true" if value else "false"
    if kind in INTEGERS:
        budget.spend(1)
        return str(value)
    if value is None:
        return "<nil>"
    budget.spend(3)
    if kind in FLOATS:
        text = shortest(as_float(value))
        if "e" in text:
            budget.spend(16)
        return text
    if isinstance(value, list | dict):
        out = Builder()
        _write(budget, out, value, 0)
        text = out.text()
        budget.keep(text)
        return text
    if kind is complex:
        budget.spend(24)
        imaginary = shortest(value.imag)
        return f"({shortest(value.real)}{'' if imaginary[0] in '+-' else '+'}{imaginary}i)"
    if isinstance(value, Version):
        return str(value)
    raise wrong_type("something to print", value)


def show_all(budget: Budget, values: Iterable[Value], separator: str) -> str:
    out = Builder()
    for index, value in enumerate(values):
        budget.spend(3)
        if index:
            out.add(separator)
        out.add(show(budget, value))
    return out.text()


def _write(budget: Budget, out: Builder, value: Value, depth: int) -> None:
    budget.spend(4)
    if isinstance(value, list):
        depth = deeper(depth)
        out.add("[")
        for index, item in enumerate(value):
            if index:
                out.add(" ")
            _write(budget, out, item, depth)
        out.add("]")
    elif isinstance(value, dict):
        depth = deeper(depth)
        budget.spend(4)
        out.add("map[")
        for index, key in enumerate(sorted_keys(budget, value)):
            out.add(f" {key}:" if index else f"{key}:")
            _write(budget, out, value[key], depth)
        out.add("]")
    else:
        out.add(show(budget, value))
