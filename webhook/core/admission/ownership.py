"""Settles who owns what in the object that is to be stored, and notices who has lost a value all the same."""

from collections.abc import Callable, Iterator

from webhook.core import names
from webhook.core.admission.apply import Mutation
from webhook.core.json.display import shorten
from webhook.core.json.draft import Draft
from webhook.core.json.structs import replace
from webhook.core.json.values import MISSING, Object, Path, dig, list_at, same, text_at
from webhook.core.managedfields.ownership import Entry
from webhook.core.managedfields.repair import Transfer
from webhook.core.managedfields.sets import FieldSet, difference, is_leaf, under
from webhook.core.provenance.losses import changed_entries, content_of, losses
from webhook.core.provenance.managers import is_argo_cd
from webhook.core.rules.decisions import Adoption, Decision, Disowning, Loser, Output, Reinstatement, is_within
from webhook.core.rules.field import Context

# Objects may still have such an entry, from the releases that gave it what Flux must not take over.
_OWN_MANAGER = "kube-retain"
_ENTRIES = ("metadata", "managedFields")
# The API server merges entries that update past this many. A review with more is made up.
_MOST_GIVERS = 10
# In this order: a value that a controller and a person both held is the controller's.
_WHY_OVERWRITTEN: dict[Loser, str] = {
    "controller": "no rule keeps this controller's value",
    "person": "a person changed it by hand",
}


def transfers_for(outputs: list[Output], context: Context, mutation: Mutation) -> list[Transfer]:
    """The fields whose values stay as they are, but that are to change hands."""
    transfers = [
        transfer for each in outputs if isinstance(each, Disowning) for transfer in _disown(each, context, mutation)
    ]
    transfers += [
        transfer for each in outputs if isinstance(each, Reinstatement) for transfer in _reinstate(each, context)
    ]
    if adopted := {each.path for each in outputs if isinstance(each, Adoption)}:
        transfers += _adopt(adopted, context)
    return transfers


def is_adopted_from(entry: Entry, context: Context) -> bool:
    """Not controllers: one that applies could no longer remove its own field, such as a finalizer."""
    if (role := context.before.role_of(entry)) != "controller":
        return role != "deployer"
    maker = context.before.maker
    return maker is not None and maker.identity == entry.identity


def _adopt(paths: set[Path], context: Context) -> Iterator[Transfer]:
    """Makes what a manifest took over from a hand edit, a backup or the object's maker the deployer's own.

    An overwrite gains no ownership of a value that it leaves as it is. The field would stay undeclared, and be filled
    in again when a later manifest drops it. What others still own after an overwrite, the manifest has too.
    """
    version = text_at(context.write.sent, "apiVersion")  # in another one, the same path may be another field
    edits = [e for e in context.after.entries if (e.operation, e.subresource, e.api_version) == ("Update", "", version)]
    # If the write shows no manager, any deployer will do: what one has declared counts for all.
    manager = context.write.writer.manager or next((e.manager for e in edits if context.after.is_deployer(e)), "")
    for giver in [entry for entry in edits if is_adopted_from(entry, context)][:_MOST_GIVERS]:
        heir = replace(giver, manager=manager)
        if heir.manager and context.after.is_deployer(heir) and (fields := _part_of(giver, paths, context)):
            yield Transfer(fields, heir, {giver.manager})


def entry_for_the_deployer(context: Context, is_deployer: Callable[[Entry], bool]) -> Entry | None:
    """One that could own the keys that an overwrite declares. If the write shows no manager, any deployer's will do."""
    write, entries = context.write, context.after.entries
    if not (write.live and entries):
        return None
    manager, version, time = write.writer.manager, text_at(write.sent, "apiVersion"), max(e.time for e in entries)
    found = [e for e in entries if (e.operation, e.subresource) == ("Update", "") and manager in ("", e.manager)]
    if manager and not found:
        raw = {"apiVersion": version, "fieldsType": "FieldsV1"} | ({"time": time} if time else {})
        found = [Entry("Update", time, manager, version, "", None, raw)]
    return next(filter(is_deployer, found), None)


