"""The counts that tell whether a log was read as its owner expects."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import polars as pl

from app.eventlog.headers import fold
from app.eventlog.log import EventLog
from app.units import DAY

VARIANTS = 20
EPOCH = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class Variant:
    activities: list[str]
    cases: int


@dataclass(frozen=True)
class Summary:
    cases: int
    events: int
    activities: int
    first: datetime | None
    last: datetime | None
    variants: list[Variant]
    variant_count: int
    activity_counts: dict[str, int]
    warnings: list[str]


def summarise(log: EventLog) -> Summary:
    events = log.events
    routes = events.group_by("case", maintain_order=True).agg("activity")
    variants = _by_frequency(routes, "activity")
    counts = dict(_by_frequency(events, "activity").rows())
    first, last = events.select(first=pl.min("timestamp"), last=pl.max("timestamp")).row(0)
    return Summary(
        cases=routes.height,
        events=events.height,
        activities=len(counts),
        first=None if first is None else EPOCH + timedelta(seconds=first),
        last=None if last is None else EPOCH + timedelta(seconds=last),
        variants=[Variant(*row) for row in variants.head(VARIANTS).rows()],
        variant_count=variants.height,
        activity_counts=counts,
        warnings=[*log.notes, *_odd_shape(routes, list(counts)), *_odd_times(events)],
    )


def _by_frequency(frame: pl.DataFrame, column: str) -> pl.DataFrame:
    return frame.group_by(column, maintain_order=True).len().sort("len", descending=True, maintain_order=True)


def _odd_shape(routes: pl.DataFrame, activities: list[str]) -> Iterator[str]:
    lengths = routes["activity"].list.len()
    if (lengths == 1).sum() > len(lengths) / 2:
        yield "Most cases have a single event. Check that `case` is the right column."
    if giants := (lengths > 5_000).sum():
        yield f"Cases with over 5,000 events: {giants:,}. Check that `case` is the right column."
    if len(activities) > 1_000:
        yield f"There are {len(activities):,} activities. Check that `activity` holds no ids or free text."
    spellings: dict[str, str] = {}
    twins = [
        (first, name) for name in activities if (first := spellings.setdefault(fold(name), name)) != name
    ]
    for first, name in twins[:5]:
        yield f"{first!r} and {name!r} count as two activities, but may be one."


def _odd_times(events: pl.DataFrame) -> Iterator[str]:
    times = events["timestamp"]
    if not times.count():
        return
    same_moment = (pl.col("case").diff() == 0) & (pl.col("timestamp").diff() == 0)
    same_event = same_moment & (pl.col("activity") == pl.col("activity").shift())
    ties, repeats = events.select(ties=same_moment.sum(), repeats=same_event.sum()).row(0)
    if ties > len(times) / 5:
        yield f"{ties / len(times):.0%} of the events have the time of the one before, and keep file order."
    if repeats:
        yield f"Events that repeat the one before, at the same time: {repeats:,}. They were kept."
    if future := (times > time.time() + DAY).sum():
        yield f"Events in the future: {future:,}."
    low, high = (times.quantile(share) or 0.0 for share in (0.05, 0.95))
    margin = max(2 * (high - low), 365 * DAY)
    if strays := (~times.is_between(low - margin, high + margin)).sum():
        yield f"Events years away from the rest: {strays:,}. They may be placeholders such as 1900-01-01."
