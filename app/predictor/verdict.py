"""The one path from the committee's output to a decision."""

from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats
from app.predictor.calibration import Calibration, Promise, label_score
from app.predictor.forecast import LOGIT, Forecast
from app.predictor.views import TIMES, Stage, stages_of

DECIMALS = 6


class Verdict(NamedTuple):
    probability: Floats
    undesired: Bools
    """The predicted label."""
    ambiguous: Bools
    """Whether the conformal set holds the other label too."""
    observed: Bools
    cutoff: Floats
    """The other label's; infinite where too few cases calibrate it."""


def decide(
    forecast: Forecast, calibration: Calibration, coverage: float | Floats, *, has_deadline: bool
) -> Verdict:
    logit, stage = forecast.points[LOGIT], stages_of(forecast.view)
    observed = stage == Stage.OBSERVED.value
    probability = np.where(observed, 1.0, calibration.probability(logit, forecast.view).round(DECIMALS))
    undesired = probability >= calibration.threshold

    other = np.where(undesired, Promise.DESIRED.value, Promise.UNDESIRED.value)
    cutoff = calibration.cutoffs(forecast, other, coverage)
    ambiguous = (label_score(logit, ~undesired) <= cutoff) & ~observed
    if has_deadline:
        # No case that finished in time was undesired, so no score could ever rule that label out.
        in_time = (stage == Stage.FINISHED.value) & (forecast.view & TIMES > 0)
        ambiguous &= undesired | ~in_time
    return Verdict(probability, undesired, ambiguous, observed, cutoff)
