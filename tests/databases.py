"""Fixtures for tests on both databases."""

import os

import pytest

from tests.servers import Postgres


def require_postgres():
    if os.environ.get("COUNTERFLOW_TEST_POSTGRES") != "1":
        pytest.skip("set COUNTERFLOW_TEST_POSTGRES=1 to test on Postgres, nginx and Prometheus")


@pytest.fixture(scope="session")
def postgres():
    require_postgres()
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """An empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/test.db"
    return request.getfixturevalue("postgres").new_database()
