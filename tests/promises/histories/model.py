"""What must become of each field in a deploy, by the manual's rules. It reads no managedFields and no record.

It knows what the webhook cannot: every manifest, and who really set each value. Where no evidence could show the
webhook an author's change, the verdict is BLIND, and the run counts how often that swallowed one.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from tests.promises.histories.slots import at, is_item, is_key
from tests.promises.histories.writes import CREATORS, TOOLS

PERSON, RESTORER, MAKER = "kubectl-edit", "velero", "installer"
DEPLOYERS = {tool.manager for tool in CREATORS + TOOLS}
KEEP, ARRIVE, EITHER, BLIND = "keep", "arrive", "either", "blind"
NOTHING = object()


class Verdict(NamedTuple):
    outcome: str
    why: str


FIRST_SIGHT = Verdict(BLIND, "the author changes a value in the first deploy with no base")
GONE_BACK = Verdict(BLIND, "the author reverts a change that its write did not show")
GONE_BACK_AFTER_AN_OUTAGE = Verdict(BLIND, "the author reverts a change that was made in an outage")
WON = Verdict(EITHER, "a controller took it back")


@dataclass
class Deploy:
    manager: str
    method: str
    manifest: dict
    unguarded: dict
    """What the API server makes of this write without the webhook."""
    stored: dict
    declares: dict | None
    """The whole manifest as the write shows it. None for a patch, which shows only what it changes."""
    tried_on: list = field(default_factory=list)
    """The older objects from the API server's cache on which it tried this write first."""

    def shows(self, slot, live):
        if self.declares is not None:
            return self.declares.get(slot)
        return self.unguarded.get(slot) if self.unguarded.get(slot) != live.get(slot) else NOTHING


