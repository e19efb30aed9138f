"""The recorded answers of real Go, and ours in the same form."""

import json
import subprocess
from pathlib import Path

from webhook.core.gotemplate import Template, TemplateError

FIXTURES = Path(__file__).parent / "fixtures"
VARIABLES = json.loads((FIXTURES / "variables.json").read_text(encoding="utf-8"))


def fixture_files():
    return sorted(FIXTURES.glob("*.jsonl"))


def read_cases(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def our_answer(source):
    """Returns the answer, and the message of the error if there is one."""
    stage = "parse"
    try:
        template = Template(source)
        stage = "execute"
        return {"output": template.render(VARIABLES)}, ""
    except TemplateError as error:
        return {"error": stage}, str(error)


def answers_of_go(recorder, sources):
    cases = "".join(json.dumps({"template": source, "variables": VARIABLES}) + "\n" for source in sources)
    result = subprocess.run([recorder], input=cases.encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in result.stdout.splitlines()]
