"""Compares what a write declares with what the object notes of the last one: last-applied, or the record of values."""

from functools import cached_property
from typing import Literal

from webhook.core import names
from webhook.core.json.budget import Budget
from webhook.core.json.quantity import covers_at, same_but_for_spelling
from webhook.core.json.values import MISSING, Json, Path, canonical, dig, map_at, same, text_at
from webhook.core.paths import Expression
from webhook.core.provenance import value_record
from webhook.core.provenance.last_applied import PATH as LAST_APPLIED_PATH
from webhook.core.provenance.last_applied import UNSURE
from webhook.core.provenance.managers import CLIENT_SIDE_APPLY, KUBECTL
from webhook.core.provenance.origins import Provenance
from webhook.core.provenance.statement import Statement
from webhook.core.provenance.value_record import UNKNOWN, Fingerprints, Places, Record, ValueRecord, can_move
from webhook.core.provenance.writer import Write

Change = Literal["unchanged", "changed", "unknown"]


class Base:
    def __init__(self, write: Write, before: Provenance, now: Statement, budget: Budget) -> None:
        self._write, self._before, self._now, self._budget = write, before, now, budget
        self.places = Places(write.live, budget, before.ownership)
        self.record = value_record.read_record(write.live)
        self._lost_items: dict[str, bool] = {}

    @cached_property
    def has_last_applied(self) -> bool:
        """Not if another deployer may have written since. Times count in seconds."""
        last_applied = self._before.last_applied
        if not last_applied or self._now.is_client_side:
            return bool(last_applied)
        # By entry, since a tool that moves on to server-side apply leaves it behind. Only kubectl's is kept current.
        before = self._before
        keepers = {entry.identity for entry in before.at(LAST_APPLIED_PATH).ownership.owners}
        keepers |= {entry.identity for entry in before.entries if entry.manager in (CLIENT_SIDE_APPLY, KUBECTL)}
        written = max((entry.time for entry in before.entries if entry.identity in keepers), default="")
        return all(e.time < written for e in before.entries if e.identity not in keepers and before.is_deployer(e))

    def has_recorded_parts(self, expression: Expression) -> bool:
        self._budget.spend(len(self.record))
        return any(text.startswith((f"{expression.text}.", f"{expression.text}[")) for text in self.record)

    def was_within_absent(self, expression: Expression) -> bool:
        """A manager's item or map is recorded whole while the manifest omits it, and by its parts once it has it."""
        text = expression.text
        return any(self.record.get(text[:end]) == {} for end, sign in enumerate(text) if sign in ".[")

    def recorded_at(self, expression: Expression, path: Path | None, live_path: Path) -> str | None:
        """Empty for "absent", and None where the place cannot be known again."""
        recorded = self.record[expression.text]
        live_address = self.places.along(expression.route).get(live_path)
        address = None if path is None else self._now.places.along(expression.route).get(path)
        if address is None and (live_address is None or (path and dig(self._write.sent, path) is not None)):
            return None
        found = next((recorded[each] for each in (live_address, address) if each in recorded), "")
        return None if not found and can_move(live_address or "") and self.has_lost_an_item(expression) else found

    def has_lost_an_item(self, expression: Expression) -> bool:
        """Whether a recorded item is on neither side. If both have edited it, any nameless item may be that one."""
        if expression.text not in self._lost_items:
            sides = self.places.along(expression.route), self._now.places.along(expression.route)
            lost = self.record[expression.text].keys() - {address for side in sides for address in side.values()}
            self._lost_items[expression.text] = any(map(can_move, lost))
        return self._lost_items[expression.text]

    def is_as_last_applied(self, expression: Expression, now: Json, live_path: Path) -> bool:
        base = self._last_applied_at(expression, live_path)
        if base is UNSURE or now is UNSURE:
            return False
        if self._now.is_client_side and not self._now.has_new_last_applied and not self._write.is_overwrite:
            return covers_at(now, base, live_path)  # the same manifest, with the API server's defaults and spellings
        return same_but_for_spelling(now, base, live_path, drops_zeros=self._now.drops_zeros)

    def fingerprints(self, expression: Expression) -> Fingerprints | None:
        """A record that starts now takes over what last-applied knew, which this write may outdate."""
        if expression.text in self.record or not self.has_last_applied:
            return self.record.get(expression.text)
        places = self.places.along(expression.route).items()
        return {
            address: self._now.fingerprint(self._last_applied_at(expression, path), path) for path, address in places
        }

    def _last_applied_at(self, expression: Expression, live_path: Path) -> Json:
        """Only the path tells which part of a nameless item says which one it is."""
        last_applied, route = self._before.last_applied, expression.route
        address = self.places.along(route).get(live_path, "")
        if can_move(address) and (path := self._last_applied_places.by_address(route).get(address)):
            return MISSING if (value := dig(last_applied.manifest, path)) is None else value
        return last_applied.value_at(live_path)

    @cached_property
    def _last_applied_places(self) -> Places:
        return Places(self._before.last_applied.manifest, self._budget)