class Model:
    def __init__(self, subject):
        self.subject = subject
        self.live, self.manifest, self.method = {}, {}, None
        self.setter = {}
        """Who last changed each slot, and each atomic list."""
        self.shown = {}
        """What a deploy or a takeover last showed the webhook of what the manifest says of each slot."""
        self.recorded = set()
        """The slots for which that must be on record."""
        self.unseen = set()
        """The slots of which a later write has said something else, and may not have shown it."""
        self.missed = set()
        """Those of them for which that write was made in an outage."""
        self.witnessed = {}
        """The last manager that the webhook saw taking each slot."""
        self.lost = {}
        """For each slot that a deploy has taken from a controller, what it put there."""
        self.uninstalled = set()
        self.is_down = False
        self.evident = set()
        """The slots of the last manifest that managedFields or the record of keys must show as declared."""
        self.shared = set()
        """The slots whose value a deployer has applied too, since it was set."""
        self.defaulted = set()
        """The slots whose value an apply left to the API server, so that nobody owns it."""
        self.lingering = {}
        """Each tool's last manifest since the last overwrite. Evidence of these may be left."""
        self.patched_away = []
        """The manifests that a patch has replaced."""
        self.has_copied_a_key = False
        """Whether an overwrite has had another's label or annotation, which starts the record of keys."""
        self.is_pointed_at = False

    def verdict(self, deploy, slot):
        """For a slot that the write would change."""
        verdict = self._by_its_rule(deploy, slot)
        if verdict.outcome != ARRIVE or not self._may_have_been_won(deploy, slot):
            return verdict
        # fights.py has the histories that say when a fight must end.
        return gone_back(self, slot) if self.is_edited(deploy, slot) else WON

    def _may_have_been_won(self, deploy, slot):
        is_as_before = self.lost.get(slot, NOTHING) == deploy.unguarded.get(slot)
        is_the_same_deploy = is_as_before and (slot in self.unseen or not self.is_edited(deploy, slot))
        return is_the_same_deploy and not self.is_deployers(self.subject.atomic_list(slot) or slot)

    def _by_its_rule(self, deploy, slot):
        parent = self.subject.parent(slot)
        if parent and parent not in deploy.stored:
            return Verdict(ARRIVE, "its item is gone")
        if parent and parent not in deploy.unguarded:
            return Verdict(EITHER if self.is_deployers(slot) else KEEP, "its item is kept")
        return self.subject.rule(slot).judge(self, deploy, slot)

    def while_held(self, verdict, slot):
        """Lets a value go with the service account that took it."""
        if verdict.outcome == ARRIVE or not self.uninstalled:
            return verdict
        holder, is_plain = self.witnessed.get(slot), not (is_item(slot) or isinstance(self.live.get(slot), dict))
        if is_plain and not self.subject.atomic_list(slot) and slot in self.recorded:
            if holder in self.uninstalled and holder == self.setter.get(slot):
                return Verdict(ARRIVE, "its holder is gone")
            if holder and holder not in self.uninstalled:
                return verdict
        return Verdict(EITHER, "one of its holders may be gone") if verdict.outcome == KEEP else verdict

    def is_edited(self, deploy, slot):
        """To spell out a default, or to stop doing so, is no edit."""
        now, before = (self.subject.as_stored(manifest) for manifest in (deploy.manifest, self.manifest))
        return now.get(slot) != before.get(slot)

    def is_deployers(self, slot):
        return self.setter.get(slot) in DEPLOYERS

    def is_controllers(self, slot):
        return self.setter.get(slot) not in (*DEPLOYERS, PERSON, RESTORER, MAKER, None)

    def written(self, manager, fields, kept=()):
        changed = {slot for slot in self.live | fields if fields.get(slot) != self.live.get(slot)}
        for atomic in self.subject.atomic_lists:
            before, after = (self.subject.items_in(atomic, side) for side in (self.live, fields))
            is_changed = before != after or any(self.subject.atomic_list(slot) == atomic for slot in changed)
            if is_changed and not any(self.subject.atomic_list(slot) == atomic for slot in kept):
                self.setter[atomic] = manager
        self.setter |= dict.fromkeys(changed, manager)
        self.evident -= changed
        self.shared -= changed
        self.defaulted -= changed
        self.live = fields

    def taken(self, manager, fields):
        """By a controller or a person. The webhook sees what a deployer had there, or that there was nothing."""
        changed = {slot for slot in self.live | fields if fields.get(slot) != self.live.get(slot)}
        lists = {*map(self.subject.atomic_list, changed)} - {None}
        for slot in () if self.is_down else self.subject.slots:
            whole = self.subject.atomic_list(slot) or slot
            if slot in changed or whole in lists:
                self.witnessed[slot] = manager
                # Nothing shows who removed a value in an outage.
                is_unnoted = slot not in self.live and (
                    slot in self.missed or not self.subject.rule(slot).notes_what_is_added(manager)
                )
                if (self.is_deployers(whole) or whole not in self.setter) and not is_unnoted:
                    self.show(slot, None if slot in self.defaulted else self.live.get(slot))
        # What was in an item is not known again once another has put the item back.
        self.unseen |= {slot for slot in self.subject.slots if self.subject.parent(slot) in self.live.keys() - fields}
        if self.is_down:
            self.witnessed = {slot: holder for slot, holder in self.witnessed.items() if slot not in changed}
            self.recorded -= {
                slot
                for slot in self.recorded
                if slot in self.shared or self.is_deployers(self.subject.atomic_list(slot) or slot)
            }
        self.written(manager, fields)

    def show(self, slot, value):
        self.shown[slot] = value
        self.recorded.add(slot)
        self.unseen.discard(slot)
        self.missed.discard(slot)

    def lost_its_record(self):
        self.recorded, self.witnessed, self.lost = set(), {}, {}

    def made(self, manifest, fields):
        """By a tool that is no known deployer."""
        self.written(MAKER, fields)
        self.manifest = manifest

    def _note_what_it_shows(self, deploy):
        for slot in self.subject.slots:
            is_edited, value = deploy.manifest.get(slot) != self.manifest.get(slot), deploy.shows(slot, self.live)
            if self.is_down:
                if is_edited or deploy.stored.get(slot) != self.live.get(slot):
                    self.unseen.add(slot)
                    self.missed.add(slot)
            elif deploy.method == "client-side" and value is None and self.shown.get(slot) and not self._applied(slot):
                self.unseen.add(slot)  # a last-applied that never had it does not show that it is dropped
            elif value is not NOTHING:
                was_kept = deploy.stored.get(slot) != deploy.unguarded.get(slot)
                notes_it = slot in self.recorded or (was_kept and self.subject.rule(slot).notes_first_sight(deploy))
                self.show(slot, value)
                if not notes_it or deploy.stored.get(slot) != self.live.get(slot):
                    self.recorded.discard(slot)  # it is the deployer's own now, until the next takeover
            elif is_edited:
                self.unseen.add(slot)
            elif deploy.method == "apply" and deploy.manifest.get(slot) != self.shown.get(slot):
                self.unseen.add(slot)  # it may have shown that a default is not in the manifest

    def deployed(self, deploy):
        self._note_what_it_shows(deploy)
        for slot in () if self.is_down else self.subject.slots:
            whole = self.subject.atomic_list(slot) or self.subject.parent(slot)
            is_taken = deploy.stored.get(slot) != self.live.get(slot) and self.is_controllers(slot)
            is_taken |= any(old.get(slot) != deploy.unguarded.get(slot) for old in deploy.tried_on)
            if is_taken or (whole and self.is_controllers(whole) and deploy.stored != self.live):
                self.lost[slot] = deploy.unguarded.get(slot)
        kept = [slot for slot in self.subject.slots if deploy.stored.get(slot) != deploy.unguarded.get(slot)]
        reset = {slot for slot in self.subject.defaults if deploy.stored[slot] != self.live.get(slot)}
        self.written(deploy.manager, deploy.stored, kept)
        if deploy.method == "apply":
            self.defaulted = (self.defaulted | reset) - deploy.manifest.keys()
        if deploy.method == "overwrite":
            self.has_copied_a_key |= any(is_key(slot) and not self.is_deployers(slot) for slot in deploy.manifest)
        for slot in filter(self.is_deployers, kept):  # taken for another's at first sight, and so from now on
            del self.setter[slot]
        arrived = {slot for slot, value in deploy.manifest.items() if deploy.stored.get(slot) == value}
        if deploy.method == "overwrite":
            # An overwrite gains no ownership of a value that it leaves, and only labels and annotations have a record.
            keys = {slot for slot in arrived if is_key(slot)}
            self.lingering, self.evident = {}, keys & self.evident if self.is_down else keys
        else:
            self.evident = arrived if deploy.method == "apply" else self.evident & arrived
        self.shared |= arrived if deploy.method == "apply" else set()
        self.patched_away += [self.manifest] if deploy.declares is None else []
        self.lingering[deploy.manager, deploy.method] = deploy.manifest
        self.manifest, self.method = deploy.manifest, deploy.method

    def _applied(self, slot):
        return any(slot in manifest for (_, method), manifest in self.lingering.items() if method == "client-side")

    def refused(self, manifest):
        """What it said may have been noted all the same."""
        self.unseen |= {slot for slot in self.subject.slots if manifest.get(slot) != self.manifest.get(slot)}

    def restored_without_owners(self):
        self.setter, self.evident = dict.fromkeys(self.setter, RESTORER), set()


