import re
import traceback
from random import Random

import pytest

from tests.gotemplate import generators
from tests.gotemplate.oracle import our_answer
from webhook.core.gotemplate import Template, TemplateError
from webhook.core.gotemplate.functions import FUNCTIONS, REFUSED


def error_of(source, data=None):
    """Without data, the error must come from loading; with it, from rendering."""
    attempt, given = (Template, source) if data is None else (Template(source).render, data)
    with pytest.raises(TemplateError) as caught:
        attempt(given)
    return caught.value


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n  {{ .b | toYaml }}", "2:11: unknown function 'toYaml'"),
        ("{{ trimprefix }}", "1:4: unknown function 'trimprefix'; did you mean trimPrefix?"),
        ("{{ if false }}{{ env `HOME` }}{{ end }}", "1:18: the function env is refused: it reads the environment"),
        ("\n\n{{ range .a }}\n", "3:4: this range has no end"),
        ("é{{ .a", "1:2: unclosed action: }} is missing"),
        ('{{ "a }}', "1:4: unclosed string"),
        ("{{ (not .a }}", "1:12: unclosed parenthesis"),
        ("{{ .my-key }}", "1:7: unexpected '-' after '.my'; for a key with a dash, use index"),
        ("{{ $a }}", "1:4: undefined variable '$a'"),
        ("{{ end }}", "1:4: unexpected 'end' outside if, with, range, define or block"),
        (r'{{ "\d" }}', "1:5: invalid escape sequence at 'd'; double the backslash or use backquotes"),
        ("a\ud800", "1:2: the template is not valid Unicode"),
    ],
)
def test_a_mistake_in_the_source_is_reported_at_load_with_its_position(source, message):
    assert str(error_of(source)) == message


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ .null.a }}", "1:4: cannot read '.a' of null"),
        ("\n{{ .absent | upper }}", "2:14: upper: expected string, got no value"),
        ('{{ repeat .n "a" }}', "1:11: repeat: expected int, got float64 (convert it with int)"),
        ("{{ if eq .n 4 }}{{ end }}", "1:7: eq: cannot compare float64 with int (numbers in the data are float64"),
        ('{{ define "a" }}\n{{ div 1 0 }}{{ end }}{{ template "a" }}', "2:4: div: division by zero"),
        ("{{ range .n }}{{ end }}", "1:4: expected a list, a dict or an integer to range over, got float64"),
        ('{{ regexFind "(" "a" }}', "1:4: regexFind: invalid regular expression: missing )"),
        ("{{ upper }}", "1:4: upper: wrong number of arguments: expected 1, got 0"),
        ('{{ trunc 1 "é" }}', "1:1: the text is not valid UTF-8"),
    ],
)
def test_a_failed_render_names_the_position_and_the_cause(source, message):
    assert str(error_of(source, {"n": 4, "null": None})).startswith(message)


@pytest.mark.parametrize("name", sorted(REFUSED))
def test_a_refused_function_is_named_at_load_with_the_reason(name):
    assert name not in FUNCTIONS
    assert re.fullmatch(rf"1:3: the function {name} is refused: \w.+", str(error_of(f"{{{{{name}}}}}")))


def test_no_error_holds_a_value_of_the_data():
    secrets = ["hunter2", "(hunter2", "%hunter2:", "hunter2\udcff", 8675309, ["hunter2"], {"hunter2": "hunter2"}]
    data = {f"s{index}": secret for index, secret in enumerate(secrets)}
    random, failures = Random(0), 0
    for name, function in FUNCTIONS.items():
        for _ in range(20):
            types = function.parameters + [function.variadic] * bool(function.variadic)
            arguments = ["(int .s4)" if kind is int else f".{random.choice(list(data))}" for kind in types]
            try:
                Template(f"{{{{{name} {' '.join(arguments)}}}}}").render(data)
            except TemplateError as error:
                failures += 1
                shown = error.redacted if name == "fail" else "".join(traceback.format_exception(error))
                assert not re.search("hunter2|675309", shown), shown
    assert failures > 1000


def test_a_computed_message_of_fail_is_left_out_of_the_redacted_form():
    error = error_of('{{ fail (print "bad token " .token) }}', {"token": "hunter2"})
    assert str(error) == "1:4: fail: the template gave up: bad token hunter2"
    assert error.redacted == "1:4: fail: the template gave up (its message is withheld)"


def test_a_literal_message_of_fail_is_in_both_forms():
    error = error_of('{{ fail "set a region" }}', {})
    assert str(error) == error.redacted == "1:4: fail: set a region"


def test_a_bad_regex_writes_nothing_to_stderr(capfd):
    assert Template('{{ regexMatch "(quiet" "a" }}').render({}) == "false"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("generate", generators.GENERATORS)
def test_random_templates_render_or_fail_cleanly(generate):
    random, stages = Random(0), set()
    for _ in range(1000):
        source = generate(random)
        answer, message = our_answer(source)
        stages.add(answer.get("error"))
        if "error" in answer:
            assert re.fullmatch(r"\d+:\d+: (?!internal error).+", message, re.DOTALL), source
    assert None in stages
    assert len(stages) > 1
