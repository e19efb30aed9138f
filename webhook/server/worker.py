"""gunicorn's gevent worker, with a loop of our own that accepts, sweeps and drains connections.

The stock loop serves one busy connection while others wait, lets one worker take them all, has no deadline for a
handshake or a body, builds its TLS context once, and on SIGTERM waits for idle connections.
"""

import math
import os
import resource
import shutil
import signal
import warnings
from time import monotonic
from types import FrameType, SimpleNamespace
from typing import Any

import gevent
from gevent import socket
from gunicorn.workers.ggevent import GeventWorker

from webhook.server import limits, logs
from webhook.server.bodies import Room
from webhook.server.connection import Connection, Service
from webhook.server.peer import Peer
from webhook.server.site import Site

STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGQUIT}
_SWEEP_SECONDS = 0.25
_GIVE_WAY_SECONDS = 0.005
_SPARE_FILES = 64


class Worker(GeventWorker):  # type: ignore[misc]
    # The master sets these before the fork.
    site: Site
    slot: int
    loads: memoryview
    """Every worker's number of connections, by slot, in shared memory."""

    def patch(self) -> None:
        with warnings.catch_warnings(action="ignore"):  # "patching more than once", which is the intent
            super().patch()

    def init_signals(self) -> None:
        super().init_signals()
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def handle_quit(self, sig: int, frame: FrameType | None) -> None:
        """Ctrl-C: stop without waiting."""
        os._exit(0)

    def run(self) -> None:
        self.site.metrics.count_as(self.slot)
        gevent.get_hub().print_exception = _log_crash
        self._service = Service(self.site, self.wsgi, Room(self.site.folder), _snapshot(self.cfg))
        self._connections: set[Connection] = set()
        self._capacity = _capacity()
        self.loads[self.slot] = 0
        (listener,) = self.sockets
        listener.setblocking(False)

        accepting = gevent.spawn(self._accept_forever, listener)
        logs.log(logs.INFO, "worker ready", pid=self.pid)
        while self.alive and not accepting.dead and os.getppid() == self.ppid:
            self._sweep(_SWEEP_SECONDS)
        accepting.kill()
        while len(self._connections) < self._capacity and self._accept(listener):
            pass  # their clients believe that they are connected
        listener.close()
        self._drain()
        if os.getppid() != self.ppid:  # the master was killed, and could not clean up
            shutil.rmtree(self.site.folder, ignore_errors=True)

    def _accept_forever(self, listener: Any) -> None:
        while True:
            socket.wait_read(listener.fileno())
            while True:
                # A connection stays for hours, so an uneven split would too. Let a less loaded worker be first.
                if len(self._connections) > min(self.loads):
                    gevent.sleep(_GIVE_WAY_SECONDS)
                if len(self._connections) > self._capacity:
                    self._make_room()
                elif not self._accept(listener):
                    break

    def _accept(self, listener: Any) -> bool:
        try:
            client, address = listener.accept()
        except BlockingIOError:
            return False
        except OSError as error:
            logs.log(logs.WARNING, "connection not accepted", cause=error.strerror)
            gevent.sleep(_SWEEP_SECONDS)
            return False
        client.setblocking(True)
        connection = Connection(Peer(client, address[0]), self._service)
        self._connections.add(connection)
        self.loads[self.slot] = len(self._connections)
        gevent.spawn(self._serve, connection)
        return True

    def _serve(self, connection: Connection) -> None:
        try:
            connection.run()
        finally:
            self._connections.remove(connection)
            self.loads[self.slot] = len(self._connections)

    def _make_room(self) -> None:
        """Drops a stalled connection, or else the one that has been silent longest. Never one under review."""
        now = monotonic()
        staying = [each.peer for each in self._connections if not each.peer.dropped]
        silent = [peer for peer in staying if peer.silent_since < math.inf]
        if silent and len(staying) > self._capacity:
            victim = min(silent, key=lambda peer: (not peer.stalled(now), peer.silent_since))
            logs.log(logs.WARNING, "connection dropped", cause="too many connections", peer=victim.address)
            victim.drop()
        gevent.sleep(0.001)

    def _sweep(self, pause: float) -> None:
        self.tmp.notify()
        gevent.sleep(pause)
        now = monotonic()
        for connection in self._connections:
            peer = connection.peer
            if now > peer.deadline and not peer.dropped:
                level, cause = (logs.DEBUG, "idle") if peer.idle else (logs.WARNING, "the transfer took too long")
                logs.log(level, "connection dropped", cause=cause, peer=peer.address)
                peer.drop()

    def _drain(self) -> None:
        began = monotonic()
        for connection in self._connections:
            connection.stopping = True
        while self._connections and monotonic() < began + limits.SHUTDOWN_SECONDS:
            self._sweep(0.02)
            if monotonic() > began + limits.FAREWELL_SECONDS:
                for connection in self._connections:
                    if connection.peer.idle and not connection.peer.has_input():
                        connection.peer.drop()


def _capacity() -> int:
    """A connection may need three files: its socket, its body on disk and a look-up."""
    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if files == resource.RLIM_INFINITY:
        return limits.CONNECTIONS
    return max(1, min(limits.CONNECTIONS, (files - _SPARE_FILES) // 3))


def _snapshot(config: Any) -> SimpleNamespace:
    """gunicorn's parser reads a dozen settings per request, each through two calls unless they are plain attributes."""
    return SimpleNamespace(is_ssl=True, **{name: setting.get() for name, setting in config.settings.items()})


def _log_crash(context: object, kind: object, error: BaseException, traceback: object) -> None:
    logs.log(logs.ERROR, "internal error", **logs.describe(error))
