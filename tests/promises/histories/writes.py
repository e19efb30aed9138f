"""Every kind of write, as the tools make it, on one copy of an object. It remembers each answer, so it never reads."""

import json
import time
from typing import NamedTuple

from tests.promises.histories.slots import LAST_APPLIED, at
from tests.support.objects import merged
from webhook.core.provenance.field_record import record_name
from webhook.records import FIELD_RECORDS
from webhook.sandbox.client import APPLY, MERGE_PATCH
from webhook.sandbox.control_plane import ADMIN

STRATEGIC_PATCH = "application/strategic-merge-patch+json"
UNREVIEWED = "unreviewed"
"""The registrations skip this group's writes, which is what the API server does when a webhook fails open."""
_SERVERS_OWN = ("uid", "resourceVersion", "creationTimestamp", "generation", "managedFields")


class Tool(NamedTuple):
    manager: str
    method: str


CREATORS = [
    Tool("helm", "create"),
    Tool("kubectl-create", "create"),
    Tool("kubectl-client-side-apply", "client-side"),
    Tool("kustomize-controller", "apply"),
    Tool("helm", "apply"),
]
TOOLS = [
    Tool("helm", "overwrite"),
    Tool("helm", "three-way"),
    Tool("helm", "apply"),
    Tool("argocd-controller", "overwrite"),
    Tool("argocd-controller", "client-side"),
    Tool("argocd-controller", "apply"),
    Tool("kubectl-replace", "overwrite"),
    Tool("kubectl-client-side-apply", "client-side"),
    Tool("kubectl", "apply"),
    Tool("kustomize-controller", "apply"),
    Tool("karmada-agent", "read-and-write"),
]


def three_way(old, new, live, is_strategic):
    """The patch of Helm 3 and of `kubectl apply`: it sets what differs from `live` and removes what `old` had."""
    patch = {key: None for key in old if key not in new and key in live}
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(live.get(key), dict):
            if inner := three_way(old.get(key, {}), value, live[key], is_strategic):
                patch[key] = inner
        elif is_strategic and key in ("containers", "volumes", "env"):
            named = [{item["name"]: item for item in side.get(key, [])} for side in (old, new, live)]
            changes = three_way(*named, is_strategic).items()
            if items := [{"name": name} | (change or {"$patch": "delete"}) for name, change in changes]:
                patch[key] = items
        elif value != live.get(key):
            patch[key] = value
    return patch


def with_maps(manifest):
    """So that a patch removes single labels and annotations, and not all that others have added."""
    return merged({"metadata": {"labels": {}, "annotations": {}}}, manifest)


