"""The state of one render, and the shapes of the closures that act on it."""

from collections.abc import Callable
from typing import NoReturn, TypeAlias

from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.limits import Budget
from webhook.core.gotemplate.values import Value


class Run(Budget):
    __slots__ = ("depth", "output", "output_length", "variables")

    def __init__(self) -> None:
        super().__init__()
        self.variables: list[Value] = []  # those of the template being executed, by slot
        self.clear_output()

    def clear_output(self) -> None:
        self.output: list[str] = []
        self.output_length = 0
        self.depth = 0


# Both take the run and the dot. An action returns "break" or "continue" to the range around it, or else None.
Expression: TypeAlias = Callable[[Run, Value], Value]
Action: TypeAlias = Callable[[Run, Value], str | None]


def constant(value: Value) -> Expression:
    return lambda run, dot: value


def failing(reason: str, offset: int) -> Expression:
    """For a mistake that is plain when compiling, but that Go reports only if the render gets there."""

    def fail(run: Run, dot: Value) -> NoReturn:
        raise Fault(reason, offset)

    return fail
