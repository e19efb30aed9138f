"""One client's socket, and how long we are prepared to wait for it."""

import contextlib
import math
import ssl
from time import monotonic
from typing import Any

import gevent
from gevent import socket

from webhook.server import limits

RECORD_BYTES = 16 * limits.KIB  # the most that one TLS read returns
_READS_PER_TURN = 8


class OverAllowanceError(Exception):
    """More bytes than the present part of the request may have."""


class Peer:
    """Nothing here sets a timer, which would cost every request. The worker's sweep drops whoever is overdue."""

    def __init__(self, connection: Any, address: str) -> None:
        self.address = address
        self.socket = connection
        self.idle = True
        """No request has begun."""
        self.dropped = False
        self.allowance = 0
        """Bytes that may still be read."""
        self.deadline = monotonic() + limits.HANDSHAKE_SECONDS
        self.silent_since = monotonic()
        """Infinite unless we are waiting for the peer."""
        self.secure = False
        self._reads = 0

    def handshake(self, context: ssl.SSLContext) -> None:
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.socket.do_handshake()
        self.secure = True

    def await_request(self, *, buffered: bool) -> float:
        """Returns the time at which the request began.

        It always yields. Otherwise a client whose next request is there already is served again and again while
        the others wait.
        """
        if buffered or self.socket.pending():
            _give_way()
        else:
            self.idle = True
            self.silent_since = monotonic()
            self.deadline = self.silent_since + limits.IDLE_SECONDS
            self.socket._wait(self.socket._read_event)  # the socket's own watcher: a new one costs system calls
        now = monotonic()
        self.idle = False
        self.deadline = now + limits.TRANSFER_SECONDS
        self.allowance = limits.HEAD_BYTES
        self._reads = 0
        return now

    def recv(self, size: int) -> bytes:
        """For gunicorn's parser, which keeps what it gets beyond `size`."""
        if self.allowance <= 0:
            raise OverAllowanceError
        self._reads += 1
        if self._reads > _READS_PER_TURN:
            _give_way()  # a fast sender never makes us wait, and so would keep the worker to itself
        self.silent_since = monotonic()
        data: bytes = self.socket.read(RECORD_BYTES)
        self.silent_since = math.inf
        self.allowance -= len(data)
        return data

    def send(self, data: bytes) -> None:
        self.silent_since = monotonic()
        sent = self.socket.write(data)
        if sent < len(data):
            self.socket.sendall(data[sent:])
        self.silent_since = math.inf

    def linger(self) -> None:
        """Discards what the peer is still sending, so that it gets to read our answer."""
        self.idle = True
        self.deadline = monotonic() + limits.LINGER_SECONDS
        self.socket.shutdown(socket.SHUT_WR)  # this ends TLS, so the rest is not even decrypted
        self.silent_since = monotonic()
        while self.socket.recv(4 * RECORD_BYTES):
            _give_way()

    def stalled(self, now: float) -> bool:
        """Silent in the middle of a handshake or a transfer."""
        return not (self.idle and self.secure) and now - self.silent_since > limits.STALLED_SECONDS

    def has_input(self) -> bool:
        try:
            return bool(self.socket._sock.recv(1, socket.MSG_PEEK))  # beneath TLS, and without waiting
        except OSError:
            return False

    def drop(self) -> None:
        """From another greenlet. The connection's own then meets the end of the stream, and cleans up."""
        self.dropped = True
        with contextlib.suppress(OSError):
            socket.socket.shutdown(self.socket, socket.SHUT_RDWR)


def _give_way() -> None:
    """A timer makes the loop look at the sockets. After sleep(0) it may run fifty callbacks first."""
    gevent.sleep(1e-9)
