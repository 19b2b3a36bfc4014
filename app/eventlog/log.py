"""A log that has been read: columns in memory, traces on demand."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, repeat
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from app.arrays import Bools
from app.eventlog.columns import Roles
from app.eventlog.engine_rows import Routing
from app.eventlog.trace import Event, Trace, Value

CASES_AT_ONCE = 5_000


@dataclass(frozen=True)
class EventLog:
    """Three frames with one row an event. Cases stand in order of first appearance, events in time order."""

    events: pl.DataFrame
    """`case` (a number), `case_id`, `activity`, `timestamp` and `start` (in epoch seconds), `resource`."""
    event_attributes: pl.DataFrame
    case_attributes: pl.DataFrame
    columns: Roles
    headers: tuple[str, ...]
    """All that the file has, read or not."""
    notes: tuple[str, ...]
    """What was left out or assumed in reading."""
    routing: Routing
    open_at: Mapping[str, float]
    """When the log was cut off, for each case that only this shows to be open. It is their `as_of`."""

    @cached_property
    def case_count(self) -> int:
        return self.events["case"].n_unique()

    def traces(self, repeats: bool = True) -> Iterator[Trace]:
        """Without `repeats`, each attribute is given only where it changes. A prediction is the same."""
        for part in self.parts(CASES_AT_ONCE):
            fields = (_values(part.events[name]) for name in ("activity", "timestamp", "start", "resource"))
            own = _mappings(
                part.event_attributes, part.events.height, None if repeats else part.events["case"]
            )
            # This takes half the time of calling Event.
            events = tuple(map(tuple.__new__, repeat(Event), zip(*fields, own, strict=True)))
            bounds = part._bounds()
            names = part.events["case_id"].gather(bounds[:-1])
            shared = part.case_attributes
            if shared.width:
                shared = shared[bounds[:-1]]
            for (first, end), name, attributes in zip(
                pairwise(bounds), names, _mappings(shared, len(names)), strict=True
            ):
                yield Trace(events[first:end], name, attributes, as_of=self.open_at.get(name))

    def parts(self, cases: int) -> Iterator[EventLog]:
        """The log in pieces of so many whole cases."""
        bounds = self._bounds()
        for first, end in pairwise([*bounds[:-1:cases], bounds[-1]]):
            yield self._with(itemgetter(slice(first, end)))

    @cached_property
    def activities(self) -> set[str]:
        return set(self.events["activity"].unique())

    def sample(self, cases: int) -> EventLog:
        """At most so many whole cases, spread evenly over the file."""
        stride = -(-self.case_count // cases)
        chosen = self.events["case"].rle_id() % stride == 0
        return self._with(lambda frame: frame.filter(chosen) if frame.width else frame)

    def _with(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> EventLog:
        frames = map(change, (self.events, self.event_attributes, self.case_attributes))
        return replace(self, events=next(frames), event_attributes=next(frames), case_attributes=next(frames))

    def _bounds(self) -> list[int]:
        """The row at which each case starts, and the row after the last."""
        case = self.events["case"]
        return [*case.ne_missing(case.shift()).arg_true(), len(case)]


def _mappings(frame: pl.DataFrame, height: int, case: pl.Series | None = None) -> list[Mapping[str, Value]]:
    """Each row's values by name. Given each row's `case`, values that repeat within one are left out."""
    filled: defaultdict[int, dict[str, Value]] = defaultdict(dict)
    for column in frame:
        name, rows, given = column.name, column.is_not_null().arg_true().to_numpy(), column.drop_nulls()
        if case is not None:
            changes = _changes(given.to_physical().to_numpy()) | _changes(case.to_numpy()[rows])
            rows, given = rows[changes], given.filter(changes)
        for row, value in zip(rows.tolist(), _values(given), strict=True):
            filled[row][name] = value
    return list(map(filled.get, range(height), repeat({})))


def _changes(values: np.ndarray) -> Bools:
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return changes


def _values(column: pl.Series) -> list[Any]:
    """A category is one string however often it occurs, so that it is stored and hashed once."""
    if column.dtype != pl.Categorical:
        return column.to_list()
    distinct = column.unique()
    names = dict(zip(distinct.to_physical().to_list(), distinct.to_list(), strict=True))
    return list(map(names.get, column.to_physical().to_list()))
