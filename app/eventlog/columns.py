"""Which column plays which part: the one that the task names, or else the one with a usual header."""

import re
from dataclasses import dataclass

from app.errors import InvalidLog
from app.eventlog import headers
from app.eventlog.choosing import SAMPLE_ROWS, Headers, changes, choose, listed, varies
from app.eventlog.engine_rows import ONLY_IN_BPMN, is_kind
from app.eventlog.lifecycle import COMPLETE, START, starts_and_completes, transitions
from app.eventlog.stamps import is_dated
from app.eventlog.table import TextTable
from app.eventlog.task import LogSource
from app.eventlog.time_columns import find_times

ID = re.compile(r"(id|key|number|nummer|no|nr)$")


@dataclass(frozen=True)
class Roles:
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


def find_columns(table: TextTable, source: LogSource) -> Roles:
    case, activity = choose(table, "case", source.case), choose(table, "activity", source.activity)
    if not case and any(header.startswith("ocel:") for header in table.headers):
        raise InvalidLog(headers.OBJECT_CENTRIC)
    if not case or not activity:
        missing = [key for key, found in (("case", case), ("activity", activity)) if not found]
        raise InvalidLog(
            f"no column is known as the {' or the '.join(missing)}. Set "
            f"{' and '.join(f'`{key}`' for key in missing)} in [log] to one of {listed(table.headers)}"
            + _likely(table, case, missing)
        )
    lifecycle = choose(table, "lifecycle", _named(source.lifecycle), exclude=activity)
    if source.lifecycle is None and not lifecycle:
        lifecycle = _lifecycle_by_content(table, case + activity)
    order = choose(table, "order", _named(source.order))
    if source.order is None and headers.BUPAR_ORDER in table.frame.columns:
        order = (headers.BUPAR_ORDER,)
    resource = choose(table, "resource", _named(source.resource))
    instance = choose(table, "instance", ())
    timestamp, start = find_times(table, source, case, taken={*case, *activity, *resource, *instance, *order})
    engine = _engine_columns(table, taken=activity)
    return Roles(case, activity, timestamp, start, resource, lifecycle, instance, order, *engine)


def _lifecycle_by_content(table: TextTable, step: Headers) -> Headers:
    """A column such as `status` that moves from start to complete within one activity of one case."""
    for header in (header for header in table.frame.columns if header not in step):
        if starts_and_completes(table.text(header, SAMPLE_ROWS)):
            rows = table.frame.select(*dict.fromkeys(step), transitions(table.text(header)).alias(header))
            if changes(rows.filter(rows[header].is_in([START, COMPLETE])), step, (header,)):
                return (header,)
    return ()


def _engine_columns(table: TextTable, taken: Headers) -> tuple[Headers, ...]:
    folded = {header: headers.fold(header) for header in table.frame.columns if header not in taken}
    for header in (header for header, name in folded.items() if name in headers.KIND):
        if any(is_kind(kind, ONLY_IN_BPMN) for kind in table.text(header, SAMPLE_ROWS).drop_nulls().unique()):
            cancelled = tuple(header for header, name in folded.items() if name in headers.CANCELLED)
            return (header,), tuple(headers.usual("element", folded)[:1]), cancelled
    return ()


def _likely(table: TextTable, case: Headers, missing: list[str]) -> str:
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
    hints = {"case": case, "activity": tuple(h for h in worded if case and varies(table, case, (h,)))[:1]}
    guesses = [f"the {key} may be {hints[key][0]!r}" for key in missing if hints[key]]
    return f". From the content, {' and '.join(guesses)}" if guesses else ""


def _named(name: str | None) -> Headers:
    return () if name is None else (name,)