class Rule:
    """No rule: the write passes as it is."""

    is_a_users = False

    def judge(self, model, deploy, slot):
        return Verdict(ARRIVE, "no rule covers it")

    def notes_first_sight(self, deploy):
        """Whether a value that it keeps with no base has one afterwards."""
        return False

    def notes_what_is_added(self, manager):
        return True

    def is_edited(self, model, deploy, slot):
        return model.is_edited(deploy, slot)

    def is_inherited(self, model, deploy, slot):
        """Whether the slot has rightly taken the live value of another."""
        return False


def fill(model, deploy, slot):
    """Keeps what the manifest omits and no deployer declared."""
    if slot in deploy.manifest or slot not in model.live:
        return Verdict(ARRIVE, "the manifest has a value")
    return unless_declared(model, slot)


def unless_declared(model, slot):
    is_the_makers = model.setter.get(slot) in (MAKER, RESTORER)
    if is_the_makers and not (is_key(slot) and model.has_copied_a_key):
        return Verdict(ARRIVE, "whoever made the object had it")
    if model.is_deployers(slot) or slot in model.evident or (model.method == "client-side" and slot in model.manifest):
        return Verdict(ARRIVE, "a deployer declared it")
    if slot in model.manifest:
        return Verdict(BLIND, "the author drops a key that only others own, and no last-applied or record has it")
    is_on_record = slot in model.unseen and model.shown.get(slot) is not None
    if is_on_record or any(slot in manifest for manifest in model.lingering.values()):
        return Verdict(EITHER, "an earlier tool declared it")
    if is_the_makers:
        return Verdict(EITHER, "a record of keys may outweigh the object's maker")
    return Verdict(KEEP, "nobody declared it")


