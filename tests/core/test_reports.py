from tests.support.reviews import labelled_overwrite, patch_of, policy, result_of
from webhook.core import review


def test_a_kept_field_is_named_with_its_rule_and_owner_but_not_its_value():
    response = review(labelled_overwrite({"other.test/team": "blue", "tier": "front"}))["response"]

    paths = 'metadata.labels["other.test/team"], metadata.labels.tier'
    told = f"{paths} (metadata: no deployer declared it; owned by operator)"
    assert response["warnings"] == [f"kube-retain: ConfigMap/web: kept {told}"]
    assert response["auditAnnotations"] == {"kept": told}


def test_many_fields_fit_the_api_servers_limits_and_the_rest_are_counted():
    labels = {f"other.test/key-{number}": "x" for number in range(1000)}
    warnings = review(labelled_overwrite(labels))["response"]["warnings"]

    assert max(map(len, warnings)) <= 256
    assert sum(map(len, warnings)) <= 4096
    named = sum(warning.count("other.test/key-") for warning in warnings)
    assert f"and {1000 - named} more" in warnings[-1]


def test_text_from_an_object_cannot_forge_a_warning():
    request = labelled_overwrite({'a"\r\nWarning: \x1b[2J\u2028': "x"}, name="web\nWarning: forged")
    request["request"]["oldObject"]["metadata"]["managedFields"][0]["manager"] = "op\x00\n"
    response = review(request)["response"]

    assert len(response["warnings"]) == 1
    assert response["warnings"][0].isprintable()
    assert response["auditAnnotations"]["kept"].isprintable()


def test_warnings_can_be_switched_off_but_the_audit_annotation_stays():
    response = review(labelled_overwrite({"team": "blue"}), policy(warnings=False))["response"]

    assert set(response) == {"uid", "allowed", "patchType", "patch", "auditAnnotations"}


def test_audit_namespaces_only_report():
    staged = policy(auditNamespaces=["sh*"])
    audited = review(labelled_overwrite({"team": "blue"}), staged)["response"]

    assert set(audited) == {"uid", "allowed", "warnings", "auditAnnotations"}
    assert list(audited["auditAnnotations"]) == ["would-keep"]
    assert patch_of(review(labelled_overwrite({"team": "blue"}, namespace="bank"), staged))


def test_an_annotation_that_would_pass_the_size_limit_is_not_kept_and_that_is_told():
    request = labelled_overwrite({"team": "blue"})
    request["request"]["oldObject"]["metadata"]["annotations"] = {"large": "x" * 100_000, "small": "x"}
    request["request"]["object"]["metadata"]["annotations"] = {"mine": "x" * 200_000}
    answer = review(request, policy(recordManagedKeys="never"))

    assert set(result_of(request, answer)["metadata"]["annotations"]) == {"mine", "small"}
    assert "did not keep metadata.annotations.large" in answer["response"]["warnings"][0]
