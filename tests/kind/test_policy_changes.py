from tests.support.kind import PATIENCE, Overwritten, is_ready
from webhook.sandbox import wait


def restarts(pod):
    return sum(status["restartCount"] for status in pod["status"].get("containerStatuses", []))


def test_helm_upgrade_changes_the_policy_in_the_api_server_and_in_the_pods(cluster, namespace):
    cluster.install()
    target = Overwritten(cluster, namespace)
    assert not target.is_kept(manager="our-pipeline")
    cluster.install(policy={"deployers": {"managers": ["our-*"]}})
    assert target.is_kept(manager="our-pipeline")


def test_a_bad_policy_stops_the_new_pod_while_the_old_ones_serve_and_can_restart(cluster, namespace):
    cluster.install(timeoutSeconds=30)
    target = Overwritten(cluster, namespace)
    old = {pod["metadata"]["name"] for pod in cluster.pods()}

    def pods(names):
        return [pod for pod in cluster.pods() if pod["metadata"]["name"] in names]

    def failed():
        return [pod for pod in cluster.pods() if pod["metadata"]["name"] not in old and restarts(pod)]

    cluster.upgrade(timeoutSeconds=30, policy={"rules": [{"kind": "ConfigMap", "jsonPointers": ["no-slash"]}]})
    (new,) = wait(failed, "the new pod to fail", PATIENCE)
    assert not is_ready(new)
    logs = ("logs", new["metadata"]["name"])
    wait(lambda: "rules[0].jsonPointers[0]" in cluster.kubectl(*logs, check=False).stdout, "the reason in its log")
    assert [is_ready(pod) for pod in pods(old)] == [True, True]
    assert target.is_kept()

    for name in old:
        cluster.kubectl("exec", name, "--", "python", "-c", "import os; os.kill(1, 15)", check=False)
    wait(lambda: all(restarts(pod) and is_ready(pod) for pod in pods(old)), "the old pods to restart", PATIENCE)
    wait(target.is_kept, "the old pods to serve again")

    cluster.helm("rollback", "kube-retain")
    cluster.finish_rollout()
    assert {pod["metadata"]["name"] for pod in cluster.pods()} == old
