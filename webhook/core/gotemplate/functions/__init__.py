"""Every function that a template can call. Importing a topic's module fills the registry."""

from difflib import get_close_matches

from webhook.core.gotemplate.errors import Fault, excerpt
from webhook.core.gotemplate.functions import (  # noqa: F401
    arithmetic,
    builtin,
    casing,
    comparison,
    constraints,
    conversion,
    defaults,
    dicts,
    encoding,
    jsontext,
    lists,
    paths,
    regex,
    semver,
    strings,
    urls,
)
from webhook.core.gotemplate.functions.refused import REFUSED
from webhook.core.gotemplate.functions.registry import FUNCTIONS, METHODS

__all__ = ["FUNCTIONS", "LOGIC", "METHODS", "REFUSED", "check_available"]

# These two decide which of their arguments are evaluated, so the compiler provides them.
LOGIC = ("and", "or")


def check_available(name: str, offset: int) -> None:
    if name in REFUSED:
        raise Fault(f"the function {name} is refused: {REFUSED[name]}", offset)
    if name not in FUNCTIONS and name not in LOGIC:
        similar = get_close_matches(name[:40], FUNCTIONS, n=1, cutoff=0.8)
        raise Fault(f"unknown function {excerpt(name)}" + (f"; did you mean {similar[0]}?" if similar else ""), offset)
