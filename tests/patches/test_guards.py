"""A patch must not make a valid write invalid, and a warning must not show a Secret."""

import pytest

from tests.support.patches import add, admit, patch, remove, templated, widget

JOB, SECRET = "batch/v1/Job", "v1/Secret"
CONTAINER = "/spec/template/spec/containers/0"


def job(**container):
    template = {"spec": {"containers": [{"name": "c", "image": "web", **container}]}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "j"}, "spec": {"template": template}}


def secret():
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": {"password": "aHVudGVyMg=="}}


def only_warning(obj, *patches, **options):
    patched = admit(obj, *patches, **options)
    assert patched.object is obj
    (warning,) = patched.warnings
    return warning


@pytest.mark.parametrize(
    "path",
    ["/kind", "/apiVersion", "/metadata", "/metadata/managedFields/0"]
    + [f"/metadata/{key}" for key in ("name", "namespace", "uid", "resourceVersion", "deletionTimestamp")],
)
def test_a_patch_cannot_touch_the_objects_identity(path):
    for operation in (add(path, "x"), remove(path)):
        assert f"{path} identifies the object" in only_warning(widget(), patch("p", add("/spec/a", 1), operation))


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (templated("/metadata/labels/version", "1.30"), "needs text"),
        (add("/spec/template/metadata", {"annotations": {"scrape": True}}), "needs text"),
        (add(f"{CONTAINER}/env/-", {"name": "PORT", "value": 80}), "needs text"),
        (add(f"{CONTAINER}/args/-", 80), "needs text"),
        (templated("/metadata/labels/team", "{{ .unset }}"), "not a valid label value"),
    ],
)
def test_a_value_that_the_api_server_would_refuse_is_skipped(operation, cause):
    assert cause in only_warning(job(), patch("p", operation, of=JOB))


def test_secret_data_must_be_base64():
    assert "needs base64" in only_warning(secret(), patch("p", add("/data/user", "not base64"), of=SECRET))
    assert admit(secret(), patch("p", templated("/data/user", '{{ b64enc "me" }}'), of=SECRET)).applied == ("p",)


@pytest.mark.parametrize(
    "operation",
    [
        templated("/data/a", "{{ fail .builtin.object.data.password }}"),
        templated("/data/a", "{{ .builtin.object.data.password | b64dec | semver }}"),
        templated("/data/a", "*{{ .builtin.object.data.password | b64dec }}"),
        templated("/metadata/labels/a", "{{ .builtin.object.data.password }}"),
        add("/data/password/a/b", "x"),
        add("/absent/a", "x") | {"op": "replace"},
    ],
)
def test_a_warning_shows_nothing_of_a_secret(operation):
    warning = only_warning(secret(), patch("p", operation, of=SECRET))
    assert operation["path"] in warning
    assert "hunter2" not in warning
    assert "aHVudGVyMg" not in warning


def test_a_literal_message_for_fail_is_shown():
    assert "set a zone" in only_warning(widget(), patch("p", templated("/spec/a", '{{ fail "set a zone" }}')))


@pytest.mark.parametrize("operation", [add(f"{CONTAINER}/image", "mirror/web"), remove(f"{CONTAINER}/tty")])
def test_an_object_older_than_the_patch_keeps_its_immutable_fields(operation):
    warning = only_warning(job(tty=True), patch("p", operation, of=JOB), live=job(tty=True))
    assert warning == "patch 'p' was skipped: /spec/template cannot change once the object exists"


def test_an_object_created_with_the_patches_gets_them_again():
    env = {"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}
    stored = {"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName", "apiVersion": "v1"}}}
    patches = (
        patch("reset", add(f"{CONTAINER}/env", []), remove(f"{CONTAINER}/tty"), of=JOB),
        patch("fill", add(f"{CONTAINER}/env/-", env), add(f"{CONTAINER}/resources/limits/cpu", 0.5), of=JOB),
    )
    patched = admit(job(tty=True), *patches, live=job(env=[stored], resources={"limits": {"cpu": "500m"}}))
    assert (patched.applied, patched.warnings) == (("reset", "fill"), ())


def test_a_patch_whose_work_another_webhook_changed_is_applied_again():
    image = patch("image", add(f"{CONTAINER}/image", "mirror/web"), of=JOB)
    env = patch("env", add(f"{CONTAINER}/env/-", {"name": "A", "value": "ours"}), of=JOB)
    live = job(image="mirror/web@sha256:0", env=[{"name": "A", "value": "theirs"}])
    assert admit(job(), image, env, live=live).applied == ("image", "env")


def test_a_running_pod_can_get_a_new_image_but_no_new_container():
    pod = {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "c", "image": "web"}]}}
    image = patch("image", add("/spec/containers/0/image", "mirror/web"), of="v1/Pod")
    sidecar = patch("sidecar", add("/spec/containers/-", {"name": "proxy"}), of="v1/Pod")
    assert admit(pod, image, sidecar, live=pod).applied == ("image",)
    assert admit(pod, image, sidecar).applied == ("image", "sidecar")
