from app.cases import calibrations
from app.store import tables
from app.store.records import CalibrationState
from tests.store.entries import rows


def test_each_version_keeps_the_first_state_published_for_its_newest_revision(database):
    published = [("v1", 1, "old"), ("v2", 1, "other"), ("v1", 2, "first"), ("v1", 2, "second")]
    with database.writing() as connection:
        for version, revision, state in published:
            calibrations.publish(connection, CalibrationState(version, revision, 0.0, state))
    assert sorted(row.state for row in rows(database, tables.calibrations)) == ["first", "other"]
