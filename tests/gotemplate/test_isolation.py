import copy
from concurrent.futures import ThreadPoolExecutor

import pytest

from webhook.core.gotemplate import Template, TemplateError


@pytest.mark.parametrize(
    ("change", "seen"),
    [
        ('set .a "n" 2', "map[b:map[c:1] n:2]"),
        ('set (first (list .a.b)) "c" 2', "map[b:map[c:2] n:1]"),
        ('unset .a "b"', "map[n:1]"),
        ('merge .a (dict "b" (dict "d" 2))', "map[b:map[c:1 d:2] n:1]"),
        ('mergeOverwrite (dict) .a (dict "b" (dict "c" 2))', "map[b:map[c:2] n:1]"),
        ('set (omit .a "n").b "c" 2', "map[b:map[c:2] n:1]"),
        ('set (deepCopy .a).b "c" 2', "map[b:map[c:1] n:1]"),
    ],
)
def test_a_change_to_the_data_lasts_for_one_render(change, seen):
    data = {"a": {"b": {"c": 1}, "n": 1}}
    original = copy.deepcopy(data)
    template = Template("{{.a}} {{$_ := " + change + "}}{{.a}}")
    for _ in range(2):
        assert template.render(data) == f"map[b:map[c:1] n:1] {seen}"
        assert data == original


def test_values_that_the_caller_shares_are_separate_to_the_template():
    shared = {}
    assert Template('{{$_ := set .a "k" 1}}{{.a}} {{.b}}').render({"a": shared, "b": shared}) == "map[k:1] map[]"


@pytest.mark.parametrize("attribute", ["__class__", "upper", "append", "real", "major", "__dict__"])
@pytest.mark.parametrize("receiver", [".text", ".list", ".number", '(semver "1")'])
def test_no_python_attribute_is_a_field(receiver, attribute):
    with pytest.raises(TemplateError, match="cannot read"):
        Template(f"{{{{{receiver}.{attribute}}}}}").render({"text": "a", "list": [], "number": 1})


@pytest.mark.parametrize("source", ["{{.a}}", "{{.a.name}}", "{{call .a}}", '{{printf "%#v" .a}}', "{{mustToJson .}}"])
def test_an_object_that_is_not_json_is_neither_shown_nor_called(source):
    with pytest.raises(TemplateError, match="not a JSON value"):
        Template(source).render({"a": print})


def test_threads_can_share_a_template():
    template = Template("{{$sum := 0}}{{range 2000}}{{$sum = $.n | add $sum}}{{end}}{{$sum}}")
    with ThreadPoolExecutor(4) as pool:
        sums = list(pool.map(template.render, [{"n": n} for n in range(16)]))
    assert sums == [str(2000 * n) for n in range(16)]
