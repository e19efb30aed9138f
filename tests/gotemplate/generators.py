"""Random templates over fixtures/variables.json. Each generator takes a `random.Random`."""

# ruff: noqa: SIM905

import re

from tests.gotemplate.oracle import VARIABLES
from webhook.core.gotemplate.functions import FUNCTIONS, METHODS
from webhook.core.gotemplate.values import Map

STRINGS = [
    *".name .text .accents .blank .lines .version".split(),
    *r'"" "a" "l" "app" "null" "," "é" "\xff" "a,b,,c" "0x1F" "010" "12" "-7.00" "1e3" "1_000" "inf"'.split(),
    *['" "', '"  two  words "', '"/a/../b//c.tar.gz/"', '"//x/./y.z"', '"HTTPServer2xx_go-lang"', '"string"'],
]
INTS = [*"0 1 2 3 5 7 10 -1 -2 -20 2.0 'a'".split(), "(len .letters)"]
MAPS = [".labels", ".nested", ".other", ".nothing", ".absent", "(dict)", '(dict "a" 1 "app" nil)', "(deepCopy .other)"]
LISTS = [
    *".letters .mixed .none .ports".split(),
    *["(list 1 2.5 nil 1)", "(until 3)", '(splitList "," "b,a")', "(rest .none)", "(chunk 2 .letters)"],
]
NUMBERS = [
    *".zero .four .million .big .half .tiny 0.1 1.5 -0.0 1e21 123456.789 9223372036854775807".split(),
    *["(add 1 2)", '(index "a" 0)', "(semver .version).Minor", '(float64 "nan")', '(float64 "-inf")'],
]
OTHERS = [*".yes .no .null .absent (.null) nil true 1+2i".split(), '(split "," "x,y")']
ANYTHING = STRINGS + INTS + MAPS + LISTS + 2 * NUMBERS + OTHERS
BY_TYPE = {str: STRINGS, int: INTS, bool: ["true", ".no", ".yes"], float: ["0.2", ".half", "1"], Map: MAPS}

# The known differences: Go's order is random, a slice can reach past its end, and %#v prints a version's insides.
UNSTABLE = {"keys", "values", "slice", "mustSlice", "semver"}
STABLE = sorted(FUNCTIONS.keys() - UNSTABLE)


def jumble(random, pieces, most):
    return "".join(random.choices(pieces, k=random.randint(0, most)))


def call(random, name=None, depth=0):
    name = name or random.choice(STABLE)
    function = FUNCTIONS[name]
    parameters = function.parameters + [function.variadic] * (random.randint(0, 3) if function.variadic else 0)
    family = random.choice([ANYTHING, ANYTHING, LISTS, NUMBERS + INTS])
    arguments = []
    for parameter in parameters:
        if depth and random.random() < 0.3:
            arguments.append(f"({call(random, depth=depth - 1)})")
        else:
            arguments.append(random.choice(ANYTHING if random.random() < 0.05 else BY_TYPE.get(parameter, family)))
    if arguments and random.random() < 0.2:
        return f"{arguments.pop()} | {' '.join([name, *arguments])}"
    return " ".join([name, *arguments])


def function_call(random, name=None):
    return f'{{{{{call(random, name, depth=0 if name else 2)} | printf "%#v"}}}}'


def printf(random):
    def directive():
        index = random.choice([""] * 12 + ["[1]", "[2]", "[9]", "[x]"])
        width = random.choice(["", "", "", "1", "8", "12", "*"])
        precision = random.choice(["", "", "", ".", ".0", ".2", ".9", ".*"])
        verb = random.choice("vvvsddqxXffeEgGtTcUboO%z")
        return f"%{jumble(random, '+-# 0', 2)}{width}{precision}{index}{verb}|"

    layout = "".join(directive() for _ in range(random.randint(1, 2))) + random.choice([""] * 20 + ["%", "%.", "%-"])
    return f"{{{{printf `{layout}` {' '.join(random.choices(ANYTHING, k=random.randint(1, 2)))}}}}}"


def version(random, parts=("0", "0", "1", "1", "2")):
    numbers = ".".join(random.choices(parts, k=random.choice([1, 2, 3, 3, 3])))
    suffix = random.choice([""] * 12 + ["-0", "-rc.1", "-rc.10", "-rc", "-1.a", "+b1", "-rc.1+b", "-01", "-", ".4"])
    return random.choice(["", "v"]) + numbers + suffix


def versions(random):
    def term():
        operator = random.choice(["", "=", "!=", ">", "<", ">=", "=>", "<=", "=<", "~", "~>", "^", ">= "])
        return operator + version(random, "001122x*")

    if random.random() < 0.8:
        constraint = term() + random.choice(["", "", random.choice([" ", ",", " , ", " || ", " - "]) + term()])
        return f'{{{{semverCompare "{constraint}" "{version(random)}"}}}}'
    method = random.choice(sorted(METHODS))
    argument = random.choice([f'(semver "{version(random)}")', '"rc.1"', '"0_"', '""'])
    argument *= len(METHODS[method].parameters) - 1
    receiver = f'(semver "{version(random)}"){random.choice(["", "", ".IncPatch"])}'
    return f"{{{{$v := {receiver}.{method} {argument}}}}}{{{{$v}}}} {{{{typeOf $v}}}} {{{{toJson $v}}}}"


