import pytest

from tests.servers import Server


@pytest.fixture(scope="package")
def server(demo_models):
    with Server(demo_models) as server:
        yield server
