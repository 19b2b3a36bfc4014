"""The calibration states of each model version. An old one is kept for the audit records that name it."""

from sqlalchemy import ColumnElement, Connection, exists, select

from app.store.bulk import BulkInsert, insert_all
from app.store.records import CalibrationState
from app.store.tables import calibrations
from app.units import HOUR

SWITCH_SECONDS = HOUR
"""Far longer than any worker takes to follow a new state."""


def newest(connection: Connection, version: str, after: int) -> CalibrationState | None:
    query = select(calibrations).filter_by(model_version=version).where(calibrations.c.revision > after)
    row = connection.execute(query.order_by(calibrations.c.revision.desc()).limit(1)).first()
    return CalibrationState._make(row) if row else None


def publish(connection: Connection, calibration: CalibrationState) -> None:
    """Where two workers computed the same revision, the first one's state holds for both."""
    insert_all(connection, BulkInsert(calibrations, [calibration], "ON CONFLICT DO NOTHING"))


def out_of_use(before: float) -> ColumnElement[bool]:
    """The states that no request can have used since then."""
    later = calibrations.alias()
    return exists().where(
        later.c.model_version == calibrations.c.model_version,
        later.c.revision > calibrations.c.revision,
        later.c.active_from < before - SWITCH_SECONDS,
    )
