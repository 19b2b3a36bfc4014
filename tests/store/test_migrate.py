import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.errors import DatabaseUnavailable
from app.store import journal, tables
from app.store.migrate import migrate
from tests.store.entries import entry, rows


def test_the_migrations_make_the_tables_that_the_code_expects(database):
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_migrating_again_keeps_the_records(database):
    journal.commit(database, [entry()])
    migrate(database)
    assert len(rows(database, tables.audit)) == 1


def test_a_database_from_a_later_release_is_refused(database):
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(DatabaseUnavailable, match="9999"):
        migrate(database)
