"""A log that has been read: columns in memory, traces on demand."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import itemgetter

import polars as pl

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
    notes: tuple[str, ...]
    """What was left out or assumed in reading."""
    routing: Routing
    open_at: Mapping[str, float]
    """When the log was cut off, for each case that only this shows to be open. It is their `as_of`."""

    @cached_property
    def case_count(self) -> int:
        return self.events["case"].n_unique()

    def traces(self) -> Iterator[Trace]:
        for part in self.parts(CASES_AT_ONCE):
            fields = (part.events[name].to_list() for name in ("activity", "timestamp", "start", "resource"))
            events = tuple(
                map(Event, *fields, _mappings(part.event_attributes, part.events.height), strict=True)
            )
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

    def without_repeats(self) -> EventLog:
        """Each attribute only where it changes. A value carries forward, so a prediction is the same."""
        case = self.events["case"]

        def changes(column: pl.Series) -> pl.Series:
            owner = case.set(column.is_null(), None)
            repeats = (column == column.forward_fill().shift()) & (case == owner.forward_fill().shift())
            return column.set(repeats.fill_null(False), None)

        return replace(self, event_attributes=pl.DataFrame(list(map(changes, self.event_attributes))))

    def _with(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> EventLog:
        frames = map(change, (self.events, self.event_attributes, self.case_attributes))
        return replace(self, events=next(frames), event_attributes=next(frames), case_attributes=next(frames))

    def _bounds(self) -> list[int]:
        """The row at which each case starts, and the row after the last."""
        case = self.events["case"]
        return [*case.ne_missing(case.shift()).arg_true(), len(case)]


def _mappings(frame: pl.DataFrame, rows: int) -> list[dict[str, Value]]:
    mappings: list[dict[str, Value]] = [{} for _ in range(rows)]
    for column in frame:
        name = column.name
        for row, value in zip(
            column.is_not_null().arg_true().to_list(), column.drop_nulls().to_list(), strict=True
        ):
            mappings[row][name] = value
    return mappings
