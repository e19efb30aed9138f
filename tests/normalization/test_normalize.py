import copy

import pytest

from webhook.core import InvalidInputError, normalize

PORT = {"port": {"type": "integer"}, "protocol": {"type": "string", "default": "TCP"}, "size": {"type": "integer"}}
PORTS = {"type": "array", "items": {"type": "object", "properties": PORT}}
KEYED = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["protocol", "port"]}
OWNS_SIZE = {"f:ports": {'k:{"port":80,"protocol":"TCP"}': {"f:size": {}}}}


def thing(spec, **owners):
    entries = [
        {"manager": name, "operation": "Update", "fieldsV1": {"f:spec": owned}} for name, owned in owners.items()
    ]
    return {"apiVersion": "x.test/v1", "kind": "Thing", "metadata": {"managedFields": entries}, "spec": spec}


def schema(**fields):
    return {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}


def specs(live, config, owned, schema=None):
    return tuple(each["spec"] for each in normalize(thing(live, tuner=owned), thing(config), ["tuner"], schema))


def test_a_field_goes_only_if_it_is_trusted_and_differs():
    live = thing({"a": 1, "b": 1, "c": 1, "d": 1}, tuner={"f:a": {}, "f:b": {}, "f:d": {}}, helm={"f:c": {}})
    new_live, config = normalize(live, thing({"a": 2, "b": 1, "c": 2}), ["tuner"])
    assert (new_live["spec"], config["spec"]) == ({"b": 1, "c": 1, "d": 1}, {"b": 1, "c": 2})
    assert new_live["metadata"] == live["metadata"]


def test_every_trusted_manager_counts_and_globs_match():
    live = thing({"a": 1, "b": 1}, one={"f:a": {}}, sizer_7f={"f:b": {}})
    assert [each["spec"] for each in normalize(live, thing({"a": 2, "b": 2}), ["one", "sizer*"])] == [{}, {}]


@pytest.mark.parametrize("arguments", [({}, {}, []), ({}, {}, None), (None, {}, ["a"]), ({}, None, ["a"])])
def test_no_managers_or_no_object_gives_none(arguments):
    assert normalize(*arguments) is None


@pytest.mark.parametrize("managers", [["tuner"], ["nobody"]])
def test_the_results_share_nothing_with_the_inputs(managers):
    inputs = thing({"a": 1, "list": [{}]}, tuner={"f:a": {}}), thing({"a": 2, "list": [{}]})
    before = copy.deepcopy(inputs)
    for result in normalize(*inputs, managers):
        result["spec"]["list"][0]["new"] = 1
    assert inputs == before


def test_true_is_not_one_but_one_is_one_point_zero():
    owned = {"f:a": {}, "f:b": {}, "f:c": {}}
    assert specs({"a": True, "b": 1, "c": [0]}, {"a": 1, "b": 1.0, "c": [False]}, owned) == ({"b": 1}, {"b": 1})


def test_without_a_schema_lists_are_atomic():
    live, config = {"ports": [{"port": 80, "protocol": "TCP", "size": 9}]}, {"ports": [{"port": 80, "size": 1}]}
    assert specs(live, config, OWNS_SIZE) == (live, config)
    assert specs(live, config, {"f:ports": {}}) == ({}, {})


def test_owning_a_map_is_not_owning_its_keys_unless_it_is_atomic():
    live, config, owned = {"m": {"a": "1"}}, {"m": {"a": "2"}}, {"f:m": {}}
    assert specs(live, config, owned) == (live, config)
    assert specs(live, config, owned, schema(m={"type": "object", "x-kubernetes-map-type": "atomic"})) == ({}, {})


def test_items_are_paired_by_key_with_its_default():
    udp = {"port": 80, "protocol": "UDP"}
    live = {"ports": [{"port": 80, "protocol": "TCP", "size": 9}, {**udp, "size": 9}]}
    config = {"ports": [{**udp, "size": 1}, {"port": 80, "size": 1}]}
    assert specs(live, config, OWNS_SIZE, schema(ports=PORTS | KEYED)) == (
        {"ports": [{"port": 80, "protocol": "TCP"}, {**udp, "size": 9}]},
        {"ports": [{**udp, "size": 1}, {"port": 80}]},
    )


