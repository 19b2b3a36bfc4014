"""Which column plays which part: the one that the task names, or else the one with a usual header."""

import json
import re
from dataclasses import dataclass
from difflib import get_close_matches

from app.errors import InvalidLog
from app.eventlog import headers
from app.eventlog.engine_rows import ONLY_IN_BPMN, is_kind
from app.eventlog.stamps import is_clock, is_dated
from app.eventlog.table import Table
from app.eventlog.task import LogSource
from app.eventlog.timestamps import is_counted

SAMPLE_ROWS = 2_000
ID = re.compile(r"(id|key|number|nummer|no|nr)$")
Headers = tuple[str, ...]


@dataclass(frozen=True)
class Columns:
    """Headers by task key. An empty tuple means that the log has no such column."""

    case: Headers
    activity: Headers
    timestamp: Headers
    start: Headers
    resource: Headers
    lifecycle: Headers
    instance: Headers
    order: Headers
    kind: Headers = ()
    """With the next two, only in an engine's table."""
    element: Headers = ()
    cancelled: Headers = ()


def find_columns(table: Table, source: LogSource) -> Columns:
    case, activity = _choose(table, "case", source.case), _choose(table, "activity", source.activity)
    if not case or not activity:
        missing = [key for key, found in (("case", case), ("activity", activity)) if not found]
        raise InvalidLog(
            f"no column is known as the {' or the '.join(missing)}. Set "
            f"{' and '.join(f'`{key}`' for key in missing)} in [log] to one of {_listed(table.headers)}"
            + _likely(table, case, missing)
        )
    timestamp, start = _times(table, source, case, taken={*case, *activity})
    lifecycle = _choose(table, "lifecycle", _named(source.lifecycle), exclude=activity)
    order = _choose(table, "order", _named(source.order))
    if source.order is None and headers.BUPAR_ORDER in table.frame.columns:
        order = (headers.BUPAR_ORDER,)
    resource = _choose(table, "resource", _named(source.resource))
    instance = _choose(table, "instance", ())
    engine = _engine_columns(table, taken=activity)
    return Columns(case, activity, timestamp, start, resource, lifecycle, instance, order, *engine)


def _engine_columns(table: Table, taken: Headers) -> tuple[Headers, ...]:
    folded = {header: headers.fold(header) for header in table.frame.columns if header not in taken}
    for header in (header for header, name in folded.items() if name in headers.KIND):
        if any(is_kind(kind, ONLY_IN_BPMN) for kind in table.text(header, SAMPLE_ROWS).drop_nulls().unique()):
            cancelled = tuple(header for header, name in folded.items() if name in headers.CANCELLED)
            return (header,), tuple(headers.usual("element", folded)[:1]), cancelled
    return ()


def matching(table: Table, name: str) -> list[str]:
    """The columns that go by this name: an event's attribute, its case's, or both."""
    columns = table.frame.columns
    if exact := [header for header in columns if name in (header, headers.plain(header))]:
        return sorted(exact, key=lambda header: header != name)
    folded = headers.fold(name)
    loose = [
        header for header in columns if folded in (headers.fold(header), headers.fold(headers.plain(header)))
    ]
    return loose if len(loose) == 1 and folded else []


