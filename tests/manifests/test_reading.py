import json

import pytest

from webhook.cli.manifests import read_manifests
from webhook.core.errors import InvalidInputError


def config_map(name, **metadata):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, **metadata}}


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, *documents):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        texts = [each if isinstance(each, str) else json.dumps(each) for each in documents]
        (tmp_path / name).write_text("\n---\n".join(texts))
        return name

    return write


def places(inputs):
    return [(manifest.where, manifest.name) for manifest in inputs.manifests]


def test_manifests_come_in_order_with_their_file_and_line(write):
    inputs = read_manifests([write("z.txt", config_map("a"), "", config_map("b")), write("a.yaml", config_map("c"))])
    assert places(inputs) == [("z.txt: line 1", "a"), ("z.txt: line 5", "b"), ("a.yaml: line 1", "c")]
    inputs.raise_problems()


def test_a_folder_gives_its_manifest_files_and_subfolders_only_on_request(write):
    for name in ("b.yml", "a.json", "c.yaml", "README.md", "sub/d.yaml", ".github/e.yaml"):
        write(f"app/{name}", config_map(name))
    assert [each.name for each in read_manifests(["app"]).manifests] == ["a.json", "b.yml", "c.yaml"]
    assert [each.name for each in read_manifests(["app"], recursive=True).manifests][3:] == ["sub/d.yaml"]


def test_lists_are_flattened(write):
    typed = {"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": {"name": "b"}}]}
    empty = {"apiVersion": "v1", "kind": "List", "items": None}
    inputs = read_manifests([write("l.json", {"kind": "List", "items": [config_map("a"), typed, empty, 3]})])
    assert places(inputs) == [("l.json: line 1: items[0]", "a"), ("l.json: line 1: items[1].items[0]", "b")]
    assert inputs.manifests[1].object == config_map("b")
    assert inputs.problems == ["l.json: line 1: items[3]: not a Kubernetes object: expected a map, found one value"]


def test_a_kind_that_merely_ends_in_list_is_a_manifest(write):
    inputs = read_manifests([write("a.json", config_map("a") | {"kind": "AllowList"})])
    assert [each.title for each in inputs.manifests] == ["AllowList/a"]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ("a: b: c", "not valid YAML"),
        ("[1]", "not a Kubernetes object: expected a map, found a list"),
        ("replicas: 1", "not a Kubernetes object: it has no apiVersion and no kind"),
        ("{apiVersion: v1, kind: 'Pod '}", "'Pod ' is not a valid kind"),
        ("{apiVersion: v1, kind: Pod}", "metadata.name is missing"),
        ("{apiVersion: v1, kind: Pod, metadata: [a]}", "metadata must be a map"),
        ("{apiVersion: v1, kind: Pod, metadata: {name: 123}}", "metadata.name must be a string"),
        ("{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}", "a Kustomization must be built first"),
        (config_map("x", namespace="other"), "its namespace is 'other', but -n says 'shop'"),
    ],
)
def test_a_bad_document_gets_one_line_and_the_others_are_kept(write, document, cause):
    inputs = read_manifests([write("f.yaml", config_map("a"), document, config_map("b"))], namespace="shop")
    assert [each.name for each in inputs.manifests] == ["a", "b"]
    with pytest.raises(InvalidInputError, match=f"^f.yaml: line 3: {cause}[^\n]*$"):
        inputs.raise_problems()


def test_unreadable_inputs_are_named_and_the_others_are_kept(write):
    write("deep/sub/a.yaml", config_map("a"))
    inputs = read_manifests(["absent\n.yaml", "deep", "https://example.test/a.yaml", "deep/sub"])
    assert [each.name for each in inputs.manifests] == ["a"]
    assert inputs.problems == [
        "'absent\\n.yaml': No such file or directory",
        "deep: no .yaml, .yml or .json files in this folder (-R reads subfolders)",
        "https://example.test/a.yaml: URLs are not fetched: pipe the file in, with -",
    ]


def test_input_without_any_manifest_is_a_problem(write):
    """A failed `helm template` in a pipe must not look like success."""
    assert read_manifests([write("empty.yaml", "# nothing")]).problems == ["empty.yaml: no manifests found"]
