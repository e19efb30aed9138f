"""Go's fmt.Sprintf, down to the `%!d(float64=4)` that it prints in place of an error."""

import re
from collections.abc import Sequence
from dataclasses import replace

from webhook.core.gotemplate.errors import Fault, LimitFault
from webhook.core.gotemplate.limits import Budget, deeper
from webhook.core.gotemplate.printing import show
from webhook.core.gotemplate.text import Builder, runes
from webhook.core.gotemplate.values import (
    FLOATS,
    INTEGERS,
    NILS,
    Byte,
    Uint64,
    Value,
    Version,
    as_float,
    sorted_keys,
    type_name,
)
from webhook.core.gotemplate.verbs import Directive, format_complex, format_float, format_integer, format_string

# Go's own limit, past which it prints garbage.
MAX_WIDTH = 1_000_000

_DIRECTIVE = re.compile(
    r"""%(?P<flags>[-+# 0]*+)
    (?P<first_index>\[[^\]]*+\])?
    (?P<width>\*|[0-9]++)?
    (?:(?P<point>\.)(?=.)(?P<precision_index>\[[^\]]*+\])?(?P<precision>\*|[0-9]++)?)?
    (?P<last_index>\[[^\]]*+\])?
    (?P<verb>.?)""",
    re.VERBOSE | re.DOTALL,
)
_INDEX = re.compile(r"\[([0-9]{1,7})\]")


def sprintf(budget: Budget, layout: str, arguments: Sequence[Value]) -> str:
    return _Formatter(budget, arguments).format(layout)


