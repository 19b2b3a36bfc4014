"""What dashboards read. It all comes from stored predictions, and runs no model."""

import math
import time
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection

from app.errors import InvalidRequest
from app.eventlog.as_json import iso_time
from app.store import tallies
from app.store.counters import COVERAGES, PROBABILITY_WIDTH, REMAINING_WIDTH, Count, Tally
from app.store.tallies import Bucket, Window
from app.units import DAY, HOUR, MINUTE

STEPS = (MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY)
USUAL_BUCKETS = 48
MOST_ROWS = 11_000
LIVE_COVERAGE_SECONDS = 30 * DAY


class UncertaintyRow(NamedTuple):
    time: str
    model: str
    n: int
    probability_width_p50: float | None
    remaining_width_seconds_p50: float | None
    share_high: float | None
    share_abstain: float | None
    n_labelled: int
    coverage_undesired: float | None
    coverage_desired: float | None
    coverage_time: float | None
    n_undesired: int
    n_desired: int
    n_time: int


def uncertainty_rows(
    connection: Connection, models: Sequence[str], start: float | None, end: float | None, step: float | None
) -> list[UncertaintyRow]:
    until = time.time() if end is None else end
    start = (until - DAY) // MINUTE * MINUTE if start is None else start
    if end is not None and end < start:
        raise InvalidRequest("from: it is after to")
    if step is None:
        step = next((step for step in STEPS if until - start <= step * USUAL_BUCKETS), STEPS[-1])
    window = Window(models, start, _past_now() if end is None else end)
    buckets = tallies.by_step(connection, window, math.ceil(step / MINUTE) * MINUTE)
    rows = [_row(bucket, tally) for bucket, tally in islice(buckets, MOST_ROWS + 1) if tally.total(Count.ALL)]
    if len(rows) > MOST_ROWS:
        raise InvalidRequest(f"step: it gives more than {MOST_ROWS:,} rows; choose a longer one")
    return rows


def recent_tallies(connection: Connection, models: Sequence[str]) -> dict[str, Tally]:
    end = _past_now()
    window = Window(models, end - LIVE_COVERAGE_SECONDS, end)
    # A step as long as all time so far gives one bucket.
    return {bucket.model: tally for bucket, tally in tallies.by_step(connection, window, step=end)}


def _past_now() -> int:
    """An end that cuts no period short, so that only whole tallies are read."""
    return math.ceil(time.time() / HOUR + 1) * HOUR


def _row(bucket: Bucket, tally: Tally) -> UncertaintyRow:
    return UncertaintyRow(
        time=iso_time(bucket.start),
        model=bucket.model,
        n=tally.total(Count.ALL),
        probability_width_p50=PROBABILITY_WIDTH.median(tally.counts),
        remaining_width_seconds_p50=REMAINING_WIDTH.median(tally.counts),
        share_high=tally.share_of_predicted(Count.HIGH),
        share_abstain=tally.share_of_predicted(Count.ABSTAINED),
        n_labelled=tally.total(Count.LABELLED),
        coverage_undesired=tally.share(*COVERAGES["undesired"]),
        coverage_desired=tally.share(*COVERAGES["desired"]),
        coverage_time=tally.share(*COVERAGES["time"]),
        n_undesired=tally.total(Count.UNDESIRED),
        n_desired=tally.total(Count.DESIRED),
        n_time=tally.total(Count.TIMED),
    )
