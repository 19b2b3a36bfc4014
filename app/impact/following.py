"""The advice that a case was given, and whether staff took it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from operator import attrgetter

from sqlalchemy import Connection, Table, select

from app.eventlog.task import Task
from app.eventlog.trace import Trace, as_text
from app.recommendations.given import Given
from app.store import tables
from app.store.bulk import of_cases


def given(connection: Connection, model: str, traces: Mapping[str, Trace]) -> dict[str, dict[int, Given]]:
    """For each case, the last advice that stood before each event, by that event's index.

    Nobody may have read the worklist's, so it counts only for a case that no request got advice for.
    """
    if not traces:
        return {}
    asked, listed = (kept(connection, table, model, traces) for table in (tables.predictions, tables.traces))
    return {
        case_id: _by_index(asked[case_id], trace) or _by_index(listed[case_id], trace)
        for case_id, trace in traces.items()
    }


def kept(connection: Connection, table: Table, model: str, case_ids: Iterable[str]) -> dict[str, list[Given]]:
    """Oldest first, from the predictions or the stored traces."""
    query = select(table.c.case_id, table.c.advice, table.c.time).where(
        of_cases(connection, table, model, case_ids), table.c.advice.is_not(None)
    )
    found: dict[str, list[Given]] = defaultdict(list)
    for case_id, lines, _ in sorted(connection.execute(query), key=attrgetter("time")):
        found[case_id] += map(Given.from_json, lines.split("\n"))
    return found


def was_taken(advice: Given, index: int, trace: Trace, task: Task) -> bool | None:
    """None if no step is known to have followed, or the advice was how to do a step that did not come."""
    if index >= len(trace.events):
        return None
    step, controllable = trace.events[index], task.actions.controllable or ()
    if advice.activity is None:
        return step.activity not in controllable
    if step.activity != advice.activity:
        return False if advice.activity in controllable else None
    values = trace.prefix(index + 1).latest_attributes
    return advice.resource in (None, step.resource) and all(
        name in values and as_text(values[name]) == as_text(value)
        for name, value in advice.attributes.items()
    )


def _by_index(advice: list[Given], trace: Trace) -> dict[int, Given]:
    """An event that came late moves the later ones. Advice from before the start is an earlier case's."""
    times = [event.timestamp for event in trace.events if event.timestamp is not None]
    return {
        max(each.length, bisect_left(times, each.after) + 1) if times and each.after else each.length: each
        for each in advice
        if not (times and each.after and each.after < times[0])
    }
