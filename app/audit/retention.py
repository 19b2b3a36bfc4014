"""Deleting what is older than the retention period."""

import asyncio
import logging
import time

from sqlalchemy import ColumnElement, Table, delete, literal_column, select

from app.audit import archive
from app.cases.calibrations import out_of_use
from app.service.service import Component, Job
from app.store.database import Database
from app.store.scrubbing import scrub
from app.store.tables import (
    assignments,
    audit,
    calibrations,
    cases,
    mentions,
    predictions,
    submissions,
    tallies,
    traces,
    worklist,
)
from app.units import DAY, HOUR

log = logging.getLogger(__name__)

ROWS_AT_ONCE = 5000


class Retention(Component):
    def jobs(self) -> dict[Job, float]:
        return {self._purge: HOUR}

    async def _purge(self) -> None:
        if days := self.service.settings.retention_days:
            deleted = await asyncio.to_thread(purge, self.service.storage.database, days, time.time())
            log.info("Purged records older than %g days", days, extra={"fields": {"deleted": deleted}})


def purge(database: Database, days: float, now: float) -> dict[str, int]:
    """Return the rows deleted from each table."""
    before = now - days * DAY
    # Audit rows go before their mentions: if this is interrupted, erasure still finds every payload.
    timed = (submissions, audit, mentions, traces, worklist, assignments, predictions, cases)
    expired = {table: table.c.time < before for table in timed}
    expired[calibrations] = out_of_use(before)
    expired[tallies] = tallies.c.start + tallies.c.span <= before
    deleted = {table.name: _delete(database, table, condition) for table, condition in expired.items()}
    deleted["versions"] = archive.purge(database, before, now)
    scrub(database)
    return deleted


def _delete(database: Database, table: Table, condition: ColumnElement[bool]) -> int:
    """Short transactions let a running server write in between."""
    row: ColumnElement[object] = literal_column("rowid" if database.is_sqlite else "ctid")
    some = select(row).select_from(table).where(condition).limit(ROWS_AT_ONCE).correlate(None)
    some = some.with_for_update(skip_locked=True)  # A row that is being changed may no longer be old.
    total = 0
    while True:
        with database.writing() as connection:
            deleted = connection.execute(delete(table).where(row.in_(some))).rowcount
        if not deleted:
            return total
        total += deleted
