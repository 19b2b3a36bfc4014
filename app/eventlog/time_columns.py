"""Which columns say when a step ended and began."""

import json
import re

from app.errors import InvalidLog
from app.eventlog import headers
from app.eventlog.choosing import SAMPLE_ROWS, Headers, changes, choose, listed, varies
from app.eventlog.stamps import is_clock, is_dated, looks_like_clock, looks_like_date
from app.eventlog.table import TextTable
from app.eventlog.task import LogSource
from app.eventlog.timestamps import is_counted

NAMED_AS_TIME = re.compile(r"(time|stamp|date|datum|zeit|^ts)$")


def find_times(
    table: TextTable, source: LogSource, case: Headers, taken: set[str]
) -> tuple[Headers, Headers]:
    timestamp = choose(table, "timestamp", source.timestamp, source.start)
    timestamp = _with_clock(table, "timestamp", timestamp, source.timestamp)
    if source.timestamp and not timestamp:
        return (), ()
    start = _with_clock(table, "start", choose(table, "start", source.start, timestamp), source.start)
    if timestamp and start and not source.start and _is_case_attribute(table, case, start, timestamp):
        table.notes.append(
            f"{start[0]!r} never changes within a case, so it is not taken as each step's start."
        )
        start = ()
    others = [header for header in table.frame.columns if header not in {*taken, *timestamp, *start}]
    if not source.start:
        _refuse_stray_clock(table, "start", start, case, others)
    if source.timestamp:
        return timestamp, start
    if not timestamp:
        _refuse_stray_dates(table, case, others)
        return start, ()
    _refuse_stray_clock(table, "timestamp", timestamp, case, others)
    if varies(table, case, timestamp) or not (rival := _in_place_of(table, timestamp, start, case, others)):
        return timestamp, start
    table.notes.append(
        f"{timestamp[0]!r} never changes within a case, so {rival[0]!r} is taken as the timestamp."
    )
    _refuse_stray_clock(table, "timestamp", rival, case, others)
    return rival, ()


def _in_place_of(
    table: TextTable, constant: Headers, start: Headers, case: Headers, others: list[str]
) -> Headers:
    """A date that never changes within a case is the case's own, if another one does change."""
    if start and changes(table.frame, case, start):
        return start if _repeats(table, case, constant) > 1 else ()  # two steps may well end together
    rivals = [h for h in others if _looks_like_moments(table, h) and changes(table.frame, case, (h,))]
    readable = tuple(header for header in rivals if is_dated(table.text(header, SAMPLE_ROWS)))
    if rivals and len(readable) != 1:
        raise InvalidLog(
            f"{constant[0]!r} never changes within a case, and {listed(rivals)} could "
            f"{'each be' if rivals[1:] else 'be'} the timestamp; set `timestamp` in [log]"
        )
    return _with_clock(table, "timestamp", readable, ())


def _refuse_stray_dates(table: TextTable, case: Headers, others: list[str]) -> None:
    """Without them, the events would silently stay in file order."""
    suspects = (h for h in others if NAMED_AS_TIME.search(headers.fold(h)) or _looks_like_moments(table, h))
    if dated := [header for header in suspects if varies(table, case, (header,))]:
        likely = _with_clock(table, "timestamp", (dated[0],), ())
        raise InvalidLog(
            f"no column is known as the timestamp, but {listed(dated)} may hold it. In [log], set "
            f'{_setting("timestamp", likely)}, or `timestamp = ""` to read the events in file order'
        )


def _refuse_stray_clock(table: TextTable, key: str, day: Headers, case: Headers, others: list[str]) -> None:
    """Without its time of day, a day's events would silently stay in file order."""
    if len(day) != 1 or not _is_bare_date(table, day[0]):
        return
    dates = [header for header in others if header not in day and _is_bare_date(table, header)]
    spoken_for = {name for date in dates for name in headers.clock_names(date)}
    for header in (header for header in others if headers.fold(header) not in spoken_for):
        if looks_like_clock(table.text(header, SAMPLE_ROWS)) and varies(table, case, (header,)):
            raise InvalidLog(
                f"{header!r} may hold the time of day for {day[0]!r}. In [log], set "
                f"{_setting(key, (*day, header))}, or {_setting(key, day)} if it does not"
            )


def _setting(key: str, columns: Headers) -> str:
    return f"`{key} = {json.dumps(columns if columns[1:] else columns[0], ensure_ascii=False)}`"


def _with_clock(table: TextTable, key: str, found: Headers, named: Headers) -> Headers:
    """A date column together with its time column, where the two stand apart."""
    if len(found) > 2:
        raise InvalidLog(f"`{key}` takes one column, or a date column and a time column")
    if len(found) != 1 or named:
        return found
    for other in (header for header in table.frame.columns if header != found[0]):
        for date, clock in ((found[0], other), (other, found[0])):
            if headers.fold(clock) in headers.clock_names(date) and _go_together(table, date, clock):
                return date, clock
    return found


def _go_together(table: TextTable, date: str, clock: str) -> bool:
    return _is_bare_date(table, date) and is_clock(table.text(clock, SAMPLE_ROWS))


def _is_bare_date(table: TextTable, header: str) -> bool:
    days = table.text(header, SAMPLE_ROWS)
    if days.count() and days.str.contains(r"^\d{5}$").all():  # Excel's days
        return is_counted(days)
    return not days.str.replace(r"00:00(:00)?", "").str.contains(":").any() and is_dated(days)


def _looks_like_moments(table: TextTable, header: str) -> bool:
    sample = table.text(header, SAMPLE_ROWS)
    return looks_like_date(sample) or is_counted(sample)


def _is_case_attribute(table: TextTable, case: Headers, start: Headers, timestamp: Headers) -> bool:
    return (
        _repeats(table, case, start) > 0 and not varies(table, case, start) and varies(table, case, timestamp)
    )


def _repeats(table: TextTable, case: Headers, column: Headers) -> int:
    """How many rows fill this column after an earlier row of their case did."""
    filled = table.frame.select(case).filter(table.text(column[0]).is_not_null())
    return filled.height - filled.n_unique()
