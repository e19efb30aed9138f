from concurrent.futures import ThreadPoolExecutor

from webhook.sandbox import RefusedError, wait

WRITERS = 4
ROUNDS = 20
CONFIGMAP = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "shared"}, "data": {"count": "0"}}


def unless_conflict(write):
    def attempt():
        try:
            return write()
        except RefusedError as error:
            if error.reply.status != 409:
                raise

    return wait(attempt, "a write to meet no conflict", seconds=300)


def race(sandbox, namespace, deploy):
    """Runs deployers beside controllers that each add labels and finalizers, and checks that all of those are there."""
    api = sandbox.api

    def control(controller):
        for turn in range(ROUNDS):
            key = f"other.test/{controller}-{turn}"
            patch = {"metadata": {"labels": {key: "x"}, "finalizers": [key]}}
            how = {"manager": f"operator-{controller}", "content_type": "application/strategic-merge-patch+json"}
            api.patch(CONFIGMAP, patch, namespace, **how)

    with sandbox.start_webhook() as webhook, ThreadPoolExecutor(2 * WRITERS) as pool:
        webhook.register(namespace)
        api.create(CONFIGMAP, namespace, manager="helm")
        running = [pool.submit(control, number) for number in range(WRITERS)]
        running += [pool.submit(lambda: [deploy(turn) for turn in range(ROUNDS)]) for _ in range(WRITERS)]
        for future in running:
            future.result()

    stored = api.get(CONFIGMAP, namespace)
    added = {f"other.test/{controller}-{turn}" for controller in range(WRITERS) for turn in range(ROUNDS)}
    assert set(stored["metadata"]["labels"]) == set(stored["metadata"]["finalizers"]) == added
    return stored


def test_deployers_that_send_a_version_lose_no_update(sandbox, namespace):
    def increment():
        live = sandbox.api.get(CONFIGMAP, namespace)
        metadata = {"name": "shared", "resourceVersion": live["metadata"]["resourceVersion"]}
        manifest = CONFIGMAP | {"metadata": metadata, "data": {"count": str(int(live["data"]["count"]) + 1)}}
        return sandbox.api.replace(manifest, namespace, manager="helm")

    stored = race(sandbox, namespace, lambda _: unless_conflict(increment))

    assert stored["data"]["count"] == str(WRITERS * ROUNDS)


def test_deployers_that_send_no_version_meet_no_conflict_and_drop_nothing(sandbox, namespace):
    def deploy(turn):
        sandbox.api.replace(CONFIGMAP | {"data": {"count": str(turn)}}, namespace, manager="helm")

    assert race(sandbox, namespace, deploy)["data"]["count"] == str(ROUNDS - 1)
