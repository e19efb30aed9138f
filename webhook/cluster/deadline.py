"""A deadline for a whole exchange, and what it takes to hold urllib3 to it."""

import contextlib
import functools
import socket
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

# Load balancers and NAT forget idle connections without a word, and a request on one would wait out its deadline.
_IDLE_SECONDS = 30


class Deadline:
    __slots__ = ("_end", "seconds")

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        """Raises TimeoutError if nothing is left."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return left


class Call:
    """Runs an exchange in a thread (under gevent, a greenlet), so that its caller can leave at the deadline.

    Socket timeouts cannot do that: they start again with each byte, and cover neither DNS nor a credential plugin.
    """

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.connection: Any = None
        self.reused = False
        self._outcome: tuple[int, bytes] | Exception = TimeoutError()

    def run(self, exchange: Callable[["Call"], tuple[int, bytes]]) -> tuple[int, bytes]:
        left, done = self.deadline.left(), threading.Event()
        threading.Thread(target=self._work, args=(exchange, done), daemon=True).start()
        if not done.wait(left):
            self._hang_up()
            raise TimeoutError
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _work(self, exchange: Callable[["Call"], tuple[int, bytes]], done: threading.Event) -> None:
        _current_call.set(self)
        try:
            self._outcome = exchange(self)
        except Exception as error:
            self._outcome = error
        finally:
            if self.connection is not None and self.connection.call is self:
                self.connection.call = None
            done.set()

    def _hang_up(self) -> None:
        """Wakes the thread, which would otherwise stay for as long as the server keeps dripping."""
        connection = self.connection
        if connection is not None and connection.call is self and connection.wire is not None:
            with (
                contextlib.suppress(OSError),
                socket.fromfd(connection.wire.fileno(), socket.AF_INET, socket.SOCK_STREAM) as wire,
            ):
                wire.shutdown(socket.SHUT_RDWR)


_current_call: ContextVar[Call] = ContextVar("call")


@functools.cache
def tracked(base: Any) -> Any:
    """urllib3's connection class, made to tell a call which connection it was given, and to retire when idle."""

    class Tracked(base):  # type: ignore[misc]
        call: Call | None = None
        wire: socket.socket | None = None
        last_used = 0.0

        def request(self, *args: Any, **kwargs: Any) -> None:
            call = self.call = _current_call.get()
            call.connection, call.reused = self, self.sock is not None and self.sock is self.wire
            self.last_used = time.monotonic()
            call.deadline.left()  # Connecting may have taken it all.
            super().request(*args, **kwargs)
            self.wire = self.sock  # http.client forgets `sock` when an answer says "Connection: close".

        @property
        def is_connected(self) -> bool:
            return time.monotonic() - self.last_used < _IDLE_SECONDS and bool(super().is_connected)

    return Tracked