class Declarations:
    """The base stays true because a path is recorded as soon as a write says anything else of it than last-applied."""

    def __init__(self, write: Write, before: Provenance, after: Provenance, budget: Budget) -> None:
        self._write, self._after = write, after
        self.statement = Statement(write, before, after, budget)
        self.base = Base(write, before, self.statement, budget)

    def history(self, expression: Expression, path: Path | None, live_path: Path) -> Change:
        """Of a place whose value differs from the live one. `path` is None for a list item that the write omits."""
        if text_at(self._write.live, "metadata", "annotations", names.IGNORE) == "true":
            return "changed"  # the deploy before this one went unseen
        now = MISSING if path is None else self.statement.value_at(path)
        if expression.text in self.base.record:
            base = self.base.recorded_at(expression, path, live_path)
            if base != UNKNOWN:
                is_same = base == self.statement.fingerprint(now, live_path) or self.statement.repeats_overwrite(
                    path, base
                )
                return "unchanged" if is_same and now is not UNSURE else "changed"
        elif self.base.was_within_absent(expression):
            return "unchanged" if now is MISSING else "changed"
        if self.base.has_last_applied:
            return "unchanged" if self.base.is_as_last_applied(expression, now, live_path) else "changed"
        return "changed" if self.statement.has_only_edits else "unknown"

    def record(self, covered: list[Expression], compared: list[tuple[Expression, bool]]) -> Record:
        """`covered` are the paths that every write records. Each of `compared` says if its history was unknown.

        A new last-applied can take the record's place only for a covered path. Of any other, nothing would start a
        record again when the next tool makes last-applied stale.
        """
        write, now = self._write, self.statement
        annotations = map_at(write.live, "metadata", "annotations") | map_at(write.sent, "metadata", "annotations")
        annotations.pop(names.DECLARED, None)
        bytes_left = value_record.bytes_left_beside(len(canonical(annotations)))
        paths: ValueRecord = {}
        by_last_applied: dict[str, bool] = {}
        too_large: set[str] = set()
        for index, (expression, was_unknown) in enumerate([*((each, False) for each in covered), *compared]):
            text = expression.text
            if text not in by_last_applied:
                may_leave = text not in self.base.record or (index < len(covered) and now.has_new_last_applied)
                by_last_applied[text] = may_leave and now.agrees_with_last_applied(expression)
            needs_none = by_last_applied[text] and (now.is_client_side or not was_unknown)
            # Annotations are read more widely than a Secret's data, and a short password can be found from its hash.
            is_secret = write.is_secret and expression.route[0].key != "metadata"
            if needs_none or is_secret or text in paths or text in too_large:
                continue
            fingerprints = self._fingerprints(expression)
            if (size := value_record.size_of(text, fingerprints)) > bytes_left:
                too_large.add(text)
            else:
                paths[text], bytes_left = fingerprints, bytes_left - size
        remembered = {text for text, agrees in by_last_applied.items() if agrees and now.is_client_side}
        return Record(paths, frozenset(remembered | paths.keys()), bool(too_large))

    def _fingerprints(self, expression: Expression) -> Fingerprints:
        write, places = self._write, self.statement.places.along(expression.route)
        if write.is_overwrite or self.statement.is_apply:
            recorded = self.base.record.get(expression.text, {})
            found = {
                address: recorded[address]
                if self.statement.repeats_overwrite(path, recorded.get(address))
                else self.statement.fingerprint(self.statement.value_at(path), path)
                for path, address in places.items()
            }
            return {address: mark for address, mark in found.items() if mark}

        # Of what a patch leaves alone, nothing is learnt.
        live = {address: dig(write.live, path) for path, address in self.base.places.along(expression.route).items()}
        previous = self.base.fingerprints(expression)
        # A nameless item is in an atomic list. A patch that changes such a list sends all that it declares.
        is_resent = live != {address: dig(write.sent, path) for path, address in places.items()}
        found = {
            address: mark
            for address, mark in (previous or {}).items()
            if live.get(address) is None and not (is_resent and can_move(address))
        }
        has_moved = is_resent and expression.text in self.base.record and self.base.has_lost_an_item(expression)
        for path, address in places.items():
            value, origin = dig(write.sent, path), self._after.at(path)
            may_be_that_item = has_moved and can_move(address) and address not in (previous or {})
            if may_be_that_item or address not in live or not same(value, live[address]):
                found[address] = self.statement.fingerprint(self.statement.value_at(path), path)
            elif previous is not None:
                found[address] = previous.get(address, "")
            elif value is not None and (origin.held_by("deployer") or not self.statement.repeats_apply):
                is_own = origin.held_by("deployer") and not origin.is_held_by_others
                found[address] = self.statement.fingerprint(self.statement.value_at(path), path) if is_own else UNKNOWN
        return {address: mark for address, mark in found.items() if mark}
