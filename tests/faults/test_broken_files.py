from tests.support.faults import Deployers
from tests.support.serving import events
from webhook.sandbox import wait


def test_breaking_and_mending_the_policy_and_certificate_costs_nothing(sandbox, namespace):
    with sandbox.start_webhook().register(namespace) as webhook, Deployers(sandbox, namespace, 8) as deployers:
        webhook.write_policy("mode: audit\nrules: [")
        webhook.cert_file.write_bytes(webhook.cert_file.read_bytes()[:200])
        wait(lambda: webhook.log().count("not reloaded") == 2, "both to be refused")
        webhook.client.close()
        assert webhook.client.request("GET", "/readyz").ok
        deployers.wait_for_rounds(3)

        webhook.write_policy({"warnings": False})
        sandbox.credentials.write_serving_pair(webhook.cert_file, webhook.key_file)
        wait(lambda: events(webhook.log(), "policy reloaded") and events(webhook.log(), "certificate reloaded"))
        deployers.wait_for_rounds(3)
    assert [reply.message for reply in deployers.refusals] == []
