"""Request lines and headers, through gunicorn's parser."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import unquote

from gunicorn.http.body import LengthReader
from gunicorn.http.message import Request
from gunicorn.http.unreader import SocketUnreader

from webhook.server.peer import Peer

_DIGITS = re.compile(rb"[0-9]{1,9}")


class Head(NamedTuple):
    environ: dict[str, str]
    """Its part of the WSGI environment."""
    closes: bool
    expects_continue: bool


class HeadReader:
    """For one connection.

    An API server sends the same head with every review, but for its Content-Length. Recognising those bytes saves a
    tenth of the server's work.
    """

    def __init__(self, peer: Peer, parser_settings: Any) -> None:
        self._address = peer.address
        self._settings = parser_settings
        self._source = SocketUnreader(peer)
        self._last: tuple[bytes, bytes, Head] | None = None  # the bytes before and after the length

    def has_read_ahead(self) -> bool:
        return bool(self._source.buf.tell())

    def read(self) -> tuple[Head, int | None, Callable[[int], bytes]]:
        """The head, the body's size (None if it is chunked) and a function that reads the body."""
        data = self._source.read()
        if self._last:
            before, after, head = self._last
            digits = data.startswith(before) and _DIGITS.match(data, len(before))
            if digits and data.startswith(after, digits.end()):
                self._source.unread(data[digits.end() + len(after) :])
                size = int(digits[0])
                return head, size, LengthReader(self._source, size).read

        self._source.unread(data)
        request = Request(self._settings, self._source, self._address)
        head = Head(_environ(request), request.should_close(), request._expected_100_continue)
        body = request.body.reader
        if not isinstance(body, LengthReader):
            return head, None, body.read
        text, complete, _ = data.partition(b"\r\n\r\n")
        before, found, after = (text + complete).partition(b"\r\nContent-Length: %d\r\n" % body.length)
        if complete and found:
            self._last = (before + b"\r\nContent-Length: ", b"\r\n" + after, head)
        return head, body.length, body.read


def _environ(request: Request) -> dict[str, str]:
    environ = {
        "REQUEST_METHOD": request.method,
        "PATH_INFO": unquote(request.path, "latin-1"),
        "QUERY_STRING": request.query,
    }
    for name, value in request.headers:
        if name == "CONTENT-TYPE":
            environ["CONTENT_TYPE"] = value
        elif name not in ("CONTENT-LENGTH", "TRANSFER-ENCODING"):
            key = f"HTTP_{name.replace('-', '_')}"
            environ[key] = f"{environ[key]},{value}" if key in environ else value
    return environ