_REGEX = [*"aabé.^$|*+?", "(a)", "(b*)", "(?P<n>.)", "[^a]", r"\b", r"\s", "(?i)", "{2}", "*?", "("]
_WORDS = [*"aabABC12_- .é世ßÉ+", "  ", "HTTP", "Go"]
_URL = [*"a:/?#@.1 é", "//", "http://", "H://h", "%20", "%zz", "%C3%A9", "u:p@", ":80", "[::1]", "+", "*"]
_JSON = [*'[]{},: 1-0."', '"a"', '"a":', "null", "true", "1e999", "2.50", r'"\ud800"', r'"\u00e9<"', "NaN", "[1]"]
_TEXT_FUNCTIONS = [
    ("regexFindAll `{0}` `{1}` {2}", _REGEX, "aabAé "),
    ("regexSplit `{0}` `{1}` {2}", _REGEX, "aabAé "),
    ("regexReplaceAll `{0}` `{1}` `<$1|${{1}}x|$1x|$n|$$|$|$0|${{|$01>`", _REGEX, "aabAé "),
    ("list (snakecase `{0}{1}`) (kebabcase `{0}`) (camelcase `{0}{1}`)", _WORDS, _WORDS),
    ("list (title `{0}`) (untitle `{0}`) (swapcase `{1}`) (initials `{1}`) (nospace `{1}`)", _WORDS, _WORDS),
    ("list (wrap {2} `{0}{1}`) (wrapWith {2} `|` `{0}{1}`)", _WORDS, _WORDS),
    ("abbrevboth (int (mul {2} 3)) (int (add {2} 6)) `{0}0123456789{1}`", _WORDS, _WORDS),
    ("list (clean `{0}`) (dir `{0}`) (base `{1}`) (ext `{1}`)", ["/", "/", ".", "..", "a"], ["/", ".", "a"]),
    ("list (urlParse `{0}`) (urlParse `{0}` | urlJoin)", _URL, _URL),
    ("urlJoin (dict `scheme` (substr 0 (int (max {2} 0)) `s`) `host` `{0}` `path` `{1}` `fragment` `{1}`)", _URL, _URL),
    ('b64dec "{0}{1}"', ["YQ", "Y", "YWJj", "=", "==", r"\n", "!"], ["", "="]),
    ('b32dec "{0}{1}"', ["ME", "M", "MFRGG", "MFRGGZDF", r"\n", "1"], ["=", "==", "==="]),
    ("fromJson `{0}`", _JSON, _JSON),
    ("list (int `{0}`) (float64 `{0}`) (atoi `{1}`) (toDecimal `{1}`)", "00179._xep-b", "0178-+_"),
]


def text_call(random):
    form, first, second = random.choice(_TEXT_FUNCTIONS)
    pipeline = form.format(jumble(random, first, 5), jumble(random, second, 7), random.randint(-1, 4))
    return f'{{{{{pipeline} | printf "%#v"}}}}'


def program(random, depth=3):
    """Nested control structures, with variables and jumps that are not always in their place."""

    def value():
        plain = [".", ".", "$", "$x", "$y", "$x.a", ".a", ".name", "$.ports", "$.mixed", "$.labels", "$.null", "2", "0"]
        return random.choice([*plain, *plain, "(and $x .)", "(or $.absent $y)", "$x | not", "$.absent.x", '""'])

    def header():
        return random.choice(["", "", "", "$x := ", "$y = ", "$x, $y := "][: random.choice([5, 5, 6])]) + value()

    def action(text):
        return "{{" + random.choice(["", " ", "- "]) + text + random.choice(["", " ", " -"]) + "}}"

    def block(depth):
        return "".join(statement(depth) for _ in range(random.randint(0, 3)))

    def statement(depth):
        if not depth or random.random() < 0.5:
            jump = random.choice(["break", "continue"]) if random.random() < 0.2 else value()
            return random.choice([" t\n", action(header()), action(jump), action(f'template "t" {value()}')])
        keyword = random.choice(["if", "with", "range"])
        rest = random.choice(["", "", "else", f"else {keyword} {header()}"])
        otherwise = rest and action(rest) + block(depth - 1)
        return action(f"{keyword} {header()}") + block(depth - 1) + otherwise + action("end")

    return '{{define "t"}}<{{$}}>{{end}}{{$x := .nested}}{{$y := 1}}' + block(depth)


_DEBRIS = [
    *"{}()|.,:=$-+\"'`\\ \n\t_0189exi#é\0",
    *["{{", "}}", "{{- ", " -}}", "/*", "*/", ":=", "0x", "nil", "end", "else", "if ", "range ", "block ", "define "],
    *(f".{name}" for name in list(VARIABLES)[:3]),
]


def damaged(random):
    """A sound template with a few tokens dropped, repeated or replaced, or an action made of debris."""
    if random.random() < 0.4:
        return "{{" + jumble(random, _DEBRIS, 5) + "}}"
    tokens = re.findall(r"\w+|\{\{|\}\}|.", random.choice([function_call, program])(random), re.DOTALL)
    for _ in range(random.randint(1, 2)):
        place = random.randrange(len(tokens))
        tokens[place] = random.choice(["", random.choice(_DEBRIS), tokens[place] + random.choice(_DEBRIS)])
    return "".join(tokens)


GENERATORS = [function_call, printf, versions, text_call, program, damaged]
