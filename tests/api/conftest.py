"""Live servers. With COUNTERFLOW_TEST_POSTGRES=1, whatever uses `server` runs on both databases."""

from uuid import uuid4

import httpx
import pytest

from tests.servers import Server

KEYS = "rita:read:read-secret,sam:score:score-secret,wanda:work:work-secret,ada:admin:admin-secret"


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def server(request, demo_models):
    on_postgres = request.param == "postgres"
    database = {"database_url": request.getfixturevalue("postgres").new_database()} if on_postgres else {}
    with Server(demo_models, api_keys=KEYS, **database) as server:
        server.client.headers["X-API-Key"] = "admin-secret"
        yield server


@pytest.fixture(scope="session")
def default_server(demo_models):
    """No keys and both methods, as by default. It gets no feedback, so its answers stay the same."""
    with Server(demo_models, revised_plus_processes=1) as server:
        yield server


@pytest.fixture
def client(server):
    """It sends the admin's key."""
    return server.client


@pytest.fixture
def stranger(server):
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def case_id():
    return f"case-{uuid4().hex}"
