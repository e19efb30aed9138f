"""Live objects that were saved with `kubectl get --show-managed-fields`."""

from collections.abc import Iterable

from webhook.core.errors import InvalidInputError, LookupFailedError
from webhook.core.jsonvalue import Object, map_at
from webhook.core.lookups import Lookups
from webhook.core.schema.guessing import guessed_shape
from webhook.core.simulation.decoding import decoded
from webhook.preview.source import Identity, Method, NoDryRunError, Target, in_namespace


class FileSource:
    def __init__(self, objects: Iterable[Object], namespace: str | None) -> None:
        self._namespace = namespace or ""
        self._objects: dict[tuple[str, str, str], list[Object]] = {}
        self._autoscalers = []
        for obj in objects:
            identity = Identity.of(obj)
            self._objects.setdefault((identity.group, identity.kind, identity.name), []).append(obj)
            if (identity.group, identity.kind) == ("autoscaling", "HorizontalPodAutoscaler"):
                self._autoscalers.append(obj)

    def target(self, manifest: Object) -> Target:
        wanted = Identity.of(manifest)
        wanted = wanted._replace(namespace=wanted.namespace or self._namespace)
        live = decoded(found) if (found := self._find(wanted)) else {}
        if live and live["apiVersion"] != wanted.api_version:
            raise InvalidInputError(f"--live has it as {live['apiVersion']}: save it as {wanted.api_version}")
        manifest = in_namespace(manifest, Identity.of(live).namespace if live else wanted.namespace)
        return Target(manifest, live, guessed_shape(live, manifest))

    def _find(self, wanted: Identity) -> Object:
        """A side that names no namespace matches any."""
        named = self._objects.get((wanted.group, wanted.kind, wanted.name), [])
        by_namespace = {Identity.of(obj).namespace: obj for obj in named}
        if wanted.namespace:
            return by_namespace.get(wanted.namespace) or by_namespace.get("", {})
        if len(by_namespace) > 1:
            raise InvalidInputError("--live has it in several namespaces: choose one with -n")
        return named[-1] if named else {}

    def dry_run(self, target: Target, obj: Object, method: Method, manager: str) -> Object:
        raise NoDryRunError("--live asks no cluster")

    def lookups(self) -> Lookups | None:
        """Files without any autoscaler do not show that there is none."""
        return self if self._autoscalers else None

    def autoscalers(self, namespace: str) -> list[Object]:
        return [each for each in self._autoscalers if Identity.of(each).namespace in ("", namespace)]

    def live_object(self, api_version: str, kind: str, namespace: str, name: str) -> Object | None:
        return self._find(Identity(api_version, kind, namespace, name)) or None

    def exists(self, api_version: str, kind: str, namespace: str, name: str) -> bool:
        if self.live_object(api_version, kind, namespace, name) is None:
            raise LookupFailedError("--live may not hold every object")
        return True

    def namespace_labels(self, namespace: str) -> Object:
        return map_at(self.live_object("v1", "Namespace", "", namespace), "metadata", "labels")
