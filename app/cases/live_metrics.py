"""Keeping the tallies compact, and their coverage and quality in the metrics."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

from prometheus_client import Metric
from sqlalchemy import Connection

from app.cases.live_quality import quality_of
from app.cases.monitoring import horizons
from app.service.metrics import gauge
from app.service.service import PROBE_SECONDS, Component, Job
from app.store import tallies
from app.store.counters import BY_DECISION, COVERAGES, Count, Tally
from app.store.tallies import Bucket, TimeRange
from app.units import DAY, HOUR

PERIOD_SECONDS = 30 * DAY
LABELS = ("model", "version", "period")
QUALITY = {
    "rate_predicted": ("live_predicted_rate", "Mean risk of the judged predictions."),
    "rate_actual": ("live_actual_rate", "Share of the judged predictions whose case ended badly."),
    "auc": ("live_auc", "AUC of the judged predictions."),
    "n_judged": ("live_judged_predictions", "Predictions behind the live rates and AUC."),
    "cases_judged": ("live_judged_cases", "Cases behind those predictions."),
}

type Series = Sequence[tuple[list[str], Tally]]


class LiveMetrics(Component):
    def jobs(self) -> dict[Job, float]:
        return {self._compact: 2}

    async def gauges(self) -> list[Metric]:
        of_models = horizons(self.service.models)
        return await self.service.storage.read(
            lambda db: live_gauges(db, of_models, time.time()), timeout=PROBE_SECONDS
        )

    async def _compact(self) -> None:
        await self.service.storage.write(tallies.compact, timeout=60)


def live_gauges(connection: Connection, horizons: Mapping[str, float], now: float) -> list[Metric]:
    # Whole hours, so that only whole tallies are read.
    recent = _period(connection, list(horizons), math.ceil(now / HOUR + 1) * HOUR)
    mature = {
        bucket: tally
        for model, horizon in horizons.items()
        for bucket, tally in _period(connection, [model], int((now - horizon) // HOUR) * HOUR).items()
    }
    by_model = [
        ([model], Tally(sum(own[1:], own[0])))
        for model in horizons
        if (own := [tally.counts for bucket, tally in recent.items() if bucket.model == model])
    ]
    by_version = [
        ([bucket.model, bucket.version, period], tally)
        for period, found in (("recent", recent), ("mature", mature))
        for bucket, tally in found.items()
        if bucket.version
    ]
    return [*_coverage(by_model), *_quality(by_version), *_decisions(by_version)]


def _period(connection: Connection, models: Sequence[str], end: int) -> dict[Bucket, Tally]:
    window = TimeRange(models, end - PERIOD_SECONDS, end)
    # A step as long as all time so far gives one bucket.
    return dict(tallies.by_step(connection, window, step=max(end, HOUR), by_version=True))


def _coverage(found: Series) -> list[Metric]:
    labels, (shares, sizes) = ("model", "group"), _shares(found, COVERAGES)
    return [
        gauge("live_coverage", "Share of recent predictions that held the truth.", labels, shares),
        gauge("live_coverage_predictions", "Predictions behind that share.", labels, sizes),
    ]


def _decisions(found: Series) -> list[Metric]:
    labels, (shares, sizes) = (*LABELS, "decision"), _shares(found, BY_DECISION)
    return [
        gauge("live_decision_rate", "How often the case ended badly after a decision.", labels, shares),
        gauge("live_decision_predictions", "Predictions behind that rate.", labels, sizes),
    ]


def _quality(found: Series) -> list[Metric]:
    figures: list[tuple[list[str], Any]] = [(labels, quality_of(tally)) for labels, tally in found]
    return [
        gauge(name, meaning, LABELS, [(labels, own[key]) for labels, own in figures if own[key] is not None])
        for key, (name, meaning) in QUALITY.items()
    ]


def _shares(
    found: Series, groups: Mapping[str, tuple[Count, Count]]
) -> tuple[list[tuple[list[str], float]], list[tuple[list[str], float]]]:
    """Each group's share, and the count behind it."""
    counted = [
        ([*labels, group], tally.total(part), size)
        for labels, tally in found
        for group, (part, whole) in groups.items()
        if (size := tally.total(whole))
    ]
    return [(key, part / size) for key, part, size in counted], [(key, size) for key, _, size in counted]
