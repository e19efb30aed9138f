"""`annotate` and `warnMissing` through kube-apiserver, with a webhook that may read ConfigMaps but not Secrets."""

import pytest

from webhook.sandbox import wait

ANNOTATION = "kube-retain.io/dependencies"
POLICY = {"dependencies": {"annotate": True, "warnMissing": True}}


def cron_job(*config_maps, secret=None):
    sources = [{"configMapRef": {"name": name, "optional": name == "maybe"}} for name in config_maps]
    sources += [{"secretRef": {"name": secret}}] if secret else []
    pod = {"restartPolicy": "Never", "containers": [{"name": "c", "image": "c", "envFrom": sources}]}
    spec = {"schedule": "0 0 1 1 *", "suspend": True, "jobTemplate": {"spec": {"template": {"spec": pod}}}}
    return {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "report"}, "spec": spec}


def annotation(reply):
    return reply.body["metadata"].get("annotations", {}).get(ANNOTATION)


def warned(sandbox, namespace, manifest, word):
    """Polled, because on a busy machine a look-up may miss its deadline, and then there is rightly no warning."""

    def attempt():
        warnings = sandbox.api.create(manifest, namespace, manager="helm", dry_run=True).warnings
        return word in " ".join(warnings) and warnings

    return wait(attempt, what=f"a warning of {word}")


@pytest.mark.parametrize(("first", "again"), [("create", "replace"), ("apply", "apply")])
def test_the_annotation_follows_the_manifest(sandbox, namespace, registered_webhook, first, again):
    def deploy(manifest):
        return getattr(sandbox.api, again)(manifest, namespace, manager="helm")

    created = getattr(sandbox.api, first)(cron_job("b", "a", secret="s"), namespace, manager="helm")
    assert annotation(created) == "ConfigMap/a,ConfigMap/b,Secret/s"
    assert deploy(cron_job("b", "a", secret="s")).body["metadata"] == created.body["metadata"]
    assert annotation(deploy(cron_job("c"))) == "ConfigMap/c"
    emptied = deploy(cron_job())
    assert not annotation(emptied)
    assert deploy(cron_job()).body["metadata"] == emptied.body["metadata"]


def test_only_required_and_absent_dependencies_get_a_warning(sandbox, namespace, registered_webhook):
    sandbox.api.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "present"}}, namespace)
    warnings = warned(sandbox, namespace, cron_job("present", "maybe", "gone", secret="db"), "Secret/db")
    assert ["ConfigMap/gone" in warnings[0], "Secret/db" in warnings[1], len(warnings)] == [True, True, 2]


def test_a_forbidden_look_up_claims_nothing(sandbox, namespace):
    sandbox.kubectl("-n", namespace, "create", "serviceaccount", "hook")
    sandbox.kubectl("-n", namespace, "create", "role", "hook", "--verb=get", "--resource=configmaps")
    sandbox.kubectl(
        "-n", namespace, "create", "rolebinding", "hook", "--role=hook", f"--serviceaccount={namespace}:hook"
    )
    kubeconfig = sandbox.kubeconfig_for(sandbox.token_for(namespace, "hook"))
    with sandbox.start_webhook(policy=POLICY, kubeconfig=kubeconfig) as limited:
        limited.register(namespace)
        (warning,) = warned(sandbox, namespace, cron_job("gone", secret="db"), "ConfigMap/gone")
    assert "Secret" not in warning


def test_without_cluster_access_a_write_is_annotated_and_gets_no_warning(sandbox, namespace):
    with sandbox.start_webhook(policy=POLICY, kubeconfig=False) as blind:
        blind.register(namespace)
        reply = sandbox.api.create(cron_job("gone"), namespace, manager="helm")
    assert (annotation(reply), list(reply.warnings)) == ("ConfigMap/gone", [])
