from concurrent.futures import ThreadPoolExecutor

import pytest

from webhook.sandbox import RefusedError, SandboxError, wait

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}


def test_a_reply_has_the_servers_warnings_as_text(sandbox, namespace):
    reply = sandbox.api.create(SETTINGS | {"größe": 1, "b": 2}, namespace)
    assert reply.warnings == ['unknown field "größe"', 'unknown field "b"']


def test_the_writer_is_the_manager_or_else_the_user_agent(sandbox, namespace):
    sandbox.api.create(SETTINGS | {"data": {"a": ""}}, namespace, user_agent="flux/v2")
    sandbox.api.patch(SETTINGS, [{"op": "add", "path": "/data/b", "value": ""}], namespace, manager="person")
    entries = sandbox.api.get(SETTINGS, namespace)["metadata"]["managedFields"]
    assert {entry["manager"] for entry in entries} == {"flux", "person"}


def test_a_dry_run_stores_nothing(sandbox, namespace):
    sandbox.api.create(SETTINGS, namespace, dry_run=True)
    assert sandbox.api.get(SETTINGS, namespace) == {}


def test_acting_as_another_user_has_that_users_rights(sandbox, namespace):
    with pytest.raises(RefusedError, match=r'403: .*User "eve" cannot create'):
        sandbox.api.acting_as("eve", groups=[]).create(SETTINGS, namespace)


def test_threads_with_different_users_share_the_connections(sandbox):
    def whoami(user):
        client = sandbox.api.acting_as(user, ["red", "blue"])
        info = client.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {}).body["status"][
            "userInfo"
        ]
        return info["username"], info["groups"][:2]

    users = [f"user-{number}" for number in range(100)]
    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(whoami, users)) == [(user, ["red", "blue"]) for user in users]


def test_waiting_in_vain_names_what_was_awaited_and_the_last_error():
    def check():
        raise ConnectionRefusedError("nobody home")

    with pytest.raises(SandboxError, match=r"^waited 0.05 s for a miracle \(last error: nobody home\)$"):
        wait(check, "a miracle", 0.05)
