import pytest

from webhook.sandbox import Sandbox


@pytest.fixture(scope="session")
def sandbox():
    """One real control plane, with its controllers, for the whole run. Leave no webhook registered in it."""
    with Sandbox(controllers=True) as running:
        yield running


@pytest.fixture
def namespace(sandbox):
    """The name of a new namespace."""
    return sandbox.create_namespace()
