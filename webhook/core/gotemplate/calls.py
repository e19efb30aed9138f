"""Function calls: Go's rules for which argument fits which parameter, and the charge for what goes in and out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from webhook.core.gotemplate import syntax
from webhook.core.gotemplate.errors import Fault
from webhook.core.gotemplate.functions.registry import Function
from webhook.core.gotemplate.limits import CHARACTERS_PER_STEP
from webhook.core.gotemplate.numeric import fits
from webhook.core.gotemplate.run import Expression, Run, constant, failing
from webhook.core.gotemplate.text import runes
from webhook.core.gotemplate.values import (
    FLOATS,
    INTEGERS,
    MISSING,
    Int,
    Map,
    NilMap,
    OwnMap,
    Value,
    Version,
    as_float,
    wrong_type,
)


class Argument(NamedTuple):
    offset: int
    evaluate: Expression
    literal: syntax.Literal | None = None


# For each annotation of a parameter: its name in messages, and the classes that it takes.
_PARAMETERS: dict[object, tuple[str, tuple[type, ...]]] = {
    str: ("string", (str,)),
    bool: ("bool", (bool,)),
    int: ("int", (Int,)),
    float: ("float64", (float, int)),
    Map: ("a dict", (dict, OwnMap, NilMap)),
    Version: ("a version from semver", (Version,)),
}


def compile_call(name: str, function: Function, arguments: Sequence[Argument], offset: int) -> Expression:
    parameters = function.parameters_for(len(arguments))
    if parameters is None:
        wanted = f"{'at least ' if function.variadic else ''}{len(function.parameters)}"
        return failing(f"{name}: wrong number of arguments: expected {wanted}, got {len(arguments)}", offset)
    if name == "fail" and arguments[0].literal and isinstance(arguments[0].literal.value, str):
        return failing(f"fail: {runes(arguments[0].literal.value)}", offset)  # a literal holds nothing secret
    getters = [_bind(name, argument, parameter) for argument, parameter in zip(arguments, parameters, strict=True)]
    if function.takes_budget:
        getters.insert(0, lambda run, dot: run)
    implementation, charge = function.implementation, function.charge

    def call(run: Run, dot: Value) -> Value:
        values = []
        for get in getters:
            values.append(get(run, dot))
        try:
            result = implementation(*values)
            if charge:
                charge(run, result)
        except Fault as fault:
            fault.locate(offset, name)
            raise
        return result

    return call


def compile_logic(name: str, arguments: Sequence[Argument], offset: int) -> Expression:
    """`and` and `or`, which evaluate no further than the argument that decides."""
    if not arguments:
        return failing(f"{name}: wrong number of arguments: expected at least 1, got 0", offset)
    getters = [argument.evaluate for argument in arguments]
    decisive = name == "or"

    def decide(run: Run, dot: Value) -> Value:
        for get in getters:
            value = get(run, dot)
            if bool(value) is decisive:
                break
        return value

    return decide


def _bind(name: str, argument: Argument, parameter: object) -> Expression:
    evaluate = argument.evaluate
    if parameter is Value:
        return evaluate if argument.literal else _untyped(evaluate)
    wanted, classes = _PARAMETERS[parameter]

    def mismatch(value: Value) -> Fault:
        hint = " (convert it with int)" if parameter is int and type(value) in FLOATS | INTEGERS else ""
        return Fault(f"{name}: {wrong_type(wanted, value).reason}{hint}", argument.offset)

    if argument.literal:
        value = _convert_literal(argument.literal.value, parameter)
        return constant(value) if type(value) in classes else failing(mismatch(value).reason, argument.offset)
    if parameter is str:
        return _string(evaluate, mismatch)

    def typed(run: Run, dot: Value) -> Value:
        value = evaluate(run, dot)
        if type(value) in classes:
            return as_float(value) if parameter is float else value
        if value is MISSING and parameter is Map:
            return NilMap()
        raise mismatch(value)

    return typed


def _untyped(evaluate: Expression) -> Expression:
    def untyped(run: Run, dot: Value) -> Value:
        value = evaluate(run, dot)
        return None if value is MISSING else as_float(value) if type(value) is int else value

    return untyped


def _string(evaluate: Expression, mismatch: Callable[[Value], Fault]) -> Expression:
    def string(run: Run, dot: Value) -> str:
        value = evaluate(run, dot)
        if type(value) is not str:
            raise mismatch(value)
        if len(value) >= CHARACTERS_PER_STEP:
            run.scan(value)
        return value

    return string


def _convert_literal(value: Value, parameter: object) -> Value:
    """A constant has no type of its own in Go: `2.0` will do for an int, and `2` for a float64."""
    if parameter is int and type(value) is float and value.is_integer() and fits(int(value)):
        return Int(value)
    if parameter is float and type(value) in (Int, int):
        return float(value)
    return NilMap() if parameter is Map and value is None else value
