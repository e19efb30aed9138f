"""The cases of ownership repair that a sandbox cannot be made to show. tests/scenarios has the rest."""

import pytest

from tests.support.reviews import entry, labelled_overwrite, patch_of, result_of
from webhook.core import review

DATA = {"f:data": {"f:a": {}}}


def overwrite_with_data(sent_entries):
    request = labelled_overwrite({"team": "blue"})
    live, sent = request["request"]["oldObject"], request["request"]["object"]
    live["data"] = sent["data"] = {"a": "1"}
    live["metadata"]["managedFields"].insert(0, entry("helm", DATA))
    sent["metadata"]["managedFields"] = sent_entries
    return request


def test_only_the_entry_that_lost_something_is_in_the_patch():
    request = overwrite_with_data([entry("helm", DATA)])
    operations = [each for each in patch_of(review(request)) if "managedFields" in each["path"]]

    lost = request["request"]["oldObject"]["metadata"]["managedFields"][1]
    assert operations == [{"op": "add", "path": "/metadata/managedFields/1", "value": lost}]


@pytest.mark.parametrize(
    "sent_entries",
    [None, "text", [7], [entry("helm", [])], [entry("helm", {"f:data": 7})], [entry("helm", {"f:data": {"k:{": {}}})]],
    ids=["stripped to fit etcd", "no list", "no entry", "no set", "no node", "no key"],
)
def test_entries_that_are_stripped_or_malformed_are_left_alone_and_the_value_is_still_kept(sent_entries):
    request = overwrite_with_data(sent_entries)
    metadata = result_of(request, review(request))["metadata"]

    assert (metadata["labels"], metadata["managedFields"]) == ({"team": "blue"}, sent_entries)
