import os
import signal

import pytest

from tests.support.faults import Deployers, Service, config_map, create_labelled
from tests.support.serving import HOST, events, metric, serve_command
from webhook.sandbox import RefusedError, wait

WRITERS = 8


def test_a_killed_worker_costs_only_the_writes_that_it_was_serving(sandbox, namespace):
    with sandbox.start_webhook().register(namespace) as webhook:
        with Deployers(sandbox, namespace, WRITERS) as deployers:
            deployers.wait_for_rounds(3)
            os.kill(events(webhook.log(), "worker ready")[0]["pid"], signal.SIGKILL)
            wait(lambda: len(events(webhook.log(), "worker ready")) == 3, "a new worker")
            deployers.wait_for_rounds(3)
            refused = len(deployers.refusals)
            deployers.wait_for_rounds(3)
        webhook.client.close()
        assert metric(webhook.client, "worker_restarts_total") == 1
    # At most one write for each connection that the API server had to it.
    assert len(deployers.refusals) == refused <= 2 * WRITERS
    assert all(reply.status == 500 and "failed calling webhook" in reply.message for reply in deployers.refusals)


def test_sigterm_after_leaving_the_service_costs_nothing(sandbox, namespace):
    patient = serve_command({"FAREWELL_SECONDS": 5})  # on a busy machine, a round of writes can outlast the default
    with sandbox.start_webhook(command=patient) as old, sandbox.start_webhook() as new, Service(old.port) as service:
        new.register(namespace, clientConfig=new.client_config | {"url": f"https://{HOST}:{service.port}/mutate"})
        with Deployers(sandbox, namespace, WRITERS) as deployers:
            deployers.wait_for_rounds(3)
            service.endpoint = new.port
            old.process.terminate()
            assert old.process.wait(60) == 0
            deployers.wait_for_rounds(3)
        assert events(old.log(), "review")
        assert events(new.log(), "review")
    assert [reply.message for reply in deployers.refusals] == []


def test_with_no_server_left_the_failure_policy_decides(sandbox, namespace):
    create_labelled(sandbox.api, namespace, "settings")
    with sandbox.start_webhook().register(namespace) as webhook:
        webhook.process.terminate()
        assert webhook.process.wait(60) == 0
        with pytest.raises(RefusedError, match="connection refused"):
            sandbox.api.replace(config_map("settings", 1), namespace, manager="helm")
        webhook.register(namespace, failurePolicy="Ignore")
        reply = sandbox.api.replace(config_map("settings", 1), namespace, manager="helm")
    assert ("labels" in reply.body["metadata"], reply.warnings) == (False, [])
