from webhook.core.dependencies import find_missing
from webhook.core.errors import LookupFailedError


class Cluster:
    def __init__(self, present=(), forbidden=()):
        self.present, self.forbidden, self.asked = present, forbidden, []

    def exists(self, api_version, kind, namespace, name):
        self.asked.append(f"{api_version} {namespace} {kind}/{name}")
        if kind in self.forbidden:
            raise LookupFailedError("forbidden")
        return name in self.present


def pod(secrets=(), **spec):
    return {"apiVersion": "v1", "kind": "Pod", "spec": {"imagePullSecrets": [{"name": n} for n in secrets], **spec}}


def test_only_required_dependencies_are_looked_up_and_only_absent_ones_are_named():
    cluster = Cluster(present=["here"])
    missing = find_missing(
        pod(["gone", "here"], volumes=[{"configMap": {"name": "m", "optional": True}}]), "shop", cluster
    )
    assert missing.warnings == ["Secret/gone is required, but does not exist in namespace shop"]
    assert cluster.asked == ["v1 shop Secret/gone", "v1 shop Secret/here"]
    assert missing.failures == []


def test_a_forbidden_kind_is_asked_for_once_and_gives_no_warning():
    cluster = Cluster(forbidden=["Secret"])
    missing = find_missing(pod([f"s{n}" for n in range(99)], serviceAccountName="runner"), "shop", cluster)
    assert missing.warnings == ["ServiceAccount/runner is required, but does not exist in namespace shop"]
    assert missing.failures == ["Secret/s0: forbidden"]
    assert len(cluster.asked) == 2


def test_look_ups_are_bounded_in_number():
    cluster = Cluster()
    missing = find_missing(pod([f"s{n}" for n in range(1000)]), "shop", cluster)
    assert len(cluster.asked) == len(missing.warnings) == 32
    assert missing.failures == ["only the first 32 dependencies were checked"]


def test_an_impossible_name_never_reaches_the_cluster():
    cluster = Cluster()
    missing = find_missing(pod(["${SECRET}\n"]), "shop", cluster)
    assert missing.warnings == ["Secret '${SECRET}\\n' is required, but no object can have that name"]
    assert cluster.asked == []


def test_without_a_cluster_nothing_is_claimed():
    assert find_missing(pod(["gone"]), "shop", None).warnings == []
