"""A write: who made it, whether that is a deployer, and how it was made."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from webhook.core.json.globs import Globs
from webhook.core.json.structs import Struct, field
from webhook.core.json.values import Object, Path, list_at, map_at, text_at
from webhook.core.managedfields.changes import Changes, any_leaf_present
from webhook.core.managedfields.elements import Locator
from webhook.core.managedfields.ownership import Entry, entries_of
from webhook.core.managedfields.sets import MalformedFieldsError, difference
from webhook.core.provenance.managers import (
    BUILTIN_USERS,
    BUSY_RESOURCES,
    COMPARING_MANAGERS,
    CONTROL_PLANE_USERS,
    FLEET,
    KAPP,
    KAPP_NOTES,
    Deployers,
    is_person,
    strips,
)

_CONTROL_PLANE = Globs(CONTROL_PLANE_USERS)
_BUILTIN_USERS = Globs(BUILTIN_USERS)
# Where the API server merges the oldest entries once there are more than ten.
_MERGED_HISTORY = "ancient-changes"


class Writer(Struct, frozen=True):
    manager: str
    """Empty where the write gives no clue."""
    is_deployer: bool
    sent_manager: bool = False
    strips: bool = False
    """It drops the labels and annotations that it does not know, so a missing one is no deliberate removal."""
    is_untraced: bool = False
    """The write gains no field, so it shows no manager. If `manager` is given, that is inferred."""
    is_operator: bool = False
    """It is this object's deployer though it is no known tool: see `operators`."""
    insists: bool = False
    """It is an operator that has tried so often that it gets its way."""

    @property
    def compares_first(self) -> bool:
        """It deploys only where a dry run shows a difference."""
        return self.manager in COMPARING_MANAGERS


def is_overwrite(obj: Object) -> bool:
    """A manifest sent whole has no uid. Any other write was derived from the live object."""
    return not text_at(obj, "metadata", "uid")


def identify(manager: str, user_info: Object, obj: Object, live: Object, deployers: Deployers) -> Writer:
    """`manager` is the one that the client sent, if any."""
    kind = text_at(obj, "kind")
    if manager:
        is_deployer = deployers.has_manager(manager, sent=True) or (
            not is_person(manager, sent=True) and _has_deployer_account(user_info, deployers)
        )
        return Writer(manager, is_deployer, True, strips(manager, kind))

    by_account = _has_deployer_account(user_info, deployers)
    user = text_at(user_info, "username")
    manager = _traced_manager(obj, live)
    if not by_account and _CONTROL_PLANE.match(user):
        return Writer(manager, is_deployer=False, is_untraced=not manager)

    if manager := manager or (KAPP if _drops_kapps_notes(obj, live) else ""):
        by_account = by_account and not is_person(manager, sent=False)
        return Writer(manager, by_account or deployers.has_manager(manager, sent=False), strips=strips(manager, kind))

    previous = [entry for entry in entries_of(live) if deployers.has_entry(entry)] if by_account else []
    manager = _newest(previous).manager if previous else ""
    # A built-in account names its tool. Argo CD does not become Terraform by writing to what Terraform made.
    is_its_own = not _BUILTIN_USERS.match(user) or (manager == FLEET and user.endswith(":fleet-agent"))
    return Writer(manager, by_account, strips=is_its_own and strips(manager, kind), is_untraced=True)


def is_kapps_manifest(manager: str, obj: Object, live: Object) -> bool:
    """kapp sends the whole manifest too, but with the live object's metadata apart from labels and annotations.

    The creation time is missing once this webhook has reviewed it.
    """
    return manager == KAPP and bool(text_at(obj, "metadata", "creationTimestamp")) and _drops_kapps_notes(obj, live)


def _drops_kapps_notes(obj: Object, live: Object) -> bool:
    had, has = (KAPP_NOTES[0] in map_at(side, "metadata", "annotations") for side in (live, obj))
    return had and not has


