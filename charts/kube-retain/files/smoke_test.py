"""`helm test`: calls the Service as an API server would. Arguments: the host, and whether it wants a client cert."""

import json
import ssl
import sys
import time
import urllib.error
import urllib.request

host, wants_client_cert = sys.argv[1], sys.argv[2] == "true"
config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "helm-test", "namespace": "default"}}
review = {
    "apiVersion": "admission.k8s.io/v1",
    "kind": "AdmissionReview",
    "request": {
        "uid": "helm-test",
        "kind": {"group": "", "version": "v1", "kind": "ConfigMap"},
        "resource": {"group": "", "version": "v1", "resource": "configmaps"},
        "operation": "UPDATE",
        "name": "helm-test",
        "namespace": "default",
        "userInfo": {"username": "helm-test"},
        "options": {"fieldManager": "helm"},
        "dryRun": True,
        "object": config_map,
        "oldObject": config_map,
    },
}


def call(path: str, body: bytes | None = None) -> bytes:
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trust.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # as the API server, which takes an intermediate as its root
    trust.load_verify_locations("/trust/ca.crt")
    request = urllib.request.Request(f"https://{host}{path}", body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=5, context=trust) as reply:
        return reply.read()


def check() -> str:
    call("/readyz")
    try:
        response = json.loads(call("/mutate", json.dumps(review).encode()))["response"]
    except urllib.error.HTTPError as error:
        if wants_client_cert and error.code in (401, 403):
            return "is ready, has a valid certificate, and refuses a caller that has none"
        raise
    if wants_client_cert:
        sys.exit(f"failed: {host} answered a caller that has no client certificate")
    if (response["uid"], response["allowed"]) != ("helm-test", True):
        sys.exit(f"failed: {host} answered {response}")
    return "is ready, has a valid certificate, and answers a review"


# A Service routes a moment after its pods are ready, and a rotation takes some seconds to reach every pod.
deadline = time.monotonic() + 60
while True:
    try:
        print(f"ok: {host} {check()}")
        break
    except OSError as error:
        if time.monotonic() > deadline:
            sys.exit(f"failed: {host}: {error}")
        time.sleep(1)
