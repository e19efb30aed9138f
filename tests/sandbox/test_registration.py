import pytest

from webhook.sandbox import RefusedError, SandboxError

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}


def test_registering_and_unregistering_are_in_force_on_return(sandbox, namespace):
    elsewhere = sandbox.create_namespace()
    with sandbox.start_webhook(kubeconfig=False) as webhook:
        broken = webhook.client_config | {"url": f"https://127.0.0.1:{webhook.port}/no-such-route"}
        for _ in range(10):
            webhook.register(namespace, clientConfig=broken)
            with pytest.raises(RefusedError, match="failed calling webhook"):
                sandbox.api.create(SETTINGS, namespace, dry_run=True)
            sandbox.api.create(SETTINGS, elsewhere, dry_run=True)
            webhook.unregister()
            sandbox.api.create(SETTINGS, namespace, dry_run=True)
        webhook.register(namespace)
        sandbox.api.create(SETTINGS, namespace)
    assert webhook.process.poll() is not None
    sandbox.api.replace(SETTINGS, namespace)


def test_a_webhook_that_cannot_start_shows_its_own_error(sandbox):
    with pytest.raises(SandboxError, match=r"(?s)the webhook exited with code 2.*mode"):
        sandbox.start_webhook({"mode": "sideways"})
