"""The HTTPS server. The only importer of flask, gunicorn, gevent and prometheus_client.

Importing this package changes nothing. Its two functions take the process over: they patch the standard library for
gevent, so call them before anything imports `ssl`, and they end in SystemExit.
"""

from collections.abc import Callable
from wsgiref.types import WSGIApplication

from webhook.server.options import Options

__all__ = ["Options", "serve", "serve_app"]


def serve(options: Options) -> None:
    """Runs the webhook until SIGTERM. Raises KubeRetainError if it cannot start."""
    _cooperate()
    from webhook.server import app, master

    master.run(options, app.create)


def serve_app(create: Callable[[], WSGIApplication], options: Options) -> None:
    """Runs another WSGI application on the same server, so that a benchmark compares applications only."""
    _cooperate()
    from webhook.server import master

    master.run(options, lambda site: create())


def _cooperate() -> None:
    """Patches what libraries bind as they are imported. Workers patch the rest: the master needs no event loop."""
    from gevent import monkey

    monkey.patch_all(os=False, signal=False, subprocess=False, time=False, queue=False)
