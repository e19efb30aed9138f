"""One random history of fights, with no configuration: a deployer heals an object, and controllers take it back.

A twin with no webhook gets the same writes. There the fields flap, and end each round with the controllers' values.
"""

from collections import Counter
from random import Random

from tests.promises.histories.entries import REPLICAS
from tests.promises.histories.model import GONE_BACK, PERSON, Rule
from tests.promises.histories.slots import is_key, label, read, render, shown
from tests.promises.histories.subjects import APP, CONTAINERS, DEPLOYMENT, IMAGES, WORDS, Subject, custom, items
from tests.promises.histories.writes import TOOLS, Copy, Tool
from tests.support.records import account

# Fewer than the twenty kept attempts after which an operator gets its way.
ROUNDS = 18
OPERATOR = "manager"
DEPLOYERS = [*TOOLS, *[Tool(OPERATOR, method) for method in ("overwrite", "rebuild", "three-way")] * 3]
CONTROLLERS = ("tuner", "scanner")

IMAGE, INJECTION = (*APP, "image"), ("metadata", "labels", "sidecar.istio.io/inject")
NEVER_WON = {IMAGE, INJECTION}
KEYS = [(("metadata", part, f"x.test/{name}"), WORDS, Rule()) for part in ("labels", "annotations") for name in "ab"]
HEAP = (*APP, "env", ("name", "HEAP"))
SUBJECTS = [
    Subject(
        "workload",
        DEPLOYMENT,
        [
            *KEYS,
            (INJECTION, WORDS, Rule()),
            (REPLICAS, [1, 2, 3], Rule()),
            *items(CONTAINERS, "name", ["app"], Rule(), image=(IMAGES, Rule())),
            *items(HEAP[:-1], "name", ["HEAP"], Rule(), value=(WORDS, Rule())),
            ((*APP, "resources", "requests", "cpu"), WORDS, Rule()),
        ],
        required=(APP, IMAGE, HEAP, REPLICAS),
    ),
    Subject(
        "resource",
        custom("Widget", first=1, options={"first": 1}),
        [*KEYS, (("spec", "size"), [1, 2, 3], Rule()), (("spec", "options", "mode"), WORDS, Rule())],
    ),
]