def is_apply(manager: str, obj: Object, live: Object) -> bool:
    """Admission is not told, and one manager may both apply and patch. Its entries show which it has just done.

    A write that leaves no trace in them counts as a patch, which says nothing of what it leaves alone.
    """
    entries = entries_of(obj)
    own = [entry for entry in entries if entry.manager == manager and not entry.subresource]
    applied = next((entry for entry in own if entry.operation == "Apply"), None)
    if applied is None:
        return False
    before = {entry.identity: entry for entry in entries_of(live)}
    try:
        if touched := [entry for entry in own if _was_touched(entry, before.get(entry.identity))]:
            return any(entry is applied for entry in touched)
        locator = Locator()
        changes = Changes(live, obj, locator)
        if any(changes.touch(entry.fields) for entry in own if entry is not applied):
            return changes.touch(applied.fields, ignoring=(dict,))  # to own an emptied map is not to own its content
        # Times count in seconds, so a quick second apply only shows in its values. One that changes none keeps its
        # time, and shows only if it gives up a field that stays.
        given_up = difference(before[applied.identity].fields, applied.fields)
        is_quick = applied.time == _newest(entries).time and changes.touch(applied.fields)
        return is_quick or bool(given_up and any_leaf_present(given_up, obj, locator))
    except MalformedFieldsError:
        return False


def _has_deployer_account(user_info: Object, deployers: Deployers) -> bool:
    if deployers.users.match(text_at(user_info, "username")):
        return True
    groups = list_at(user_info, "groups") if deployers.groups else ()
    return any(isinstance(group, str) and deployers.groups.match(group) for group in groups)


def _traced_manager(obj: Object, live: Object) -> str:
    """The manager whose entry this write added, re-timed or grew."""
    before = {entry.identity: entry for entry in entries_of(live)}
    after = entries_of(obj)
    updates = [e for e in after if e.operation == "Update" and not e.subresource and e.manager != _MERGED_HISTORY]
    try:
        touched = [entry for entry in updates if _was_touched(entry, before.get(entry.identity))]
        if updates and not touched:
            # Times count in seconds, so a quick second write only shows in the values that its manager owns.
            latest, changes = _newest(after).time, Changes(live, obj, Locator())
            touched = [e for e in updates if e.time == latest and changes.touch(e.fields, ignoring=(dict, list))]
    except MalformedFieldsError:
        return ""
    return _newest(touched).manager if touched else ""


def _was_touched(entry: Entry, before: Entry | None) -> bool:
    if before is None or entry.time != before.time:
        return True
    return difference(entry.fields, before.fields) is not None


def _newest(entries: list[Entry]) -> Entry:
    return max(entries, key=lambda entry: entry.time)


class Write(Struct, frozen=True):
    group: str
    kind: str
    namespace: str
    name: str
    sent: Object
    """The object as admission sees it: defaulted, merged, and with its ownership moved."""
    live: Object
    """Empty if it is being created, or could not be had."""
    writer: Writer
    is_overwrite: bool
    """The manifest was sent whole, so what it omits means nothing."""
    is_creation: bool = False
    user_info: Object | None = None
    """For patches' templates."""
    size: int | None = None
    """At least that of both objects as JSON, if it is known. It spares a small write the checks of size limits."""
    time: datetime = field(default_factory=partial(datetime.now, UTC))
    api_version: str = ""
    resource: str = ""
    """With `api_version`, the object's own even if the write is to its scale."""
    is_scale: bool = False
    """Both objects are then of the kind Scale."""
    is_dry_run: bool = False
    is_never_stored: bool = False
    """It is a dry run, or it conflicts. So it must have no side effect."""
    annotates: bool = False
    """There is no store, so what it declares is noted in `kube-retain.io/declared`. Only for the Python API."""
    may_note: bool = True
    """False once it has turned out that its FieldRecord cannot hold what it would have to."""
    is_unedited: Callable[[Path], bool | None] | None = None
    """For a forecast that cannot go by the record: whether the author left this live place alone, if it knows."""

    @property
    def account(self) -> str:
        return text_at(self.user_info, "username")

    @property
    def is_named_a_service_account(self) -> bool:
        return self.account.startswith("system:serviceaccount:")

    @property
    def is_a_service_accounts(self) -> bool:
        """A user that is only impersonated has no uid, and need not exist."""
        return self.is_named_a_service_account and bool(text_at(self.user_info, "uid"))

    @property
    def is_the_control_planes(self) -> bool:
        return _CONTROL_PLANE.match(self.account)

    @property
    def is_the_control_planes_routine(self) -> bool:
        """The chart does not send these writes, and no deployer disputes them."""
        return self.resource in BUSY_RESOURCES and not self.is_scale and self.is_the_control_planes

    @property
    def resource_version(self) -> str:
        return text_at(self.live, "metadata", "resourceVersion")

    @property
    def is_secret(self) -> bool:
        return self.kind == "Secret" and not self.group
