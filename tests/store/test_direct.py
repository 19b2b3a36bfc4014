import asyncio

import pytest

from app.errors import DatabaseUnavailable
from app.service.storage import in_time
from app.store import journal, tables
from app.store.direct import DirectConnection
from tests.store.entries import entry, rows


@pytest.fixture
def database_url(postgres):
    return postgres.new_database()


@pytest.fixture
def commit(database):
    direct = DirectConnection(database)
    with asyncio.Runner() as runner:
        yield lambda *entries, timeout=10: runner.run(
            in_time(direct.insert_all(*journal.inserts(entries)), timeout)
        )
        runner.run(direct.close())


def test_a_group_with_a_duplicate_key_leaves_nothing_behind(database, commit):
    assert commit(entry("a", key="taken"))
    assert not commit(entry("b"), entry("c", key="taken"))
    assert [row.case_id for row in rows(database, tables.cases)] == ["a"]


def test_a_connection_that_was_closed_while_idle_costs_no_request(database, commit):
    assert commit(entry("a"))
    with database.reading() as connection:
        connection.exec_driver_sql(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    assert commit(entry("b"))
    assert len(rows(database, tables.audit)) == 2


def test_a_database_that_does_not_answer_is_given_up_on_and_then_used_again(database, commit):
    with database.writing() as connection:
        connection.exec_driver_sql("LOCK TABLE audit")
        for _ in range(2):
            with pytest.raises(DatabaseUnavailable, match="in time"):
                commit(entry("held"), timeout=0.2)
    assert commit(entry("later"))
    assert "later" in [row.case_id for row in rows(database, tables.cases)]