class Fight:
    def __init__(self, stage, seed, _is_compared):
        self.stage, self.random, self.subject = stage, Random(seed), SUBJECTS[seed % len(SUBJECTS)]
        self.name, self.tool = f"{self.subject.name}-{seed}", self.random.choice(DEPLOYERS)
        self.base = self.subject.base | {"metadata": {"name": self.name}}
        self.judged, self.twin = self.copies = [Copy(stage.api, each, self.base) for each in stage.namespaces[:2]]
        self.values = [slot for slot, values in self.subject.slots.items() if values != [{}]]
        self.manifest, self.deployed, self.accounts = {}, {}, {}
        self.wanted = {}
        """For each slot that a controller wants: that controller, and its value."""
        self.holders, self.lost = {}, {}
        """For each slot, the controller whose value it has, and the one from which a deploy has taken it."""
        self.won = set()
        """The slots that such a controller has taken back."""
        self.dropped = {}
        """For each slot that the manifest has dropped since a deploy last changed anything, the value that it had."""
        self.races, self.copies_read = Random(-seed), []
        self.log, self.tally = [], Counter()

    def run(self):
        """Returns what it counted. A failure carries the history."""
        events = {self.edit: 3, self.want: 4, self.give_up: 1, self.uninstall: 1, self.edit_by_hand: 1, None: 12}
        calm_rounds = 0
        try:
            for _ in range(4):
                self.edit()
            self.deploy()
            for event in [self.want, *self.random.choices(list(events), list(events.values()), k=ROUNDS - 1)]:
                calm_rounds = 0 if event else calm_rounds + 1
                if event:
                    event()
                self.heal(is_settled=calm_rounds > 1)
                self.lose_a_race()
                self.take_turns()
                self.lose_a_race()
                self.compare_with_twin()
        except Exception as error:
            error.add_note("\n".join([f"The history of {self.name}:", *self.log]))
            raise
        return self.tally

    def fields(self, copy):
        return read(copy.live, self.subject.slots)

    def account_of(self, manager):
        if manager not in self.accounts:
            made = self.stage.api.create(account(f"{self.name}-{manager}"), self.stage.namespaces[1])
            self.accounts[manager] = made.body["metadata"]
        return self.accounts[manager]

    # What happens between two rounds

    def edit(self):
        slot, manifest = self.random.choice([*self.values, *self.wanted]), dict(self.manifest)
        if manifest.pop(slot, None) is None or self.random.random() < 0.7:
            manifest[slot] = self.random.choice(self.subject.slots[slot])
        self.manifest = self.subject.valid(manifest)

    def want(self):
        """A value that no manifest has."""
        slot, number = self.random.choice(self.values), self.random.choice([7, 8])
        controller = self.wanted[slot][0] if slot in self.wanted else self.random.choice(CONTROLLERS)
        self.wanted[slot] = controller, type(self.subject.slots[slot][0])(number)
        self.take_turns()

    def give_up(self):
        if optional := [slot for slot in self.wanted if slot not in self.subject.required]:
            slot = self.random.choice(optional)
            self.write(self.forget(slot), {slot: None})

    def uninstall(self):
        if (controller := self.random.choice(CONTROLLERS)) in self.accounts:
            self.log.append(f"{controller} is uninstalled")
            self.stage.api.delete(account(self.accounts.pop(controller)["name"]), self.stage.namespaces[1])
            for slot in [slot for slot, (wanting, _) in self.wanted.items() if wanting == controller]:
                self.forget(slot)

    def forget(self, slot):
        self.won.discard(slot)
        return self.wanted.pop(slot)[0]

    def edit_by_hand(self):
        slot = self.random.choice(self.values)
        self.write(PERSON, {slot: type(self.subject.slots[slot][0])(9)})
        self.won.discard(slot)
        self.lost.pop(slot, None)

    # A round

    def deploy(self):
        self.log.append(f"{self.tool.manager} ({self.tool.method}) deploys {shown(self.manifest)}")
        self.stage.peephole.forget(self.name)
        operator = self.account_of(OPERATOR) if self.tool.manager == OPERATOR else None
        manifests = render(self.base, self.manifest), render(self.base, self.deployed)
        replies = [
            copy.deploy(self.tool, *manifests, account=operator, is_named=not operator).check() for copy in self.copies
        ]
        self.log.append(f"    stored {shown(self.fields(self.judged))} {replies[0].warnings}")
        self.deployed = self.manifest
        self.tally[f"writes: {'by operators' if operator else 'by tools'} in fights"] += 1

    def heal(self, is_settled):
        earlier, before, on_the_twin = self.deployed, self.fields(self.judged), self.fields(self.twin)
        version = self.judged.live["metadata"]["resourceVersion"]
        self.deploy()
        stored = self.fields(self.judged)
        unguarded = read(self.stage.peephole.objects(self.name)[-1], self.subject.slots)
        self.tally["judged: deploys"] += 1
        for slot in [slot for slot in self.subject.slots if stored.get(slot) != unguarded.get(slot)]:
            assert stored.get(slot) == before.get(slot), f"{label(slot)} is neither the live value nor the write's"
            if slot not in earlier and slot in self.dropped.keys() & self.manifest.keys():
                assert self.manifest[slot] == self.dropped[slot], f"the author's new {label(slot)} was held back"
                self.tally[f"swallowed by default: {GONE_BACK.why}"] += 1
            elif self.manifest.get(slot) != earlier.get(slot):
                # A takeover does not show that the loser was an operator, and so that the key was declared.
                is_unseen = self.tool.manager == OPERATOR and self.is_kept_by_a_rule(slot)
                assert is_unseen, f"the author's edit of {label(slot)} was held back"
                self.tally["left: an operator drops a key that another has overwritten"] += 1
            if not self.is_kept_by_a_rule(slot):
                assert slot in self.won - NEVER_WON, f"{label(slot)} was kept, but no controller has won it"
                assert stored == before or (is_key(slot) and slot not in self.manifest), "a release arrived in part"
                self.tally[f"won: from {'an operator' if self.tool.manager == OPERATOR else 'a tool'}"] += 1
        dropped = (self.dropped | earlier).items() if stored == before else ()
        self.dropped = {slot: value for slot, value in dropped if slot not in self.manifest}
        taken = {slot for slot in self.wanted if stored.get(slot) != before.get(slot)}
        self.lost |= {slot: self.holders.pop(slot) for slot in [*self.holders] if stored.get(slot) != before.get(slot)}
        self.tally["won: never, though it was taken back"] += len(taken & self.won & NEVER_WON)
        if is_settled and not taken & NEVER_WON and self.fields(self.twin) != on_the_twin:
            assert stored == before, f"the fight over {sorted(map(label, taken))} goes on"
            assert self.judged.live["metadata"]["resourceVersion"] == version, "a fight that has ended still writes"
            self.tally["won: rounds that are quiet while the twin flaps"] += 1

    def lose_a_race(self):
        self.copies_read.append(self.judged.live)
        if (stale := self.races.choice(self.copies_read)) != self.judged.live and self.races.random() < 0.2:
            manager = self.races.choice([PERSON, *self.accounts])
            self.log.append(f"{manager} writes back a stale copy")
            self.judged.conflict(stale, manager, self.accounts.get(manager))
            self.tally["writes: conflicts"] += 1

    def is_kept_by_a_rule(self, slot):
        """An overwrite keeps the labels and annotations of others."""
        return self.tool.method == "overwrite" and is_key(slot) and slot not in self.manifest

    def take_turns(self):
        for controller in self.random.sample(CONTROLLERS, len(CONTROLLERS)):
            self.write(controller, {slot: value for slot, (who, value) in self.wanted.items() if who == controller})

    def write(self, manager, changes):
        for copy in self.copies:
            before = self.fields(copy)
            after = {slot: value for slot, value in (before | changes).items() if value is not None}
            if after != before:
                how = {} if manager == PERSON else {"account": self.account_of(manager), "is_named": False}
                copy.edit(manager, render(self.base, before), render(self.base, after), **how).check()
                if copy is self.judged:
                    self.log.append(f"{manager} writes {shown(changes)}")
                    self.tally["writes: by controllers and people"] += 1
                    changed = [slot for slot in changes if after.get(slot) != before.get(slot)]
                    self.won |= {slot for slot in changed if self.lost.pop(slot, None) == manager}
                    self.holders |= dict.fromkeys(changed, manager)
                assert self.fields(copy) == after, "a write that is no deploy was changed"

    def compare_with_twin(self):
        ours, twins = map(self.fields, self.copies)
        differing = [slot for slot in self.subject.slots if ours.get(slot) != twins.get(slot)]
        assert [label(slot) for slot in differing if not self.is_kept_by_a_rule(slot)] == [], f"twin: {shown(twins)}"
        self.tally["compared: objects with the twin after a round"] += 1
