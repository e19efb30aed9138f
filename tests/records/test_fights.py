"""What a fight leaves behind: its record, Events and counts. The scenarios have what is won, and what is not."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.control_plane import cached
from tests.support.records import account, autoscaler, count, deployment, records, scale, settings, tune
from tests.support.serving import metric
from webhook.sandbox import wait

POLICY = {
    "auditNamespaces": ["audited-*"],
    "rules": [{"kind": "ConfigMap", "name": "pinned", "jsonPointers": ["/data/a"]}],
}
TUNER, MAKER = "system:serviceaccount:default:tuner", "system:serviceaccount:tools:maker"
pytestmark = pytest.mark.usefixtures("registered_webhook")


@pytest.fixture(scope="module", autouse=True)
def _the_tuners_account(sandbox):
    sandbox.api.apply(account("tuner"), "default", manager="helm")


def sync(api, namespace, obj=None):
    return cached(api, api.apply(obj or settings(), namespace, manager="argocd-controller"))["data"]["a"]


def one_round(api, namespace):
    """Returns what the sync after the controller's change leaves."""
    cached(api, tune(api.acting_as(TUNER), namespace))
    return sync(api, namespace)


def raised(api, namespace, reason=None):
    items = api.request("GET", f"/api/v1/namespaces/{namespace}/events").check().body["items"]
    return [each for each in items if each["reportingComponent"] == "kube-retain" and reason in (None, each["reason"])]


def event(api, namespace, reason):
    (found,) = wait(lambda: raised(api, namespace, reason), f"the Event {reason}")
    return found


def set_expiry(api, namespace, **from_now):
    (record,) = records(api, namespace)
    record["spec"]["fights"][0]["until"] = f"{datetime.now(UTC) + timedelta(**from_now):%Y-%m-%dT%H:%M:%SZ}"
    api.replace(record)


def time_left(api, namespace):
    ((fight,),) = (record["spec"]["fights"] for record in records(api, namespace))
    return datetime.fromisoformat(fight["until"]) - datetime.now(UTC)


def test_an_ended_fight_is_recorded_counted_and_told(sandbox, namespace, module_webhook):
    api, ended = sandbox.api, metric(module_webhook.client, "fights_total", result="ended")
    sync(api, namespace)
    assert one_round(api, namespace) == "1"
    assert timedelta(minutes=9) < time_left(api, namespace) <= timedelta(minutes=11)
    assert [one_round(api, namespace) for _ in range(3)] == ["5"] * 3

    (record,) = records(api, namespace)
    (fight,) = record["spec"]["fights"]
    assert (fight["path"], fight["deployer"], fight["manager"]) == ("data.a", "argocd-controller", "tuner")
    assert (fight["account"], bool(fight["won"]), round(time_left(api, namespace) / timedelta(1))) == (TUNER, True, 30)
    assert metric(module_webhook.client, "fights_total", result="ended") == ended + 1
    told = event(api, namespace, "FightEnded")
    assert (told["type"], told["count"]) == ("Normal", 1)
    assert told["message"].startswith("tuner took data.a back from argocd-controller")
    assert event(api, namespace, "ValueLost")["message"] == "argocd-controller overwrote data.a, which tuner had set"
    assert "FightEnded" in sandbox.kubectl("describe", "configmap", "settings", "-n", namespace).stdout


@pytest.mark.parametrize("rounds", [1, 2], ids=["taken back too late", "after thirty days"])
def test_a_fight_that_has_expired_keeps_nothing(sandbox, namespace, rounds):
    api = sandbox.api
    sync(api, namespace)
    assert [one_round(api, namespace) for _ in range(rounds)] == ["1", "5"][:rounds]
    set_expiry(api, namespace, seconds=-1)
    wait(lambda: not any("fights" in each["spec"] for each in records(api, namespace)), "the fight to be swept away")

    assert one_round(api, namespace) == "1"


def test_an_apply_that_drops_a_won_field_ends_the_fight_so_that_it_can_be_added_again(sandbox, namespace):
    api = sandbox.api
    sync(api, namespace)
    assert [one_round(api, namespace) for _ in range(2)] == ["1", "5"]
    assert sync(api, namespace, settings() | {"data": {"b": "1"}}) == "5"
    wait(lambda: not any("fights" in each["spec"] for each in records(api, namespace)), "the fight to end", 10)

    assert sync(api, namespace, settings(b="1")) == "1"


def test_a_record_that_has_only_an_expired_fight_is_deleted(sandbox, namespace):
    api = sandbox.api
    sync(api, namespace)
    api.acting_as(TUNER).patch(settings(), {"data": {"b": "1"}}, namespace, manager="tuner")
    api.replace(settings(), namespace, manager="argocd-controller")
    set_expiry(api, namespace, seconds=-1)

    wait(lambda: not records(api, namespace), "the record to go")


def test_audit_mode_reports_a_fight_and_does_not_end_it(sandbox, module_webhook):
    api, namespace = sandbox.api, sandbox.create_namespace("audited-fight")
    module_webhook.register(namespace)
    sync(api, namespace)

    assert [one_round(api, namespace) for _ in range(4)] == ["1"] * 4
    assert metric(module_webhook.client, "fights_total", result="audited") == 3
    assert "Audit mode does not end that" in event(api, namespace, "FightSeen")["message"]
    assert raised(api, namespace, "FightEnded") == []


