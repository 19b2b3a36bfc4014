"""Which columns say when a step ended and began."""

import json
import re

from app.errors import InvalidLog
from app.eventlog import headers
from app.eventlog.choosing import SAMPLE_ROWS, Headers, changes, choose, listed, varies
from app.eventlog.stamps import has_clock, is_clock, is_dated
from app.eventlog.table import TextTable
from app.eventlog.task import LogSource
from app.eventlog.timestamps import is_counted

FEW_CASES = 5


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
    if source.timestamp:
        return timestamp, start
    others = [header for header in table.frame.columns if header not in {*taken, *timestamp, *start}]
    if timestamp:
        _refuse_stray_clock(table, timestamp, others)
        # In a few cases, steps with their own starts may well end together.
        suspect = not varies(table, case, timestamp) and (not start or table.frame.n_unique(case) > FEW_CASES)
        if suspect and (rival := _in_place_of(table, timestamp, case, list(start[:1]) or others)):
            return rival, ()
        return timestamp, start
    dated = [
        header for header in others if _could_be_timestamp(table, header) and varies(table, case, (header,))
    ]
    if dated:  # reading on would silently put the events in file order
        likely = _with_clock(table, "timestamp", (dated[0],), ())
        raise InvalidLog(
            f"no column is known as the timestamp, but {listed(dated)} may hold it. In [log], set "
            f"`timestamp = {json.dumps(likely if likely[1:] else likely[0], ensure_ascii=False)}`, "
            'or `timestamp = ""` to read the events in file order'
        )
    return start, ()


def _in_place_of(table: TextTable, constant: Headers, case: Headers, others: list[str]) -> Headers:
    """A date that never changes within a case is the case's own, if another one does change."""
    dated = [h for h in others if is_dated(table.text(h, SAMPLE_ROWS)) and changes(table.frame, case, (h,))]
    if not dated:
        return ()
    cause = f"{constant[0]!r} never changes within a case"
    if dated[1:]:
        raise InvalidLog(
            f"{cause}, and {listed(dated)} could each be the timestamp; set `timestamp` in [log]"
        )
    table.notes.append(f"{cause}, so {dated[0]!r} is taken as the timestamp.")
    return _with_clock(table, "timestamp", (dated[0],), ())


def _refuse_stray_clock(table: TextTable, timestamp: Headers, others: list[str]) -> None:
    """Without its time of day, a day's events would silently stay in file order."""
    if timestamp[1:] or not _is_bare_date(table, timestamp[0]):
        return
    dates = [header for header in others if _is_bare_date(table, header)]
    spoken_for = {name for date in dates for name in headers.clock_names(date)}
    for header in (header for header in others if headers.fold(header) not in spoken_for):
        cells = table.text(header, SAMPLE_ROWS)
        if cells.str.contains(":").any() and is_clock(cells):
            both, alone = (json.dumps(key, ensure_ascii=False) for key in ([*timestamp, header], *timestamp))
            raise InvalidLog(
                f"{header!r} may hold the time of day for {timestamp[0]!r}. In [log], set "
                f"`timestamp = {both}`, or `timestamp = {alone}` if it does not"
            )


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


def _could_be_timestamp(table: TextTable, header: str) -> bool:
    sample = table.text(header, SAMPLE_ROWS)
    is_named = re.search(r"(time|stamp|date|zeit|^ts)$", headers.fold(header))
    return bool(is_named) or is_dated(sample) or is_counted(sample) or has_clock(sample)


def _is_case_attribute(table: TextTable, case: Headers, start: Headers, timestamp: Headers) -> bool:
    repeats = table.frame.select(case).filter(table.text(start[0]).is_not_null()).is_duplicated().any()
    return repeats and not varies(table, case, start) and varies(table, case, timestamp)