def goes_with(model, verdict, others, outcome, why):
    """Lets a key go with one of `others` of which `unless_declared` has this outcome."""
    outcomes = {unless_declared(model, other).outcome for other in others}
    if outcome in outcomes:
        return Verdict(ARRIVE, why)
    if verdict.outcome == KEEP and outcomes - {KEEP, ARRIVE}:
        return Verdict(EITHER, "it may go with a field that an earlier manifest had")
    return verdict


class Metadata(Rule):
    def judge(self, model, deploy, slot):
        if deploy.method != "overwrite":
            return Verdict(ARRIVE, "it is no overwrite")
        dropped = [each for each in model.live if model.subject.is_work(each) and each not in deploy.stored]
        its_own = [each for each in dropped if model.setter.get(each) == model.setter.get(slot)]
        why = "it goes with a container, a volume, a variable or data of the same manager"
        return goes_with(model, fill(model, deploy, slot), its_own, KEEP, why)


class Access(Metadata):
    """A key that grants access or switches a protection off."""

    def judge(self, model, deploy, slot):
        if not model.is_controllers(slot):
            return Verdict(ARRIVE, "it grants access, and no controller set it")
        return super().judge(model, deploy, slot)


class Extending(Metadata):
    """A key whose name extends that of `request`."""

    def __init__(self, request):
        self.request = request

    def judge(self, model, deploy, slot):
        verdict, asked = super().judge(model, deploy, slot), model.live.get(self.request)
        if model.setter.get(slot) == PERSON or asked in (None, deploy.unguarded.get(self.request)):
            return verdict
        return goes_with(model, verdict, [self.request], ARRIVE, "it goes with the key that it extends")


def three_way(model, deploy, slot, first_sight_keeps):
    """Keeps the live value while the manifest says what it said last time, and its holder is there."""
    return model.while_held(_unless_edited(model, deploy, slot, first_sight_keeps), slot)


def gone_back(model, slot):
    return GONE_BACK_AFTER_AN_OUTAGE if slot in model.missed else GONE_BACK


def _unless_edited(model, deploy, slot, first_sight_keeps):
    is_known = slot in model.recorded or model.method == deploy.method == "client-side"
    is_as_shown = model.shown.get(slot, NOTHING) == deploy.shows(slot, model.live)
    atomic, parent = model.subject.atomic_list(slot), model.subject.parent(slot)
    # managedFields have no owner for a default, and one for all of an atomic list.
    is_seen_as_own = model.is_deployers(atomic or slot) and model.live.get(slot) != model.subject.defaults.get(slot)
    if model.is_deployers(slot) and (is_seen_as_own or (is_known and slot not in model.missed)):
        return Verdict(ARRIVE, "the live value is a deployer's own")
    if model.is_edited(deploy, slot):
        if is_as_shown:
            return gone_back(model, slot)
        if slot not in model.witnessed and any(old.get(slot) == deploy.unguarded.get(slot) for old in deploy.tried_on):
            return Verdict(BLIND, "the author states a value that a controller changes unseen in the same instant")
        if first_sight_keeps and not is_known:
            return FIRST_SIGHT
        return Verdict(ARRIVE, "the author changed it")
    if slot not in model.live and (is_item(slot) or (parent and parent not in model.live)):
        return Verdict(ARRIVE, "an item that the manifest has is never taken out")
    if slot not in model.live and parent != slot[:-1] and at(model.subject.base, slot[:-1]) is None:
        return Verdict(EITHER, "the map around it is gone too")
    if slot in model.shared and not atomic:
        return Verdict(EITHER, "a deployer has applied the live value too")
    last_applied = [manifest for (_, method), manifest in model.lingering.items() if method == "client-side"]
    goes_by_it = deploy.method == "client-side" or deploy.manager == "kubectl"
    if goes_by_it and model.method != "client-side" and any(deploy.manifest != each for each in last_applied):
        return Verdict(EITHER, "last-applied is older than another tool's deploy")
    is_spelt_alike = deploy.manifest.get(slot) == model.manifest.get(slot)
    if (
        is_known
        and is_as_shown
        and is_spelt_alike
        and slot not in model.unseen
        and (not parent or parent in model.manifest)
    ):
        return Verdict(KEEP, "the manifest says what it said last time")
    return Verdict(EITHER, "no write has shown what the manifest said")


