"""A small client for the sandbox's servers. It hides nothing: what a caller sends and gets is what is on the wire."""

import copy
import http.client
import re
import selectors
import ssl
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote, urlencode

from webhook.core.errors import InvalidInputError
from webhook.core.json import values
from webhook.core.json.values import Json, Object, text_at
from webhook.sandbox.workspace import LOOPBACK, SandboxError, wait

APPLY = "application/apply-patch+yaml"
JSON_PATCH = "application/json-patch+json"
MERGE_PATCH = "application/merge-patch+json"

_TIMEOUT_SECONDS = 90  # The API server gives up on a request after 60, and says why.
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')


@dataclass(frozen=True)
class Reply:
    status: int
    raw: bytes
    headers: http.client.HTTPMessage

    @property
    def ok(self) -> bool:
        return self.status < 300

    @property
    def body(self) -> Json:
        return values.loads(self.raw)

    @property
    def message(self) -> str:
        """Why the request was refused."""
        try:
            return text_at(self.body, "message") or self.raw.decode()
        except InvalidInputError:
            return self.raw.decode(errors="replace")

    @property
    def warnings(self) -> list[str]:
        texts = _QUOTED.findall(",".join(self.headers.get_all("Warning", [])))
        return [re.sub(r"\\(.)", r"\1", text).encode("latin-1").decode(errors="replace") for text in texts]

    def check(self) -> Self:
        if not self.ok:
            raise RefusedError(self)
        return self


class RefusedError(SandboxError):
    def __init__(self, reply: Reply) -> None:
        super().__init__(f"the request was refused with {reply.status}: {reply.message}")
        self.reply = reply


class HttpsClient:
    """Keep-alive HTTPS to one port on loopback. Threads may share it."""

    def __init__(self, port: int, tls: ssl.SSLContext, headers: Sequence[tuple[str, str]] = ()) -> None:
        self.port = port
        self._tls = tls
        self._headers = tuple(headers)
        self._idle: deque[http.client.HTTPSConnection] = deque()

    def request(
        self,
        method: str,
        path: str,
        body: Json = None,
        *,
        query: Mapping[str, str] | None = None,
        content_type: str = "application/json",
        user_agent: str = "sandbox",
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """Sends `body` as JSON, or as it is if it is bytes. Any status is a reply, not an error."""
        payload = body if body is None or isinstance(body, bytes) else values.dumps(body)
        if query:
            path += ("&" if "?" in path else "?") + urlencode(query)
        lines = [*self._headers, ("User-Agent", user_agent), *(headers or {}).items()]
        if payload is not None:
            lines += [("Content-Type", content_type), ("Content-Length", str(len(payload)))]
        connection = self._connection()
        try:
            connection.putrequest(method, path)
            for name, value in lines:
                connection.putheader(name, value)
            connection.endheaders(payload)
            response = connection.getresponse()
            reply = Reply(response.status, response.read(), response.headers)
        except BaseException:
            connection.close()
            raise
        self._idle.append(connection)
        return reply

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _connection(self) -> http.client.HTTPSConnection:
        try:
            connection = self._idle.pop()
        except IndexError:
            return http.client.HTTPSConnection(LOOPBACK, self.port, context=self._tls, timeout=_TIMEOUT_SECONDS)
        if connection.sock is not None:
            with selectors.PollSelector() as selector:
                selector.register(connection.sock, selectors.EVENT_READ)
                if selector.select(0):  # The server has hung up. A closed connection opens again when used.
                    connection.close()
        return connection


class Client(HttpsClient):
    """The API server, as its administrator. The methods that take a manifest raise RefusedError on a refusal."""

    def __init__(self, port: int, tls: ssl.SSLContext, token: str) -> None:
        self._authorization = ("Authorization", f"Bearer {token}")
        super().__init__(port, tls, [self._authorization])
        self._resources: dict[tuple[str, str], Object] = {}

    def acting_as(self, user: str, groups: Sequence[str] = ("system:masters",), uid: str = "") -> Self:
        """A client that impersonates `user`. Without the default group it may do only what RBAC grants."""
        other = copy.copy(self)
        other._headers = (self._authorization, ("Impersonate-User", user), *(("Impersonate-Group", g) for g in groups))
        other._headers += (("Impersonate-Uid", uid),) if uid else ()
        return other

    def collection_url(self, obj: Object, namespace: str | None = None) -> str:
        """Where objects of this kind are created. Waits for a kind whose definition was only just installed."""
        version, kind = obj["apiVersion"], obj["kind"]
        root = f"/apis/{version}" if "/" in version else f"/api/{version}"
        if (version, kind) not in self._resources:
            self._resources[version, kind] = wait(lambda: self._discover(root, kind), f"the kind {kind} in {version}")
        resource = self._resources[version, kind]
        if resource["namespaced"]:
            root += f"/namespaces/{namespace or text_at(obj, 'metadata', 'namespace') or 'default'}"
        return f"{root}/{resource['name']}"

    def url(self, obj: Object, namespace: str | None = None) -> str:
        return f"{self.collection_url(obj, namespace)}/{quote(obj['metadata']['name'], safe=':')}"

    def get(self, obj: Object, namespace: str | None = None) -> Object:
        """The stored object of this manifest; empty if there is none."""
        reply = self.request("GET", self.url(obj, namespace))
        return {} if reply.status == 404 else dict(reply.check().body)

    def create(self, obj: Object, namespace: str | None = None, **how: Any) -> Reply:
        return self._write("POST", self.collection_url(obj, namespace), obj, **how)

    def replace(self, obj: Object, namespace: str | None = None, **how: Any) -> Reply:
        return self._write("PUT", self.url(obj, namespace), obj, **how)

    def apply(
        self, obj: Object, namespace: str | None = None, *, manager: str, force: bool = True, **how: Any
    ) -> Reply:
        url = f"{self.url(obj, namespace)}?force={str(force).lower()}"
        return self._write("PATCH", url, obj, manager=manager, content_type=APPLY, **how)

    def patch(self, obj: Object, patch: Json, namespace: str | None = None, **how: Any) -> Reply:
        """A list is sent as a JSON patch, a dict as a merge patch."""
        how.setdefault("content_type", JSON_PATCH if isinstance(patch, list) else MERGE_PATCH)
        return self._write("PATCH", self.url(obj, namespace), patch, **how)

    def delete(self, obj: Object, namespace: str | None = None) -> Reply:
        return self._write("DELETE", self.url(obj, namespace), None)

    def _write(
        self, method: str, url: str, body: Json, *, manager: str = "", dry_run: bool = False, **how: Any
    ) -> Reply:
        query = ({"fieldManager": manager} if manager else {}) | ({"dryRun": "All"} if dry_run else {})
        return self.request(method, url, body, query=query, **how).check()

    def _discover(self, root: str, kind: str) -> Object | None:
        reply = self.request("GET", root)
        listed: list[Object] = reply.body["resources"] if reply.ok else []
        return next((each for each in listed if each["kind"] == kind and "/" not in each["name"]), None)
