from app.audit.retention import purge
from app.cases import calibrations
from app.store import tables
from app.store.records import CalibrationState
from app.units import DAY
from tests.store.entries import rows


def publish(database, *states):
    with database.writing() as connection:
        for version, revision, day, state in states:
            calibrations.publish(connection, CalibrationState(version, revision, day * DAY, state))


def kept(database):
    return sorted(row.state for row in rows(database, tables.calibrations))


def test_each_revision_keeps_the_first_state_published_for_it(database):
    publish(
        database, ("v1", 1, 0, "old"), ("v2", 1, 0, "other"), ("v1", 2, 0, "first"), ("v1", 2, 0, "second")
    )
    assert kept(database) == ["first", "old", "other"]


def test_a_purge_keeps_every_state_that_a_remaining_record_may_name(database):
    publish(database, ("v1", 1, 1, "a"), ("v1", 2, 5, "b"), ("v1", 3, 15, "c"), ("v2", 1, 1, "only"))
    purge(database, days=10, now=20 * DAY)
    assert kept(database) == ["b", "c", "only"]
