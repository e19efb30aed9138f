import copy

import pytest

from webhook.core.dependencies import annotation_value, get_dependencies
from webhook.core.dependencies.references import references_of
from webhook.core.yamltext import load_value

POD_SPEC = load_value("""
serviceAccountName: runner
imagePullSecrets: [{name: pull}, {name: pull}]
initContainers: [{envFrom: [{configMapRef: {name: init-env}}, {secretRef: {name: init-env}}]}]
containers:
  - env:
      - {name: A, valueFrom: {configMapKeyRef: {name: key}}}
      - {name: B, valueFrom: {secretKeyRef: {name: key}}}
      - {name: C, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
ephemeralContainers: [{envFrom: [{secretRef: {name: debug}}]}]
volumes:
  - {configMap: {name: volume}}
  - {secret: {secretName: volume}}
  - {projected: {sources: [{configMap: {name: projected}}, {secret: {name: projected}}]}}
  - {persistentVolumeClaim: {claimName: data}}
  - {azureFile: {secretName: azure}}
  - {cephfs: {secretRef: {name: cephfs}}}
  - {cinder: {secretRef: {name: cinder}}}
  - {csi: {nodePublishSecretRef: {name: csi}}}
  - {flexVolume: {secretRef: {name: flex}}}
  - {iscsi: {secretRef: {name: iscsi}}}
  - {rbd: {secretRef: {name: rbd}}}
  - {scaleIO: {secretRef: {name: scaleio}}}
  - {storageos: {secretRef: {name: storageos}}}
  - {emptyDir: {}}
""")
SECRETS = "azure cephfs cinder csi debug flex init-env iscsi key projected pull rbd scaleio storageos volume"
EVERYTHING = [
    *(f"ConfigMap/{name}" for name in ("init-env", "key", "projected", "volume")),
    "PersistentVolumeClaim/data",
    *(f"Secret/{name}" for name in SECRETS.split()),
    "ServiceAccount/runner",
]
TEMPLATED = {"template": {"spec": POD_SPEC}}


def pod(**spec):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop"}, "spec": spec}


@pytest.mark.parametrize(
    ("api_version", "kind", "spec"),
    [
        ("v1", "Pod", POD_SPEC),
        *(("apps/v1", kind, TEMPLATED) for kind in ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet")),
        ("batch/v1", "Job", TEMPLATED),
        ("batch/v1", "CronJob", {"jobTemplate": {"spec": TEMPLATED}}),
        ("batch/v1beta1", "CronJob", {"jobTemplate": {"spec": TEMPLATED}}),
    ],
)
def test_every_reference_of_every_workload_is_found(api_version, kind, spec):
    assert annotation_value({"apiVersion": api_version, "kind": kind, "spec": spec}) == ",".join(EVERYTHING)


def test_an_ingress_depends_on_its_tls_secrets():
    tls = [{"secretName": "b"}, {"hosts": ["default-certificate"]}, {"secretName": "a"}]
    ingress = {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "spec": {"tls": tls}}
    assert annotation_value(ingress) == "Secret/a,Secret/b"


def test_a_dependency_is_in_the_namespace_of_its_object():
    expected = {"apiVersion": "v1", "kind": "ServiceAccount", "namespace": "shop", "name": "old"}
    assert get_dependencies(pod(serviceAccount="old")) == [expected]


def test_the_default_account_is_no_dependency():
    assert annotation_value(pod(serviceAccountName="default")) == ""


def test_a_kind_of_another_group_has_none():
    job = {"apiVersion": "batch.volcano.sh/v1alpha1", "kind": "Job", "spec": TEMPLATED}
    assert (annotation_value(job), get_dependencies(job)) == (None, [])


def test_the_claims_of_claim_templates_are_left_out():
    claims = {"data": "placeholder", "alias": "data", "shared": "shared"}
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": claim}} for name, claim in claims.items()]
    spec = {"volumeClaimTemplates": [{"metadata": {"name": "data"}}], "template": {"spec": {"volumes": volumes}}}
    assert (
        annotation_value({"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": spec})
        == "PersistentVolumeClaim/shared"
    )


def test_a_dependency_is_required_if_any_use_of_it_is():
    uses = [("both", True), ("both", False), ("both", True), ("maybe", True)]
    obj = pod(volumes=[{"configMap": {"name": name, "optional": optional}} for name, optional in uses])
    assert references_of(obj) == [("ConfigMap", "both", True), ("ConfigMap", "maybe", False)]


def test_the_annotation_holds_only_possible_names():
    assert annotation_value(pod(imagePullSecrets=[{"name": "a,Secret/b"}, {"name": "c"}])) == "Secret/c"


def slots(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(child, dict | list):
            yield from slots(child)


@pytest.mark.parametrize("odd", [None, 1, True, "", [], {}, [None], [[]], {"name": {}}])
def test_a_wrong_type_anywhere_finds_nothing_new(odd):
    obj = copy.deepcopy({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {}, "spec": TEMPLATED})
    obj["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "claim"}}]
    for parent, key in list(slots(obj)):
        original, parent[key] = parent[key], odd
        assert {f"{each['kind']}/{each['name']}" for each in get_dependencies(obj)} <= set(EVERYTHING)
        parent[key] = original
