"""Traces as rows of numbers, one row to an event."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, compress, repeat
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.errors import InvalidTrace
from app.eventlog.outcomes.standing import MAY_RESUME
from app.eventlog.trace import Event, Trace, Value, as_text
from app.networks.encoding import ABSENT, Encoding

BATCH_STEPS = 2048
"""Keeps a batch's activations in the processor's cache."""
_UNKNOWN = -1


class Steps(NamedTuple):
    """What each event says by itself. Nothing here depends on its neighbours, so rows can be rearranged."""

    activity: Ints
    resource: Ints
    gap: Floats
    duration: Floats
    categories: Ints
    numbers: Floats
    role: Ints
    value: Floats
    """These two are what the outcome reads; see `Timeline`."""

    def take(self, rows: Ints) -> Steps:
        return Steps._make(column.take(rows, axis=0) for column in self)


class Table(NamedTuple):
    """Many traces end to end. Each opens with a header row that holds the case's own attributes."""

    steps: Steps
    header: Ints
    length: Ints
    started_at: Floats
    unfamiliar: Bools
    """Whether the trace holds a name or a value that the model does not know."""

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
        position = np.arange(length.max(initial=1) + 1)
        return self.steps.take(self.header[traces, None] + np.where(position <= length, position, 0))


def tabulate(encoding: Encoding, traces: Sequence[Trace]) -> Table:
    """No Python runs for each event here: that would cost more than the network does."""
    rows: list[Event] = []
    for trace in traces:
        rows.append(Event("", attributes=trace.attributes))
        rows += trace.events
    names, timestamps, starts, resources, attributes = zip(*rows, strict=True)
    length = np.array([len(trace.events) for trace in traces])
    header = (length + 1).cumsum() - length - 1

    time = np.array(timestamps, float) if encoding.timed else np.full(len(rows), np.nan)
    time[header] = started_at = time[header + (length > 0)]
    gap = np.empty_like(time)
    gap[1:] = time[1:] - time[:-1]
    gap[header] = 0.0

    activity = _looked_up(encoding.activity_ids, names, encoding.unknown_activity)
    resource = _looked_up(encoding.resource_tokens, resources, _UNKNOWN if encoding.resources else ABSENT)
    categories, numbers, odd_rows = _attributes(encoding, attributes)
    unfamiliar = (activity == encoding.unknown_activity) | (resource == _UNKNOWN)
    unfamiliar[header] = False
    unfamiliar[odd_rows] = True

    role, value = encoding.outcome.roles(names), encoding.outcome.values(attributes)
    role[header] = [MAY_RESUME * trace.may_resume for trace in traces]
    duration = time - np.array(starts, float)
    steps = Steps(activity, np.maximum(resource, ABSENT), gap, duration, categories, numbers, role, value)
    return Table(steps, header, length, started_at, np.logical_or.reduceat(unfamiliar, header))


def usual_steps(encoding: Encoding) -> Steps:
    """A new step of each activity."""
    gaps, durations, resources = zip(*encoding.usual_steps, strict=True)
    return Steps(
        np.arange(len(gaps)),
        _looked_up(encoding.resource_tokens, resources, ABSENT),
        np.array(gaps, float),
        np.array(durations, float),
        *_attributes(encoding, [{}] * len(gaps))[:2],
        encoding.outcome.roles(encoding.activities),
        np.full(len(gaps), np.nan),
    )


def _attributes(encoding: Encoding, rows: Sequence[Mapping[str, Value]]) -> tuple[Ints, Floats, Ints]:
    """Category tokens, scaled numbers, and the rows with a name or a category that the model does not know.

    A token is -1 where none is given, so that the last one carries on.
    """
    first_number = len(encoding.categories)
    categories = np.full((len(rows), first_number), -1, np.int32)
    numbers = np.full((len(rows), len(encoding.numbers)), np.nan)
    if not (names := list(chain.from_iterable(rows))):
        return categories, numbers.astype(np.float32), np.empty(0, int)
    values = list(chain.from_iterable(map(methodcaller("values"), rows)))
    row = np.arange(len(rows)).repeat(list(map(len, rows)))
    column = _looked_up(encoding.attribute_columns, names, _UNKNOWN)
    odd, is_number = column == _UNKNOWN, column >= first_number

    is_category = ~(odd | is_number)
    tokens = _tokens(encoding, list(compress(zip(names, values, strict=True), is_category.tolist())))
    categories[row[is_category], column[is_category]] = tokens
    odd[is_category] = tokens == ABSENT

    chosen = is_number.tolist()
    given = _numbers(compress(names, chosen), list(compress(values, chosen)))
    numbers[row[is_number], column[is_number] - first_number] = given
    for own, scale in zip(numbers.T, encoding.numbers.values(), strict=True):
        own[:] = scale(own)
    return categories, numbers.astype(np.float32), row[odd]


def _tokens(encoding: Encoding, given: Sequence[tuple[str, Value]]) -> Ints:
    known = encoding.category_tokens
    tokens = _looked_up(known, given, ABSENT)
    for index in (tokens == ABSENT).nonzero()[0].tolist():  # It may be known by another spelling.
        name, value = given[index]
        tokens[index] = known.get((name, as_text(value)), ABSENT)
    return tokens


def _numbers(names: Iterable[str], values: Sequence[Value]) -> list[float]:
    with suppress(ValueError, OverflowError):
        if all(map(math.isfinite, numbers := list(map(float, values)))):
            return numbers
    return list(map(as_number, names, values, strict=True))


def _looked_up(table: Mapping[Any, int], keys: Sequence[object], otherwise: int) -> Ints:
    return np.fromiter(map(table.get, keys, repeat(otherwise)), np.int64, len(keys))


def as_number(name: str, value: Value) -> float:
    try:
        number = float(value)
    except ValueError, OverflowError:
        number = math.nan
    if not math.isfinite(number):
        raise InvalidTrace(f"The attribute {name!r} must be a number, not {str(value)[:40]!r}")
    return number
