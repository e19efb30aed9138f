import copy

import pytest

import webhook.core
from tests.support.reviews import entry, labelled_overwrite, patch_of, stored
from webhook.core import InvalidInputError, record_managed_labels, retain_cluster_fields, retain_labels, review


def claim(labels, **spec):
    metadata = {"name": "data", "labels": labels}
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(webhook.core, name)) for name in webhook.core.__all__)
    assert not hasattr(webhook.core, "evaluate")


def test_retain_cluster_fields_returns_a_new_object():
    owned = entry("helm", {"f:metadata": {"f:labels": {"f:old": {}}}})
    desired, live = claim({"app": "web"}, modes=[]), stored(claim({"old": "x", "team": "blue"}, volumeName="pv"), owned)
    before = copy.deepcopy([desired, live])

    result = retain_cluster_fields(desired, live)

    assert result["metadata"] == {"name": "data", "labels": {"app": "web", "team": "blue"}, "resourceVersion": "7"}
    assert result["spec"] == {"modes": [], "volumeName": "pv"}
    result["spec"]["modes"].append("changed")
    assert [desired, live] == before


def test_a_recorded_label_can_be_removed_and_any_other_stays():
    live = record_managed_labels(claim({"b": "1", "a": "1"}, volumeName="pv"))
    live["metadata"]["labels"]["team"] = "blue"

    assert live["metadata"]["annotations"] == {"kube-retain.io/managed-labels": "a,b"}
    assert retain_labels(claim({"a": "2"}), live) == claim({"a": "2", "team": "blue"})


def test_a_policy_may_be_a_dict():
    audit = {"apiVersion": "kube-retain.io/v1alpha1", "kind": "Policy", "mode": "audit"}
    request = labelled_overwrite({"team": "blue"})

    assert patch_of(review(request)) != patch_of(review(request, audit)) == []


def test_what_is_no_object_gets_a_clear_error():
    with pytest.raises(InvalidInputError, match="live must be a dict, not NoneType"):
        retain_labels(claim({}), None)
    with pytest.raises(InvalidInputError, match="not an AdmissionReview"):
        review([])
