"""Tokens to a syntax tree. It refuses what Go's parser refuses, and the functions that are not offered."""

from collections.abc import Callable

from webhook.core.gotemplate import syntax
from webhook.core.gotemplate.errors import Fault, excerpt
from webhook.core.gotemplate.functions import check_available
from webhook.core.gotemplate.lexer import Token, tokenize
from webhook.core.gotemplate.limits import MAX_SOURCE, MAX_SOURCE_DEPTH, MAX_TOKENS
from webhook.core.gotemplate.literals import character_value, number_value, string_value
from webhook.core.gotemplate.text import STRAY_BYTE

_CONSTANTS = {"true": True, "false": False, "nil": None}
_KEYWORDS = {"block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"}
_LITERALS: dict[str, Callable[[Token], str | int | float | complex]] = {
    "string": string_value,
    "character": character_value,
    "number": number_value,
}


def parse(source: str) -> syntax.Tree:
    if len(source) > MAX_SOURCE:
        raise Fault(f"the template is too long: the limit is {MAX_SOURCE:,} characters")
    if stray := STRAY_BYTE.search(source):
        raise Fault("the template is not valid Unicode", stray.start())
    return _Parser(source).tree()


class _Parser:
    def __init__(self, source: str) -> None:
        self._tokens = tokenize(source)
        self._ahead: list[Token] = []
        self._count = 0
        self._depth = 0
        self._loops = 0
        self._variables = ["$"]
        self._definitions: dict[str, list[syntax.Statement]] = {}

    def tree(self) -> syntax.Tree:
        body = self._statements()
        if self._peek().kind != "end of template":
            raise _unexpected(self._peek(1), "outside if, with, range, define or block")
        return syntax.Tree(body, self._definitions)

    def _peek(self, distance: int = 0) -> Token:
        while len(self._ahead) <= distance:
            self._ahead.append(next(self._tokens))
            self._count += 1
            if self._count > MAX_TOKENS:
                raise Fault(f"the template is too long: the limit is {MAX_TOKENS:,} tokens", self._ahead[-1].offset)
        return self._ahead[distance]

    def _take(self) -> Token:
        self._peek()
        return self._ahead.pop(0)

    def _expect(self, kind: str, place: str) -> Token:
        if self._peek().kind != kind:
            raise _unexpected(self._peek(), f"{place}: expected {kind}")
        return self._take()

    def _descend(self, opener: Token) -> None:
        self._depth += 1
        if self._depth > MAX_SOURCE_DEPTH:
            raise Fault(f"the template is nested too deeply: the limit is {MAX_SOURCE_DEPTH} levels", opener.offset)

    def _statements(self) -> list[syntax.Statement]:
        """Reads up to, and not including, the next `else`, `end` or the end of the template."""
        statements: list[syntax.Statement] = []
        while (token := self._peek()).kind != "end of template":
            if token.kind == "text":
                statements.append(syntax.Text(token.offset, self._take().text))
                continue
            if self._peek(1).text in ("else", "end"):
                break
            self._take()
            if self._peek().text == "define" and self._depth == 0:
                keyword = self._take()
                name = self._name(keyword)
                self._expect("}}", "in define")
                self._define(keyword, name)
            else:
                statements.append(self._action())
        return statements

    def _action(self) -> syntax.Statement:
        if self._peek().text not in _KEYWORDS:
            return self._pipeline("}}")
        keyword = self._take()
        match keyword.text:
            case "if" | "with":
                return self._choice(keyword)
            case "range":
                return self._range(keyword)
            case "template" | "block":
                return self._invocation(keyword)
            case "define":
                raise Fault("define is allowed only at the top level", keyword.offset)
        if not self._loops:
            raise Fault(f"{keyword.text} outside range", keyword.offset)
        self._expect("}}", f"after {keyword.text}")
        return syntax.Jump(keyword.offset, keyword.text)

    def _body(self, opener: Token) -> list[syntax.Statement]:
        self._descend(opener)
        body = self._statements()
        self._depth -= 1
        if self._peek().kind == "end of template":
            raise Fault(f"this {opener.text} has no end", opener.offset)
        return body

    def _take_else(self) -> bool:
        if self._peek(1).text != "else":
            return False
        del self._ahead[:2]
        return True

    def _else_body(self, opener: Token) -> list[syntax.Statement]:
        self._expect("}}", f"after the else of {opener.text}")
        return self._body(opener)

    def _end(self, opener: Token) -> None:
        self._take()
        if (keyword := self._take()).text != "end":
            raise _unexpected(keyword, f"in {opener.text}: expected end")
        self._expect("}}", "after end")

    def _choice(self, keyword: Token) -> syntax.Choice:
        scope = len(self._variables)
        branches = [syntax.Branch(self._pipeline("}}"), self._body(keyword))]
        otherwise: list[syntax.Statement] = []
        while self._take_else():
            if self._peek().text != keyword.text:
                otherwise = self._else_body(keyword)
                break
            self._take()
            branches.append(syntax.Branch(self._pipeline("}}"), self._body(keyword)))
        self._end(keyword)
        del self._variables[scope:]
        return syntax.Choice(keyword.offset, keyword.text == "with", branches, otherwise)

    def _range(self, keyword: Token) -> syntax.Range:
        scope = len(self._variables)
        over = self._pipeline("}}", in_range=True)
        self._loops += 1
        body = self._body(keyword)
        self._loops -= 1
        otherwise = self._else_body(keyword) if self._take_else() else []
        self._end(keyword)
        del self._variables[scope:]
        return syntax.Range(keyword.offset, over, body, otherwise)

    def _name(self, keyword: Token) -> str:
        return string_value(self._expect("string", f"after {keyword.text}"))

    def _invocation(self, keyword: Token) -> syntax.Invocation:
        name = self._name(keyword)
        if keyword.text == "template" and self._peek().kind == "}}":
            self._take()
            return syntax.Invocation(keyword.offset, name, None)
        argument = self._pipeline("}}")
        if keyword.text == "block":
            self._define(keyword, name)
        return syntax.Invocation(keyword.offset, name, argument)

    def _define(self, keyword: Token, name: str) -> None:
        outside = self._variables, self._loops
        self._variables, self._loops = ["$"], 0
        body = self._body(keyword)
        self._end(keyword)
        self._variables, self._loops = outside
        if _is_blank(self._definitions.get(name, [])):
            self._definitions[name] = body
        elif not _is_blank(body):
            raise Fault(f"the template {excerpt(name)} is defined twice", keyword.offset)

    def _pipeline(self, closer: str, *, in_range: bool = False) -> syntax.Pipeline:
        offset = self._peek().offset
        variables: list[str] = []
        assigns = False
        if self._peek().kind == "variable" and self._peek(1).kind in (":=", "=", ","):
            variables.append(self._take().text)
            if in_range and self._peek().kind == ",":
                self._take()
                variables.append(self._expect("variable", "in range").text)
            assigns = self._peek().kind == "="
            self._expect("=" if assigns else ":=", "in a declaration")
            self._variables += variables
        commands: list[list[syntax.Operand]] = []
        while self._peek().kind != closer:
            command = self._command(closer)
            if commands and isinstance(command[0], syntax.Literal | syntax.Dot):
                raise Fault("a value cannot be piped into this: it is not a function", command[0].offset)
            commands.append(command)
        if not commands:
            raise Fault("a value is missing", self._peek().offset)
        self._take()
        return syntax.Pipeline(offset, commands, variables, assigns)

    def _command(self, closer: str) -> list[syntax.Operand]:
        operands = [self._operand()]
        while (token := self._peek()).kind not in ("|", closer):
            if token.kind == "}}":
                raise Fault("unclosed parenthesis", token.offset)
            if not token.after_space:
                raise _unexpected(token, "after an operand")
            operands.append(self._operand())
        if token.kind == "|":
            self._take()
        return operands

    def _operand(self) -> syntax.Operand:
        token = self._take()
        names = [token.text[1:]] if token.kind == "field" else []
        term = syntax.Dot(token.offset) if names else self._term(token)
        if names or not isinstance(term, syntax.Literal | syntax.Dot):
            while self._peek().kind == "field" and not self._peek().after_space:
                names.append(self._take().text[1:])
        return syntax.Fields(token.offset, term, names) if names else term

    def _term(self, token: Token) -> syntax.Operand:
        if token.kind in _LITERALS:
            return syntax.Literal(token.offset, _LITERALS[token.kind](token))
        if token.text in _CONSTANTS:
            return syntax.Literal(token.offset, _CONSTANTS[token.text])
        if token.kind == ".":
            return syntax.Dot(token.offset)
        if token.kind == "variable":
            if token.text not in self._variables:
                raise Fault(f"undefined variable {excerpt(token.text)}", token.offset)
            return syntax.Variable(token.offset, token.text)
        if token.kind == "word" and token.text not in _KEYWORDS:
            check_available(token.text, token.offset)
            return syntax.FunctionName(token.offset, token.text)
        if token.kind != "(":
            raise _unexpected(token, "where a value should be")
        self._descend(token)
        pipeline = self._pipeline(")")
        self._depth -= 1
        return pipeline


def _unexpected(token: Token, place: str) -> Fault:
    return Fault(f"unexpected {excerpt(token.text)} {place}", token.offset)


def _is_blank(body: list[syntax.Statement]) -> bool:
    return all(isinstance(statement, syntax.Text) and statement.text.isspace() for statement in body)
