"""Traces as rows of numbers, one row to an event."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Ints
from app.errors import InvalidTrace
from app.eventlog.trace import Event, Trace, Value, as_text
from app.networks.encoding import ABSENT, Encoding

BATCH_STEPS = 2048
"""Keeps a batch's activations in the processor's cache."""


class Steps(NamedTuple):
    """What each event says by itself. Nothing here depends on its neighbours, so rows can be rearranged."""

    activity: Ints
    resource: Ints
    gap: Floats
    duration: Floats
    categories: Ints
    numbers: Floats

    def take(self, rows: Ints) -> "Steps":
        return Steps._make(column.take(rows, axis=0) for column in self)


class Table(NamedTuple):
    """Many traces end to end. Each opens with a header row that holds the case's own attributes."""

    steps: Steps
    header: Ints
    length: Ints
    started_at: Floats

    def batches(self, steps: int = BATCH_STEPS) -> Iterator[Ints]:
        """Traces of like length together, so that one long trace does not pad all the others."""
        order = self.length.argsort(kind="stable")
        first = 0
        for index, length in enumerate(self.length[order].tolist()):
            if index > first and (index - first + 1) * length > steps:
                yield order[first:index]
                first = index
        yield order[first:]

    def padded(self, traces: Ints) -> Steps:
        """The chosen traces side by side, header first; the header also pads the shorter ones."""
        length = self.length[traces, None]
        position = np.arange(max(length.max(), 1) + 1)
        return self.steps.take(self.header[traces, None] + np.where(position <= length, position, 0))


def tabulate(encoding: Encoding, traces: Sequence[Trace]) -> Table:
    events = [event for trace in traces for event in (Event("", attributes=trace.attributes), *trace.events)]
    names, timestamps, starts, resources, _ = zip(*events, strict=True)
    length = np.array([len(trace.events) for trace in traces])
    header = np.cumsum(length + 1) - length - 1

    time = np.array(timestamps, float) if encoding.timed else np.full(len(events), np.nan)
    started_at = time[header + (length > 0)]
    time[header] = started_at
    gap = np.diff(time, prepend=0.0)
    gap[header] = 0.0

    activity_ids, unknown, resource_tokens = (
        encoding.activity_ids,
        encoding.unknown_activity,
        encoding.resource_tokens,
    )
    steps = Steps(
        np.array([activity_ids.get(name, unknown) for name in names]),
        np.array([resource_tokens.get(name, ABSENT) for name in resources]),
        gap,
        time - np.array(starts, float),
        *_attributes(encoding, events),
    )
    return Table(steps, header, length, started_at)


def usual_steps(encoding: Encoding) -> Steps:
    """A new step of each activity."""
    gaps, durations, resources = zip(*encoding.usual_steps, strict=True)
    return Steps(
        np.arange(len(gaps)),
        np.array([encoding.resource_tokens.get(name, ABSENT) for name in resources]),
        np.array(gaps, float),
        np.array(durations, float),
        *_attributes(encoding, [Event(name) for name in encoding.activities]),
    )


def _attributes(encoding: Encoding, events: Sequence[Event]) -> tuple[Ints, Floats]:
    """Category tokens (-1 where none is given, so that the last one carries on) and scaled numbers."""
    categories = np.full((len(events), len(encoding.categories)), -1, np.int32)
    numbers = np.full((len(events), len(encoding.numbers)), np.nan)
    given: dict[str, dict[int, Value]] = defaultdict(dict)
    for row, event in enumerate(events):
        for name, value in event.attributes.items():
            given[name][row] = value
    for column, (name, tokens) in enumerate(encoding.category_tokens.items()):
        if values := given.get(name):
            categories[list(values), column] = [tokens.get(as_text(each), ABSENT) for each in values.values()]
    for column, (name, scale) in enumerate(encoding.numbers.items()):
        if values := given.get(name):
            numbers[list(values), column] = scale(
                np.array([as_number(name, each) for each in values.values()])
            )
    return categories, numbers.astype(np.float32)


def as_number(name: str, value: Value) -> float:
    try:
        number = float(value)
    except (ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InvalidTrace(f"The attribute {name!r} must be a number, not {str(value)[:40]!r}")
    return number
