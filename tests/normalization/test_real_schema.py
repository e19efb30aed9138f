"""With the field sets and the OpenAPI documents of a real API server."""

from webhook.core import normalize


def deployment(*containers, replicas):
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": list(containers)}}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}


def test_trusted_fields_inside_keyed_lists_go(sandbox, namespace):
    web = {"name": "web", "image": "web:1", "ports": [{"containerPort": 80, "name": "http"}]}
    web["resources"] = {"requests": {"cpu": 1}}
    sandbox.api.create(deployment(web, replicas=1), namespace, manager="helm")
    tuned = {"/replicas": 4, "/template/spec/containers/0/resources/requests/cpu": "2"}
    tuned["/template/spec/containers/0/ports/0/name"] = "tuned"
    patch = [{"op": "replace", "path": f"/spec{path}", "value": value} for path, value in tuned.items()]
    config = deployment({"name": "proxy", "image": "proxy:1"}, web | {"image": "web:2"}, replicas=1)
    live = sandbox.api.patch(config, patch, namespace, manager="tuner").body
    document = sandbox.api.request("GET", "/openapi/v3/apis/apps/v1").check().body

    new_live, new_config = normalize(live, config, ["tuner"], document)

    assert "replicas" not in new_live["spec"] | new_config["spec"]
    assert new_config["spec"]["template"]["spec"]["containers"][1] == {
        "name": "web",
        "image": "web:2",
        "ports": [{"containerPort": 80}],
        "resources": {"requests": {}},
    }
    assert new_live["spec"]["template"]["spec"]["containers"][0]["ports"] == [{"containerPort": 80, "protocol": "TCP"}]


def test_an_atomic_selector_goes_whole(sandbox, namespace):
    spec = {"selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": "http"}]}
    config = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec}
    sandbox.api.create(config, namespace, manager="helm")
    live = sandbox.api.patch(config, {"spec": {"selector": {"hash": "1"}}}, namespace, manager="flagger").body
    document = sandbox.api.request("GET", "/openapi/v3/api/v1").check().body

    assert ["selector" in each["spec"] for each in normalize(live, config, ["flagger"], document)] == [False, False]
    assert ["selector" in each["spec"] for each in normalize(live, config, ["flagger"])] == [True, True]
