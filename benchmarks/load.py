"""A closed-loop load generator that costs a fraction of what it drives: one thread, ready-made bytes, no parser."""

import contextlib
import selectors
import socket
import ssl
import time
from collections.abc import Iterable
from typing import NamedTuple

from benchmarks.results import InvalidRunError, require
from webhook.sandbox.workspace import LOOPBACK

CONNECTIONS = 16
_TIMEOUT_SECONDS = 30


class Burst(NamedTuple):
    latencies: list[float]
    seconds: float
    own_cpu_seconds: float


def post(review: bytes) -> bytes:
    head = f"POST /mutate?timeout=30s HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(review)}\r\n\r\n".encode() + review


class _Line:
    """One connection, with at most one request on it."""

    def __init__(self, port: int, tls: ssl.SSLContext) -> None:
        plain = socket.create_connection((LOOPBACK, port), _TIMEOUT_SECONDS)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = tls.wrap_socket(plain, server_hostname=LOOPBACK)
        self.sent_at = 0.0
        self._received = b""

    def send(self, request: bytes) -> None:
        self._received, self.sent_at = b"", time.perf_counter()
        self.socket.sendall(request)

    def receive(self) -> bytes | None:
        """The answer, once it is whole."""
        piece = self.socket.recv(65536)
        require(piece, "the server closed a connection")
        self._received += piece
        head, found, body = self._received.partition(b"\r\n\r\n")
        whole = found and len(body) >= int(head.partition(b"Content-Length:")[2].split(b"\r", 1)[0])
        return self._received if whole else None


def drive(port: int, tls: ssl.SSLContext, requests: Iterable[bytes], expected: bytes) -> Burst:
    """Sends all of `requests`, each as soon as a connection is free. Every answer must be a 200 with `expected`."""
    waiting, latencies = iter(requests), []
    with contextlib.ExitStack() as opened, selectors.DefaultSelector() as busy:
        lines = [_Line(port, tls) for _ in range(CONNECTIONS)]
        for line in lines:
            opened.enter_context(line.socket)
            # Also reads the TLS session tickets, which would later look like the start of an answer.
            line.send(f"GET /readyz HTTP/1.1\r\nHost: {LOOPBACK}\r\n\r\n".encode())
            while not line.receive():
                pass
        start, own_start = time.perf_counter(), time.thread_time()
        for line, first in zip(lines, waiting, strict=False):
            line.send(first)
            busy.register(line.socket, selectors.EVENT_READ, line)
        while busy.get_map():
            ready = busy.select(_TIMEOUT_SECONDS)
            require(ready, "the server stopped answering")
            for key, _ in ready:
                if answer := key.data.receive():
                    latencies.append(time.perf_counter() - key.data.sent_at)
                    if not (answer.startswith(b"HTTP/1.1 200") and expected in answer):
                        raise InvalidRunError(f"the run is invalid: an answer was {answer[:400]!r}")
                    if request := next(waiting, None):
                        key.data.send(request)
                    else:
                        busy.unregister(key.fileobj)
        return Burst(latencies, time.perf_counter() - start, time.thread_time() - own_start)
