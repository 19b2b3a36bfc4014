"""What the processing-time model answers. Every duration is in seconds."""

from dataclasses import dataclass

from app.eventlog.trace import Value
from app.prediction.answer import Notice
from app.uncertainty.profiles import Profile


@dataclass(frozen=True)
class Estimate:
    point: float
    """The median."""
    quantiles: tuple[float, float]
    conformal: tuple[float, float | None]
    """Its upper bound is None where the calibration data cannot support the coverage."""
    profile: Profile
    warnings: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class Attribution:
    """`base` and the contributions add up to `value`."""

    value: float
    base: float
    contributions: dict[str, float]


@dataclass(frozen=True)
class IntervalAttribution:
    """SHAP values of the forest's interval, `Estimate.quantiles`."""

    low: Attribution
    high: Attribution
    width: Attribution


@dataclass(frozen=True)
class DependencePoint:
    """What a feature's value added to the width of one step's interval."""

    value: Value
    contribution: float
    profile: Profile


@dataclass(frozen=True)
class FeatureEffect:
    """`low`, `high` and `width` are the feature's mean absolute SHAP values."""

    feature: str
    low: float
    high: float
    width: float
    dependence: tuple[DependencePoint, ...]


@dataclass(frozen=True)
class GlobalAttribution:
    coverage: float
    features: tuple[FeatureEffect, ...]
    """Those that move the width most come first."""
