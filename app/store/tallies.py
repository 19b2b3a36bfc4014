"""Tallies by minute, five minutes and hour, so that a dashboard's cost does not grow with the traffic."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from app.store.bulk import BulkInsert, insert_all
from app.store.counters import Tally, packed_tally
from app.store.records import Prediction
from app.store.tables import predictions, tallies
from app.units import HOUR, MINUTE

SPANS = (HOUR, 5 * MINUTE, MINUTE)
PERIOD = ("span", "start", "model", "model_version")


class TallyRow(NamedTuple):
    model: str
    model_version: str | None
    span: int
    start: int
    counts: bytes
    fresh: bool | None


class Bucket(NamedTuple):
    start: int
    model: str
    version: str
    """Empty for all versions together, and for predictions from before tallies had one."""


Piece = tuple[int, str, str | None, bytes]
"""Start, model, version and counts."""


class TimeRange(NamedTuple):
    """From `start`, up to but not including `end`."""

    models: Sequence[str]
    start: float
    end: float


def change(added: Sequence[Prediction], removed: Sequence[Prediction] = ()) -> BulkInsert:
    """The rows to append where predictions are added, or replace the ones removed."""
    before = _by_minute(removed)
    changes = {bucket: packed_tally(group, before[bucket]) for bucket, group in _by_minute(added).items()}
    rows = [
        TallyRow(model, version or None, span, start - start % span, counts, fresh=True)
        for (start, model, version), counts in changes.items()
        for span in SPANS
        if counts
    ]
    return BulkInsert(tallies, rows)


def compact(connection: Connection) -> None:
    """Merge the rows of each period that has fresh ones. A row is deleted once, so workers may race."""
    periods = select(*tallies.c[PERIOD]).where(tallies.c.fresh.is_not(None))
    for period in connection.execute(periods.distinct().order_by(*PERIOD)).mappings().all():
        packed = connection.scalars(delete(tallies).filter_by(**period).returning(tallies.c.counts)).all()
        if packed:
            merged = TallyRow(**period, counts=Tally.unpack(packed).pack(), fresh=None)
            insert_all(connection, BulkInsert(tallies, [merged]))


def by_step(
    connection: Connection, window: TimeRange, step: int, by_version: bool = False
) -> Iterator[tuple[Bucket, Tally]]:
    """One tally for each model and step with predictions. `step` is a whole number of minutes."""
    buckets = defaultdict(list)
    spans = [span for span in SPANS if step % span == 0]
    for start, model, version, counts in _pieces(connection, window, spans):
        buckets[Bucket(start - start % step, model, version if by_version and version else "")].append(counts)
    return ((bucket, Tally.unpack(buckets[bucket])) for bucket in sorted(buckets))


def _pieces(connection: Connection, window: TimeRange, spans: Sequence[int]) -> Iterator[Piece]:
    """Cover the window with the longest periods that fit, and its ragged ends with shorter ones."""
    if window.start >= window.end:
        return
    if not spans:
        yield from _from_predictions(connection, window)
        return
    span, *shorter = spans
    first, last = math.ceil(window.start / span) * span, math.floor(window.end / span) * span
    if first >= last:
        yield from _pieces(connection, window, shorter)
        return
    yield from _pieces(connection, window._replace(end=first), shorter)
    yield from connection.execute(
        select(tallies.c.start, tallies.c.model, tallies.c.model_version, tallies.c.counts).where(
            tallies.c.span == span,
            tallies.c.start.between(first, last - 1),
            tallies.c.model.in_(window.models),
        )
    ).all()
    yield from _pieces(connection, window._replace(start=last), shorter)


def _from_predictions(connection: Connection, window: TimeRange) -> Iterator[Piece]:
    rows = connection.execute(
        select(predictions).where(
            predictions.c.model.in_(window.models),
            predictions.c.time >= window.start,
            predictions.c.time < window.end,
        )
    )
    for bucket, group in _by_minute(map(Prediction._make, rows)).items():
        yield *bucket, packed_tally(group)


def _by_minute(rows: Iterable[Prediction]) -> defaultdict[Bucket, list[Prediction]]:
    groups = defaultdict(list)
    for row in rows:
        version = "" if row.events_used is None else row.model_version
        groups[Bucket(int(row.time // MINUTE) * MINUTE, row.model, version)].append(row)
    return groups