def _part_of(giver: Entry, paths: set[Path], context: Context) -> FieldSet:
    part = Draft({})
    for path in sorted(paths):
        keys = tuple(f"f:{key}" for key in path)
        if keys and isinstance(fields := dig(giver.fields, keys), dict):
            has_only_made_it = is_leaf(fields) and context.after.ownership.at(path).is_granular
            if not has_only_made_it:
                part.put(keys, fields)
    return part.object


def _disown(field: Disowning, context: Context, mutation: Mutation) -> Iterator[Transfer]:
    """Before it applies, kustomize-controller patches managedFields to fold every `kubectl*` entry into its own.

    From then on nothing would tell such a field from one that its manifest declared and has dropped. To give the field
    back to kubectl would invite the same patch at every reconciliation, so it goes to nobody.
    """
    path, write = field.path, context.write
    live, before, after = dig(write.live, path), context.before.at(path), context.after.at(path)
    if live is None or not same(live, dig(write.sent, path)):
        return
    if _OWN_MANAGER in after.managers:
        yield Transfer(under(path, {}), losers={_OWN_MANAGER})
    elif (
        after.held_by("deployer")
        and before.ownership.claims
        and not (before.is_declared or after.held_by("controller", "person", "restore"))
    ):
        reason = "no manifest declared it, so the deployer does not take it over"
        mutation.decisions.append(Decision("kept", path, field.rule, reason, before.managers, path))
        # The map around it goes too: an apply that omits a map which it owns takes along what nobody owns in it.
        fields = under(path[:-1], {".": {}} | under(path[-1:], {}))
        yield Transfer(fields, losers={entry.manager for entry in after.ownership.owners})


def _reinstate(lost: Reinstatement, context: Context) -> Iterator[Transfer]:
    """To the person, although Flux then tries at every reconciliation: once the rule has gone, it must succeed."""
    had = {entry.identity: entry.fields for entry in context.before.entries}
    for entry in context.after.entries:
        if context.after.is_deployer(entry) and (gained := difference(lost.fields, had.get(entry.identity))):
            yield Transfer(gained, losers={entry.manager})
    yield Transfer(lost.fields, lost.owner)


def renew_the_version(context: Context, mutation: Mutation) -> None:
    """Argo CD reuses a diff until the resourceVersion changes. If the sync that notes a base wrote nothing, the
    application would stay OutOfSync. Another order of the same entries is the least that the API server stores.
    """
    write, draft = context.write, mutation.draft
    is_its_sync = is_argo_cd(write.writer.manager) and names.ARGO_CD_TRACKING in context.before.annotations
    if write.is_dry_run or not (is_its_sync and any(each.at_first_sight for each in mutation.decisions)):
        return
    entries = list_at(write.live, *_ENTRIES)
    if dig(draft.object, _ENTRIES) == entries and content_of(draft.object) == content_of(write.live):
        draft.put(_ENTRIES, entries[::-1])


def overwritten(context: Context, final: Object, decisions: list[Decision]) -> Iterator[Decision]:
    """The values that the write takes from other managers, and that no rule had a say in. `final` is repaired."""
    write, before = context.write, context.before
    changed = changed_entries(before, final, write.writer.manager)
    losers = {entry.identity for entry in changed if before.role_of(entry) in _WHY_OVERWRITTEN}
    if not losers:
        return
    decided = {each.path for each in decisions if each.verdict != "kept"}
    around_decided = {path[:depth] for path in decided for depth in range(len(path))}
    # Argo CD and Flux are controllers too, and as such they remove what others set to ask them for something.
    is_deploy = write.is_overwrite or write.writer.sent_manager or write.writer.strips
    for origin, _, value in losses(before, final):
        path = origin.path
        if path in around_decided or is_within(path, decided):
            continue
        if value is MISSING and (not is_deploy or origin.is_declared):
            continue
        holders = [entry for entry in origin.held_by("controller", "person") if entry.identity in losers]
        for loser, reason in _WHY_OVERWRITTEN.items():
            if owners := dict.fromkeys(shorten(each.manager) for each in holders if before.role_of(each) == loser):
                yield Decision("overwritten", path, "", reason, tuple(owners), path, loser=loser)
                break
