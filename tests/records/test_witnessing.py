"""Takeovers and deploys through a real API server, with the records that they leave."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.control_plane import cached
from tests.support.objects import install_custom_kinds
from tests.support.records import TUNED, account, autoscaler, count, deployment, records, scale, settings, tune
from tests.support.reviews import admission_review
from tests.support.serving import metric
from webhook.sandbox import wait
from webhook.sandbox.webhook_server import NAMESPACE

POLICY = {
    "rules": [
        *TUNED["rules"],
        {"kind": "ConfigMap", "name": "many", "jqPathExpressions": [".data[]"], "when": "unchanged"},
        {
            "group": "rbac.authorization.k8s.io",
            "kind": "ClusterRole",
            "jsonPointers": ["/metadata/labels/tier"],
            "when": "unchanged",
        },
    ]
}
CANARY = {
    "apiVersion": "flagger.app/v1beta1",
    "kind": "Canary",
    "metadata": {"name": "web"},
    "spec": {"targetRef": {"kind": "Deployment", "name": "web"}},
}
SLEEP = {
    "apiVersion": "kube-green.com/v1alpha1",
    "kind": "SleepInfo",
    "metadata": {"name": "night"},
    "spec": {"sleepAt": "20:00", "wakeUpAt": "08:00"},
}


def deploy(api, namespace, a="1", **how):
    return api.apply(settings(a, **how), namespace, manager="helm").body["data"]["a"]


@pytest.mark.usefixtures("registered_webhook")
class TestRegistered:
    def test_a_dry_run_writes_nothing(self, sandbox, namespace):
        api = sandbox.api
        deploy(api, namespace)
        tune(api, namespace, dry_run=True)
        assert records(api, namespace) == []
        tune(api, namespace)
        (before,) = records(api, namespace)
        for value, expected in (("1", "5"), ("2", "2"), ("5", "5")):
            assert api.replace(settings(value), namespace, manager="helm", dry_run=True).body["data"]["a"] == expected
        assert records(api, namespace) == [before]

    @pytest.mark.parametrize("verb", ["apply", "replace"])
    @pytest.mark.parametrize(("manager", "is_a_write"), [("argocd-controller", True), ("kustomize-controller", False)])
    def test_only_argo_cds_sync_that_notes_a_base_is_a_write(self, sandbox, namespace, verb, manager, is_a_write):
        """Argo CD would otherwise go on using the diff that led to it."""
        api, manifest = sandbox.api, settings(b="1")
        manifest["metadata"]["annotations"] = {"argocd.argoproj.io/tracking-id": "app"}
        (api.apply if verb == "apply" else api.create)(manifest, namespace, manager=manager)
        taken = cached(api, tune(api, namespace))
        api.delete(*records(api, namespace))

        def sync(**how):
            return getattr(api, verb)(manifest, namespace, manager=manager, **how).body

        wait(lambda: sync(dry_run=True)["data"]["a"] == "1", "the server to miss the record")
        first, second = sync(), sync()
        assert first == second
        assert (first["metadata"].pop("resourceVersion") != taken["metadata"].pop("resourceVersion")) == is_a_write
        for obj in (first, taken):
            obj["metadata"]["managedFields"].sort(key=lambda entry: entry["manager"])
        assert first == taken

    def test_takeovers_at_the_same_time_are_all_noted(self, sandbox, namespace):
        api, manifest = sandbox.api, settings(name="many", b="1", c="1")
        api.apply(manifest, namespace, manager="helm")
        with ThreadPoolExecutor() as pool:
            list(
                pool.map(
                    lambda key: api.patch(manifest, {"data": {key: "5"}}, namespace, manager=f"tuner-{key}"), "abc"
                )
            )
        assert api.apply(manifest, namespace, manager="helm").body["data"] == dict.fromkeys("abc", "5")

    def test_a_deploy_that_is_first_tried_on_a_stale_cache_leaves_the_record(self, sandbox, namespace, module_webhook):
        api = sandbox.api
        stale = api.apply(settings(), namespace, manager="helm").body
        tune(api, namespace)
        resource = {"group": "", "version": "v1", "resource": "configmaps"}
        attempt = admission_review(stale, stale, "helm", namespace=namespace, name="settings", resource=resource)
        module_webhook.client.request("POST", "/", attempt).check()
        assert deploy(api, namespace, "2") == "2"

    def test_an_edit_to_the_value_that_a_stale_cache_still_has_arrives(self, sandbox, namespace, module_webhook):
        api = sandbox.api
        deploy(api, namespace)
        stale = tune(api, namespace).body
        api.patch(settings(), {"data": {"a": "7"}}, namespace, manager="scanner")
        resource = {"group": "", "version": "v1", "resource": "configmaps"}
        attempt = admission_review(
            settings("5"), stale, "helm", namespace=namespace, name="settings", resource=resource
        )
        module_webhook.client.request("POST", "/", attempt).check()
        assert deploy(api, namespace, "5") == "5"

    def test_a_count_that_last_applied_vouched_for_stays_under_the_next_tool(self, sandbox, namespace):
        api = sandbox.api
        sandbox.kubectl("apply", "-n", namespace, "-f", "-", stdin=deployment(2))
        scale(api, namespace, 9, "cluster-proportional-autoscaler")
        sandbox.kubectl("delete", "fieldrecords", "--all", "-n", namespace)
        wait(lambda: not records(api, namespace), "the record to go")
        applied_at = api.get(deployment(2), namespace)["metadata"]["creationTimestamp"]
        wait(lambda: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()) > applied_at, "a later second")
        for _ in range(2):
            assert api.apply(deployment(2), namespace, manager="helm").body["spec"]["replicas"] == 9

    def test_a_record_reads_well_and_goes_with_its_object(self, sandbox, namespace):
        api = sandbox.api
        api.create(deployment(2), namespace, manager="helm")
        api.create(autoscaler(), namespace)
        scale(api, namespace, 9)
        head, row = sandbox.kubectl("get", "fieldrecords", "-n", namespace).stdout.splitlines()
        assert head.split() == ["NAME", "KIND", "OBJECT", "FIELDS", "HOLDERS", "AGE"]
        assert row.split()[1:5] == ["Deployment", "web", "spec.replicas", "kube-controller-manager"]
        api.delete(deployment(2), namespace)
        wait(lambda: not records(api, namespace), "the garbage collector", 90)  # it looks for new kinds every 30 s

    def test_without_its_record_the_manifest_wins(self, sandbox, namespace):
        api = sandbox.api
        api.create(deployment(2), namespace, manager="helm")
        scale(api, namespace, 9, "cluster-proportional-autoscaler")
        assert api.replace(deployment(2), namespace, manager="helm").body["spec"]["replicas"] == 9
        api.delete(*records(api, namespace))
        wait(lambda: api.replace(deployment(2), namespace, manager="helm").body["spec"]["replicas"] == 2, "the count")

    @pytest.mark.parametrize("garbage", [{"fields": [{"keys": ["?"], "declared": 7}]}, {"fields": [{}], "keyId": ""}])
    def test_a_garbled_record_is_counted_and_the_manifest_wins(self, sandbox, namespace, module_webhook, garbage):
        api, faults = sandbox.api, metric(module_webhook.client, "record_faults_total")
        api.create(deployment(2), namespace, manager="helm")
        scale(api, namespace, 9, "cluster-proportional-autoscaler")
        api.patch(*records(api, namespace), {"spec": garbage})
        wait(lambda: api.replace(deployment(2), namespace, manager="helm").body["spec"]["replicas"] == 2, "the count")
        assert metric(module_webhook.client, "record_faults_total") > faults

    def held_back(self, api, namespace):
        api.create(deployment(2), namespace, manager="helm")
        api.create(autoscaler(), namespace)
        scale(api, namespace, 9)
        assert api.replace(deployment(2), namespace, manager="helm").body["spec"]["replicas"] == 9

    def test_a_count_is_handed_back_when_the_release_drops_its_autoscaler(self, sandbox, namespace):
        self.held_back(sandbox.api, namespace)
        scale(sandbox.api, namespace, 11)
        sandbox.api.delete(autoscaler(), namespace)
        wait(lambda: count(sandbox.api, namespace) == 2, "the manifest's count")

    @pytest.mark.parametrize("editor", ["helm", "kubectl"])
    def test_nothing_is_handed_back_over_a_later_edit(self, sandbox, namespace, editor):
        api = sandbox.api
        self.held_back(api, namespace)
        api.replace(deployment(6), namespace, manager=editor) if editor == "helm" else scale(api, namespace, 6, editor)
        api.delete(autoscaler(), namespace)
        wait(lambda: not any("withheld" in each["spec"] for each in records(api, namespace)), "the item to go")
        assert count(api, namespace) == 6

    def test_a_count_is_handed_back_when_its_autoscaler_turns_to_another_workload(self, sandbox, namespace):
        self.held_back(sandbox.api, namespace)
        sandbox.api.replace(autoscaler(target="other"), namespace)
        wait(lambda: count(sandbox.api, namespace) == 2, "the manifest's count")

    @pytest.mark.parametrize(("before", "by_hand"), [(9, 0), (0, 5)])
    def test_a_persons_count_that_has_no_owner_ends_the_hand_back(self, sandbox, namespace, before, by_hand):
        api = sandbox.api
        self.held_back(api, namespace)
        scale(api, namespace, before)
        scale(api, namespace, by_hand, "kubectl-patch")
        assert ["withheld" in each["spec"] for each in records(api, namespace)] == [False]

    def test_a_patch_that_comes_to_leave_the_count_alone_ends_the_hand_back(self, sandbox, namespace):
        api = sandbox.api
        self.held_back(api, namespace)
        api.patch(deployment(9), {"spec": {"replicas": 9, "minReadySeconds": 1}}, namespace, manager="helm")
        assert ["withheld" in each["spec"] for each in records(api, namespace)] == [False]

    def test_a_client_side_apply_that_adopts_the_count_ends_the_hand_back(self, sandbox, namespace):
        api = sandbox.api
        sandbox.kubectl("apply", "-n", namespace, "-f", "-", stdin=deployment(2))
        api.create(autoscaler(), namespace)
        scale(api, namespace, 9)
        for replicas, is_withheld in ((2, True), (9, False)):
            sandbox.kubectl("apply", "-n", namespace, "-f", "-", stdin=deployment(replicas))
            assert any("withheld" in each["spec"] for each in records(api, namespace)) == is_withheld

    def asleep(self, sandbox, namespace, manager, *others):
        api = sandbox.api
        install_custom_kinds(sandbox, [{key: each[key] for key in ("apiVersion", "kind")} for each in (CANARY, SLEEP)])
        for each in (deployment(2), *others):
            api.create(each, namespace, manager="helm")
        api.patch(deployment(2), {"spec": {"replicas": 0}}, namespace, manager=manager)

        def is_kept():
            return api.replace(deployment(2), namespace, manager="helm", dry_run=True).body["spec"]["replicas"] == 0

        wait(is_kept, "the watch")
        assert api.replace(deployment(2), namespace, manager="helm").body["spec"]["replicas"] == 0

    @pytest.mark.parametrize(
        ("manager", "others", "change"),
        [
            ("flagger", [CANARY, autoscaler()], None),
            ("flagger", [CANARY], {"targetRef": {"name": "other"}}),
            ("kube-green", [SLEEP], {"excludeRef": [{"name": "web"}]}),
            ("kube-green", [SLEEP, SLEEP | {"metadata": {"name": "b"}, "spec": {"suspendDeployments": False}}], None),
        ],
        ids=["its autoscaler stays", "another target", "excluded", "an unrelated one stays"],
    )
    def test_a_workload_is_not_left_at_zero_by_what_will_not_wake_it(self, sandbox, namespace, manager, others, change):
        api = sandbox.api
        self.asleep(sandbox, namespace, manager, *others)
        api.patch(others[0], {"spec": change}, namespace) if change else api.delete(others[0], namespace)
        wait(lambda: count(api, namespace) == 2, "the manifest's count")

    def test_an_apply_owns_what_is_handed_back_to_it(self, sandbox, namespace):
        api = sandbox.api
        install_custom_kinds(sandbox, [{key: CANARY[key] for key in ("apiVersion", "kind")}])
        spec = {"selector": {"app": "web"}, "ports": [{"port": 80}]}
        service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec}
        api.create(CANARY, namespace)
        api.apply(service, namespace, manager="helm")
        api.patch(service, {"spec": {"selector": {"app": "primary"}}}, namespace, manager="flagger")
        assert api.apply(service, namespace, manager="helm").body["spec"]["selector"] == {"app": "primary"}
        api.delete(CANARY, namespace)

        def owners():
            entries = api.get(service, namespace)["metadata"]["managedFields"]
            return [(e["manager"], e["operation"]) for e in entries if "f:selector" in e["fieldsV1"].get("f:spec", {})]

        wait(lambda: owners() == [("helm", "Apply")], "the selector to be the apply's")
        assert api.get(service, namespace)["spec"]["selector"] == {"app": "web"}

    def test_a_count_is_handed_back_when_its_holder_is_uninstalled(self, sandbox, namespace):
        api = sandbox.api
        uid = api.create(account("holder"), namespace).body["metadata"]["uid"]
        holder = api.acting_as(f"system:serviceaccount:{namespace}:holder", uid=uid)
        api.create(deployment(2), namespace, manager="helm")
        scale(holder, namespace, 9, "cluster-proportional-autoscaler")
        assert api.replace(deployment(2), namespace, manager="helm").body["spec"]["replicas"] == 9
        api.delete(account("holder"), namespace)
        wait(lambda: count(api, namespace) == 2, "the manifest's count")


def test_the_record_of_an_object_with_no_namespace_is_in_ours(sandbox, namespace, module_webhook):
    api, mark = sandbox.api, {"of": namespace}
    metadata = {"name": namespace, "labels": mark | {"tier": "1"}}
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": metadata}
    module_webhook.register(objectSelector={"matchLabels": mark})
    try:
        api.apply(role, manager="helm")
        api.patch(role, {"metadata": {"labels": {"tier": "5"}}}, manager="tuner")
        assert api.apply(role, manager="helm").body["metadata"]["labels"]["tier"] == "5"
    finally:
        module_webhook.unregister()
    assert namespace in [each["metadata"]["ownerReferences"][0]["name"] for each in records(api, NAMESPACE)]
