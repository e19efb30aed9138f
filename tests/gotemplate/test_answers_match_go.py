import copy
import re

import pytest

from tests.gotemplate.oracle import VARIABLES, fixture_files, our_answer, read_cases
from webhook.core.gotemplate.functions import FUNCTIONS, LOGIC, METHODS


@pytest.mark.parametrize("path", fixture_files(), ids=lambda path: path.stem)
def test_every_case_gets_the_answer_that_go_gave(path):
    variables = copy.deepcopy(VARIABLES)
    differences = []
    for recorded in read_cases(path):
        source = recorded.pop("template")
        answer, message = our_answer(source)
        if answer != recorded or "internal error" in message:
            differences.append(f"{source}\n  Go:   {recorded}\n  ours: {answer} {message}")
    assert not differences, "\n".join(differences)
    assert variables == VARIABLES


def test_every_function_and_method_has_a_case_that_go_renders():
    cases = [case for path in fixture_files() for case in read_cases(path) if "output" in case]
    code = re.sub(r'"(?:[^"\\]|\\.)*"|`[^`]*`', "", "\n".join(case["template"] for case in cases))
    called = set(re.findall(r"(?:\{\{|\(|\|)\s*(\w+)", code)) | set(re.findall(r"\)\.(\w+)", code))
    assert {*FUNCTIONS, *METHODS, *LOGIC} - called <= {"call", "fail"}  # these two always fail
