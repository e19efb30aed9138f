"""Tells whether the author changed a field, from its FieldRecord or else from what the object itself notes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from webhook.core import names
from webhook.core.errors import LookupFailedError
from webhook.core.json.budget import Budget
from webhook.core.json.structs import replace
from webhook.core.json.values import MISSING, Json, Path, dig, list_at, map_at, same
from webhook.core.lookups import Records
from webhook.core.managedfields.elements import Locator
from webhook.core.managedfields.identity import pair_edited, pair_items
from webhook.core.managedfields.ownership import Entry
from webhook.core.paths import Expression
from webhook.core.provenance.declarations import Change, Declarations
from webhook.core.provenance.field_record import ABSENT, Contested, FieldRecord, Fight, path_of
from webhook.core.provenance.last_applied import UNSURE
from webhook.core.provenance.managers import PEOPLES_CLIENTS, is_person
from webhook.core.provenance.origins import Provenance
from webhook.core.provenance.writer import Write

_STEPS_PER_FIELD = 12
_SERVICE_ACCOUNT = "system:serviceaccount:"


class Leaf(NamedTuple):
    """What is owned as a whole, or a list item that only one side has. A path is None on the side without that item."""

    path: Path | None
    live_path: Path | None
    value: Json
    live: Json


class Placed(NamedTuple):
    """A field of the record, and where it is in the write and in the live object."""

    field: Contested
    path: Path | None
    live_path: Path | None


def differences(leaf: Leaf, before: Provenance, after: Provenance, budget: Budget) -> Iterator[Leaf]:
    """The leaves at or below `leaf` where the two sides differ."""
    path, live_path, value, live = leaf
    value, live = MISSING if value is None else value, MISSING if live is None else live
    budget.spend(_STEPS_PER_FIELD, "fields")
    if same(value, live):
        return
    places = [side.ownership.at(at) for side, at in ((before, live_path), (after, path)) if at is not None]
    is_granular = any(place.is_granular for place in places)
    kinds = {type(side) for side in (value, live) if side is not MISSING}
    if kinds == {dict} and (is_granular or not any(place.owners for place in places)):
        for key in map_at(live) | map_at(value):
            sides = (dig(side, (key,), MISSING) for side in (value, live))
            yield from differences(Leaf(_below(path, key), _below(live_path, key), *sides), before, after, budget)
    elif kinds == {list} and is_granular:
        items, live_items = value or [], live or []
        budget.spend((len(items) + len(live_items)) * _STEPS_PER_FIELD, "list-items")
        pairs = pair_items(items, live_items, max(place.key_names for place in places))
        for live_index, item in enumerate(live_items):
            if (index := pairs.get(live_index)) is None:
                yield Leaf(None, _below(live_path, live_index), MISSING, item)
            else:
                paired = Leaf(_below(path, index), _below(live_path, live_index), items[index], item)
                yield from differences(paired, before, after, budget)
        for index in sorted(set(range(len(items))) - set(pairs.values())):
            yield Leaf(_below(path, index), None, items[index], MISSING)
    else:
        yield Leaf(path, live_path, value, live)


def _below(path: Path | None, step: str | int) -> Path | None:
    return None if path is None else (*path, step)


class History:
    """It only answers. What a write adds to the record is worked out afterwards, in `admission.witness`."""

    def __init__(
        self, write: Write, before: Provenance, after: Provenance, records: Records | None, budget: Budget
    ) -> None:
        self._write, self._before, self._after, self._records, self._budget = write, before, after, records, budget
        self._use(FieldRecord(write, records, budget, fresh=False))

    @cached_property
    def declarations(self) -> Declarations:
        return Declarations(self._write, self._before, self._after, self._budget)

    def refresh(self) -> None:
        """Asks the API server, once. The watch may not yet show what another replica has just noted."""
        if not self.record.is_fresh:
            self._use(FieldRecord(self._write, self._records, self._budget, fresh=True))

    def _use(self, record: FieldRecord) -> None:
        self.record, self.fights = record, record.fights
        self.fields: list[Placed] = []
        self._at_live: dict[Path, Placed] = {}
        self._at_sent: dict[Path, Placed] = {}
        if not record.fields or self._write.is_scale:
            return
        write, locator = self._write, Locator()
        count = tuple(f"f:{key}" for key in self._before.scale_path)
        for field in sorted(record.fields.values(), key=lambda field: field.time):
            self._budget.spend(_STEPS_PER_FIELD * len(field.keys), "fields")
            if field.scale and count and count != field.keys:
                field = replace(field, keys=count, path=".".join(self._before.scale_path))
            path, live_path = path_of(field.keys, write.sent, locator), path_of(field.keys, write.live, locator)
            placed = Placed(record.settled(field, value_at(write.live, live_path)), path, live_path)
            self.fields.append(placed)
            for index, at in ((self._at_live, live_path), (self._at_sent, path)):
                if at is not None:
                    index[at] = placed

    def around(self, live_path: Path) -> Placed | None:
        """The innermost field of the record that this place is, or is a part of."""
        return next(self._outwards(live_path), None)

    def _base_around(self, live_path: Path | None, path: Path | None = None) -> Placed | None:
        """The innermost with a base. To take a part of another controller's item shows nothing of the manifest."""
        return next((each for each in self._outwards(live_path, path) if self.is_known(each.field)), None)

    def _outwards(self, live_path: Path | None, path: Path | None = None) -> Iterator[Placed]:
        index, at = (self._at_sent, path or ()) if live_path is None else (self._at_live, live_path)
        if index:
            yield from (index[at[:depth]] for depth in range(len(at), 0, -1) if at[:depth] in index)

    def within(self, live_path: Path) -> list[Placed]:
        self._budget.spend(len(self._at_live), "fields")
        return [placed for at, placed in self._at_live.items() if at[: len(live_path)] == live_path]

    # Has the author changed it?

    def change(self, expression: Expression, path: Path | None, live_path: Path) -> Change:
        """Of a place whose value differs from the live one. `path` is None for a list item that the write omits."""
        declarations = self.declarations
        base = declarations.base
        is_client_side = declarations.statement.is_client_side and base.has_last_applied
        was_ignored = self._before.annotations.get(names.IGNORE) == "true"
        if self._write.annotates or was_ignored:
            return declarations.history(expression, path, live_path)
        if is_client_side:
            # Another tool may have deployed since last-applied was written.
            if self._has_another_deployer and "changed" in self._witnessed(path, live_path):
                self.refresh()
                if "changed" in self._witnessed(path, live_path):
                    return "changed"
            return declarations.history(expression, path, live_path)
        if self._write.is_unedited and (is_unedited := self._write.is_unedited(live_path)) is not None:
            return "unchanged" if is_unedited else "changed"
        found = self._witnessed(path, live_path)
        if not found <= {"unchanged", "omitted"} or "unchanged" not in found:
            self.refresh()
            found = self._witnessed(path, live_path)
        has_another_base = base.has_last_applied or expression.text in base.record
        if "changed" in found or not found or ("unclaimed" in found and not has_another_base):
            return "changed"
        if found <= {"unchanged", "omitted"} and "unchanged" in found:
            return "unchanged"
        return declarations.history(expression, path, live_path)

    @cached_property
    def _has_another_deployer(self) -> bool:
        keepers = {*self._before.last_applied.managers, self._write.writer.manager}
        return any(self._before.is_deployer(entry) and entry.manager not in keepers for entry in self._before.entries)

    @cached_property
    def outdates_last_applied(self) -> bool:
        """Whether a value may be kept on the word of last-applied, which will not count after this deploy."""
        declarations = self.declarations
        return declarations.base.has_last_applied and not (
            declarations.statement.is_client_side or self._write.annotates
        )

    def _witnessed(self, path: Path | None, live_path: Path) -> set[str]:
        write = self._write
        whole = Leaf(path, live_path, value_at(write.sent, path), value_at(write.live, live_path))
        found = set(map(self._change_of, differences(whole, self._before, self._after, self._budget)))
        # To state the controller's very value is an edit too, and so is to drop what it has removed.
        statement = self.declarations.statement
        for field, at, live_at in self.within(live_path):
            live = dig(write.live, live_at or ())
            if at is not None and same(dig(write.sent, at), live) and self.is_known(field) and statement.is_whole:
                stated = statement.as_stored(at)
                if (stated is not MISSING or live is None) and self.record.fingerprints(stated) != field.declared:
                    found.add("changed")
        return found

    def _change_of(self, leaf: Leaf) -> str:
        origin = None if leaf.live_path is None else self._before.at(leaf.live_path)
        if origin and leaf.live is not MISSING and origin.is_the_authors(leaf.live):
            return "changed"
        if leaf.live is MISSING and leaf.path and self._is_a_default(leaf.path):
            return "omitted"
        if placed := self._base_around(leaf.live_path, leaf.path):
            # While it is not clear whether an edit went through, a write must agree with both.
            field, bases = placed.field, [placed.field.declared]
            if field.pending and field.pending.resource_version != self._write.resource_version:
                bases.append(field.pending.declared)
            return "unchanged" if all(self._agrees(base, placed, leaf) for base in bases) else "changed"
        if leaf.value is MISSING:
            return "changed" if origin and origin.is_declared else "omitted"
        if not origin or leaf.live is MISSING:
            # A default comes back with the value that it belongs to, as `rollingUpdate` does with its strategy.
            is_a_default = leaf.path is not None and self.declarations.statement.as_stored(leaf.path) is MISSING
            return "omitted" if is_a_default else "unclaimed"
        # Scaling to 0 leaves a count with no owner, and so does scaling on from there. Its default is 1.
        was_scaled = leaf.live_path == self._before.scale_path and leaf.live != 1
        return "unclaimed" if origin.is_unowned and not (origin.ownership.owners or was_scaled) else "unknown"

    def _is_a_default(self, path: Path) -> bool:
        """An apply owns all that its manifest has."""
        return not self._after.ownership.at(path).owners and self.declarations.statement.is_apply

    def is_known(self, field: Contested) -> bool:
        return field.declared is not None and field.declared_by in ("", self._write.writer.manager)

    def _agrees(self, declared: Json, placed: Placed, leaf: Leaf) -> bool:
        if leaf.path is not None and leaf.path == placed.path:
            return bool(declared == self.record.fingerprints(self.declarations.statement.as_stored(leaf.path)))
        now = self.record.fingerprints(value_at(self._write.sent, placed.path))
        if now == declared:
            return True
        if leaf.path is None or placed.path is None:
            live_path = leaf.live_path or ()
            is_new = self._declared_at(declared, placed, live_path) == ABSENT
            return is_new and not self._may_be_a_dropped_item(declared, now, placed, live_path)
        steps = leaf.path[len(placed.path) :]
        return bool(_part_of(declared, now, steps) == dig(now, steps, ABSENT))

    def _may_be_a_dropped_item(self, declared: Json, now: Json, placed: Placed, live_path: Path) -> bool:
        """A plain value in a list is known only by itself. The taker may have put it in place of one that has gone."""
        live_items = value_at(self._write.live, live_path[:-1])
        if live_path == placed.live_path or isinstance(dig(live_items, live_path[-1:]), dict):
            return False
        was, stays = (list_at(self._declared_at(side, placed, live_path[:-1])) for side in (declared, now))
        stays = stays + list_at(self.record.fingerprints(live_items))
        return any(item not in stays for item in was)

    def _declared_at(self, declared: Json, placed: Placed, live_path: Path) -> Json:
        live = self.record.fingerprints(value_at(self._write.live, placed.live_path))
        return _part_of(declared, live, live_path[len(placed.live_path or ()) :])

    # What else the record tells

    def was_declared(self, live_path: Path, is_blank: Callable[[Json], bool], blanks: list[Json]) -> bool | None:
        """Whether a manifest had a value here before another manager took it. None if the record does not say."""
        if not (placed := self._base_around(live_path)):
            return None
        declared = self._declared_at(placed.field.declared, placed, live_path)
        if declared is UNSURE:
            return None
        return not is_blank(declared) and declared not in map(self.record.fingerprints, blanks)

    def was_absent(self, live_path: Path) -> bool:
        placed = self._base_around(live_path)
        return bool(placed and placed.field.declared == ABSENT and not placed.field.pending)

    def unowned_edits(self) -> list[Placed]:
        """The fields that a person took last, and that have no owner to show it."""
        self._budget.spend(len(self.fields) * _STEPS_PER_FIELD, "fields")
        return [
            placed
            for placed in self.fields
            if is_a_persons(placed.field)
            and (placed.live_path is None or not self._before.ownership.at(placed.live_path).owners)
            and not self._was_scaled_since(placed)
        ]

    def _was_scaled_since(self, placed: Placed) -> bool:
        by_hand = placed.field.by_hand
        return bool(by_hand) and by_hand != self.record.fingerprint(value_at(self._write.live, placed.live_path))

    def is_a_persons_client(self, entry: Entry) -> bool:
        """Whether no list names this manager, and the record shows it only under a user's account, as with curl."""
        self._budget.spend(len(self.record.fields), "fields")
        accounts = [f.account for f in self.record.fields.values() if f.manager == entry.manager and f.account]
        return bool(accounts) and all(map(is_a_users, accounts)) and self._before.role_of(entry) == "controller"

    def holder_is_gone(self, live_path: Path) -> bool:
        """Whether all that took a part of it did so as service accounts that no longer exist."""
        if not self.fields:
            return False
        return self.are_gone([placed.field for placed in (*self.within(live_path), self.around(live_path)) if placed])

    def are_gone(self, holders: Sequence[Contested | Fight]) -> bool:
        if not (self._records and holders and all(field.is_service_account for field in holders)):
            return False
        accounts = {field.account.removeprefix(_SERVICE_ACCOUNT).partition(":")[::2] for field in holders}
        try:
            return not any(self._records.has_account(*account) for account in sorted(accounts))
        except LookupFailedError:
            return False  # which is no proof that it is gone, and an edit arrives all the same

    def can_note_a_base(self) -> bool:
        """Whether a value may be kept at first sight. With no base noted, it would be kept over every later edit too.

        Argo CD and Flux write only when a dry run differs, so theirs must differ once.
        """
        write = self._write
        is_a_diff = write.is_dry_run and write.writer.compares_first
        return write.annotates or (not is_a_diff and self.is_stored and not self.record.fault)

    @property
    def is_stored(self) -> bool:
        """Whether what this write adds to the record will be."""
        return self._write.may_note and self.record.may_change()


def is_a_persons(field: Contested) -> bool:
    """A write that gains nothing and names no manager shows only its account."""
    if field.manager:
        return is_person(field.manager, sent=False) or field.manager in PEOPLES_CLIENTS
    return is_a_users(field.account)


def is_a_users(account: str) -> bool:
    """It is neither a service account nor the control plane's."""
    return bool(account) and not account.startswith("system:")


def value_at(obj: Json, path: Path | None) -> Json:
    value = None if path is None else dig(obj, path)
    return MISSING if value is None else value


def _part_of(declared: Json, guide: Json, steps: Path) -> Json:
    """What `declared` has at the place that `steps` name in `guide`: fingerprints, ABSENT or UNSURE."""
    for step in steps:
        if declared == ABSENT:
            break
        if isinstance(step, str) and isinstance(declared, dict) and (isinstance(guide, dict) or guide == ABSENT):
            declared = declared.get(step, ABSENT)
        elif isinstance(step, int) and isinstance(declared, list) and isinstance(guide, list):
            pairs, doubtful = pair_edited(declared, guide)
            declared = UNSURE if step in doubtful else declared[pairs[step]] if step in pairs else ABSENT
        else:
            return UNSURE
        guide = dig(guide, (step,), ABSENT)
    return declared
