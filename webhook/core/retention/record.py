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
_NEVER_DECLARED = names.WRITTEN_BY_WEBHOOK | {"kubernetes.io/metadata.name"}


def recorded_keys(obj: Object, section: str) -> set[str]:
    """The keys that the last manifest had under `metadata.labels` or `metadata.annotations`."""
    annotations = map_at(obj, "metadata", "annotations")
    records = text_at(annotations, names.RECORDS[section]), text_at(annotations, _KARMADA_RECORDS[section])
    return {key for record in records if record for key in record[:MAX_ANNOTATION_BYTES].split(",")}


def as_record(keys: Iterable[str]) -> str:
    return ",".join(sorted(keys))


def write_record(write: Write, *, always: bool) -> None:
    for section, annotation in names.RECORDS.items():
        keys = _manifest_keys(write, section)
        exists = any(annotation in map_at(obj, "metadata", "annotations") for obj in (write.live, write.sent))
        if always or exists or not _ownership_tells(write, section, keys):
            set_own_annotation(write, annotation, as_record(keys))
    _mark_as_merged(write)


def _mark_as_merged(write: Write) -> None:
    """Adds the uid, as the API server is about to, once the object has keys that are not the manifest's.

    If another webhook changes the object, this one is called again. The result must then not pass for a manifest,
    or the keys that were kept would be recorded as declared and be dropped by the next deploy.
    """
    has_kept_keys = any(kept.path[0] == "metadata" and kept.path[1] in names.RECORDS for kept in write.outcome.kept)
    if has_kept_keys and (uid := text_at(write.live, "metadata", "uid")):
        write.draft.put(("metadata", "uid"), uid)


def _manifest_keys(write: Write, section: str) -> list[str]:
    """Leaves out what defaulting and admission added: recorded as declared, it would be dropped by the next deploy."""
    sent, live = map_at(write.sent, "metadata", section), map_at(write.live, "metadata", section)
    keys = [
        key for key in sent if key not in _NEVER_DECLARED and not write.guards.is_claimed(("metadata", section, key))
    ]
    if not keys or not write.sent_ownership.claims:
        return keys
    # The writer owns each value that it adds or changes.
    owned = {key for _, fields in write.sent_ownership.at(("metadata", section)).claims for key in fields}
    return [key for key in keys if f"f:{key}" in owned or sent[key] == live.get(key)]


def _ownership_tells(write: Write, section: str, keys: list[str]) -> bool:
    """Whether the next overwrite can see from managedFields that a deployer declared all of `keys`."""
    if not keys:
        return True
    # A deployer that is known only by its account, and sends no manager, may leave no trace of itself next time.
    is_deployer = write.is_deployer if write.writer.sent_manager else write.deployers.has_entry
    owners = write.sent_ownership.at(("metadata", section)).claims
    declared = {key for entry, fields in owners if is_deployer(entry) for key in fields}
    return all(f"f:{key}" in declared for key in keys)
