"""Correcting the probability for a base rate that has moved since training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Ints
from app.prediction.calibration import EVEN_ODDS, Calibration, logistic

FEWEST_CASES, MOST_CASES = 200, 1000
OVERDUE_SHARE = 0.05
"""So many cases of a complete cohort may simply be running still."""
SHIFTS = np.linspace(-4, 4, 81)
DECIMALS = 4


class SettledCase(NamedTuple):
    """A case that has had time to end, with the answers that stand for it."""

    started_at: float
    duration: float
    undesired: bool | None
    """None if nobody has reported it."""
    patterns: tuple[int, ...]
    logits: tuple[float, ...]


def correction(calibration: Calibration, cases: Sequence[SettledCase]) -> dict[str, float]:
    """The shift of the log odds that makes the latest cases' mean risk their rate, and the new threshold."""
    cases = sorted(cases, key=lambda case: (case.started_at, case.logits))[-MOST_CASES:]
    if sum(case.undesired is not None for case in cases) < FEWEST_CASES:
        return {}
    patterns: Ints = np.concatenate([case.patterns for case in cases])
    logits: Floats = np.concatenate([case.logits for case in cases])
    log_odds = calibration.log_odds(logits, patterns)
    rate = float(np.clip(logistic(log_odds).mean(), *_possible_rates(cases)))
    shift = float(np.interp(rate, logistic(SHIFTS[:, None] + log_odds).mean(axis=1), SHIFTS))
    threshold = _threshold(calibration.threshold, shift, rate)
    return {"shift": round(shift, DECIMALS), "threshold": round(threshold, DECIMALS)}


def _possible_rates(cases: Sequence[SettledCase]) -> tuple[float, float]:
    """The least and the greatest share of the answers that can be about undesired cases.

    A few unreported cases are taken to end as the slowest reported ones did. Any more may have ended either
    way, or a team that reports only its bad cases would drive every risk toward 1.
    """
    reported = sorted((case for case in cases if case.undesired is not None), key=lambda case: -case.duration)
    answers, undesired = np.array([(len(case.logits), case.undesired) for case in reported]).T
    total = sum(len(case.logits) for case in cases)
    unreported = total - answers.sum()
    # No more than either outcome has reports, or a rare one that goes unreported would seem to have vanished.
    overdue = min(unreported, OVERDUE_SHARE * total, answers @ undesired, answers @ (1 - undesired))
    slowest_rate = undesired[: round(OVERDUE_SHARE * len(reported))].mean()
    least = answers @ undesired + overdue * slowest_rate
    return least / total, (least + unreported - overdue) / total


def _threshold(trained: float, shift: float, rate: float) -> float:
    """It is the base rate, so it moves with the risks and no label changes, unless its cap is in the way."""
    moved = float(logistic(np.asarray(np.log(trained / (1 - trained)) + shift)))
    return float(np.clip(max(moved, rate) if trained == EVEN_ODDS else moved, 0.001, EVEN_ODDS))
