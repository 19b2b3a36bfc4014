"""The newest calibration state of each model version."""

from sqlalchemy import Connection, delete, select

from app.store.bulk import Insert, insert_all
from app.store.records import CalibrationState
from app.store.tables import calibrations


def newest(connection: Connection, version: str, after: int) -> CalibrationState | None:
    query = select(calibrations).filter_by(model_version=version).where(calibrations.c.revision > after)
    row = connection.execute(query.order_by(calibrations.c.revision.desc()).limit(1)).first()
    return CalibrationState._make(row) if row else None


def publish(connection: Connection, calibration: CalibrationState) -> None:
    """Where two workers computed the same revision, the first one's state holds for both."""
    insert_all(connection, Insert(calibrations, [calibration], "ON CONFLICT DO NOTHING"))
    older = calibrations.c.revision < calibration.revision
    connection.execute(delete(calibrations).filter_by(model_version=calibration.model_version).where(older))
