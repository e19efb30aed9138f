import random
import re

import pytest

from webhook.core.errors import InvalidInputError
from webhook.core.patches.errors import PatchError
from webhook.core.patches.variables import VariablePath

VARIABLES = {"a": {"b": [0, None, {"c": False}], "k-1/x": "v"}, "list": [["x"], "y"], "0": "zero"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a.b[2].c", False), ("a.b[1]", None), ("a.k-1/x", "v"), ("list[1]", "y"), ("list.0.0", "x"), ("0", "zero")],
)
def test_a_path_reads_its_value(text, expected):
    assert VariablePath.parse(text).read(VARIABLES) == expected


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("z.b", ""),
        ("a.z", ": a has no key 'z'"),
        ("a.b[3]", ": a.b has no item 3"),
        ("a[0]", ": a is not a list"),
        ("list[1].z", ": list[1] has no key 'z'"),
    ],
)
def test_a_missing_variable_says_where_the_path_ends(text, ending):
    with pytest.raises(PatchError, match=re.escape(f"variable {text!r} does not exist{ending}") + "$"):
        VariablePath.parse(text).read(VARIABLES)


@pytest.mark.parametrize(
    "text", [".a", "a.", "a..b", "[0]", "a[", "a]", "a][", "a[]", "a[-1]", "a[0]b", "a[0][1]", "a[١]"]
)
def test_a_malformed_path_is_refused(text):
    with pytest.raises(InvalidInputError, match="not a variable path"):
        VariablePath.parse(text)


def test_random_paths_give_values_or_clean_errors():
    pieces = ["a", "b", "c", "list", ".", ".", "[", "]", "[0]", "[2]", "0", "-", "²", "9" * 5000, "\n", "\x00", " "]
    generator = random.Random(4)
    outcomes = set()
    for _ in range(20_000):
        text = "".join(generator.choices(pieces, k=generator.randint(0, 6)))
        try:
            VariablePath.parse(text).read(VARIABLES)
            outcomes.add("value")
        except (InvalidInputError, PatchError) as error:
            outcomes.add((type(error), repr(text) in str(error), "\n" in str(error)))
    assert outcomes == {"value", (InvalidInputError, True, False), (PatchError, True, False)}
