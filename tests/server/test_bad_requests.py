import json

import pytest

from tests.support.serving import (
    MIB,
    body_of_size,
    framed,
    head,
    is_closed,
    is_patched,
    read_reply,
    review,
    token_review,
)
from webhook.sandbox import wait

LIMIT = 24 * MIB


def chunked(body, size):
    pieces = [body[start : start + size] for start in range(0, len(body), size)]
    return head(None) + b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        pytest.param(b"", "empty", id="empty"),
        pytest.param(b"kind: AdmissionReview", "JSON", id="yaml"),
        pytest.param(b'{"request": "\xff"}', "JSON", id="not-utf-8"),
        pytest.param(json.dumps(review()).encode()[:-9], "JSON", id="cut-short"),
        pytest.param(b"[]", "AdmissionReview", id="list"),
        pytest.param(b'{"apiVersion": "v1", "kind": "Pod"}', "AdmissionReview", id="pod"),
        pytest.param(review() | {"apiVersion": "admission.k8s.io/v1beta1"}, "admission.k8s.io/v1", id="v1beta1"),
        pytest.param(review() | {"request": None}, "request", id="no-request"),
        pytest.param(b"[" * 100_000 + b"]" * 100_000, "deep", id="deep-lists"),
        pytest.param(b'{"a":' * 500_000 + b"1" + b"}" * 500_000, "deep", id="deep-maps"),
    ],
)
def test_a_bad_body_gets_a_400_that_names_the_cause(server, body, cause):
    refused = server.metric("requests_refused_total", code="400")
    reply = server.post(body)
    assert reply.status == 400
    assert cause in reply.message
    assert server.events("request refused")[-1]["cause"] == reply.message
    assert server.metric("requests_refused_total", code="400") == refused + 1
    assert is_patched(server.post(review()))


def test_the_largest_body_is_reviewed(server):
    assert is_patched(server.post(body_of_size(LIMIT)))


def test_a_larger_one_is_refused_before_it_is_sent(server):
    connection = server.connect()
    connection.sendall(head(LIMIT + 1))
    reply = read_reply(connection)
    assert (reply.status, reply.message) == (413, "the body is too large: the limit is 24 MiB")


def test_a_sender_that_reads_nothing_until_it_is_done_still_learns_why(server):
    assert server.post(body_of_size(2 * LIMIT)).status == 413


@pytest.mark.parametrize(("size", "status"), [(LIMIT, 200), (LIMIT + 1, 413)])
def test_a_chunked_body_has_the_same_limit(server, size, status):
    connection = server.connect()
    connection.sendall(chunked(body_of_size(size), MIB))
    assert read_reply(connection).status == status


def test_chunks_of_one_byte_are_a_body_too(server):
    connection = server.connect()
    connection.sendall(chunked(body_of_size(40_000), 1))
    assert is_patched(read_reply(connection))
    connection.sendall(framed(review()))
    assert is_patched(read_reply(connection))


def test_a_large_answer_arrives_whole(server):
    reply = server.post(token_review("long", "n" * MIB))
    assert is_patched(reply)
    assert len(reply.raw) > MIB


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        pytest.param(b"hunter2\r\n\r\n", 400, id="no-request-line"),
        pytest.param(head("hunter2"), 400, id="length-is-text"),
        pytest.param(head(-1), 400, id="negative-length"),
        pytest.param(head("2\r\nContent-Length: 3") + b"{}", 400, id="two-lengths"),
        pytest.param(head("2\r\nTransfer-Encoding: chunked") + b"{}", 400, id="length-and-chunks"),
        pytest.param(head(None) + b"hunter2\r\n", 400, id="bad-chunk"),
        pytest.param(b"GET /healthz HTTP/1.1\r\n" + b"A: %s\r\n" % (b"hunter2" * 500) * 20, 431, id="long-head"),
        pytest.param(head(None) + b"0\r\n" + b"A: hunter2\r\n" * 20_000, 431, id="long-trailers"),
    ],
)
@pytest.mark.parametrize("first", [True, False], ids=["first", "after-a-review"])
def test_broken_http_is_refused_without_being_quoted(server, request_bytes, status, first):
    connection = server.connect()
    if not first:
        connection.sendall(framed(review()))
        assert is_patched(read_reply(connection))
    connection.sendall(request_bytes)
    reply = read_reply(connection)
    assert (reply.status, reply.headers["Connection"]) == (status, "close")
    assert "hunter2" not in reply.message + server.log()
    wait(lambda: is_closed(connection))
