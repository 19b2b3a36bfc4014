"""A log that has been read: columns in memory, traces on demand."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import polars as pl

from app.eventlog.columns import Columns
from app.eventlog.trace import Event, Trace, Value

CASES_AT_ONCE = 5_000


@dataclass(frozen=True)
class EventLog:
    """Three frames with one row an event. Cases stand in order of first appearance, events in time order."""

    events: pl.DataFrame
    """`case` (a number), `case_id`, `activity`, `timestamp` and `start` (seconds since the epoch), `resource`."""
    event_attributes: pl.DataFrame
    case_attributes: pl.DataFrame
    columns: Columns
    notes: tuple[str, ...]
    """What was left out or assumed in reading."""

    @property
    def case_count(self) -> int:
        return self.events["case"].n_unique()

    def traces(self) -> Iterator[Trace]:
        for part in self.parts(CASES_AT_ONCE):
            fields = (part.events[name].to_list() for name in ("activity", "timestamp", "start", "resource"))
            events = tuple(map(Event, *fields, _mappings(part.event_attributes, part.events.height)))
            bounds = part._bounds()
            names = part.events["case_id"].gather(bounds[:-1])
            shared = part.case_attributes
            if shared.width:
                shared = shared[bounds[:-1]]
            for (first, end), name, attributes in zip(
                pairwise(bounds), names, _mappings(shared, len(names)), strict=True
            ):
                yield Trace(events[first:end], name, attributes)

    def parts(self, cases: int) -> Iterator["EventLog"]:
        """The log in pieces of so many whole cases."""
        bounds = self._bounds()
        for first, end in pairwise([*bounds[:-1:cases], bounds[-1]]):
            yield replace(
                self,
                events=self.events[first:end],
                event_attributes=self.event_attributes[first:end],
                case_attributes=self.case_attributes[first:end],
            )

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
