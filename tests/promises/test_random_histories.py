"""Deployers, controllers and people write to one object in random order, and a small model says what must hold.

KUBE_RETAIN_HISTORIES=500 makes a long run. A failure prints its seed and its history.
"""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.support.objects import install_custom_kinds, merged
from webhook.sandbox import wait

HISTORIES = int(os.environ.get("KUBE_RETAIN_HISTORIES", "8"))
STEPS = 30
POLICY = {"rules": [{"group": "scenario.test", "kind": "Pool", "managedFieldsManagers": ["tuner"]}]}
DEPLOYERS = {"replace": "helm", "server-side": "argocd-controller", "client-side": "kubectl-client-side-apply"}
OTHERS = ["operator", "tuner", "kubectl-edit"]
METADATA = ("labels", "annotations", "finalizers")
LIST_ITEMS = ("finalizers", "member")
# An object is a dict from these to values. A weight needs its member.
KEYS = [
    *[(section, f"x.test/{name}") for section in METADATA for name in "abc"],
    *[("spec", "size"), ("spec", "note")],
    *[(part, number) for part in ("member", "weight") for number in (9, 80, 443)],
]


def random_value(random, key):
    if key[0] in LIST_ITEMS:
        return True
    return random.randrange(1, 4) if key[0] == "weight" or key[1] == "size" else random.choice("123")


def consistent(fields):
    return {key: value for key, value in fields.items() if key[0] != "weight" or ("member", key[1]) in fields}


def to_object(name, fields):
    def section(wanted):
        return {key: value for (part, key), value in fields.items() if part == wanted}

    members = [merged({"id": number}, {"weight": fields.get(("weight", number))}) for number in section("member")]
    metadata = {
        "labels": section("labels"),
        "annotations": section("annotations"),
        "finalizers": [*section("finalizers")],
    }
    return {
        "apiVersion": "scenario.test/v1",
        "kind": "Pool",
        "metadata": {"name": name} | {key: value for key, value in metadata.items() if value},
        # One member always stays, because the API server refuses an apply that empties a custom resource's list.
        "spec": section("spec") | {"members": [{"id": 1}, *members]},
    }


def to_fields(obj):
    metadata, spec = obj["metadata"], obj.get("spec") or {}
    fields = {(part, key): value for part in METADATA[:2] for key, value in metadata.get(part, {}).items()}
    fields |= {("finalizers", name): True for name in metadata.get("finalizers", [])}
    fields |= {("spec", key): value for key, value in spec.items()}
    for member in spec.get("members") or []:
        fields |= {("member", member["id"]): True, ("weight", member["id"]): member.get("weight")}
    return {key: value for key, value in fields.items() if key in KEYS and value is not None}


class Model:
    """Knows who last set each value. It never reads managedFields."""

    def __init__(self):
        self.fields, self.setter = {}, {}
        self.applied = set()
        """What the server-side deployer shares, having applied the same value."""
        self.backported = set()
        """What the last overwrite had, with a value that someone else had set."""

    def expected(self, method, manifest, unguarded, recorded):
        """`unguarded` is what the API server makes of the deploy without the webhook."""
        expected = dict(unguarded)
        for key, value in self.fields.items():
            is_undeclared = self.setter[key] in OTHERS and key not in self.backported | recorded
            if self.setter[key] == "tuner" and not (key[0] in LIST_ITEMS and key in self.applied):
                expected[key] = value
                if key[0] == "member" and key not in unguarded and ("weight", key[1]) in self.fields:
                    expected["weight", key[1]] = self.fields["weight", key[1]]
            elif method == "replace" and key[0] in METADATA and key not in manifest and is_undeclared:
                expected[key] = value
        return consistent(expected)

    def written(self, manager, fields, manifest=None):
        changed = {key for key in KEYS if fields.get(key) != self.fields.get(key)}
        self.setter |= dict.fromkeys(changed, manager)
        self.fields = fields
        self.applied -= changed
        if manager == DEPLOYERS["server-side"]:
            self.applied = {key for key in manifest if manifest[key] == fields.get(key)}
        if manager == DEPLOYERS["replace"]:
            foreign = {key for key in manifest if key[0] in METADATA[:2] and self.setter[key] in OTHERS}
            self.backported = {key for key in foreign - self.applied if manifest[key] == fields[key]}


