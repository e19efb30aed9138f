import pytest

from tests.support.serving import Server


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """One server for the tests that leave its files and workers alone. It must survive them all."""
    with Server(tmp_path_factory.mktemp("server"), "--log-level", "debug") as running:
        yield running
        assert running.events(level="error") == []
        assert len(running.workers()) == 2
