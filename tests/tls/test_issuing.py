import ssl
from datetime import UTC, datetime, timedelta

import pytest

from webhook.core.errors import InvalidInputError
from webhook.tls import expiry, issue_client, issue_serving, make_ca


def handshake(tmp_path, ca, serving, client, host):
    """Both sides verify as strictly as Python 3.13 does. Returns the client's subject as the server sees it."""
    sides = []
    for protocol, pair in ((ssl.PROTOCOL_TLS_CLIENT, client), (ssl.PROTOCOL_TLS_SERVER, serving)):
        context = ssl.SSLContext(protocol)
        context.verify_mode = ssl.CERT_REQUIRED
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        context.load_verify_locations(cadata=ca.cert.decode())
        (tmp_path / "pair.pem").write_bytes(pair.cert + pair.key)
        context.load_cert_chain(tmp_path / "pair.pem")
        sides.append(context)
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    caller, server = sides[0].wrap_bio(down, up, server_hostname=host), sides[1].wrap_bio(up, down, server_side=True)
    for side in (caller, server):
        with pytest.raises(ssl.SSLWantReadError):
            side.do_handshake()
    caller.do_handshake()
    server.do_handshake()
    return [value for ((_, value),) in server.getpeercert()["subject"]]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "::1", f"{'a' * 52}.{'b' * 63}.svc"])
def test_a_strict_verifier_accepts_the_certificates(tmp_path, host):
    ca = make_ca()
    client = issue_client(ca, "alice", ["admins"])
    assert handshake(tmp_path, ca, issue_serving(ca, [host, "other"]), client, host) == ["admins", "alice"]


def test_a_certificate_is_good_for_no_other_host(tmp_path):
    ca = make_ca()
    with pytest.raises(ssl.SSLCertVerificationError, match="mismatch"):
        handshake(tmp_path, ca, issue_serving(ca, ["one"]), issue_client(ca, "alice"), "two")


def test_expiry_is_that_of_the_first_certificate_of_a_chain():
    now = datetime(2030, 1, 1, tzinfo=UTC)
    ca = make_ca(now=now)
    serving = issue_serving(ca, ["a"], lifetime=timedelta(days=2), now=now)
    assert expiry(serving.cert + ca.cert) == datetime(2030, 1, 3, tzinfo=UTC)


@pytest.mark.parametrize("damage", [lambda pem: b"", lambda pem: pem[:200], lambda pem: pem[:100] + pem[165:]])
def test_an_unreadable_certificate_is_a_clear_error(damage):
    with pytest.raises(InvalidInputError, match="not a PEM certificate"):
        expiry(damage(make_ca().cert))


def test_a_key_is_not_shown():
    assert "PRIVATE" not in repr(make_ca())
