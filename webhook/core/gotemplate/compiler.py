"""Statements to closures, so that a render does no parsing and no dispatch on the kind of node."""

from collections.abc import Iterable

from webhook.core.gotemplate import syntax
from webhook.core.gotemplate.errors import Fault, LimitFault, excerpt
from webhook.core.gotemplate.expressions import Expressions
from webhook.core.gotemplate.limits import CHARACTERS_PER_STEP, MAX_CALL_DEPTH, MAX_STRING, Budget
from webhook.core.gotemplate.printing import NO_VALUE, show
from webhook.core.gotemplate.run import Action, Run, constant
from webhook.core.gotemplate.values import INTEGERS, MISSING, Int, Value, sorted_keys, wrong_type


def compile_tree(tree: syntax.Tree) -> Action:
    definitions: dict[str, Action] = {}
    for name, body in tree.definitions.items():
        definitions[name] = _Compiler(definitions).template(body)
    return _Compiler(definitions).template(tree.body)


class _Compiler:
    """Compiles the main template or one definition."""

    def __init__(self, definitions: dict[str, Action]) -> None:
        self._definitions = definitions  # complete by the time that anything runs
        self._expressions = Expressions()
        self._depth = 0

    def template(self, statements: list[syntax.Statement]) -> Action:
        body = self._block(statements)
        unset = [MISSING] * (self._expressions.slots - 1)
        steps = 2 + len(unset) // 2

        def execute(run: Run, dot: Value) -> None:
            run.steps -= steps
            outside, run.variables = run.variables, [dot, *unset]
            body(run, dot)
            run.variables = outside

        return execute

    def _block(self, statements: list[syntax.Statement]) -> Action:
        """A block pays on entry for all that it holds directly, so that its statements need not count."""
        expressions = self._expressions
        outside, expressions.steps = expressions.steps, 1 + len(statements)
        self._depth += 1
        with expressions.scope():
            actions = [(self._statement(statement), statement.offset) for statement in statements]
        self._depth -= 1
        steps, expressions.steps = expressions.steps, outside

        def execute(run: Run, dot: Value) -> str | None:
            run.spend(steps)
            for action, offset in actions:
                try:
                    if jump := action(run, dot):
                        return jump
                except Fault as fault:
                    fault.locate(offset)
                    raise
            return None

        return execute

    def _statement(self, node: syntax.Statement) -> Action:
        match node:
            case syntax.Text(text=text):
                return lambda run, dot: _write(run, text)
            case syntax.Pipeline():
                return self._output(node)
            case syntax.Choice():
                return self._choice(node)
            case syntax.Range():
                return self._range(node)
            case syntax.Jump():
                return constant(node.keyword)
            case syntax.Invocation():
                return self._invocation(node)

    def _output(self, node: syntax.Pipeline) -> Action:
        evaluate = self._expressions.pipeline(node)

        def declare(run: Run, dot: Value) -> None:
            evaluate(run, dot)

        def output(run: Run, dot: Value) -> None:
            value = evaluate(run, dot)
            _write(run, value if type(value) is str else NO_VALUE if value is MISSING else show(run, value))

        return declare if node.variables else output

    def _choice(self, node: syntax.Choice) -> Action:
        with self._expressions.scope():
            branches = [(self._expressions.pipeline(test), self._block(body)) for test, body in node.branches]
            otherwise = self._block(node.otherwise) if node.otherwise else None
        sets_dot = node.sets_dot

        def choose(run: Run, dot: Value) -> str | None:
            for test, body in branches:
                if value := test(run, dot):
                    return body(run, value if sets_dot else dot)
            return otherwise(run, dot) if otherwise else None

        return choose

    def _range(self, node: syntax.Range) -> Action:
        with self._expressions.scope():
            evaluate = self._expressions.pipeline(node.over)
            slots = self._expressions.slots_of(node.over)
            body, otherwise = self._block(node.body), self._block(node.otherwise)
        self._expressions.steps += 5
        with_keys = len(slots) == 2

        def loop(run: Run, dot: Value) -> str | None:
            empty = True
            for key, item in _entries(run, evaluate(run, dot), with_keys=with_keys):
                empty = False
                run.steps -= 2 + len(slots)
                if slots:
                    run.variables[slots[0]] = key
                    run.variables[slots[-1]] = item
                if body(run, item) == "break":
                    break
            # In Go, a break in the else part ends this range, and a continue goes to the one around it.
            return "continue" if empty and otherwise(run, dot) == "continue" else None

        return loop

    def _invocation(self, node: syntax.Invocation) -> Action:
        argument = self._expressions.pipeline(node.argument) if node.argument else constant(MISSING)
        definitions, name = self._definitions, node.name
        levels = self._depth + 1  # the blocks around the call use Python's stack too
        self._expressions.steps += 2 + len(name) // CHARACTERS_PER_STEP

        def invoke(run: Run, dot: Value) -> None:
            if name not in definitions:
                raise Fault(f"the template {excerpt(name)} is not defined")
            run.depth += levels
            if run.depth > MAX_CALL_DEPTH:
                raise LimitFault(f"templates call each other too deeply: the limit is {MAX_CALL_DEPTH} levels")
            definitions[name](run, argument(run, dot))
            run.depth -= levels

        return invoke


def _write(run: Run, text: str) -> None:
    run.output_length += len(text)
    if run.output_length > MAX_STRING:
        raise LimitFault(f"the output grows too long: the limit is {MAX_STRING >> 20} MiB")
    run.output.append(text)


def _entries(budget: Budget, value: Value, *, with_keys: bool) -> Iterable[tuple[Value, Value]]:
    if isinstance(value, list):
        return zip(map(Int, range(len(value))), value, strict=True) if with_keys else enumerate(value)
    if isinstance(value, dict):
        return [(key, value[key]) for key in sorted_keys(budget, value)]
    if value is MISSING:
        return ()
    if type(value) not in INTEGERS:
        raise wrong_type("a list, a dict or an integer to range over", value)
    if with_keys:
        raise Fault("a range over an integer takes one variable")
    return enumerate(map(type(value), range(value)))
