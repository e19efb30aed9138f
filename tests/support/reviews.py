"""Builds AdmissionReviews by hand, for what a real API server never sends or for tests of the pure core."""

import base64
import json

import jsonpatch

from webhook.core import load_policy
from webhook.core.admission.response import respond
from webhook.core.admission.review import admit, is_never_stored
from webhook.records.sightings import Sightings


def policy(**keys):
    return load_policy({"apiVersion": "kube-retain.io/v1alpha1", "kind": "Policy", **keys})


def entry(manager, fields, operation="Update", time="2030-01-01T00:00:00Z", **more):
    head = {"manager": manager, "operation": operation, "apiVersion": "v1", "time": time}
    return head | {"fieldsType": "FieldsV1", "fieldsV1": fields} | more


def stored(obj, *entries):
    """`obj` as the API server would return it."""
    metadata = obj["metadata"] | {"uid": "u-1", "resourceVersion": "7"}
    return obj | {"metadata": metadata | ({"managedFields": list(entries)} if entries else {})}


def admission_review(obj, old=None, manager="helm", user="jo", **request):
    group, _, version = obj["apiVersion"].rpartition("/")
    defaults = {
        "uid": "r-1",
        "kind": {"group": group, "version": version, "kind": obj["kind"]},
        "name": "web",
        "namespace": "shop",
        "operation": "UPDATE" if old else "CREATE",
        "userInfo": {"username": user},
        "object": obj,
        "oldObject": old,
        "options": {"fieldManager": manager} if manager else {},
    }
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": defaults | request}


def patch_of(answer):
    return json.loads(base64.b64decode(answer["response"].get("patch", "W10=")))


def result_of(review, answer):
    return jsonpatch.apply_patch(review["request"]["object"], patch_of(answer))


def last_applied(manifest):
    """Annotations that give an object a base where there is no store."""
    return {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(manifest)}


def labelled_overwrite(labels, kind="ConfigMap", **request):
    """A review in which helm's manifest omits these labels of an operator."""
    manifest = {"apiVersion": "v1", "kind": kind, "metadata": {"name": "web", "resourceVersion": "7"}}
    owned = entry("operator", {"f:metadata": {"f:labels": {f"f:{key}": {} for key in labels}}})
    live = stored(manifest | {"metadata": {"name": "web", "labels": labels}}, owned)
    return admission_review(manifest, live, **request)


class MemoryStore:
    """Holds FieldRecords as the server's store does, for reviews that are answered in process."""

    def __init__(self):
        self.records = {}
        self._sightings = Sightings()
        self.uses, self.kept_attempts = self._sightings.uses, self._sightings.kept_attempts

    def field_record(self, namespace, name, fresh):
        return self.records.get((namespace, name))

    def record_key(self, uid):
        return "0" * 32

    def may_record(self):
        return True

    def answer(self, request, policy, lookups=None):
        outcome = admit(request, policy, lookups or self)
        if change := outcome.record_change:
            self.records[change.namespace, change.name] = change.spec and {
                "metadata": {"resourceVersion": "1"},
                "spec": change.spec,
            }
        if not is_never_stored(request["request"]):
            self._sightings.note(request["request"], outcome)
        return respond(outcome, policy)
