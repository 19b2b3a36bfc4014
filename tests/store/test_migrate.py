from contextlib import closing
from itertools import takewhile

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import column, table

from app.cases import outcomes
from app.errors import DatabaseUnavailable
from app.store import journal, tables
from app.store.database import Database
from app.store.migrate import migrate
from tests.store.entries import entry, first_schema, rows


def test_the_migrations_make_the_tables_that_the_code_expects(database):
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_migrating_again_keeps_the_records(database):
    journal.commit(database, [entry()])
    migrate(database)
    assert len(rows(database, tables.audit)) == 1


def test_late_predictions_of_the_first_schema_are_labelled_but_not_those_of_a_new_case(database_url):
    with closing(Database(database_url)) as database:
        with first_schema(database) as connection:
            for case_id, started_at in (("late", 1.0), ("new", 60.0)):
                fields = entry(case_id).predictions[0]._asdict().items()
                prediction = dict(takewhile(lambda field: field[0] != "replayed", fields))
                connection.execute(tables.predictions.insert().values(prediction))
                case = {"model": "m", "case_id": case_id, "started_at": started_at, "time": 1.0, "answer": ""}
                ending = {"undesired": True, "finished_at": 50.0, "reported_at": 900.0}
                connection.execute(table("cases", *map(column, case | ending)).insert().values(case | ending))
        migrate(database)
        with database.writing() as connection:
            outcomes.label_late(connection)
        labels = {row.case_id: row.undesired for row in rows(database, tables.predictions)}
    assert labels == {"late": True, "new": None}


def test_a_database_from_a_later_release_is_refused(database):
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(DatabaseUnavailable, match="9999"):
        migrate(database)
