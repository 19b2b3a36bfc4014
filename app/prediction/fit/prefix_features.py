"""A prefix as one row of a table: counts, latest attributes and times."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from app.arrays import Floats
from app.eventlog.trace import Trace, as_text
from app.networks.encoding import Encoding
from app.networks.steps import as_number
from app.units import DAY, HOUR

MOST_COLUMNS = 150


def prefix_features(encoding: Encoding, traces: Sequence[Trace]) -> list[dict[str, float]]:
    rows = [_row(encoding, trace) for trace in traces]
    for row, (_, _, limit, left) in zip(rows, encoding.outcome.judgements(traces), strict=True):
        if limit is not None and left is not None:
            row |= {"limit": limit, "time left": left}
    return rows


def _row(encoding: Encoding, trace: Trace) -> dict[str, float]:
    """Only what the model may read: no other attribute, and no value so rare that it could name a person."""
    row: dict[str, float] = {"length": len(trace.events), "finished": trace.finished}
    row |= Counter(f"count of {activity}" for activity in trace.activities)
    resources = (event.resource for event in trace.events if event.resource in encoding.resource_tokens)
    row |= Counter(f"steps by {resource}" for resource in resources if resource)
    row |= {f"last is {event.activity}": 1 for event in trace.events[-1:]}
    for name, value in trace.latest_attributes.items():
        if name in encoding.numbers:
            row[f"value of {name}"] = as_number(name, value)
        elif (name, as_text(value)) in encoding.category_tokens:
            row[f"value of {name} is {as_text(value)}"] = 1
    if times := [event.timestamp for event in trace.events if event.timestamp is not None]:
        now = times[-1]
        row |= {"elapsed": now - times[0], "gap": now - times[-2:][0]}
        row |= {"hour": now % DAY // HOUR, "weekday": now // DAY % 7}
    return row


def commonest_columns(rows: Sequence[Mapping[str, float]]) -> list[str]:
    return [name for name, _ in Counter(name for row in rows for name in row).most_common(MOST_COLUMNS)]


def as_table(rows: Sequence[Mapping[str, float]], columns: Sequence[str]) -> Floats:
    position = {name: at for at, name in enumerate(columns)}
    table = np.zeros((len(rows), len(columns)))
    for cells, row in zip(table, rows, strict=True):
        for name in row.keys() & position:
            cells[position[name]] = row[name]
    return table
