"""What no rule may keep."""

from collections.abc import Iterable

from webhook.core import names
from webhook.core.globs import Globs
from webhook.core.jsonvalue import MISSING, Object, Path, dig, map_at

_NEVER_KEPT_ANNOTATIONS = Globs(
    [
        "kubectl.kubernetes.io/last-applied-configuration",  # it can hold an old password
        "autoscaling.alpha.kubernetes.io/*",  # fields of a newer HPA version in disguise
        *names.ALL,  # once kept, a hand-made rule would pass for the manifest's own
    ]
)
_KEYED_METADATA = ("labels", "annotations")
_KEEPABLE_METADATA = (*_KEYED_METADATA, "finalizers", "ownerReferences")


class Guards:
    """The API server's own metadata, excluded keys, and whatever a patch in force has a say in."""

    __slots__ = ("_around_claimed", "_claimed", "_excluded")

    def __init__(self, excluded: Globs, claimed: Iterable[tuple[str, ...]] = ()) -> None:
        self._excluded = excluded
        self._claimed = frozenset(claimed)
        self._around_claimed = {steps[:depth] for steps in self._claimed for depth in range(len(steps))}

    def claiming(self, claimed: Iterable[tuple[str, ...]]) -> "Guards":
        return Guards(self._excluded, claimed)

    def forbid(self, path: Path) -> bool:
        if len(path) > 1 and path[0] == "metadata" and path[1] not in _KEEPABLE_METADATA:
            return True
        if _is_keyed_metadata(path[:-1]):
            key = str(path[-1])
            if self._excluded.match(key) or (path[-2] == "annotations" and _NEVER_KEPT_ANNOTATIONS.match(key)):
                return True
        return self.is_claimed(path)

    def forbid_part_of(self, path: Path) -> bool:
        """Whether `path` has to be kept key by key."""
        if path in ((), ("metadata",)) or _is_keyed_metadata(path):
            return True
        return bool(self._claimed) and tuple(map(str, path)) in self._around_claimed

    def is_claimed(self, path: Path) -> bool:
        if not self._claimed:
            return False
        steps = tuple(map(str, path))
        return any(steps[: depth + 1] in self._claimed for depth in range(len(steps)))


def _is_keyed_metadata(path: Path) -> bool:
    """The labels or annotations of the object or of a template in it. Those of a list item may be immutable."""
    return path[-2:-1] == ("metadata",) and path[-1] in _KEYED_METADATA and path[-3:-2] in ((), ("template",))


_GROUPS_WITH_PODS = ("", "apps", "batch")
_HANDLERS = frozenset({"exec", "grpc", "httpGet", "sleep", "tcpSocket"})
_HANDLER_HOLDERS = frozenset({"livenessProbe", "readinessProbe", "startupProbe", "postStart", "preStop"})
_RIVALS = {"value": "valueFrom", "valueFrom": "value"}


def contradicts(group: str, obj: Object, path: Path) -> bool:
    """Whether a value at `path` belongs to an alternative that this write gave up, and so would make it invalid.

    No schema is at hand, so this knows the one-of fields of pods and workloads by name.
    """
    if group not in _GROUPS_WITH_PODS or path[0] == "metadata" or dig(obj, path, MISSING) is not MISSING:
        return False
    for depth, step in enumerate(path[1:], 1):
        siblings, holder = map_at(obj, *path[:depth]), path[depth - 1]
        if step in siblings or isinstance(step, int):
            continue
        in_item_of = path[depth - 2] if isinstance(holder, int) else None
        is_partial = depth < len(path) - 1
        return (
            (step == "rollingUpdate" and siblings.get("type", "RollingUpdate") != "RollingUpdate")
            or (in_item_of == "env" and _RIVALS.get(step) in siblings)
            or (holder == "valueFrom" and bool(siblings))
            or (in_item_of == "volumes" and len(siblings) > 1)
            or (holder in _HANDLER_HOLDERS and step in _HANDLERS and not _HANDLERS.isdisjoint(siblings))
            or (step in _HANDLER_HOLDERS and is_partial)
        )
    return False
