"""What each operation does in admission."""

import pytest

from tests.support.patches import add, admit, patch, remove, templated, widget


@pytest.mark.parametrize(
    ("spec", "operation", "expected"),
    [
        ({}, add("/spec/a/b~1c/d", 1), {"a": {"b/c": {"d": 1}}}),
        ({"a": None}, add("/spec/a/b", 1), {"a": {"b": 1}}),
        ({}, add("/spec/a", None), {"a": None}),
        ({}, add("/spec/a/list/-", 1), {"a": {"list": [1]}}),
        ({}, add("/spec/list/0", 1), {"list": [1]}),
        ({}, add("/spec/data/9000", "x"), {"data": {"9000": "x"}}),
        ({"map": {}}, add("/spec/map/01", 1), {"map": {"01": 1}}),
        ({"list": [1]}, add("/spec/list/-", True), {"list": [1, True]}),
        ({"list": [1, 2]}, add("/spec/list/1", 3), {"list": [1, 3, 2]}),
        ({"list": [{"a": 1}]}, add("/spec/list/0/b/c", 2), {"list": [{"a": 1, "b": {"c": 2}}]}),
        ({"a": {"b": 1, "c": 2}}, add("/spec/a", {"b": 1}), {"a": {"b": 1}}),
        ({"a": None}, add("/spec/a", 1) | {"op": "replace"}, {"a": 1}),
        ({"a": None, "b": 1}, remove("/spec/a"), {"b": 1}),
        ({"list": [1, 2]}, remove("/spec/list/1"), {"list": [1]}),
    ],
)
def test_an_operation_changes_the_object(spec, operation, expected):
    patched = admit(widget(**spec), patch("p", operation))
    assert (patched.object["spec"], patched.applied, patched.warnings) == (expected, ("p",), ())


@pytest.mark.parametrize(
    "operation",
    [add("/spec/a", "text"), add("/spec/list/-", 1), add("/spec/list/0", 2), add("/spec/list/9", 2)]
    + [remove(f"/spec/{path}") for path in ("absent", "absent/deeper", "a/0", "list/2", "list/-", "list/x")],
)
def test_an_operation_with_nothing_to_do_still_claims_its_path(operation):
    obj = widget(a="text", list=[1, 2])
    patched = admit(obj, patch("p", operation))
    assert patched.object is obj
    assert patched[1:] == ((), (tuple(operation["path"].split("/")[1:]),), ())


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (add("/spec/absent", 1) | {"op": "replace"}, "cannot replace /spec/absent: it does not exist"),
        (add("/spec/a/b", 1), "/spec/a is neither a map nor a list"),
        (add("/spec/list/2", 9), "the list /spec/list has no item 2"),
        (add("/spec/list/1/name", 9), "the list /spec/list has no item 1"),
        (add("/spec/list/-/name", 9), "the list /spec/list has no item -"),
        (add("/spec/list/-1", 9), "the list /spec/list has no item -1"),
        (add("/spec/absent/0/name", 9), "the list /spec/absent does not exist"),
        ({"op": "add", "path": "/spec/b", "valueFrom": {"variable": "v"}}, "variable 'v' does not exist"),
        (templated("/spec/b", "a: b: c"), "the output of the template for /spec/b cannot be read: line 1"),
        (templated("/spec/b", '{{ define "r" }}{{ template "r" }}{{ end }}{{ template "r" }}'), "for /spec/b failed"),
    ],
)
def test_a_patch_that_fails_is_skipped_whole_and_the_others_apply(operation, cause):
    patched = admit(
        widget(a="x", list=[1]), patch("bad", add("/spec/first", 1), operation), patch("good", add("/spec/z", 1))
    )
    assert patched[:3] == (widget(a="x", list=[1], z=1), ("good",), (("spec", "z"),))
    (warning,) = patched.warnings
    assert warning.startswith("patch 'bad' was skipped: ")
    assert cause in warning


def test_builtin_describes_the_write():
    template = "{{ with .builtin }}{{ .request.operation }} {{ .request.namespace }} {{ .request.userInfo.username }} "
    template += '{{ .object.spec.size }} {{ .oldObject.spec.size | default "new" }}{{ end }}'
    describe = patch("p", templated("/spec/write", template))
    assert admit(widget(size=2), describe).object["spec"]["write"] == "CREATE shop ci 2 new"
    assert admit(widget(size=2), describe, live=widget(size=1)).object["spec"]["write"] == "UPDATE shop ci 2 1"


def test_printing_an_unset_variable_gets_a_warning():
    patched = admit(widget(), patch("p", templated("/spec/image", "x/{{ .unset }}")))
    assert patched.object == widget(image="x/<no value>")
    assert patched.warnings == (
        "patch 'p' wrote <no value> to /spec/image: its template prints something that is not set",
    )


def test_patches_that_are_off_or_for_something_else_claim_nothing():
    obj, never = widget(), '{{ fail "rendered" }}'
    patched = admit(
        obj,
        patch("off", add("/spec/a", 1), enabledIf="{{ .unset }}"),
        patch("kind", add("/spec/a", 1), of="example.test/v1/Gadget", enabledIf=never),
        patch("version", add("/spec/a", 1), of="example.test/v2/Widget", enabledIf=never),
        patch("holder", add("/spec/a", 1), resources={"controlPlane": True}, enabledIf=never),
    )
    assert patched == (obj, (), (), ())
