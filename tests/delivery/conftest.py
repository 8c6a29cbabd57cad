import pytest

from tests.support.processes import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("delivery"), "--sample", llm_enabled=False) as server:
        server.settle()
        yield server
