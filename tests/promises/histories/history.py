"""One random history: deployers, controllers, people and restores write to one object, and each answer is judged."""

import time
from collections import Counter
from random import Random

from tests.promises.histories.allowances import ALLOWED
from tests.promises.histories.entries import AUTOSCALER
from tests.promises.histories.model import ARRIVE, BLIND, KEEP, MAKER, PERSON, RESTORER, WON, Deploy, Model, Verdict
from tests.promises.histories.slots import LAST_APPLIED, at, label, read, render, shown
from tests.promises.histories.subjects import DONE, SUBJECTS
from tests.promises.histories.writes import CREATORS, Copy, Tool
from tests.support.deltas import delta
from tests.support.objects import merged
from tests.support.records import account

STEPS = 40


class History:
    """`judged` is behind a webhook for every write. With `is_compared`, two more copies get the same writes: `twin`
    with no webhook, and `charted` behind the chart's registration."""

    def __init__(self, stage, seed, is_compared):
        self.stage, self.random, self.subject = stage, Random(seed), SUBJECTS[seed % len(SUBJECTS)]
        self.name, self.model = f"{self.subject.name}-{seed}", Model(self.subject)
        self.base = self.subject.base | {"metadata": {"name": self.name}}
        self.copies = [
            Copy(stage.api, namespace, self.base) for namespace in stage.namespaces[: 3 if is_compared else 1]
        ]
        self.judged, self.twin, self.charted = self.copies if is_compared else (self.copies[0], None, None)
        self.manifest, self.earlier, self.tool = {}, {}, self.random.choice(self.subject.tools)
        self.log, self.tally = [], Counter()
        self.accounts = {}
        self.is_adopted, self.ever_kept = seed // len(SUBJECTS) % 3 == 2, set()

    def run(self):
        """Returns what it counted. A failure carries the history."""
        steps = {self.deploy: 50, self.write_as_another: 35, self.dry_run: 6, self.change_tool: 10, self.restore: 2}
        steps |= {self.lose_record: 1, self.wait: 1, self.outage: 4, self.uninstall: 4}
        steps |= {self.move_pointer: 8} if self.subject.pointer else {}
        try:
            requests = {slot: self.subject.slots[slot][0] for slot in self.subject.requests}
            manifest = requests | self.changed({}, len(self.subject.slots) // 2)
            if self.is_adopted:
                self.make(manifest)
            else:
                self.send(self.random.choice(CREATORS), manifest)
            for step in self.random.choices(list(steps), list(steps.values()), k=STEPS):
                step()
                if self.charted:
                    self.compare_registrations()
            self.delete()
        except Exception as error:
            error.add_note("\n".join([f"The history of {self.name}:", *self.log]))
            raise
        return self.tally

    def excuse(self, what, slot=()):
        if what.startswith("swallowed: ") and not (slot and self.subject.rule(slot).is_a_users):
            what = what.replace("swallowed", "swallowed by default", 1)
        assert what in ALLOWED, f"no allowance for {what} ({label(slot)})"
        self.tally[what] += 1

    def changed(self, fields, count):
        fields, choices = dict(fields), [slot for slot, values in self.subject.slots.items() if values]
        for slot in self.random.choices(choices, k=count):
            if slot in fields and self.random.random() < 0.4:
                del fields[slot]
                continue
            fields[slot] = self.random.choice(self.subject.slots[slot])
            if parent := self.subject.parent(slot):
                fields.setdefault(parent, {})
        if count and self.subject.atomic_lists and self.random.random() < 0.15:
            fields = dict(self.random.sample(list(fields.items()), len(fields)))
        return self.subject.valid(fields)

    def fields(self, obj):
        return read(obj, self.subject.slots)

    def make(self, manifest):
        """An unknown tool makes the object, and a chart that differs from its manifest takes it over."""
        self.log.append(f"{MAKER} makes {shown(manifest)}")
        for copy in self.copies:
            copy.deploy(Tool(MAKER, "create"), render(self.base, manifest), {}).check()
        self.model.made(manifest, self.fields(self.judged.live))
        self.tally["writes: creations by an unknown tool"] += 1
        self.manifest = manifest
        self.send(self.random.choice([self.tool, Tool("helm", "overwrite")]), self.changed(manifest, 4))

    def write_as_another(self):
        actor, before = self.random.choice(self.subject.others + self.subject.acts), self.model.live
        manager, fields = actor(self.random, before) if callable(actor) else (actor, self.changed(before, 3))
        fields = self.subject.as_stored(fields)
        self.log.append(f"{manager} writes {shown(fields)}")
        account = None if manager == PERSON else self.account_of(manager)
        write = Copy.scale if manager == AUTOSCALER else Copy.edit
        reply = write(
            self.judged, manager, render(self.base, before), render(self.base, fields), account=account
        ).check()
        assert (self.fields(self.judged.live), reply.warnings) == (fields, []), "a write that is no deploy was changed"
        for copy in self.copies[1:]:
            write(
                copy, manager, render(self.base, self.fields(copy.live)), render(self.base, fields), account=account
            ).check()
        self.model.taken(manager, self.fields(self.judged.live))
        self.tally["writes: by controllers and people"] += 1

    def account_of(self, manager):
        """A controller that was uninstalled is installed again."""
        if manager not in self.accounts:
            made = self.stage.api.create(account(f"{self.name}-{manager}"), self.stage.namespaces[1])
            self.accounts[manager] = made.body["metadata"]
            self.model.uninstalled.discard(manager)
        return self.accounts[manager]

    def uninstall(self):
        if self.accounts:
            manager = self.random.choice(sorted(self.accounts))
            self.log.append(f"{manager} is uninstalled")
            self.stage.api.delete(account(self.accounts.pop(manager)["name"]), self.stage.namespaces[1])
            self.model.uninstalled.add(manager)

    def outage(self):
        self.cut_off(True)
        for step in self.random.choices([self.deploy, self.write_as_another], k=self.random.randint(1, 4)):
            step()
        self.cut_off(False)

    def cut_off(self, is_down):
        self.log.append(f"the webhook is {'down' if is_down else 'up'}")
        self.model.is_down = is_down
        for copy in self.copies:
            copy.is_in_an_outage = is_down

    def change_tool(self):
        self.tool = self.random.choice(self.subject.tools)

    def deploy(self):
        manifest = self.changed(self.manifest, self.random.choice([0, 0, 1, 1, 2, 4]))
        before = self.judged.live
        if self.send(self.tool, manifest) and self.random.random() < 0.4:
            self.repeat(before)

    def dry_run(self):
        self.send(self.tool, self.changed(self.manifest, 2), dry_run=True)

    def send(self, tool, manifest, dry_run=False):
        """Returns whether the API server took it."""
        self.log.append(f"{tool.manager} ({tool.method}{', dry run' * dry_run}) deploys {shown(manifest)}")
        obj, before = render(self.base, manifest), self.judged.live
        how = (tool, obj, self.earlier.get(tool.manager, {}))
        self.stage.peephole.forget(self.name)
        reply = self.judged.deploy(*how, dry_run=dry_run)
        if not reply.ok:
            self.model.refused(self.manifest if dry_run else manifest)
            return self.check_refusal(reply, *how)
        *stale, unguarded = [reply.body] if self.model.is_down else self.stage.peephole.objects(self.name)
        stored = self.fields(reply.body if dry_run else self.judged.live)
        self.log.append(f"    stored {shown(stored)} {reply.warnings}")

        declares = self.declares(tool, manifest, before, unguarded)
        deploy = Deploy(*tool, manifest, self.fields(unguarded), stored, declares)
        if stale:
            deploy.tried_on = [self.fields(each) for each in self.stage.peephole.objects(self.name, "oldObject")[:-1]]
        verdicts = {} if self.model.is_down else self.judge(deploy)
        self.check_order(deploy, verdicts)
        is_told = any(": kept " in warning for warning in reply.warnings)
        if is_told != (stored != deploy.unguarded):
            assert stale, "what is kept is told, and nothing else is"
            self.excuse("told: what an attempt on the API server's stale cache kept")
        method = "deploys in an outage" if self.model.is_down else tool.method if before else "create"
        self.tally[f"writes: {'dry runs' if dry_run else method}"] += 1
        if not dry_run:
            if self.charted:
                self.charted.deploy(*how).check()
            self.ever_kept |= {slot for slot in verdicts if stored.get(slot) != deploy.unguarded.get(slot)}
            if self.twin and self.deploy_to_twin(*how):
                self.compare_with_twin(deploy, verdicts)
            self.model.deployed(deploy)
            self.manifest, self.earlier[tool.manager] = manifest, obj
        return True

    def check_refusal(self, reply, tool, obj, earlier):
        """An apply is invalid if it drops a container whose name another manager owns too: only the image goes."""
        self.log.append(f"    refused: {reply.message}")
        ignored = merged(obj, {"metadata": {"annotations": {"kube-retain.io/ignore": "true"}}})
        again = self.judged.deploy(tool, ignored, earlier, dry_run=True)
        assert (again.status, again.message) == (422, reply.message), f"refused only with the webhook: {reply.message}"
        self.excuse("refused: with no webhook too")
        return False

    def declares(self, tool, manifest, before, unguarded):
        last_applied = ("metadata", "annotations", LAST_APPLIED)
        if at(unguarded, last_applied) not in (None, at(before, last_applied)):
            return self.subject.respelled(manifest)
        if tool.method in ("create", "overwrite"):
            return self.subject.as_stored(manifest)
        # An apply that sets no value may leave no trace of being one.
        sets_a_value = any(
            value != self.model.live.get(slot) for slot, value in self.fields(unguarded).items() if slot in manifest
        )
        return self.subject.respelled(manifest) if tool.method == "apply" and (sets_a_value or not before) else None

    def judge(self, deploy):
        """Returns the model's verdict on each slot that the write would change."""
        verdicts = {}
        for slot in self.subject.slots:
            live, unguarded, stored = (side.get(slot) for side in (self.model.live, deploy.unguarded, deploy.stored))
            if stored != unguarded and self.subject.rule(slot).is_inherited(self.model, deploy, slot):
                verdicts[slot] = Verdict(BLIND, "the author replaces a nameless item with one that looks like an edit")
            else:
                assert stored in (live, unguarded), f"{label(slot)} is neither the live value nor the write's"
                if live == unguarded:
                    continue
                verdicts[slot] = self.model.verdict(deploy, slot)
            outcome, why = verdicts[slot]
            if outcome == KEEP:
                assert stored == live, f"{label(slot)} was not kept, but {why}"
                self.tally[f"kept: {self.subject.name}"] += slot[0] != "metadata" or slot == DONE
            elif outcome == ARRIVE:
                assert stored == unguarded, f"{label(slot)} was kept, but {why}"
                self.tally["arrived: a new false or 0"] += _gains_a_zero(self.model.manifest.get(slot), unguarded)
            elif stored != unguarded:
                is_swallowed = outcome == BLIND or self.subject.rule(slot).is_edited(self.model, deploy, slot)
                self.excuse(f"{'swallowed' if is_swallowed else 'kept undecided'}: {why}", slot)
            self.tally[f"fields: {outcome}"] += 1
            self.tally[f"{outcome}: {why}"] += outcome in (KEEP, ARRIVE)
        self.tally["judged: deploys"] += 1
        return verdicts

    def check_order(self, deploy, verdicts):
        for path in self.subject.atomic_lists:
            sides = self.model.live, deploy.unguarded, deploy.stored
            live, unguarded, stored = (self.subject.items_in(path, side) for side in sides)
            if any(verdicts.get(slot) == WON for slot in {*unguarded} ^ {*stored}):
                assert deploy.stored == self.model.live, "a list was won, and the release arrived in part"
                continue
            assert [slot for slot in stored if slot in unguarded] == unguarded, "the author's order was changed"
            if (
                self.subject.is_recognisable(self.model.live, deploy.unguarded)
                and {*stored} == {*live}
                and [slot for slot in live if slot in unguarded] == unguarded
            ):
                assert stored == live, "a kept item left its place"

    def repeat(self, before):
        self.log.append("    and again")
        first, obj = self.judged.live, render(self.base, self.manifest)
        for copy in self.copies:
            if copy is self.twin:
                self.deploy_to_twin(self.tool, obj, obj)
            else:
                copy.deploy(self.tool, obj, obj).check()
        again = self.judged.live
        if again != first:
            assert self.tool.method == "apply", f"the same deploy wrote again: {delta(first, again)}"
            if self.subject.respelled(self.manifest) != self.manifest:
                # With no webhook too, "0.5" is a change from "500m", and its new time can reorder managedFields.
                assert _comparable(again) == _comparable(first), "the same deploy changed the object"
                self.excuse("written again: an apply of a quantity that the API server respells")
            else:
                assert _MAPS & (before["metadata"].keys() - first["metadata"].keys()), "the same deploy wrote again"
                assert merged(again, {"metadata": {"resourceVersion": first["metadata"]["resourceVersion"]}}) == first
                self.excuse("written again: an apply after one that emptied a map")
        self.tally["writes: repeated deploys"] += 1

    def deploy_to_twin(self, *how):
        """It has other owners, so an apply may leave it a container without an image."""
        reply = self.twin.deploy(*how)
        if not reply.ok:
            assert reply.status == 422, reply.message
            self.excuse("refused: on the twin alone")
        return reply.ok

    def compare_with_twin(self, deploy, verdicts):
        """What the author sets or drops must reach the object if it reaches the twin, unless the model says not."""
        twin, wanted = self.fields(self.twin.live), self.subject.as_stored(deploy.manifest)
        for slot in self.subject.slots:
            if not self.model.is_edited(deploy, slot) or twin.get(slot) != wanted.get(slot):
                continue
            self.tally["compared: edits with the twin"] += 1
            outcome = verdicts[slot].outcome if slot in verdicts else ARRIVE
            if deploy.stored.get(slot) == twin.get(slot) or outcome == KEEP:
                continue
            if deploy.stored.get(slot) != deploy.unguarded.get(slot):
                assert outcome != ARRIVE, f"the author's {label(slot)} reached only the twin"
                self.tally["compared: edits that were counted as swallowed"] += 1
                continue
            # The API server drops only what a deployer owns alone, and a kept field has kept its owner.
            is_dropped = slot not in deploy.manifest or isinstance(deploy.manifest[slot], dict)
            was_kept = any(slot[: len(kept)] == kept[: len(slot)] for kept in self.ever_kept)
            assert is_dropped, f"the author's {label(slot)} reached only the twin"
            assert was_kept, f"the author's removal of {label(slot)} reached only the twin"
            self.excuse("left: the author drops a field that was kept earlier, and its owner stays", slot)

    def compare_registrations(self):
        differences = delta(_comparable(self.judged.live), _comparable(self.charted.live))
        if differences:
            # A new time can be all that shows an apply, and a second may end between the writes to the two copies.
            assert self.judged.timing != self.charted.timing, f"the chart's registration differs: {differences}"
            self.excuse("parted: the copy behind the chart was written in another second")
            self.copies, self.charted = [self.judged, self.twin], None
        for copy in self.copies:
            copy.timing.clear()
        self.tally["compared: objects with the chart's registration"] += 1

    def restore(self):
        with_owners = self.random.random() < 0.5
        self.log.append(f"restored {'with' if with_owners else 'without'} its owners")
        for copy in self.copies:
            copy.restore(RESTORER, with_owners)
        assert self.fields(self.judged.live) == self.model.live, "a restore was changed"
        self.model.lost_its_record()
        if not with_owners:
            self.model.restored_without_owners()
        self.tally["writes: restores"] += 1

    def lose_record(self):
        """The object is then like one that is older than its rule."""
        self.log.append("the record is removed")
        for copy in self.copies:
            copy.lose_record()
        self.model.lost_its_record()

    def wait(self):
        """For a new second, so that managedFields get new times."""
        self.log.append("a second passes")
        time.sleep(1 - time.time() % 1)

    def move_pointer(self):
        self.log.append(f"the pointer {'goes' if self.model.is_pointed_at else 'comes'}")
        write = self.stage.api.delete if self.model.is_pointed_at else self.stage.api.create
        for copy in self.copies:
            write(self.subject.pointer(self.name), copy.namespace)
        self.model.is_pointed_at = not self.model.is_pointed_at

    def delete(self):
        if self.model.is_pointed_at:
            self.move_pointer()
        manager = self.random.choice([*self.subject.others, "helm", None])
        self.log.append(f"deleted, and {manager or 'an overwrite'} removes the finalizers")
        for copy in self.copies:
            copy.delete()
            if copy.live and manager:
                copy.patch({"metadata": {"finalizers": None}}, manager=manager).check()
            elif copy.live:
                copy.deploy(Tool("helm", "overwrite"), self.base, {}).check()
            assert not copy.live or not self.stage.api.get(self.base, copy.namespace), "the deletion did not finish"
        self.stage.peephole.forget(self.name)


# An apply that empties one of these is written once more by the API server alone: see test_random_histories.py.
_MAPS = {"labels", "annotations", "finalizers"}


def _gains_a_zero(before, after):
    """Whether a map has a new key whose value is `false` or `0`, and no other change."""
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return False
    return before != after and before == {key: value for key, value in after.items() if key in before or value != 0}


def _comparable(obj):
    """Without what differs between any two copies."""
    entries = sorted(str(entry | {"time": None}) for entry in obj["metadata"].get("managedFields", []))
    own = dict.fromkeys(("namespace", "uid", "resourceVersion", "creationTimestamp"))
    return merged(obj, {"metadata": own | {"managedFields": entries}})
