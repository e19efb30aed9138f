"""Mistakes in a patch that would make the API server refuse a valid write, and that need no schema to be seen."""

import re

from webhook.core.jsonvalue import Json, Object, Path, dig, list_at, map_at, pointer, same, text_at
from webhook.core.patches.errors import PatchError
from webhook.core.patches.model import Edit
from webhook.core.patches.presence import covers

RESERVED = "identifies the object or belongs to the API server"
_RESERVED_METADATA = frozenset(
    {"name", "generateName", "namespace", "uid", "resourceVersion", "generation", "managedFields", "selfLink"}
    | {"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"}
)
_LABEL_VALUE = re.compile(r"(?:[A-Za-z0-9](?:[A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?)?")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")

_FIXED_IN_SPEC = {
    ("apps/v1", "Deployment"): ("selector",),
    ("apps/v1", "ReplicaSet"): ("selector",),
    ("apps/v1", "DaemonSet"): ("selector",),
    ("apps/v1", "StatefulSet"): ("selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"),
    ("batch/v1", "Job"): ("selector", "template", "completionMode", "podFailurePolicy"),
    ("v1", "PersistentVolumeClaim"): ("accessModes", "selector", "volumeMode", "dataSource", "dataSourceRef"),
}
_CHANGEABLE_IN_POD = frozenset({"tolerations", "activeDeadlineSeconds", "schedulingGates"})


def is_reserved(steps: tuple[str, ...]) -> bool:
    if steps[0] == "metadata":
        return len(steps) == 1 or steps[1] in _RESERVED_METADATA
    return steps[0] in ("apiVersion", "kind")


def check_edit(edit: Edit, obj: Object) -> None:
    if is_reserved(edit.steps):
        raise PatchError(f"{edit.path} {RESERVED}")
    if edit.op != "remove":
        _check_value(edit.steps, edit.value, text_at(obj, "kind") if obj.get("apiVersion") == "v1" else "", edit.path)


def changed_fixed_part(stored: Object, edited: Object, *, exactly: bool) -> str | None:
    """The pointer of an immutable part that differs. Unless `exactly`, absent fields are taken for defaults."""
    is_kept, after = same if exactly else covers, fixed_parts(edited)
    return next((path for path, before in fixed_parts(stored).items() if not is_kept(before, after.get(path))), None)


def fixed_parts(obj: Object) -> Object:
    """The parts of a built-in kind that no update may change, by pointer. Empty for other kinds."""
    type_name = (text_at(obj, "apiVersion"), text_at(obj, "kind"))
    if type_name == ("v1", "Pod"):
        spec = {key: value for key, value in map_at(obj, "spec").items() if key not in _CHANGEABLE_IN_POD}
        for key in ("containers", "initContainers"):
            spec[key] = [map_at(container) | {"image": None} for container in list_at(spec, key)]
        return {"/spec": spec}
    if type_name == ("v1", "PersistentVolumeClaim") and text_at(obj, "spec", "storageClassName"):
        keys: tuple[str, ...] = (*_FIXED_IN_SPEC[type_name], "storageClassName")  # It can be set once.
    else:
        keys = _FIXED_IN_SPEC.get(type_name, ())
    if type_name in (("v1", "ConfigMap"), ("v1", "Secret")) and obj.get("immutable") is True:
        return {f"/{key}": obj.get(key) for key in ("data", "binaryData")}
    return {pointer(("spec", key)): dig(obj, ("spec", key)) for key in keys}


def _check_value(path: Path, value: Json, core_kind: str, shown: str) -> None:
    """Template output is read as YAML, so `1.30` and `true` are no strings. That slip is easy to make."""
    is_metadata = path[-3:-1] in (("metadata", "labels"), ("metadata", "annotations"))
    is_data = core_kind in ("ConfigMap", "Secret") and path[:-1] in (("data",), ("binaryData",), ("stringData",))
    in_container = path[-4:-3] in (("containers",), ("initContainers",)) and path[-2] in ("args", "command")
    is_env = path[-5:-4] in (("containers",), ("initContainers",)) and (path[-3], path[-1]) == ("env", "value")
    if is_metadata or is_data or in_container or is_env:
        if not isinstance(value, str | None):
            raise PatchError(f"{shown} needs text, not a number, boolean, list or map: use quotes, or | quote")
        if is_metadata and path[-2] == "labels" and not _LABEL_VALUE.fullmatch(value or ""):
            raise PatchError(f"the value for {shown} is not a valid label value")
        is_binary = is_data and (path[0] == "binaryData" or (core_kind, path[0]) == ("Secret", "data"))
        if is_binary and not _BASE64.fullmatch((value or "").replace("\n", "")):
            raise PatchError(f"{shown} needs base64: use | b64enc")
    elif isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            _check_value((*path, step), child, core_kind, shown)
