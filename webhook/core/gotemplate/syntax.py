"""The syntax tree. An `offset` counts characters from the start of the source."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias


class Literal(NamedTuple):
    offset: int
    value: str | int | float | complex | None


class Dot(NamedTuple):
    offset: int


class Variable(NamedTuple):
    offset: int
    name: str


class FunctionName(NamedTuple):
    offset: int
    name: str


class Fields(NamedTuple):
    """`.a.b`, `$x.a.b` or `(pipeline).a.b`."""

    offset: int
    receiver: Operand
    names: list[str]


class Pipeline(NamedTuple):
    offset: int
    commands: list[list[Operand]]
    variables: list[str]
    assigns: bool  # `=` and not `:=`


class Text(NamedTuple):
    offset: int
    text: str


class Branch(NamedTuple):
    condition: Pipeline
    body: list[Statement]


class Choice(NamedTuple):
    """`if` or `with`, and its chain of `else if` or `else with`."""

    offset: int
    sets_dot: bool
    branches: list[Branch]
    otherwise: list[Statement]


class Range(NamedTuple):
    offset: int
    over: Pipeline
    body: list[Statement]
    otherwise: list[Statement]


class Jump(NamedTuple):
    offset: int
    keyword: str  # "break" or "continue"


class Invocation(NamedTuple):
    """`template`, or the place where a `block` stood."""

    offset: int
    name: str
    argument: Pipeline | None


class Tree(NamedTuple):
    body: list[Statement]
    definitions: dict[str, list[Statement]]


Operand: TypeAlias = Literal | Dot | Variable | FunctionName | Fields | Pipeline
Statement: TypeAlias = Text | Pipeline | Choice | Range | Jump | Invocation
