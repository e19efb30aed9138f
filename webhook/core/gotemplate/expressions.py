"""Pipelines and their operands to closures. Variables become numbered slots."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from webhook.core.gotemplate import syntax
from webhook.core.gotemplate.calls import Argument, compile_call, compile_logic
from webhook.core.gotemplate.errors import Fault, excerpt
from webhook.core.gotemplate.functions import FUNCTIONS, LOGIC, METHODS
from webhook.core.gotemplate.functions.registry import Function
from webhook.core.gotemplate.limits import CHARACTERS_PER_STEP
from webhook.core.gotemplate.run import Expression, Run, constant, failing
from webhook.core.gotemplate.values import MISSING, Value, Version, type_name


class Expressions:
    """Compiles the expressions of one template or definition, in the order of the source."""

    def __init__(self) -> None:
        self.slots = 1
        self.steps = 0  # what those compiled so far cost to evaluate once, apart from what depends on the data
        self._variables = {"$": 0}

    @contextmanager
    def scope(self) -> Iterator[None]:
        outside = self._variables
        self._variables = dict(outside)
        yield
        self._variables = outside

    def slots_of(self, pipeline: syntax.Pipeline) -> list[int]:
        """The slots that a pipeline stores to, once it is compiled."""
        return [self._variables[name] for name in pipeline.variables if name in self._variables]

    def pipeline(self, node: syntax.Pipeline) -> Expression:
        evaluate = self._commands(node.commands)
        if not node.variables:
            return evaluate
        for name in node.variables:
            if not node.assigns:
                self._variables[name] = self._new_slot()
            elif name not in self._variables:
                return failing(f"undefined variable {excerpt(name)}", node.offset)
        slots = self.slots_of(node)
        self.steps += 1

        def store(run: Run, dot: Value) -> Value:
            value = evaluate(run, dot)
            for slot in slots:
                run.variables[slot] = value
            return value

        return store

    def _new_slot(self) -> int:
        self.slots += 1
        return self.slots - 1

    def _commands(self, commands: list[list[syntax.Operand]]) -> Expression:
        """As in Go, null comes out of each command as an absent value."""
        self.steps += len(commands)
        first = self._command(commands[0], [])
        if len(commands) == 1:
            return lambda run, dot: MISSING if (value := first(run, dot)) is None else value
        slot = self._new_slot()
        rest = [self._command(command, [Argument(command[0].offset, _read(slot))]) for command in commands[1:]]

        def pipe(run: Run, dot: Value) -> Value:
            value = first(run, dot)
            for command in rest:
                run.variables[slot] = MISSING if value is None else value
                value = command(run, dot)
            return MISSING if value is None else value

        return pipe

    def _command(self, operands: list[syntax.Operand], piped: list[Argument]) -> Expression:
        head = operands[0]
        if isinstance(head, syntax.Fields):
            receiver = self._operand(head.receiver)
            return self._fields(head, receiver, self._arguments(operands[1:]) + piped)
        arguments = self._arguments(operands[1:]) + piped
        if isinstance(head, syntax.FunctionName):
            return self._function(head, arguments)
        if arguments:
            return failing("this is not a function, so it takes no arguments", head.offset)
        if isinstance(head, syntax.Literal) and head.value is None:
            return failing("nil is not a command", head.offset)
        return self._operand(head)

    def _arguments(self, nodes: list[syntax.Operand]) -> list[Argument]:
        return [
            Argument(node.offset, self._operand(node), node if isinstance(node, syntax.Literal) else None)
            for node in nodes
        ]

    def _operand(self, node: syntax.Operand) -> Expression:
        match node:
            case syntax.Literal(value=value):
                if type(value) is int:
                    return failing("the number does not fit in an int", node.offset)
                return constant(value)
            case syntax.Dot():
                return _dot
            case syntax.Variable(name=name):
                if name not in self._variables:  # Go's parser lets an else see the variables of its if
                    return failing(f"undefined variable {excerpt(name)}", node.offset)
                return _read(self._variables[name])
            case syntax.FunctionName():
                return self._function(node, [])
            case syntax.Fields():
                return self._fields(node, self._operand(node.receiver), [])
            case syntax.Pipeline():
                return self.pipeline(node)

    def _function(self, node: syntax.FunctionName, arguments: list[Argument]) -> Expression:
        if node.name in LOGIC:
            self.steps += 1 + len(arguments)
            return compile_logic(node.name, arguments, node.offset)
        return self._call(node.name, FUNCTIONS[node.name], arguments, node.offset)

    def _call(self, name: str, function: Function, arguments: list[Argument], offset: int) -> Expression:
        literals = [argument.literal.value for argument in arguments if argument.literal]
        characters = sum(len(value) for value in literals if isinstance(value, str))
        self.steps += function.steps + len(arguments) + 4 * characters // CHARACTERS_PER_STEP
        return compile_call(name, function, arguments, offset)

    def _fields(self, node: syntax.Fields, receiver: Expression, arguments: list[Argument]) -> Expression:
        """Only the last name gets the arguments, and only a version's method can take them."""
        self.steps += 1 + len(node.names) // 2 + sum(map(len, node.names)) // CHARACTERS_PER_STEP
        if not arguments and METHODS.keys().isdisjoint(node.names):
            return _keys(receiver, node.names, node.offset)
        slot = self._new_slot()
        calls = [(name, self._method(name, slot, [], node.offset), False) for name in node.names[:-1]]
        calls.append((node.names[-1], self._method(node.names[-1], slot, arguments, node.offset), bool(arguments)))

        def select(run: Run, dot: Value) -> Value:
            value = receiver(run, dot)
            for name, method, has_arguments in calls:
                if method and isinstance(value, Version):
                    run.variables[slot] = value
                    value = method(run, dot)
                elif has_arguments and isinstance(value, dict):
                    raise Fault(f"{excerpt('.' + name)} is a key, so it takes no arguments", node.offset)
                else:
                    value = _key(value, name, node.offset)
            return value

        return select

    def _method(self, name: str, slot: int, arguments: list[Argument], offset: int) -> Expression | None:
        self.steps += 1
        if name not in METHODS:
            return None
        return self._call(name, METHODS[name], [Argument(offset, _read(slot)), *arguments], offset)


def _dot(run: Run, dot: Value) -> Value:
    return dot


def _read(slot: int) -> Expression:
    return lambda run, dot: run.variables[slot]


def _keys(receiver: Expression, names: Sequence[str], offset: int) -> Expression:
    def select(run: Run, dot: Value) -> Value:
        value = dot if receiver is _dot else receiver(run, dot)
        for name in names:
            value = value.get(name, MISSING) if type(value) is dict else _key(value, name, offset)
        return value

    return select


def _key(value: Value, name: str, offset: int) -> Value:
    if value is MISSING:
        return MISSING
    if isinstance(value, dict):
        return value.get(name, MISSING)
    raise Fault(f"cannot read {excerpt('.' + name)} of {'null' if value is None else type_name(value)}", offset)
