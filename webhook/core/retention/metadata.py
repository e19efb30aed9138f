"""On an overwrite, keeps the metadata that the manifest omits and no deployer declared."""

from webhook.core.display import show_path
from webhook.core.jsonvalue import Json, Object, dig, list_at, map_at, text_at
from webhook.core.outcome import Kept
from webhook.core.retention.annotating import NO_ROOM, room_in, size_of
from webhook.core.retention.pairing import pair_items
from webhook.core.retention.pod_template import template_annotations
from webhook.core.retention.record import TEMPLATE_GENERATION, recorded_keys
from webhook.core.retention.write import Field, Write, is_empty

RULE = "metadata"
_UNDECLARED = "no deployer declared it"

_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
_TOPOLOGY_ALIASES = ("service.kubernetes.io/topology-mode", "service.kubernetes.io/topology-aware-hints")
_APPARMOR_PROFILE_OF = "container.apparmor.security.beta.kubernetes.io/"
_SECCOMP_PROFILE_OF = "container.seccomp.security.alpha.kubernetes.io/"
_SECCOMP_PROFILE = "seccomp.security.alpha.kubernetes.io/pod"
_RIVAL_FINALIZERS = ("orphan", "foregroundDeletion")


def keep_labels(obj: Field) -> None:
    for label in _undeclared(obj.at("metadata", "labels"), "labels"):
        label.keep(_UNDECLARED)


def keep_the_rest(obj: Field) -> None:
    live = map_at(obj.live, "metadata")
    if "annotations" in live:
        _keep_annotations(obj)
    _keep_template_annotations(obj)
    if "finalizers" in live:
        _keep_finalizers(obj.at("metadata", "finalizers"))
    if "ownerReferences" in live:
        _keep_owner_references(obj.at("metadata", "ownerReferences"))
    _fill_resource_version(obj.write)


def _undeclared(section: Field, record: str | None = None) -> list[Field]:
    live, present = section.live, map_at(section.value)
    if not isinstance(live, dict) or live.keys() <= present.keys():
        return []
    recorded = recorded_keys(section.write.live, record) if record else ()
    omitted = [section.at(key) for key in live if key not in present and key not in recorded]
    return [field for field in omitted if isinstance(field.live, str) and not field.is_declared]


def _keep_annotations(obj: Field) -> None:
    annotations, kind = obj.at("metadata", "annotations"), (obj.write.group, obj.write.kind)
    if kind == ("apps", "DaemonSet"):
        _undo_reset(annotations.at(TEMPLATE_GENERATION))
    candidates = _undeclared(annotations, "annotations")
    if not candidates:
        return
    if kind == ("", "Service"):
        candidates = [field for field in candidates if _fits_service(field, obj.value)]
    # A replicator that finds its marker would believe that its copy is still there.
    if bereft := _managers_losing_data(obj):
        candidates = [field for field in candidates if bereft.isdisjoint(e.manager for e in field.ownership.owners)]
    _keep_while_they_fit(annotations, candidates)


def _undo_reset(counter: Field) -> None:
    """The API server keeps the value itself, so there is nothing to report, but it would store the change of owner."""
    if counter.live and counter.value and counter.value != counter.live:
        counter.write.draft.put(counter.path, counter.live)


def _fits_service(annotation: Field, service: Object) -> bool:
    key = annotation.path[-1]
    if key in _TOPOLOGY_ALIASES:
        present = map_at(service, "metadata", "annotations")
        return all(present.get(alias, annotation.live) == annotation.live for alias in _TOPOLOGY_ALIASES)
    return key != _SOURCE_RANGES or text_at(service, "spec", "type") == "LoadBalancer"


def _managers_losing_data(obj: Field) -> set[str]:
    if obj.write.group or obj.write.kind not in ("ConfigMap", "Secret"):
        return set()
    values = [obj.at(section, key) for section in ("data", "binaryData") for key in obj.at(section).live_keys]
    dropped = [field for field in values if is_empty(field.value) and field.value != field.live]
    return {entry.manager for field in dropped for entry, _ in field.ownership.claims}


def _keep_template_annotations(obj: Field) -> None:
    annotations = template_annotations(obj)
    if annotations and (candidates := _undeclared(annotations)):
        pod, live_pod = (map_at(side, *annotations.path[:-2], "spec") for side in (obj.value, obj.live))
        profiles, live_profiles = _profile_fields(pod), _profile_fields(live_pod)
        fitting = [field for field in candidates if _fits_pod(str(field.path[-1]), profiles, live_profiles)]
        _keep_while_they_fit(annotations, fitting)


def _profile_fields(pod: Object) -> Object:
    """For each annotation that could name a security profile in this pod, the field that has succeeded it."""
    shared = map_at(pod, "securityContext")
    profiles = {_SECCOMP_PROFILE: shared.get("seccompProfile")}
    for container in list_at(pod, "containers") + list_at(pod, "initContainers"):
        name, own = text_at(container, "name"), map_at(container, "securityContext")
        profiles[_APPARMOR_PROFILE_OF + name] = own.get("appArmorProfile") or shared.get("appArmorProfile")
        profiles[_SECCOMP_PROFILE_OF + name] = own.get("seccompProfile")
    return profiles


def _fits_pod(key: str, profiles: Object, live_profiles: Object) -> bool:
    """The API server refuses a profile that differs from the field's, and AppArmor's for a container that is gone."""
    if key not in profiles:
        return not key.startswith(_APPARMOR_PROFILE_OF)
    return profiles[key] in (None, live_profiles.get(key))


def _keep_while_they_fit(annotations: Field, candidates: list[Field]) -> None:
    room = room_in(map_at(annotations.value))
    for field in candidates:
        if field.write.guards.forbid(field.path):
            continue
        if (size := size_of(str(field.path[-1]), field.live)) <= room:
            room -= size
            field.keep(_UNDECLARED)
        else:
            field.write.outcome.notes.append(f"did not keep {show_path(field.path)}: {NO_ROOM}")


def _keep_finalizers(finalizers: Field) -> None:
    if finalizers.live_items:
        has_rival = any(name in finalizers.items for name in _RIVAL_FINALIZERS)
        unfit = [has_rival and name in _RIVAL_FINALIZERS for name in finalizers.live]
        _keep_undeclared_items(finalizers, (), unfit)


def _keep_owner_references(references: Field) -> None:
    if references.live_items:
        has_controller = any(map(_is_controller, references.items))
        unfit = [has_controller and _is_controller(reference) for reference in references.live]
        _keep_undeclared_items(references, ("uid",), unfit)


def _is_controller(reference: Json) -> bool:
    return dig(reference, ("controller",)) is True


def _keep_undeclared_items(items: Field, key_names: tuple[str, ...], unfit: list[bool]) -> None:
    pairs = pair_items(items.items, items.live, key_names)
    omitted = [index for index, excluded in enumerate(unfit) if index not in pairs and not excluded]
    items.restore_items([index for index in omitted if not items.item(index, index).is_declared], pairs, _UNDECLARED)


def _fill_resource_version(write: Write) -> None:
    """A custom resource cannot be replaced without one. Over a present one it would turn a 409 into a lost update."""
    path = ("metadata", "resourceVersion")
    if not dig(write.sent, path) and (version := text_at(write.live, *path)) and write.draft.put(path, version):
        write.outcome.kept.append(Kept(path, RULE, "the manifest has none", ()))
