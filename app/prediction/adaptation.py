"""Learning from real outcomes: feedback becomes new nonconformity scores, and a new base rate."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median_low
from typing import Any, NamedTuple

from app.prediction.answer import Evidence
from app.prediction.base_rate import SettledCase, correction
from app.prediction.calibration import WINDOW, CoverageGroup, label_score
from app.prediction.patterns import INPUT_MIXES, Stage
from app.prediction.predictor import Predictor
from app.uncertainty.conformal import stretch_scores

LATEST_ENDINGS = 9
SCALE = 10_000
"""Every state is kept for the audit, so its scores are rounded up to few digits."""


class History(NamedTuple):
    """A case's stored predictions, and its outcome if that has been reported."""

    evidence: Sequence[Evidence]
    undesired: bool | None
    finished_at: float | None


def adapt(predictor: Predictor, histories: Sequence[History]) -> dict[str, Any]:
    """The state for `Predictor.adapted`. It does not depend on the order of the histories."""
    endings = [history.finished_at for history in histories]
    now, cutoff = _now(endings), complete_until(predictor, endings)
    pools = predictor.trained.pools.tolist()
    cohorts: dict[str, dict[int, list[tuple[float, int, float]]]] = {
        "settled": defaultdict(list),
        "young": defaultdict(list),
    }
    settled_cases = []
    for history in histories:
        started_at = min(
            (each.started_at for each in history.evidence if each.started_at is not None), default=None
        )
        old = not predictor.encoding.timed or (started_at is not None and started_at <= cutoff)
        if started_at is not None and started_at <= cutoff and (answers := _one_answer_a_band(history)):
            duration = (history.finished_at or started_at) - started_at
            settled_cases.append(
                SettledCase(started_at, duration, history.undesired, *zip(*answers, strict=True))
            )
        if old and history.undesired is None:
            continue
        for pool, (draw, score) in _one_score_a_pool(history, pools, math.inf if old else now).items():
            cohorts["settled" if old else "young"][pool].append((started_at or 0.0, draw, score))
    return correction(predictor.trained, settled_cases) | {
        cohort: {
            str(pool): [math.ceil(score * SCALE) / SCALE for *_, score in sorted(rows)[-WINDOW:]]
            for pool, rows in sorted(scores.items())
        }
        for cohort, scores in cohorts.items()
    }


def complete_until(predictor: Predictor, endings: Iterable[float | None]) -> float:
    """Cases that started by then have had time to end."""
    return _now(endings) - predictor.encoding.horizon


def _now(endings: Iterable[float | None]) -> float:
    """By the process's own clock, so that a replay adapts like live traffic. No one wrong date moves it."""
    latest = sorted(ending for ending in endings if ending is not None)[-LATEST_ENDINGS:]
    return median_low(latest) if latest else -math.inf


def _place(evidence: Evidence) -> tuple[int, int, int]:
    """Its pattern, band and draw. A case that is asked about often counts once, by its highest draw."""
    pattern, band = map(int, evidence.pattern_and_band.split("/"))
    return pattern, band, zlib.crc32(f"{evidence.logit:.4f}".encode())


def _one_answer_a_band(history: History) -> list[tuple[int, float]]:
    """The pattern and logit of each, while the outcome was open."""
    rows = sorted((*_place(evidence), evidence.logit) for evidence in history.evidence)
    drawn = {(pattern, band): logit for pattern, band, _, logit in rows}
    return [(each, logit) for (each, _), logit in drawn.items() if each // INPUT_MIXES != Stage.OBSERVED]


def _one_score_a_pool(history: History, pools: Any, now: float) -> dict[int, tuple[int, float]]:
    drawn: dict[int, tuple[int, float]] = {}
    for evidence in history.evidence:
        pattern, band, draw = _place(evidence)
        for group, score in _scores(evidence, pattern, history, now):
            pool = pools[pattern][band][group]
            drawn[pool] = max(drawn.get(pool, (draw, score)), (draw, score))
    return drawn


def _scores(evidence: Evidence, pattern: int, history: History, now: float) -> Iterator[tuple[int, float]]:
    if history.undesired is not None and pattern // INPUT_MIXES != Stage.OBSERVED:
        group = CoverageGroup.UNDESIRED if history.undesired else CoverageGroup.DESIRED
        yield group, label_score(evidence.logit, history.undesired)
    low, point, high = evidence.remaining_low, evidence.remaining, evidence.remaining_high
    # A case that is still open has lasted until now at least.
    lasted_until = now if history.undesired is None else history.finished_at
    if low is None or point is None or high is None or evidence.asked_at is None or lasted_until is None:
        return
    # An interval counts once it has run out, ended or not, so that quick cases gain no weight.
    if now - evidence.asked_at >= high and (remaining := lasted_until - evidence.asked_at) >= 0:
        yield CoverageGroup.REMAINING, float(stretch_scores(low, point, high, remaining))  # type: ignore[arg-type]
