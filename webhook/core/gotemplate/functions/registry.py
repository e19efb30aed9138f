"""The tables of functions and methods. A function's Python annotations are its Go signature.

A parameter is `str`, `bool`, `int`, `float`, `Map`, `Version`, or `Value` for anything; an absent value arrives there
as None. A first parameter `budget` gets the render's Budget.

The caller pays for one pass over each `str` argument, and for a result that is annotated as `str`, a list or `OwnMap`.
A function pays for anything more itself, before doing it.
"""

import inspect
from collections.abc import Callable
from typing import NamedTuple, TypeVar, get_origin

from webhook.core.gotemplate.limits import OBJECT_SIZE, REFERENCE_SIZE, Budget
from webhook.core.gotemplate.values import Map, OwnMap, Value

_Implementation = TypeVar("_Implementation", bound=Callable[..., Value])


class Function(NamedTuple):
    implementation: Callable[..., Value]
    takes_budget: bool
    parameters: list[object]
    variadic: object | None
    charge: Callable[[Budget, Value], None] | None  # for the result
    steps: int

    def parameters_for(self, count: int) -> list[object] | None:
        """The type of each of `count` arguments, or None if it does not take so many."""
        extra = count - len(self.parameters)
        if extra < 0 or (extra and not self.variadic):
            return None
        return self.parameters + [self.variadic] * extra


FUNCTIONS: dict[str, Function] = {}
METHODS: dict[str, Function] = {}  # those of a version, which is their first argument


def function(
    *names: str, steps: int = 5, table: dict[str, Function] = FUNCTIONS
) -> Callable[[_Implementation], _Implementation]:
    """Offers the decorated function under `names`. A call with small arguments costs `steps`."""

    def register(implementation: _Implementation) -> _Implementation:
        signature = inspect.signature(implementation)
        given = [parameter for parameter in signature.parameters.values() if parameter.annotation is not Budget]
        fixed = [parameter.annotation for parameter in given if parameter.kind is not parameter.VAR_POSITIONAL]
        variadic = given[-1].annotation if len(fixed) < len(given) else None
        takes_budget = len(given) < len(signature.parameters)
        entry = Function(implementation, takes_budget, fixed, variadic, _charge(signature.return_annotation), steps)
        table.update(dict.fromkeys(names, entry))
        return implementation

    return register


def _charge(result: type) -> Callable[[Budget, Value], None] | None:
    if result is str:
        return Budget.keep
    if result is OwnMap:
        return _keep_map
    return _keep_list if result is not Value and issubclass(get_origin(result) or result, list) else None


def _keep_list(budget: Budget, items: list[Value]) -> None:
    budget.allocate(OBJECT_SIZE + REFERENCE_SIZE * len(items))
    budget.steps -= len(items) // 16


def _keep_map(budget: Budget, mapping: Map) -> None:
    budget.allocate(OBJECT_SIZE * (3 + len(mapping)))
    budget.steps -= len(mapping) // 2
