"""What the predictor says about one trace."""

from typing import Literal, NamedTuple

from app.uncertainty.profiles import Profile

Label = Literal["undesired", "desired"]
Decision = Literal["at_risk", "on_track", "abstain"]
Reason = Literal["ambiguous", "unknown_activities", "missing_inputs", "outcome_observed"]


class Notice(NamedTuple):
    """A warning, or the reason why there is no result."""

    code: str
    message: str


class RemainingTime(NamedTuple):
    """Seconds from the moment of asking. A bound that the calibration data cannot support is None."""

    point: float
    credible: tuple[float, float]
    conformal: tuple[float, float | None]
    profile: Profile


class Evidence(NamedTuple):
    """What must be kept of an answer to learn from the case's real outcome later. Plain JSON values."""

    pattern_and_band: str
    logit: float
    started_at: float | None
    asked_at: float | None
    remaining_low: float | None
    remaining: float | None
    remaining_high: float | None


class Answer(NamedTuple):
    probability: float
    probability_low: float
    probability_high: float
    sample_mean: float
    sample_std: float
    predicted: Label
    prediction_set: tuple[Label, ...]
    decision: Decision
    reason: Reason | None
    profile: Profile
    remaining: RemainingTime | None
    due_at: float | None
    """When the deadline falls if the clock runs on, or when it fell."""
    events_used: int
    warnings: tuple[Notice, ...]
    evidence: Evidence | None
    """None where the model could not read the trace."""
