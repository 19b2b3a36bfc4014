"""What requests leave behind, made without a model."""

from contextlib import contextmanager
from uuid import uuid4

from alembic import command
from alembic.config import Config
from sqlalchemy import select

from app.cases import outcomes
from app.store.records import AuditRow, Entry, LatestAnswer, Mention, Prediction

USUAL = Prediction(0.0, "m", "v1", None, 0.2, False, "at_risk", True, False, 0.0, 10.0, 100.0, "[]")


def entry(case_id="a", time=1000.0, key=None, started_at=None, **prediction):
    request_id = uuid4().hex
    return Entry(
        AuditRow(request_id, time, "sam", "/predict", 200, request="{}", response="{}", idempotency_key=key),
        [Mention(case_id, "m", None)],
        [USUAL._replace(time=time, case_id=case_id, started_at=started_at or time, **prediction)],
        [LatestAnswer("m", case_id, started_at or time, time, None, request_id, 1.0)],
    )


@contextmanager
def first_schema(database):
    """A transaction on the tables of the first release."""
    with database.writing() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "counterflow_migrations:")
        command.upgrade(config, "0001")
        yield connection


def rows(database, table):
    with database.reading() as connection:
        return connection.execute(select(table)).all()


def report(database, case_id, undesired, finished_at=None, at=5000.0):
    with database.writing() as connection:
        return outcomes.report(connection, outcomes.OutcomeReport("m", case_id, undesired, finished_at, at))
