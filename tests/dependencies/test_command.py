import json

from click.testing import CliRunner

from webhook.cli import main

MANIFESTS = """
apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {imagePullSecrets: [{name: pull}], volumes: [{configMap: {name: "[red]\\e", optional: true}}]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
"""


def deps(*args, text=MANIFESTS):
    return CliRunner().invoke(main, ["deps", "-f", "-", *args], input=text, catch_exceptions=False)


def test_the_table_has_a_row_for_each_dependency():
    result = deps("-n", "shop")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "NAMESPACE   OBJECT    DEPENDS ON            REQUIRED",
        "shop        Pod/web   ConfigMap/[red]\\x1b   no",
        "shop        Pod/web   Secret/pull           yes",
    ]


def test_json_has_an_entry_for_each_workload():
    (entry,) = json.loads(deps("-n", "shop", "-o", "json").stdout)
    assert (entry["kind"], entry["namespace"], entry["name"]) == ("Pod", "shop", "web")
    assert entry["dependencies"][1] == {"apiVersion": "v1", "kind": "Secret", "namespace": "shop", "name": "pull"}


def test_a_broken_document_is_named_and_the_others_are_reported():
    result = deps(text=f"a: b: c\n---{MANIFESTS}")
    assert result.exit_code == 2
    assert "Secret/pull" in result.stdout
    assert result.stderr.startswith("error: standard input: line 1: not valid YAML")
    assert result.stderr.count("\n") == 1


def test_no_dependencies_is_said_on_standard_error():
    result = deps(text=MANIFESTS.split("---")[1])
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "No dependencies found.\n")


def test_a_misspelt_workload_is_an_error_but_a_custom_kind_is_not():
    types = [("v1", "Deployment"), ("v1", "pod"), ("batch.volcano.sh/v1alpha1", "Job")]
    result = deps(text="".join(f"---\n{{apiVersion: {v}, kind: {k}, metadata: {{name: a}}}}\n" for v, k in types))
    assert result.exit_code == 2
    assert [line for line in result.stderr.splitlines() if line.startswith("error")] == [
        "error: standard input: line 2: there is no v1 Deployment: use apps/v1 Deployment",
        "error: standard input: line 4: there is no v1 pod: use v1 Pod",
    ]
