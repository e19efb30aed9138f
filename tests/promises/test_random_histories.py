"""Deployers, controllers, people and restores write in random order, and a small model says what must hold.

tests/promises/README.md has the rules, and the long run.
"""

from collections import Counter

import pytest

from tests.promises.histories.allowances import excesses
from tests.promises.histories.fights import Fight
from tests.promises.histories.stage import play, staged
from tests.promises.histories.subjects import SUBJECTS
from tests.support.objects import install_custom_kinds
from webhook.sandbox import Sandbox

MUST_OCCUR = [
    "arrived: a new false or 0",
    "arrive: a kept owner could get the object deleted",
    "arrive: whoever made the object had it",
    "arrive: it grants access, and no controller set it",
    "arrive: it goes with a container, a volume, a variable or data of the same manager",
    "arrive: it goes with the key that it extends",
    "arrive: its holder is gone",
    "writes: deploys in an outage",
    "compared: edits with the twin",
]
MUST_OCCUR_IN_FIGHTS = [
    "writes: conflicts",
    "won: from a tool",
    "won: from an operator",
    "won: never, though it was taken back",
    "won: rounds that are quiet while the twin flaps",
]


@pytest.fixture(scope="module")
def sandbox():
    """Without controllers, whose writes would come between those of a history."""
    with Sandbox() as running:
        yield running


@pytest.fixture(scope="module")
def stage(sandbox):
    with staged(sandbox) as ready:
        yield ready


def total(outcomes):
    outcomes = list(outcomes)
    if failures := [outcome for outcome in outcomes if isinstance(outcome, Exception)]:
        raise ExceptionGroup("some histories failed", failures)
    return sum(outcomes, Counter())


def test_the_promises_hold_after_every_step_and_the_charts_registration_stores_the_same(stage):
    # In the last two an injector's key goes with its request, which is rare.
    tally = total(play(stage, [*range(3 * len(SUBJECTS)), 48, 76]))

    assert [subject.name for subject in SUBJECTS if not tally[f"kept: {subject.name}"]] == []
    assert [what for what in MUST_OCCUR if not tally[what]] == []
    assert excesses(tally) == {}


def test_fights_end_and_each_round_leaves_what_it_does_with_no_webhook(stage):
    tally = total(play(stage, range(16), kind=Fight))

    assert [what for what in MUST_OCCUR_IN_FIGHTS if not tally[what]] == []
    assert excesses(tally) == {}


def test_more_swallowed_changes_than_allowed_are_found():
    what = "swallowed: the author changes a value in the first deploy with no base"

    assert excesses(Counter({"judged: deploys": 1000, what: 29})) == {}
    assert excesses(Counter({"judged: deploys": 1000, what: 30})) == {what: (30, 29)}


def test_without_any_webhook_an_apply_that_empties_a_map_is_written_once_more(sandbox, namespace):
    """The API server stores the empty map of a custom resource, and drops it on the next write."""

    def pool(**labels):
        metadata = {"name": "pool"} | ({"labels": labels} if labels else {})
        return {"apiVersion": "scenario.test/v1", "kind": "Pool", "metadata": metadata, "spec": {"size": 1}}

    install_custom_kinds(sandbox)
    sandbox.api.create(pool(b="1"), namespace, manager="operator")
    sandbox.api.apply(pool(a="1"), namespace, manager="helm")
    sandbox.api.patch(pool(), {"metadata": {"labels": {"b": None}}}, namespace, manager="operator")

    first, second = (sandbox.api.apply(pool(), namespace, manager="helm").body["metadata"] for _ in range(2))

    assert first.pop("resourceVersion") != second.pop("resourceVersion")
    assert first == second