class Copy:
    def __init__(self, api, namespace, base):
        self.api, self.namespace, self.live = api, namespace, {}
        self.url, self.collection = api.url(base, namespace), api.collection_url(base, namespace)
        self.is_strategic = base["apiVersion"] in ("v1", "apps/v1")
        self.is_in_an_outage = False
        self.timing = []
        """What the clock decided for each write: the order of managedFields, and whether its entry got a new time."""

    def deploy(self, tool, manifest, earlier, **how):
        """`earlier` is the manifest that this tool deployed before. Returns the reply, a refusal too."""
        how["manager"] = tool.manager
        if tool.method == "client-side":
            earlier = json.loads(at(self.live, ("metadata", "annotations", LAST_APPLIED)) or "{}")
            manifest = merged(manifest, {"metadata": {"annotations": {}}})
            manifest["metadata"]["annotations"][LAST_APPLIED] = json.dumps(manifest, sort_keys=True) + "\n"
        if tool.method == "apply":
            return self._send("PATCH", manifest, content_type=APPLY, force="true", **how)
        if not self.live:
            return self._send("POST", manifest, **how)
        if tool.method == "overwrite":
            version = {"resourceVersion": self.live["metadata"]["resourceVersion"]}
            return self._send("PUT", merged(manifest, {"metadata": version}), **how)
        if tool.method == "rebuild":  # an operator's read and write, which knows of no key but its own
            own = {key: value for key, value in self.live["metadata"].items() if key in _SERVERS_OWN}
            return self._send("PUT", merged(manifest, {"metadata": own}), **how)
        patch = three_way(earlier, with_maps(manifest), with_maps(self.live), self.is_strategic)
        if tool.method == "read-and-write":
            metadata = merged(self.live["metadata"], patch.get("metadata", {}))
            return self._send("PUT", manifest | {"metadata": metadata}, **how)
        return self.patch(patch, **how)

    def edit(self, manager, before, after, **how):
        """A controller's or a person's patch, from one rendering of the object to another."""
        patch = three_way(before, with_maps(after), with_maps(self.live), self.is_strategic)
        return self.patch(patch, manager=manager, **how)

    def scale(self, manager, before, after, account=None):
        """As `edit`, for a write that changes only the count."""
        patch, query = {"spec": {"replicas": after["spec"]["replicas"]}}, {"fieldManager": manager}
        reply = self._as(account).request("PATCH", f"{self.url}/scale", patch, query=query, content_type=MERGE_PATCH)
        self.live = self.api.request("GET", self.url).check().body
        return reply

    def conflict(self, stale, manager, account):
        """Writes back a copy that is out of date, as whoever loses a race does."""
        reply = self._send("PUT", stale, manager, account=account, is_named=False)
        assert reply.status == 409, reply.message

    def lose_record(self):
        metadata = self.live["metadata"]
        name = record_name(metadata["name"], metadata["uid"])
        reply = self.api.request("DELETE", FIELD_RECORDS.object_path(self.namespace, name))
        assert reply.status in (200, 404), reply.message

    def patch(self, patch, **how):
        return self._send("PATCH", patch, content_type=STRATEGIC_PATCH if self.is_strategic else MERGE_PATCH, **how)

    def restore(self, manager, with_owners):
        """As Velero does: it creates the backup anew, and since 1.11 then puts the managedFields back."""
        backup = self.live
        if "finalizers" in backup["metadata"]:
            self.patch({"metadata": {"finalizers": None}}, manager=manager).check()
        self.delete()
        self._send("POST", merged(backup, {"metadata": dict.fromkeys(_SERVERS_OWN)}), manager=manager).check()
        if with_owners:
            self.patch({"metadata": {"managedFields": backup["metadata"]["managedFields"]}}, manager=manager).check()

    def delete(self):
        """`live` is then empty, unless a finalizer holds the object."""
        answer = self.api.request("DELETE", self.url).check().body
        self.live = answer if answer["kind"] != "Status" and "finalizers" in answer["metadata"] else {}

    def _as(self, account):
        if not (account or self.is_in_an_outage):
            return self.api
        groups = ["system:masters", *[UNREVIEWED] * self.is_in_an_outage]
        if not account:
            return self.api.acting_as(ADMIN, groups)
        return self.api.acting_as("system:serviceaccount:{namespace}:{name}".format(**account), groups, account["uid"])

    def _send(self, method, body, manager, dry_run=False, content_type="application/json", **query):
        """`account` is the metadata of a service account. Unless it `is_named`, only the User-Agent has the manager."""
        api, named = self._as(query.pop("account", None)), query.pop("is_named", True)
        query |= ({"fieldManager": manager} if named else {}) | ({"dryRun": "All"} if dry_run else {})
        url = self.collection if method == "POST" else self.url
        started = _now()
        reply = api.request(method, url, body, query=query, content_type=content_type, user_agent=f"{manager}/v1")
        if reply.ok and not dry_run:
            # By the clock, since a write that the webhook undoes is stored with the old time.
            times = _times(self.live, manager).items()
            order = [each["manager"] for each in at(self.live, ("metadata", "managedFields")) or []]
            self.timing.append((order, {operation: (was != started, was != _now()) for operation, was in times}))
            self.live = reply.body
        return reply


def _times(obj, manager):
    entries = at(obj, ("metadata", "managedFields")) or []
    return {each["operation"]: each.get("time") for each in entries if each["manager"] == manager}


def _now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