def test_an_atomic_item_goes_whole():
    ports = PORTS | KEYED | {"items": PORTS["items"] | {"x-kubernetes-map-type": "atomic"}}
    owned = {"f:ports": {'k:{ "protocol": "TCP", "port": 80 }': {}}}
    live, config = ({"ports": [{"port": 80, "size": size}, {"port": 81}]} for size in (9, 1))
    assert specs(live, config, owned, schema(ports=ports)) == ({"ports": [{"port": 81}]},) * 2


@pytest.mark.parametrize(("list_type", "is_keyed"), [({}, True), ({"x-kubernetes-list-type": "atomic"}, False)])
def test_the_list_type_wins_over_the_patch_merge_key(list_type, is_keyed):
    ports = PORTS | {"x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "port"} | list_type
    live, config = ({"ports": [{"port": 80, "size": size}]} for size in (9, 1))
    result = specs(live, config, {"f:ports": {'k:{"port":80}': {"f:size": {}}}}, schema(ports=ports))
    assert result == (({"ports": [{"port": 80}]},) * 2 if is_keyed else (live, config))


def test_items_with_the_same_key_stay_and_the_rest_is_normalized():
    ports = [{"port": 80, "size": 9}, {"port": 80, "size": 8}]
    live, config = {"ports": ports, "a": 1}, {"ports": [{"port": 80, "size": 1}], "a": 2}
    result = specs(live, config, OWNS_SIZE | {"f:a": {}}, schema(ports=PORTS | KEYED, a={}))
    assert result == ({"ports": ports}, {"ports": config["ports"]})


def test_references_are_followed_also_in_a_circle():
    spec = {"allOf": [{"$ref": "#/components/schemas/Spec"}]}
    document = {
        "components": {
            "schemas": {
                "Thing": {
                    "properties": {"spec": spec},
                    "x-kubernetes-group-version-kind": [{"group": "x.test", "version": "v1", "kind": "Thing"}],
                },
                "Spec": {**spec, "properties": {"ports": {"$ref": "#/components/schemas/Ports"}, "next": spec}},
                "Ports": PORTS | KEYED,
            }
        }
    }
    live, config = ({"next": {"ports": [{"port": 80, "size": size}]}} for size in (9, 1))
    assert specs(live, config, {"f:next": OWNS_SIZE}, document) == ({"next": {"ports": [{"port": 80}]}},) * 2


@pytest.mark.parametrize("misfit", [{"a": "two"}, {"a": True}, {"typo": 1}, {"ports": {}}, {"ports": ["80"]}])
def test_objects_that_do_not_fit_the_schema_come_back_unchanged(misfit):
    fields = schema(a={"type": "integer"}, ports=PORTS | KEYED)
    assert specs({"a": 1}, {"a": 2}, {"f:a": {}}, fields) == ({}, {})
    assert specs({"a": 1}, {"a": 2} | misfit, {"f:a": {}}, fields) == ({"a": 1}, {"a": 2} | misfit)


@pytest.mark.parametrize("malformed", ["text", {"f:a": 1}, {"a": {}}, {"f:gone": {"k:{": {}}}, {"k:[1]": {}}])
def test_a_malformed_field_set_names_its_manager_if_that_is_trusted(malformed):
    live = thing({"a": 1}, tuner=malformed, other={"f:a": {}})
    with pytest.raises(InvalidInputError, match="manager 'tuner' is malformed"):
        normalize(live, thing({"a": 2}), ["tuner"])
    assert normalize(live, thing({"a": 2}), ["other"])[0]["spec"] == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], {}, ["a"]), "live must be a dict"),
        (({}, {}, "tuner"), "a list of names"),
        (({}, {}, ["a"], {"$ref": "#/components/schemas/Thing"}), "pass the whole OpenAPI document"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(InvalidInputError, match=message):
        normalize(*arguments)