class Unchanged(Rule):
    """A path with `when: unchanged`."""

    is_a_users = True

    def judge(self, model, deploy, slot):
        return three_way(model, deploy, slot, first_sight_keeps=True)

    def notes_first_sight(self, deploy):
        return deploy.method != "client-side"  # which has last-applied for its base


class WholeMap(Unchanged):
    """The same for a map whose keys each have their own owner, so that an apply or a patch blends two of them."""

    def judge(self, model, deploy, slot):
        verdict = super().judge(model, deploy, slot)
        if model.is_deployers(slot) and slot not in model.recorded and slot not in model.evident:
            return FIRST_SIGHT  # the deployer changed one key, and others may own the rest
        had_it = any(manifest.get(slot) == deploy.manifest[slot] for manifest in model.patched_away)
        if verdict.outcome == ARRIVE and not model.is_deployers(slot) and had_it and model.is_edited(deploy, slot):
            return GONE_BACK  # a patch does not show that it drops a key which is gone already
        if verdict.outcome == ARRIVE and not model.is_deployers(slot) and slot in model.unseen:
            is_back = model.shown.get(slot) == deploy.manifest[slot] != model.manifest[slot]
            return gone_back(model, slot) if is_back else verdict
        was_patched = any(manifest.get(slot) != deploy.manifest[slot] for manifest in model.patched_away)
        if verdict.outcome == KEEP and (was_patched or {model.method, deploy.method} & {"three-way", "read-and-write"}):
            return Verdict(EITHER, "a patch shows only a part of the map")
        if verdict.outcome == KEEP and model.live[slot].items() < deploy.manifest[slot].items():
            return Verdict(EITHER, "all that is left of the map is the deployer's own")
        return verdict


class OwnerReference(Rule):
    def judge(self, model, deploy, slot):
        return Verdict(ARRIVE, "a kept owner could get the object deleted")


class Trusted(Rule):
    """`managedFieldsManagers: [tuner]`, over another rule."""

    is_a_users = True

    def __init__(self, otherwise):
        self.otherwise = otherwise

    def notes_what_is_added(self, manager):
        return manager == "tuner"

    def judge(self, model, deploy, slot):
        if model.setter.get(slot) != "tuner" or slot not in model.live:
            return self.otherwise.judge(model, deploy, slot)
        return self.judge_tuned(model, deploy, slot)

    def judge_tuned(self, model, deploy, slot):
        if is_item(slot) and any(slot in manifest for manifest in model.lingering.values()):
            return Verdict(EITHER, "a deployer has declared this item too")
        return Verdict(KEEP, "a trusted manager set it")


class TrustedUnchanged(Trusted):
    """The same with `when: unchanged`."""

    def judge_tuned(self, model, deploy, slot):
        verdict, other = three_way(model, deploy, slot, True), self.otherwise.judge(model, deploy, slot)
        if verdict.outcome == KEEP:
            return super().judge_tuned(model, deploy, slot)
        return other if verdict.outcome == ARRIVE or other.outcome == KEEP else verdict
