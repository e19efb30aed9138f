"""The record: annotations that list a manifest's label and annotation keys, where managedFields cannot tell."""

from collections.abc import Iterable

from webhook.core import names
from webhook.core.jsonvalue import Object, map_at, text_at
from webhook.core.retention.annotating import MAX_ANNOTATION_BYTES, set_own_annotation
from webhook.core.retention.write import Write

_KARMADA_RECORDS = {
    "labels": "resourcetemplate.karmada.io/managed-labels",
    "annotations": "resourcetemplate.karmada.io/managed-annotations",
}
_NEVER_DECLARED = names.WRITTEN_BY_WEBHOOK | {"kubernetes.io/metadata.name", names.TEMPLATE_GENERATION}


def recorded_keys(obj: Object, section: str) -> set[str]:
    """The keys that the last manifest had under `metadata.labels` or `metadata.annotations`."""
    annotations = map_at(obj, "metadata", "annotations")
    keys: set[str] = set()
    for name in (names.RECORDS[section], _KARMADA_RECORDS[section]):
        if name in annotations:
            keys.update(text_at(annotations, name)[:MAX_ANNOTATION_BYTES].split(","))
    return keys


def as_record(keys: Iterable[str]) -> str:
    return ",".join(sorted(keys))


def write_record(write: Write, *, always: bool) -> None:
    annotations = map_at(write.live, "metadata", "annotations"), map_at(write.sent, "metadata", "annotations")
    for section, record in names.RECORDS.items():
        sent = map_at(write.sent, "metadata", section)
        is_wanted = always or record in annotations[0] or record in annotations[1]
        if is_wanted or _from_manifest(write, section, _without_a_deployer(write, section, sent)):
            set_own_annotation(write, record, as_record(_from_manifest(write, section, list(sent))))
    _mark_as_merged(write)


def _without_a_deployer(write: Write, section: str, sent: Object) -> list[str]:
    """The keys for which managedFields will not show the next overwrite that a deployer declared them."""
    keys = list(sent)
    if keys:
        # A deployer that is known only by its account, and sends no manager, may leave no trace of itself next time.
        is_deployer = write.is_deployer if write.writer.sent_manager else write.deployers.has_entry
        for entry, fields in write.sent_ownership.at(("metadata", section)).claims:
            if is_deployer(entry):
                keys = [key for key in keys if f"f:{key}" not in fields]
    return keys


def _from_manifest(write: Write, section: str, keys: list[str]) -> list[str]:
    """Leaves out what defaulting and admission added: recorded as declared, it would be dropped by the next deploy."""
    if not keys:
        return keys
    keys = [k for k in keys if k not in _NEVER_DECLARED and not write.guards.is_claimed(("metadata", section, k))]
    if not write.sent_entries:
        return keys
    # The writer owns each value that it adds or changes.
    sent, live = map_at(write.sent, "metadata", section), map_at(write.live, "metadata", section)
    owned = {key for _, fields in write.sent_ownership.at(("metadata", section)).claims for key in fields}
    return [key for key in keys if f"f:{key}" in owned or sent[key] == live.get(key)]


def _mark_as_merged(write: Write) -> None:
    """Adds the uid, as the API server is about to, once the object has keys that are not the manifest's.

    If another webhook changes the object, this one is called again. The result must then not pass for a manifest,
    or the keys that were kept would be recorded as declared and be dropped by the next deploy.
    """
    has_kept_keys = any(kept.path[0] == "metadata" and kept.path[1] in names.RECORDS for kept in write.outcome.kept)
    if has_kept_keys and (uid := text_at(write.live, "metadata", "uid")):
        write.draft.put(("metadata", "uid"), uid)
