"""The one path from the committee's output to a decision."""

from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats
from app.prediction.calibration import Calibration, CoverageGroup, label_score
from app.prediction.forecast import LOGIT, Forecast
from app.prediction.patterns import TIMES, Stage, stages_of

DECIMALS = 6


class Classification(NamedTuple):
    probability: Floats
    undesired: Bools
    """The predicted label."""
    ambiguous: Bools
    """Whether the conformal set holds the other label too."""
    observed: Bools
    cutoff: Floats
    """The other label's; infinite where too few cases calibrate it."""


def decide(forecast: Forecast, calibration: Calibration, coverage: float | Floats) -> Classification:
    logit, stage = forecast.points[LOGIT], stages_of(forecast.pattern)
    observed = stage == Stage.OBSERVED.value
    predicted = calibration.probability(logit, forecast.pattern).round(DECIMALS)
    probability = np.where(observed, forecast.standing.undesired, predicted)
    undesired = probability >= calibration.threshold

    other = np.where(undesired, CoverageGroup.DESIRED.value, CoverageGroup.UNDESIRED.value)
    cutoff = calibration.cutoffs(forecast, other, coverage)
    ambiguous = (label_score(logit, ~undesired) <= cutoff) & ~observed
    if forecast.standing.countdown:
        # No case that finished in time was undesired, so no score could ever rule that label out.
        in_time = (stage == Stage.FINISHED.value) & (forecast.pattern & TIMES > 0)
        ambiguous &= undesired | ~in_time
    return Classification(probability, undesired, ambiguous, observed, cutoff)
