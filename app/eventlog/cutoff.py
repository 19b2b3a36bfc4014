"""A log as it stood at an earlier moment.

Rows are cut before steps and attributes are made of them, since either may draw on a later row.
"""

from datetime import datetime

import polars as pl

from app.errors import InvalidLog
from app.eventlog.table import TextTable
from app.eventlog.task import LogSource


def cut_off(
    table: TextTable, rows: pl.DataFrame, source: LogSource, until: datetime
) -> tuple[pl.DataFrame, dict[str, float]]:
    """The rows that were written before `until`, and the cases that would otherwise pass for finished."""
    if rows["timestamp"].has_nulls():
        raise InvalidLog("it has no timestamps, so it cannot be cut off at a date")
    is_earlier = rows["timestamp"] < until.timestamp()
    if not is_earlier.any():
        first = datetime.fromtimestamp(rows.select(pl.min("timestamp")).item(), source.timezone)
        raise InvalidLog(f"it has no event before {shown(until)}; its first is on {first.date()}")
    # Later values must not even decide a column's type. Blanked, the rows keep their line numbers.
    was_written = pl.int_range(pl.len()).is_in(rows["row"].filter(is_earlier).cast(pl.Int64).implode())
    table.frame = table.frame.select(pl.when(was_written).then(pl.all()))
    table.notes.append(f"The log was read as it stood at {shown(until)}.")
    going_on = [] if source.finished_when else rows["case_id"].filter(~is_earlier).unique().to_list()
    earlier = rows.filter(is_earlier).drop("position").with_row_index("position")
    return earlier, dict.fromkeys(going_on, until.timestamp())


def shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}"