class _Formatter:
    def __init__(self, budget: Budget, arguments: Sequence[Value]) -> None:
        self.budget = budget
        self.arguments = arguments
        self.out = Builder()
        self.next = 0
        self.reordered = False
        self.bad_index = False

    def format(self, layout: str) -> str:
        if "[" in layout:  # each "%[" without its "]" is a search to the end
            self.budget.spend(layout.count("[") * len(layout) // 256)
        end = 0
        for match in _DIRECTIVE.finditer(layout):
            self.budget.spend(8)
            self.out.add(layout[end : match.start()])
            end = match.end()
            if not self._plain(match[0]):
                self._directive(match)
        self.out.add(layout[end:])
        if self.next < len(self.arguments) and not self.reordered:
            for index, extra in enumerate(self.arguments[self.next :]):
                self.budget.spend(4)
                self.out.add(", " if index else "%!(EXTRA ")
                self.out.add("<nil>" if extra is None else f"{type_name(extra)}={show(self.budget, extra)}")
            self.out.add(")")
        return self.out.text()

    def _plain(self, directive: str) -> bool:
        """The short way for the directives that nearly all templates use."""
        if self.next >= len(self.arguments):
            return False
        value = self.arguments[self.next]
        kind = type(value)
        if directive == "%v" or (directive == "%s" and kind is str) or (directive == "%d" and kind in INTEGERS):
            self.out.add(show(self.budget, value))
            self.next += 1
            return True
        return False

    def _directive(self, match: re.Match[str]) -> None:
        self.budget.spend(24 + len(match[0]) // 8)
        flags, verb = match["flags"], runes(match["verb"])
        self.bad_index = False
        self._select(match["first_index"])
        if match["first_index"] and match["width"] != "*" and (match["width"] or match["point"]):
            self.bad_index = True
        width = self._number(match["width"], "%!(BADWIDTH)") or 0
        if width < 0:
            flags, width = flags + "-", -width
        precision = None
        if match["point"]:
            self._select(match["precision_index"])
            precision = self._number(match["precision"] or "0", "%!(BADPREC)")
            if precision is not None and precision < 0:
                self.out.add("%!(BADPREC)")
                precision = None
        self._select(match["last_index"])

        if verb in ("", "%"):
            self.out.add(verb or "%!(NOVERB)")
        elif self.bad_index or self.next >= len(self.arguments):
            self.out.add(f"%!{verb}({'BADINDEX' if self.bad_index else 'MISSING'})")
        else:
            go_syntax = verb == "v" and "#" in flags
            flags = "".join(set(flags).difference("#+" if verb == "v" else ""))
            self._argument(Directive(verb, flags, width, precision, go_syntax), self.arguments[self.next])
            self.next += 1

    def _select(self, index: str | None) -> None:
        if index:
            self.reordered = True
            match = _INDEX.fullmatch(index)
            if match and 1 <= int(match[1]) <= len(self.arguments):
                self.next = int(match[1]) - 1
            else:
                self.bad_index = True

    def _number(self, text: str | None, complaint: str) -> int | None:
        """A width or a precision."""
        if text is None:
            return None
        if text != "*":
            number = int(text.lstrip("0")[:9] or 0)
        else:
            given = self.arguments[self.next] if self.next < len(self.arguments) else None
            self.next = min(self.next + 1, len(self.arguments))
            if given is None or type(given) not in INTEGERS:
                self.out.add(complaint)
                return None
            number = given
        if abs(number) > MAX_WIDTH:
            raise LimitFault(f"a width or precision is over the limit of {MAX_WIDTH:,}")
        return number

    def _argument(self, directive: Directive, value: Value) -> None:
        if directive.verb == "T" or (value is None and directive.verb == "v"):
            self.out.add(directive.pad(type_name(value)[: None if value is None else directive.precision]))
        elif value is None:
            self.out.add(f"%!{directive.verb}(<nil>)")
        elif directive.verb in "pw" and isinstance(value, list | dict):
            raise Fault("%p and %w are not supported for lists and dicts")
        else:
            self._value(directive, value, 0)

    def _value(self, directive: Directive, value: Value, depth: int) -> None:
        self.budget.spend(16 + (directive.precision or 0) // 16)
        if isinstance(value, list | dict):
            self._collection(directive, value, deeper(depth))
        elif value is None:
            self.out.add("interface {}(nil)" if directive.go_syntax else "<nil>")
        elif (text := self._scalar(directive, value)) is not None:
            self.out.add(text)
        else:
            self.budget.spend(16)
            self.out.add(f"%!{directive.verb}({type_name(value)}={self._scalar(replace(directive, verb='v'), value)})")

    def _scalar(self, directive: Directive, value: Value) -> str | None:
        kind = type(value)
        if kind is str:
            self.budget.scan(value)
            return format_string(self.budget, directive, value)
        if kind in (Uint64, Byte) and directive.go_syntax:
            directive = replace(directive, verb="x", flags=directive.flags + "#")
        if kind in INTEGERS:
            return format_integer(directive, value)
        if kind in FLOATS:
            self.budget.spend(16)
            return format_float(directive, as_float(value))
        if kind is complex:
            self.budget.spend(48)
            return format_complex(directive, value)
        if kind is bool:
            return directive.pad(show(self.budget, value)) if directive.verb in "tv" else None
        if isinstance(value, Version) and directive.verb in "vsqxX" and not directive.go_syntax:
            return format_string(self.budget, directive, str(value))
        raise Fault(f"this verb is not supported for {type_name(value)}")

    def _collection(self, directive: Directive, value: Value, depth: int) -> None:
        is_map = isinstance(value, dict)
        opening, separator, closing = "map[" if is_map else "[", " ", "]"
        if directive.go_syntax:
            self.out.add(type_name(value))
            opening, separator, closing = ("(nil", "", ")") if type(value) in NILS else ("{", ", ", "}")
        self.out.add(opening)
        for index, item in enumerate(sorted_keys(self.budget, value) if is_map else value):
            if index:
                self.out.add(separator)
            self._value(directive, item, depth)
            if is_map:
                self.out.add(":")
                self._value(directive, value[item], depth)
        self.out.add(closing)
