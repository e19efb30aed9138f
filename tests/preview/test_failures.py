"""Each failure of preview or diff is one line and exit code 2, and the other manifests are still reported."""

import pytest

from tests.support.comparing import Commands, configmap, deployment
from tests.support.scripted_server import scripted_server
from webhook.sandbox.workspace import free_port

pytestmark = pytest.mark.parametrize("command", ["preview", "diff"])
MANY = [configmap(f"c{number}") for number in range(50)]


@pytest.fixture
def commands(tmp_path, sandbox, namespace):
    return Commands(tmp_path, sandbox, namespace)


def only_error(result):
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 2
    return line


def test_a_broken_file_is_named_with_its_line(commands, command, tmp_path):
    (tmp_path / "broken.yaml").write_text("kind: A\n\tname: b\n")
    result = commands.run(command, [configmap()], "-f", tmp_path / "broken.yaml")
    assert "broken.yaml: line 2" in only_error(result)
    assert "ConfigMap/settings" in result.stdout


def test_an_unknown_kind_is_named(commands, command):
    result = commands.run(command, [configmap() | {"kind": "Gadget"}, configmap()])
    assert "line 1: Gadget/settings: unknown kind" in only_error(result)
    assert "ConfigMap/settings" in result.stdout


def test_a_missing_permission_is_told_once(commands, command):
    commands.limit_to(["get"], ["configmaps"])
    others = [deployment() | {"metadata": {"name": name}} for name in "abc"]
    result = commands.run(command, [*others, configmap()])
    assert "Deployment/a and 2 more: forbidden: " in only_error(result)
    assert "ConfigMap/settings" in result.stdout


@pytest.mark.parametrize(("spec", "cause"), [({"replica": 3}, "spec.replica"), ({"replicas": "3"}, "spec.replicas")])
def test_a_field_that_the_api_server_cannot_read_is_named(commands, command, sandbox, namespace, spec, cause):
    sandbox.api.create(deployment(), namespace, manager="helm")
    assert cause in only_error(commands.run(command, [deployment(**spec)]))


def test_an_unreachable_cluster_is_told_once(commands, command, sandbox):
    commands.kubeconfig = sandbox.kubeconfig_for("token", server=f"https://127.0.0.1:{free_port()}")
    assert "is unreachable" in only_error(commands.run(command, MANY))


def test_wrong_credentials_are_told_once(commands, command, sandbox):
    result = commands.run(command, MANY, "--kubeconfig", sandbox.kubeconfig_for("wrong"))
    assert "credentials are wrong" in only_error(result)


def test_a_cluster_that_goes_away_is_told_once(tmp_path, command):
    def answer_once(exchange):
        if len(exchange.server.requests) == 1:
            exchange.answer({})
        exchange.close_connection = True

    with scripted_server(tmp_path, answer_once) as server:
        result = Commands(tmp_path).run(command, MANY, "--kubeconfig", server.kubeconfig)
    assert only_error(result).startswith("error: the API server at")


def test_an_unknown_context_is_named(commands, command):
    assert "nowhere" in only_error(commands.run(command, [configmap()], "--context", "nowhere"))


def test_without_a_cluster_live_files_are_suggested(tmp_path, command):
    assert "--live" in only_error(Commands(tmp_path).run(command, [configmap()]))


def test_a_missing_live_file_does_not_make_everything_new(tmp_path, command):
    result = Commands(tmp_path).run(command, [configmap()], "--live", tmp_path / "absent.yaml")
    assert "absent.yaml: No such file" in only_error(result)
    assert result.stdout == ""
