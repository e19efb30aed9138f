import socket

import pytest
from cryptography.hazmat.primitives import serialization

from tests.support.serving import HOST, POLICY, Server
from webhook.tls import private_key

ENCRYPTED_KEY = serialization.load_pem_private_key(private_key(), None).private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"secret")
)


def failure(server):
    """The one line that a start which fails may print."""
    try:
        assert server.spawn().wait(60) == 2
    finally:
        server.process.kill()
    (line,) = server.log().splitlines()
    assert list(server.temp.iterdir()) == []
    return line


@pytest.mark.parametrize(
    ("flags", "files", "start"),
    [
        ([], {"policy.yaml": POLICY + "mode: enforse"}, "policy.yaml: mode"),
        ([], {"tls.crt": None}, "tls.crt: cannot be read: No such file"),
        ([], {"tls.key": private_key()}, "tls.key: is not the key of tls.crt"),
        ([], {"tls.key": ENCRYPTED_KEY}, "tls.key: the key is encrypted"),
        (["--client-ca", "ca.crt"], {"ca.crt": "hello"}, "ca.crt: is not a complete set of PEM certificates"),
    ],
)
def test_a_bad_file_is_one_line_and_exit_2(tmp_path, flags, files, start):
    assert failure(Server(tmp_path, *flags, files=files)).startswith(f"error: {start}")


def test_a_kubeconfig_that_was_asked_for_must_be_usable(tmp_path):
    assert "missing.yaml" in failure(Server(tmp_path, "--kubeconfig", "missing.yaml"))


def test_a_port_in_use_is_one_line_and_exit_2(tmp_path):
    with socket.create_server((HOST, 0)) as taken:
        port = taken.getsockname()[1]
        line = failure(Server(tmp_path, "--port", str(port)))
    assert line == f"error: cannot listen on {HOST} port {port}: Address already in use"
