"""`semverCompare`: version constraints such as `>=1.29.0-0`, `~1.2 || ^2` and `1.2 - 1.4`."""

import re
from functools import lru_cache
from typing import NamedTuple

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.functions.registry import function
from webhook.core.gotemplate.functions.semver import LABEL, numbers_of, order, parse_version, pay_for_parsing
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.values import Version

_SPACE = r"[ \t\n\f\r]"
_PATTERN = rf"v?[0-9xX*]++(?:\.[0-9xX*]++){{0,2}}(?:-{LABEL})?(?:\+{LABEL})?"
_RANGE = re.compile(rf"{_SPACE}*+({_PATTERN}){_SPACE}++-{_SPACE}++({_PATTERN}){_SPACE}*+")
_TERM = re.compile(rf"(!=|>=|=>|<=|=<|~>|[=<>~^]|){_SPACE}*+({_PATTERN})")
_TERMS = re.compile(rf"{_SPACE}*+{_TERM.pattern}(?:(?:{_SPACE}*+,|{_SPACE}){_SPACE}*+{_TERM.pattern})*+{_SPACE}*+")
_SPELLINGS = {"": "=", "=>": ">=", "=<": "<=", "~>": "~"}


class _Term(NamedTuple):
    operator: str
    bound: Version
    given: int  # how many of major, minor and patch come before a wildcard or the end


@function("semverCompare", steps=24)
def satisfies(budget: Budget, constraint: str, text: str) -> bool:
    pay_for_parsing(budget, constraint)
    budget.spend(len(constraint) * (16 + len(constraint) // 16))
    alternatives = _parse(constraint)
    version = parse_version(budget, text)
    return any(all(_holds(budget, term, version) for term in terms) for terms in alternatives)


@lru_cache(maxsize=256)
def _parse(constraint: str) -> list[list[_Term]]:
    alternatives = _RANGE.sub(r">= \1, <= \2", constraint).split("||")
    if not all(map(_TERMS.fullmatch, alternatives)):
        raise Fault("not a version constraint")
    return [[_parse_term(*term) for term in _TERM.findall(terms)] for terms in alternatives]


def _parse_term(operator: str, pattern: str) -> _Term:
    release, dash, prerelease = pattern.removeprefix("v").partition("+")[0].partition("-")
    parts = release.split(".")
    given = next((position for position, part in enumerate(parts) if part in ("x", "X", "*")), len(parts))
    try:
        bound = parse_version(Budget(), (".".join(parts[:given]) or "0") + dash + prerelease)
    except Fault:
        raise Fault("not a version constraint") from None
    return _Term(_SPELLINGS.get(operator, operator), bound, given)


def _holds(budget: Budget, term: _Term, version: Version) -> bool:
    operator, bound, given = term
    exact = given == 3
    if version.prerelease and not bound.prerelease and not (operator == "!=" and exact):
        return False
    relation = order(budget, version, bound)
    mine, theirs = numbers_of(version), numbers_of(bound)
    match operator:
        case "=" if exact:
            return relation == 0
        case "<":
            return relation < 0
        case ">=":
            return relation >= 0
        case ">":
            return mine[:given] > theirs[:given] if given in (1, 2) else relation > 0
        case "<=":
            return relation <= 0 if exact else mine[: given or 2] <= theirs[: given or 2]
        case "!=" if given in (1, 2):
            return mine[:given] != theirs[:given] or (given == 2 and version.prerelease != bound.prerelease)
        case "!=":
            return relation != 0
        case "^":
            fixed = 1 if bound.major or given == 1 else 2 if bound.minor or given == 2 else 3
        case _:  # ~, and = with a wildcard
            fixed = given if given in (1, 2) else 2 if any(theirs) else 0
    return relation >= 0 and mine[:fixed] == theirs[:fixed]