def test_a_fight_over_a_secret_is_counted_and_its_key_is_not_named(sandbox, namespace, module_webhook):
    api, secret = sandbox.api, settings() | {"kind": "Secret", "data": {"a": "MQ==", "root-password": "MQ=="}}
    tuner = api.acting_as(TUNER)
    for _ in range(3):
        sync(api, namespace, secret)
        cached(api, tuner.patch(secret, {"data": {"root-password": "Mg=="}}, namespace, manager="tuner"))

    assert metric(module_webhook.client, "fights_total", kind="Secret", result="unwinnable") == 2
    assert "took its data back" in event(api, namespace, "FightNotEnded")["message"]
    assert "overwrote its data" in event(api, namespace, "ValueLost")["message"]
    assert "root-password" not in json.dumps(raised(api, namespace))


def test_an_operator_that_insists_gets_its_way(sandbox, namespace):
    api, maker = sandbox.api, sandbox.api.acting_as(MAKER)
    marked = {"metadata": {"labels": {"scanned": "yes"}}}

    def strip():
        reply = maker.patch(settings(), {"metadata": {"labels": None}}, namespace, manager="maker")
        return "labels" in reply.body["metadata"]

    maker.create(settings(), namespace, manager="maker")
    api.acting_as(TUNER).patch(settings(), marked, namespace, manager="tuner")
    assert not strip()
    api.acting_as(TUNER).patch(settings(), marked, namespace, manager="tuner")

    assert [strip() for _ in range(21)] == [True] * 20 + [False]
    assert "maker kept trying to change metadata.labels.scanned" in event(api, namespace, "OperatorInsisted")["message"]


def write_back(api, stale, **how):
    """An update of a copy that is out of date. Admission sees it before the API server compares the versions."""
    assert api.request("PUT", api.url(stale), stale, **how).status == 409


def test_an_operators_conflict_does_not_make_its_account_a_controllers(sandbox, namespace):
    api, maker = sandbox.api, sandbox.api.acting_as(MAKER)

    def mark(value):
        patch = {"metadata": {"labels": {"scanned": value}}}
        return cached(api, api.acting_as(TUNER).patch(settings(), patch, namespace, manager="tuner"))

    def strip():
        return cached(api, maker.patch(settings(), {"metadata": {"labels": None}}, namespace, user_agent="maker/v1"))

    maker.create(settings(), namespace, user_agent="maker/v1")
    stale = mark("yes")
    assert "labels" not in strip()["metadata"]
    write_back(maker, stale, user_agent="maker/v1")
    mark("yes")

    assert strip()["metadata"].get("labels") == {"scanned": "yes"}


@pytest.mark.parametrize("manager", ["kubectl-edit", "scanner", "argocd-controller"])
def test_a_write_that_conflicts_leaves_a_won_fight_and_its_record_as_they_are(sandbox, namespace, manager):
    api = sandbox.api
    stale = api.apply(settings(), namespace, manager="argocd-controller").body
    assert [one_round(api, namespace) for _ in range(2)] == ["1", "5"]
    before = records(api, namespace)
    write_back(api, stale | {"data": {"a": "9"}}, query={"fieldManager": manager})

    assert records(api, namespace) == before
    assert sync(api, namespace) == "5"


def test_a_resource_version_of_0_is_no_conflict(sandbox, namespace):
    api = sandbox.api
    copy = api.apply(settings(), namespace, manager="argocd-controller").body
    copy["metadata"]["resourceVersion"] = "0"
    api.replace(copy | {"data": {"a": "5"}}, manager="tuner")

    assert [record["spec"]["summary"]["holders"] for record in records(api, namespace)] == ["tuner"]


def test_a_write_that_conflicts_raises_no_event_and_is_counted_as_no_loss(sandbox, namespace, module_webhook):
    api, lost = sandbox.api, metric(module_webhook.client, "overwritten_fields_total")
    stale = api.create(settings(name="stale"), namespace, manager="helm").body
    api.create(settings(name="real"), namespace, manager="helm")
    for name in ("stale", "real"):
        cached(api, tune(api.acting_as(TUNER), namespace, name=name))
    write_back(api, stale, query={"fieldManager": "helm"})
    api.replace(settings(name="real"), namespace, manager="helm")

    assert event(api, namespace, "ValueLost")["involvedObject"]["name"] == "real"
    assert metric(module_webhook.client, "overwritten_fields_total") == lost + 1


def test_a_known_tool_cannot_insist(sandbox, namespace):
    api = sandbox.api
    sync(api, namespace)
    assert [one_round(api, namespace) for _ in range(25)] == ["1"] + ["5"] * 24


def test_a_value_that_is_held_back_raises_one_event_however_often(sandbox, namespace, module_webhook):
    api = sandbox.api
    sync(api, namespace, settings(name="pinned"))
    assert [sync(api, namespace, settings("2", "pinned")) for _ in range(5)] == ["1"] * 5

    told = event(api, namespace, "ValueHeldBack")
    assert told["message"].startswith("What argocd-controller sent for data.a was not applied (rules[0]: ")
    assert told["involvedObject"]["uid"] == api.get(settings(name="pinned"), namespace)["metadata"]["uid"]


def test_a_dry_run_raises_no_event(sandbox, namespace):
    api = sandbox.api
    for name in ("dry", "real"):
        api.create(settings(name=name), namespace, manager="helm")
        tune(api.acting_as(TUNER), namespace, name=name)
        api.replace(settings(name=name), namespace, manager="helm", dry_run=name == "dry")

    assert event(api, namespace, "ValueLost")["involvedObject"]["name"] == "real"


def test_a_value_that_is_handed_back_raises_an_event(sandbox, namespace):
    api = sandbox.api
    api.apply(deployment(2), namespace, manager="helm")
    api.create(autoscaler(), namespace)
    scale(api, namespace, 9)
    wait(lambda: api.apply(deployment(2), namespace, manager="helm").warnings, "the count to be kept")
    api.delete(autoscaler(), namespace)

    assert event(api, namespace, "ValueHandedBack")["involvedObject"]["kind"] == "Deployment"
    assert count(api, namespace) == 2
