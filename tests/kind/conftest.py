import secrets
import shutil

import pytest

from tests.support.kind import Kind


@pytest.fixture(scope="session")
def kind_cluster(tmp_path_factory):
    if missing := [tool for tool in ("docker", "kind", "kubectl", "helm") if not shutil.which(tool)]:
        pytest.exit(f"the kind suite needs {', '.join(missing)} on the PATH", returncode=2)
    made = Kind(f"retain-{secrets.token_hex(3)}", tmp_path_factory.mktemp("kind"))
    try:
        made.create()
        yield made
    finally:
        made.delete()


@pytest.fixture
def cluster(kind_cluster):
    """The cluster in whatever state the last test left it, so each test starts with `install` or `uninstall`."""
    yield kind_cluster
    print(kind_cluster.diagnosis())  # pytest shows it only for a test that failed


@pytest.fixture
def namespace(cluster):
    name = f"apps-{secrets.token_hex(3)}"
    cluster.kubectl("create", "namespace", name)
    return name
