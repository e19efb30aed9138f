import socket
from contextlib import ExitStack

from tests.support.faults import Deployers
from tests.support.serving import HOST, MIB, head


def test_64_writers_beside_100_idle_or_half_sent_connections_lose_no_write(sandbox, namespace):
    trust = sandbox.credentials.trust()
    with sandbox.start_webhook().register(namespace) as webhook, ExitStack() as connections:
        for sent in [None, b"", head(100)[:20], head(100) + b"{", head(24 * MIB) + b"{"] * 20:
            connection = connections.enter_context(socket.create_connection((HOST, webhook.port)))
            if sent is not None:
                connections.enter_context(trust.wrap_socket(connection, server_hostname=HOST)).sendall(sent)
        with Deployers(sandbox, namespace, 64) as deployers:
            deployers.wait_for_rounds(5)
    assert [reply.message for reply in deployers.refusals] == []
