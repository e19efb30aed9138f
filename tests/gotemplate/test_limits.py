import tracemalloc

import pytest

from tests.gotemplate.runaways import RUNAWAYS
from webhook.core.gotemplate import Template, TemplateError, limits


@pytest.mark.parametrize(("source", "reason"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_stops_at_a_limit_that_the_error_names(source, reason):
    with pytest.raises(TemplateError, match=reason) as caught:
        Template(source).render({})
    assert "limit" in str(caught.value)


def test_text_over_the_limit_is_refused_before_it_is_made():
    template = Template('{{repeat 500000000 "a"}}')
    tracemalloc.start()
    try:
        with pytest.raises(TemplateError):
            template.render({})
        assert tracemalloc.get_traced_memory()[1] < limits.MAX_STRING
    finally:
        tracemalloc.stop()


def test_each_render_has_a_budget_of_its_own():
    template = Template("{{range 40000}}{{end}}done")
    assert [template.render({}) for _ in range(3)] == ["done"] * 3


def test_a_cached_regex_costs_what_a_new_one_does():
    template = Template(r'{{range 100}}{{regexMatch (print . `\pL`) ""}}{{end}}')
    for _ in range(3):
        with pytest.raises(TemplateError, match="too much work"):
            template.render({})


def test_the_deepest_source_call_and_value_fit_on_the_stack_together():
    parentheses = limits.MAX_SOURCE_DEPTH - 2
    bottom = "{{" + "(default 0 " * parentheses + "(deepCopy .list | toJson | len)" + ")" * parentheses + "}}"
    source = (
        '{{define "bottom"}}' + bottom + "{{end}}"
        '{{define "down"}}{{if .n}}{{template "down" dict "n" (sub .n 1) "list" .list}}'
        '{{else}}{{template "bottom" .}}{{end}}{{end}}{{template "down" .}}'
    )
    nested = []
    for _ in range(limits.MAX_VALUE_DEPTH - 1):
        nested = [nested]
    data = {"n": limits.MAX_CALL_DEPTH // 3 - 1, "list": nested}
    assert Template(source).render(data) == str(2 * limits.MAX_VALUE_DEPTH)


def test_data_of_any_depth_gives_a_clean_error():
    nested = {}
    for _ in range(5000):
        nested = {"a": nested}
    for source in ("{{.}}", "{{toJson .}}", '{{set . "b" 1}}'):
        with pytest.raises(TemplateError, match="nested"):
            Template(source).render(nested)


LARGE = {
    "file": 'key = "a value of some length"\n' * 33_000,  # 1 MB, the most that a ConfigMap holds
    "env": [{"name": f"NAME_{number}", "value": str(number), "port": number} for number in range(3000)],
    "names": [f"name-{number % 5000}" for number in range(10_000)],
}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{{.file | sha256sum | len}}", 64),
        ("{{.file | b64enc | b64dec | len}}", len(LARGE["file"])),
        ("{{.file | nindent 4 | len}}", len(LARGE["file"]) + 4 * 33_001 + 1),
        ("{{.file | quote | len}}", len(LARGE["file"]) + 3 * 33_000 + 2),
        ('{{regexMatch "(?m)^secret" .file}}', "false"),
        ('{{splitList "\\n" .file | len}}', 33_001),
        ("{{toJson . | sha256sum | len}}", 64),
        ("{{(toJson .env | fromJson | last).port}}", 2999),
        ("{{(deepCopy .).env | len}}", 3000),
        ('{{$_ := set (first .env) "name" "x"}}{{(first .env).name}}', "x"),
        ("{{.names | uniq | sortAlpha | len}}", 5000),
        ('{{range .env}}{{if hasSuffix "_2999" .name}}{{.value}}{{end}}{{end}}', 2999),
    ],
)
def test_honest_work_on_a_large_object_fits_the_budget(source, expected):
    assert Template(source).render(LARGE) == str(expected)


def test_a_line_for_each_of_thousands_of_items_fits_the_budget():
    output = Template("{{range .env}}- {{.name | lower}}: {{.value | quote}}\n{{end}}").render(LARGE)
    assert output.splitlines() == [f'- name_{number}: "{number}"' for number in range(3000)]
