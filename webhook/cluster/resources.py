"""The URLs of a kind's objects. Names may come from a made-up review, so none is trusted to stay in its segment."""

import re
from typing import NamedTuple
from urllib.parse import quote

from webhook.cluster.errors import ApiError, UnknownKindError

_LABEL = r"[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?"
_NAMESPACE = re.compile(_LABEL)
_API_VERSION = re.compile(rf"(?:[a-z0-9][-.a-z0-9]{{0,252}}/)?{_LABEL}")
# Most kinds allow 253 characters. RBAC's set no limit.
_LONGEST_NAME = 1024


class Resource(NamedTuple):
    api_version: str
    kind: str
    plural: str
    namespaced: bool

    def collection_path(self, namespace: str) -> str:
        """`namespace` is ignored for a kind that has none."""
        root = version_path(self.api_version)
        if not self.namespaced:
            return f"{root}/{self.plural}"
        if not _NAMESPACE.fullmatch(namespace):
            raise ApiError(f"a {self.kind} needs a namespace, and {namespace[:80]!r} is not the name of one")
        return f"{root}/namespaces/{namespace}/{self.plural}"

    def object_path(self, namespace: str, name: str) -> str:
        if not can_be_name(name):
            raise ApiError(f"{name[:80]!r} cannot be the name of a {self.kind}")
        return f"{self.collection_path(namespace)}/{quote(name, safe=':', errors='replace')}"


def version_path(api_version: str) -> str:
    if not _API_VERSION.fullmatch(api_version):
        raise UnknownKindError(f"{api_version[:80]!r} is not an apiVersion such as v1 or apps/v1", 404)
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def can_be_name(name: str) -> bool:
    """The rule that the API server has for every kind."""
    return name not in ("", ".", "..") and "/" not in name and "%" not in name and len(name) <= _LONGEST_NAME