class History:
    def __init__(self, sandbox, namespace, seed):
        self.sandbox, self.api, self.namespace = sandbox, sandbox.api, namespace
        self.random, self.name, self.model, self.log = Random(seed), f"seed-{seed}", Model(), []
        self.manifest, self.kept_something = {}, False

    def run(self):
        try:
            self.api.create(to_object(self.name, {}), self.namespace, manager="helm")
            for _ in range(STEPS):
                self.random.choice([self.deploy, self.write_as_another])()
            self.delete()
        except Exception as error:
            error.add_note("\n".join([self.name, *self.log]))
            raise
        return self.kept_something

    def live(self):
        return self.api.get(to_object(self.name, {}), self.namespace)

    def changed(self, fields):
        fields = dict(fields)
        for key in self.random.sample(KEYS, 4):
            fields[key] = random_value(self.random, key)
        for key in self.random.sample(KEYS, 3):
            fields.pop(key, None)
        return consistent(fields)

    def edit(self, manager, fields):
        live, wanted = self.live(), to_object(self.name, fields)
        own = {key: value for key, value in live["metadata"].get("annotations", {}).items() if "x.test" not in key}
        obj = merged(live, {"metadata": dict.fromkeys(METADATA), "spec": None})
        obj = merged(merged(obj, wanted), {"metadata": {"annotations": own}})
        return self.api.replace(obj, self.namespace, manager=manager)

    def write_as_another(self):
        manager, fields = self.random.choice(OTHERS), self.changed(self.model.fields)
        self.log.append(f"{manager} writes {fields}")
        reply = self.edit(manager, fields)
        assert (to_fields(reply.body), reply.warnings) == (fields, []), "a write that is no deploy was changed"
        self.model.written(manager, fields)

    def deploy(self):
        (method,) = self.random.choices(list(DEPLOYERS), weights=[5, 3, 1])
        self.manifest = self.changed(self.manifest)
        self.log.append(f"{method} deploys {self.manifest}")
        obj, before = to_object(self.name, self.manifest), self.live()["metadata"]
        annotations = before.get("annotations", {})
        recorded = {
            (part, key) for part in METADATA for key in annotations.get(f"kube-retain.io/managed-{part}", "").split(",")
        }
        ignored = merged(obj, {"metadata": {"annotations": {"kube-retain.io/ignore": "true"}}})
        unguarded = to_fields(self.send(method, ignored, dry_run=True)[0])

        stored, warnings = self.send(method, obj)
        fields = to_fields(stored)
        assert fields == self.model.expected(method, self.manifest, unguarded, recorded)
        assert ("kept" in warnings) == (fields != unguarded), "what is kept is told, and nothing else is"
        self.kept_something |= fields != unguarded
        self.model.written(DEPLOYERS[method], fields, self.manifest)

        if self.random.random() < 0.2:
            second = int(time.time())
            wait(lambda: int(time.time()) > second, "a new second, so that managedFields get new times")
        again = self.send(method, obj)[0]
        if method == "server-side" and any(part in before and part not in stored["metadata"] for part in METADATA):
            again["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"]  # see the last test
        assert again == stored, "the same deploy wrote again"

    def send(self, method, obj, dry_run=False):
        if method == "client-side":
            flags = [
                "--validate=false",
                "-o=json",
                "--show-managed-fields",
                f"--dry-run={'server' if dry_run else 'none'}",
            ]
            done = self.sandbox.kubectl("apply", "-f", "-", "-n", self.namespace, *flags, stdin=obj)
            return json.loads(done.stdout), done.stderr
        query = {"fieldManager": DEPLOYERS[method]} | ({"dryRun": "All"} if dry_run else {})
        url = self.api.url(obj, self.namespace)
        if method == "replace":
            obj = merged(obj, {"metadata": {"resourceVersion": self.live()["metadata"]["resourceVersion"]}})
            reply = self.api.request("PUT", url, obj, query=query)
        else:
            how = {"query": query | {"force": "true"}, "content_type": "application/apply-patch+yaml"}
            reply = self.api.request("PATCH", url, obj, **how)
        return reply.check().body, " ".join(reply.warnings)

    def delete(self):
        self.api.delete(to_object(self.name, {}), self.namespace)
        if self.live():
            fields = {key: value for key, value in self.model.fields.items() if key[0] != "finalizers"}
            manager = self.random.choice([*OTHERS, "helm", None])
            self.log.append(f"{manager or 'an overwrite'} removes the finalizers")
            self.edit(manager, fields) if manager else self.send("replace", to_object(self.name, fields))
        assert not self.live(), "the deletion did not finish"


def test_the_promises_hold_after_every_step(sandbox, namespace):
    install_custom_kinds(sandbox)
    with sandbox.start_webhook(POLICY) as webhook, ThreadPoolExecutor(8) as pool:
        webhook.register(namespace)
        kept_something = list(pool.map(lambda seed: History(sandbox, namespace, seed).run(), range(HISTORIES)))
    assert sum(kept_something) > HISTORIES / 2


def test_without_any_webhook_an_apply_that_empties_a_map_is_written_once_more(sandbox, namespace):
    """The API server stores the empty map of a custom resource, and drops it on the next write."""
    install_custom_kinds(sandbox)
    labelled, bare = to_object("pool", {("labels", "x.test/a"): "1"}), to_object("pool", {})
    sandbox.api.create(to_object("pool", {("labels", "x.test/b"): "1"}), namespace, manager="operator")
    sandbox.api.apply(labelled, namespace, manager="helm")
    sandbox.api.patch(bare, {"metadata": {"labels": {"x.test/b": None}}}, namespace, manager="operator")

    first, second = (sandbox.api.apply(bare, namespace, manager="helm").body["metadata"] for _ in range(2))

    assert first.pop("resourceVersion") != second.pop("resourceVersion")
    assert first == second
