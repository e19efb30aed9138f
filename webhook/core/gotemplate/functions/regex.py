"""Regular expressions. The only importer of RE2, which has Go's syntax and never backtracks."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import re2

from webhook.core.gotemplate.errors import Fault, LimitFault
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.text import Builder, from_bytes, to_bytes
from webhook.core.gotemplate.values import NilStrings, Strings

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False  # or RE2 writes the pattern to stderr
_OPTIONS.max_mem = 512 * 1024  # for each of the 128 patterns that it keeps compiled
# At worst a search runs every instruction of the pattern on every byte. This many such pairs make a step.
_PAIRS_PER_STEP = 80

_REFERENCE = re.compile(r"\$(?:(\$)|(\w++)|\{(\w++)\})")
_GROUP_NUMBER = re.compile(r"0|[1-9][0-9]{0,7}")
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")
_IGNORES_CASE = re.compile(r"\(\?[msU]*+i")
_REPEATS = re.compile(r"[*+{]")
_BRANCHES = re.compile(r"\||\)[*+?{]")


class _Pattern:
    def __init__(self, source: str) -> None:
        try:
            self._compiled = re2.compile(to_bytes(source), _OPTIONS)
        except re2.error as error:
            if "too large" in str(error):
                raise LimitFault("the regular expression is over the limit of size") from None
            # RE2's message goes on to quote the pattern, which may come from the data.
            reason = from_bytes(error.args[0]).partition(":")[0]
            raise Fault(f"invalid regular expression: {reason}") from None
        self.size: int = self._compiled.programsize
        self.groups: int = self._compiled.groups
        self.names: dict[bytes, int] = self._compiled.groupindex
        # `a*b|a` reads to the end of the text for each `a` that it matches. That takes a repetition and a branch.
        self._may_reread = bool(_REPEATS.search(source) and _BRANCHES.search(source))

    def matches(self, budget: Budget, data: bytes) -> Iterator[Any]:
        """Like Go, and unlike Python, this skips an empty match right after another match."""
        weight = self.size * (1 + self.groups // 8)
        position, last_end = 0, -1
        while position <= len(data):
            reads = len(data) - position if self._may_reread or not position else 0
            budget.spend(24 + self.groups + reads * weight // _PAIRS_PER_STEP)
            match = self._compiled.search(data, position)
            if match is None:
                return
            start, end = match.span()
            if end > start or start != last_end:
                yield match
            position = last_end = end
            if start == end:
                position += len(to_bytes(from_bytes(data[end : end + 4])[:1])) or 1


_cached_pattern = lru_cache(maxsize=128)(_Pattern)


def _compile(budget: Budget, source: str) -> _Pattern:
    """Each render pays for each of its patterns once, cached or not, so that the outcome never depends on a cache."""
    if source in budget.patterns:
        return _cached_pattern(source)
    unicode_classes = source.count("\\p") + source.count("\\P")
    folded_ranges = source.count("-") if _IGNORES_CASE.search(source) else 0
    budget.spend(400 + 8 * len(source) + 2000 * unicode_classes + 1000 * folded_ranges)
    pattern = _cached_pattern(source)
    budget.spend(3 * pattern.size)
    budget.patterns.add(source)
    return pattern


@function("regexMatch")
def matches_if_valid(budget: Budget, source: str, text: str) -> bool:
    try:
        return matches(budget, source, text)
    except LimitFault:
        raise
    except Fault:
        return False


@function("mustRegexMatch")
def matches(budget: Budget, source: str, text: str) -> bool:
    return next(_compile(budget, source).matches(budget, to_bytes(text)), None) is not None


@function("regexFind", "mustRegexFind", steps=16)
def find(budget: Budget, source: str, text: str) -> str:
    return "".join(find_all(budget, source, text, 1))


@function("regexFindAll", "mustRegexFindAll", steps=16)
def find_all(budget: Budget, source: str, text: str, limit: int) -> Strings:
    found = islice(_compile(budget, source).matches(budget, to_bytes(text)), None if limit < 0 else limit)
    pieces = Strings(from_bytes(match[0]) for match in found)
    budget.allocate(sum(map(len, pieces)))
    return pieces or NilStrings()


@function("regexSplit", "mustRegexSplit", steps=16)
def split(budget: Budget, source: str, text: str, limit: int) -> Strings:
    pattern = _compile(budget, source)
    if limit == 0:
        return NilStrings()
    if source and not text:
        return Strings([""])
    budget.keep(text)
    data, pieces = to_bytes(text), Strings()
    start = last_match = 0
    for match in pattern.matches(budget, data):
        if len(pieces) == limit - 1:
            break
        last_match = match.start()
        if match.end():
            pieces.append(from_bytes(data[start:last_match]))
        start = match.end()
    if last_match != len(data):
        pieces.append(from_bytes(data[start:]))
    return pieces


@function("regexReplaceAllLiteral", "mustRegexReplaceAllLiteral", steps=16)
def replace_literally(budget: Budget, source: str, text: str, replacement: str) -> str:
    return _replace(budget, _compile(budget, source), text, [replacement])


@function("regexReplaceAll", "mustRegexReplaceAll", steps=20)
def replace(budget: Budget, source: str, text: str, replacement: str) -> str:
    pattern = _compile(budget, source)
    budget.spend(8 * replacement.count("$"))
    return _replace(budget, pattern, text, list(_parse_replacement(pattern, replacement)))


def _parse_replacement(pattern: _Pattern, replacement: str) -> Iterator[str | int]:
    """Text and group numbers. `$1x` names the group `1x`, and a group that does not exist stands for nothing."""
    end = 0
    for reference in _REFERENCE.finditer(replacement):
        yield replacement[end : reference.start()] + (reference[1] or "")
        end = reference.end()
        name = reference[2] or reference[3] or ""
        group = int(name) if _GROUP_NUMBER.fullmatch(name) else pattern.names.get(to_bytes(name))
        if group is not None and group <= pattern.groups:
            yield group
    yield replacement[end:]


def _replace(budget: Budget, pattern: _Pattern, text: str, replacement: list[str | int]) -> str:
    data, out, end = to_bytes(text), Builder(), 0
    for match in pattern.matches(budget, data):
        budget.spend(8 + 4 * len(replacement))
        out.add(from_bytes(data[end : match.start()]))
        for part in replacement:
            out.add(part if isinstance(part, str) else from_bytes(match[part] or b""))
        end = match.end()
    out.add(from_bytes(data[end:]))
    return out.text()


@function("regexQuoteMeta", steps=10)
def quote_meta(budget: Budget, text: str) -> str:
    budget.spend(2 * len(text))
    return _SPECIAL.sub(r"\\\g<0>", text)
