"""Admitting a result again changes nothing, however the patches interact. `admit` checks that for every case."""

import random

import pytest

from tests.support.patches import add, admit, patch, remove, templated, widget

GROWING = templated("/spec/image", "mirror/{{ .builtin.object.spec.image }}")
UNSTABLE = "patch 'bad' was skipped: it would change the object again each time it is applied"


@pytest.mark.parametrize(
    "operation",
    [
        GROWING,
        remove("/spec/args/0"),
        templated("/spec/args/-", "arg-{{ len .builtin.object.spec.args }}"),
        templated("/spec/flip", "{{ not .builtin.object.spec.flip }}"),
        templated("/spec/self", "{{ toJson .builtin.object.spec }}"),
    ],
)
def test_a_patch_that_would_change_its_own_output_is_skipped_and_only_that_one(operation):
    patched = admit(
        widget(image="web", args=["a", "b"]),
        patch("one", add("/spec/size", 1)),
        patch("bad", add("/spec/marker", 1), operation),
        patch("two", add("/spec/size", 2)),
    )
    assert patched.object == widget(image="web", args=["a", "b"], size=2)
    assert (patched.applied, patched.warnings) == (("one", "two"), (UNSTABLE,))


def test_a_guard_makes_such_a_patch_usable():
    patched = admit(
        widget(image="web", args=["--debug", "serve"]),
        patch("prefix", GROWING, enabledIf='{{ not (hasPrefix "mirror/" .builtin.object.spec.image) }}'),
        patch("quiet", remove("/spec/args/0"), enabledIf='{{ eq (first .builtin.object.spec.args) "--debug" }}'),
    )
    assert (patched.object, patched.warnings) == (widget(image="mirror/web", args=["serve"]), ())


def test_one_patch_may_build_on_another():
    patches = (
        patch("reset", add("/spec/args", []), add("/spec/image", "web")),
        patch("fill", add("/spec/args/-", "a"), GROWING),
    )
    patched = admit(widget(args=["old"]), *patches)
    assert (patched.object, patched.warnings) == (widget(args=["a"], image="mirror/web"), ())


def test_a_patch_that_needs_a_later_one_is_applied_now_and_not_on_the_next_write():
    patched = admit(
        widget(),
        patch("copy", {"op": "add", "path": "/spec/copy", "valueFrom": {"variable": "builtin.object.spec.a"}}),
        patch("gated", add("/spec/gated", True), enabledIf="{{ .builtin.object.spec.a }}"),
        patch("set", add("/spec/a", True)),
    )
    assert patched.object == widget(a=True, copy=True, gated=True)
    assert (patched.applied, patched.warnings) == (("copy", "gated", "set"), ())


def test_random_patches_always_give_a_stable_result():
    generator = random.Random(7)
    paths = [f"/spec/{path}" for path in ("a", "b", "a/b", "list", "list/-", "list/0", "list/1", "list/0/a")]
    reads = [f".builtin.object.spec.{key}" for key in ("a", "b", "list")]

    def operation():
        path, op = generator.choice(paths), generator.choice(["add", "add", "replace", "remove"])
        if generator.random() < 0.3:
            return templated(path, f"{{{{ toJson {generator.choice(reads)} }}}}", op)
        return add(path, generator.choice([1, 2, [], [1], {}, {"a": 1}])) | {"op": op}

    applied = skipped = 0
    for _ in range(1500):
        guards = [None, None, f"{{{{ empty {generator.choice(reads)} }}}}"]
        patches = [
            patch(name, *[operation() for _ in range(generator.randint(1, 2))], enabledIf=generator.choice(guards))
            for name in "pqr"
        ]
        patched = admit(widget(**generator.choice([{}, {"a": 1, "list": [1, 2]}, {"list": [{"a": 2}]}])), *patches)
        applied, skipped = applied + len(patched.applied), skipped + len(patched.warnings)
    assert min(applied, skipped) > 500
