"""What dashboards read. It all comes from stored predictions, and runs no model."""

import math
import time
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TypedDict

from sqlalchemy import Connection

from app.cases.live_quality import Quality, quality_of
from app.errors import InvalidRequest
from app.eventlog.as_json import iso_time
from app.prediction.predictor import Predictor
from app.service.models import Model
from app.store import tallies
from app.store.counters import COVERAGES, PROBABILITY_WIDTH, REMAINING_WIDTH, Count, Tally
from app.store.tallies import Bucket, TimeRange
from app.units import DAY, HOUR, MINUTE

STEPS = (MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY)
USUAL_BUCKETS = 48
MOST_ROWS = 11_000


class Uncertainty(TypedDict):
    time: str
    model: str
    model_version: str | None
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
    mature: bool


class UncertaintyRow(Uncertainty, Quality):
    pass


def horizons(models: Iterable[Model]) -> dict[str, float]:
    """For each model, the seconds within which nearly every case ends."""
    return {model.bundle.name: model.bundle.part(Predictor).encoding.horizon for model in models}


def uncertainty_rows(
    connection: Connection,
    horizons: Mapping[str, float],
    start: float | None = None,
    end: float | None = None,
    step: float | None = None,
    by_version: bool = False,
) -> list[UncertaintyRow]:
    now = time.time()
    until = now if end is None else end
    start = (until - DAY) // MINUTE * MINUTE if start is None else start
    if end is not None and end < start:
        raise InvalidRequest("from: it is after to")
    if step is None:
        step = next((step for step in STEPS if until - start <= step * USUAL_BUCKETS), STEPS[-1])
    step = math.ceil(step / MINUTE) * MINUTE
    # An end that cuts no period short, so that only whole tallies are read.
    window = TimeRange(list(horizons), start, math.ceil(now / HOUR + 1) * HOUR if end is None else end)
    rows = [
        _row(bucket, tally, mature=min(bucket.start + step, until) <= now - horizons[bucket.model])
        for bucket, tally in islice(tallies.by_step(connection, window, step, by_version), MOST_ROWS + 1)
        if tally.total(Count.ALL) or tally.total(Count.JUDGED_CASES)
    ]
    if len(rows) > MOST_ROWS:
        raise InvalidRequest(f"step: it gives more than {MOST_ROWS:,} rows; choose a longer one")
    return rows


def _row(bucket: Bucket, tally: Tally, mature: bool) -> UncertaintyRow:
    return {
        "time": iso_time(bucket.start),
        "model": bucket.model,
        "model_version": bucket.version or None,
        "n": tally.total(Count.ALL),
        "probability_width_p50": PROBABILITY_WIDTH.median(tally.counts),
        "remaining_width_seconds_p50": REMAINING_WIDTH.median(tally.counts),
        "share_high": tally.share_of_predicted(Count.HIGH),
        "share_abstain": tally.share_of_predicted(Count.ABSTAINED),
        "n_labelled": tally.total(Count.LABELLED),
        "coverage_undesired": tally.share(*COVERAGES["undesired"]),
        "coverage_desired": tally.share(*COVERAGES["desired"]),
        "coverage_time": tally.share(*COVERAGES["time"]),
        "n_undesired": tally.total(Count.UNDESIRED),
        "n_desired": tally.total(Count.DESIRED),
        "n_time": tally.total(Count.TIMED),
        "mature": mature,
        **quality_of(tally),
    }