def require(table: Table, name: str, key: str | None = None) -> list[str]:
    if found := matching(table, name):
        return found
    columns = list(map(headers.plain, table.headers))
    close = get_close_matches(name, columns, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"it has {_listed(columns)}"
    raise InvalidLog(f"it has no column {name!r}{f' for `{key}`' if key else ''}; {hint}")


def _likely(table: Table, case: Headers, missing: list[str]) -> str:
    """A hint: a case has many values, each on several rows, and an activity changes within it."""
    sample = {header: table.text(header, SAMPLE_ROWS) for header in table.frame.columns}
    filled = [
        h
        for h, cells in sample.items()
        if not (cells.has_nulls() or is_dated(cells) or cells.str.contains(":").all())
    ]
    repeating = [header for header in filled if 1 < sample[header].n_unique() <= len(sample[header]) * 0.7]
    by_promise = sorted(repeating, key=lambda h: (not ID.search(headers.fold(h)), -sample[h].n_unique()))
    case = case or tuple(by_promise[:1])
    worded = (header for header in repeating if sample[header].str.contains(r"\pL").all())
    hints = {"case": case, "activity": tuple(h for h in worded if case and _varies(table, case, (h,)))[:1]}
    guesses = [f"the {key} may be {hints[key][0]!r}" for key in missing if hints[key]]
    return f". From the content, {' and '.join(guesses)}" if guesses else ""


def _named(name: str | None) -> Headers:
    return () if name is None else (name,)


def _choose(table: Table, key: str, named: Headers, exclude: Headers = ()) -> Headers:
    if named:
        return tuple(require(table, name, key)[0] for name in named if name)
    found = headers.usual(key, (header for header in table.frame.columns if header not in exclude))
    if key == "timestamp":
        found = [header for header in found if not is_clock(table.text(header, SAMPLE_ROWS))] or found
    twins = [header for header in table.frame.columns if re.sub(r" \(\d+\)$", "", header) in found]
    if any(not table.text(header).equals(table.text(found[0])) for header in twins if header != found[0]):
        raise InvalidLog(f"{_listed(twins)} could each be the {key}; set `{key}` in [log]")
    return tuple(found[:1])


def _times(table: Table, source: LogSource, case: Headers, taken: set[str]) -> tuple[Headers, Headers]:
    timestamp = _with_clock(
        table, "timestamp", _choose(table, "timestamp", source.timestamp, source.start), source.timestamp
    )
    if source.timestamp and not timestamp:
        return (), ()
    start = _with_clock(table, "start", _choose(table, "start", source.start, timestamp), source.start)
    if timestamp and start and not source.start and _is_case_attribute(table, case, start, timestamp):
        table.notes.append(
            f"{start[0]!r} never changes within a case, so it is not taken as each step's start."
        )
        start = ()
    if timestamp:
        return timestamp, start
    others = [header for header in table.frame.columns if header not in {*taken, *start}]
    dated = [
        header for header in others if _could_be_timestamp(table, header) and _varies(table, case, (header,))
    ]
    if dated:  # reading on would silently put the events in file order
        likely = _with_clock(table, "timestamp", (dated[0],), ())
        raise InvalidLog(
            f"no column is known as the timestamp, but {_listed(dated)} may hold it. In [log], set "
            f"`timestamp = {json.dumps(likely if likely[1:] else likely[0], ensure_ascii=False)}`, "
            'or `timestamp = ""` to read the events in file order'
        )
    return start, ()


def _with_clock(table: Table, key: str, found: Headers, named: Headers) -> Headers:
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


def _go_together(table: Table, date: str, clock: str) -> bool:
    days = table.text(date, SAMPLE_ROWS)
    has_own_clock = days.str.replace(r"00:00(:00)?", "").str.contains(":").any()
    return is_dated(days) and not has_own_clock and is_clock(table.text(clock, SAMPLE_ROWS))


def _could_be_timestamp(table: Table, header: str) -> bool:
    sample = table.text(header, SAMPLE_ROWS)
    is_named = re.search(r"(time|stamp|date|zeit|^ts)$", headers.fold(header))
    return bool(is_named) or is_dated(sample) or is_counted(sample)


def _is_case_attribute(table: Table, case: Headers, start: Headers, timestamp: Headers) -> bool:
    repeats = table.frame.select(case).filter(table.text(start[0]).is_not_null()).is_duplicated().any()
    return repeats and not _varies(table, case, start) and _varies(table, case, timestamp)


def _varies(table: Table, case: Headers, columns: Headers) -> bool:
    cells = table.frame.select(*dict.fromkeys(case + columns)).drop_nulls()
    return cells.n_unique() > cells.n_unique(case) or cells.n_unique(case) == table.frame.height


def _listed(columns: list[str]) -> str:
    return ", ".join(repr(name[:60]) for name in columns[:40]) + (", ..." if columns[40:] else "")
