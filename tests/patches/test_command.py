import base64
import json

import pytest
from click.testing import CliRunner

from tests.support.patches import add, as_variables, patch, templated, widget
from webhook.cli import main
from webhook.core.yamltext import dump

ITEM = {"uid": "1", "object": widget(), "holderReference": {"kind": "Cluster", "fieldPath": "spec.controlPlaneRef"}}
REQUEST = {"kind": "GeneratePatchesRequest", "variables": as_variables(zone="a"), "items": [ITEM]}
ZONE = patch("zone", templated("/spec/zone", "{{ upper .zone }}"), resources={"controlPlane": True})
POLICY = {"apiVersion": "kube-retain.io/v1alpha1", "kind": "Policy", "patches": [ZONE]}


def cluster_class(name, *patches):
    metadata, spec = {"name": name}, {"patches": list(patches)}
    return {"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "ClusterClass", "metadata": metadata, "spec": spec}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(documents, *flags, request=REQUEST):
        (tmp_path / "class.yaml").write_text("---\n".join(map(dump, documents)))
        arguments = ["generate-patches", "class.yaml", "-", *flags]
        return CliRunner().invoke(main, arguments, input=json.dumps(request), catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    ("documents", "flags"),
    [
        ([widget(), cluster_class("a", ZONE), {"apiVersion": "kyverno.io/v1", "kind": "Policy"}, "text"], []),
        ([{"kind": "List", "items": [cluster_class("a", ZONE)]}], []),
        ([cluster_class("a"), cluster_class("b", ZONE)], ["--name", "b"]),
        ([POLICY], []),
    ],
)
def test_the_patches_are_found_among_other_documents(run, documents, flags):
    result = run(documents, *flags)
    assert (result.exit_code, result.stderr) == (0, "")
    (generated,) = json.loads(result.stdout)["items"]
    assert json.loads(base64.b64decode(generated["patch"])) == [add("/spec/zone", "A")]


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([widget()], "holds no ClusterClass and no Policy"),
        ([cluster_class("a"), cluster_class("b")], "holds ClusterClass 'a', ClusterClass 'b': choose one with --name"),
        ([cluster_class("a", ZONE | {"enabledIf": "{{"})], "spec.patches[0].enabledIf: patch 'zone': "),
        ([POLICY | {"patchs": []}], "patchs"),
    ],
)
def test_a_bad_patches_file_is_named(run, documents, cause):
    result = run(documents)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: class.yaml: ")
    assert cause in result.stderr


def test_a_patch_that_fails_for_the_request_prints_no_response(run):
    result = run([POLICY], request=REQUEST | {"variables": []})
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: standard input: items[0]: Widget '1': patch 'zone': the template for")


def test_external_patches_are_left_out_with_a_warning(run):
    result = run([cluster_class("a", ZONE, {"name": "ext", "external": {"generateExtension": "x"}})])
    assert result.exit_code == 0
    assert result.stderr == "warning: left out, because they need a runtime extension: patches 'ext'\n"
