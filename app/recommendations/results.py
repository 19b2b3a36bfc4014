"""What is said of one case."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from app.eventlog.trace import Value
from app.prediction.answer import Notice


class Option(NamedTuple):
    kind: Literal["do", "wait"]
    activity: str | None
    resource: str | None
    attributes: Mapping[str, Value]
    gain: float
    """The case's worth with this option and then usual practice, less its worth with usual practice now."""
    gain_low: float
    gain_high: float
    probability: float
    evidence: int
    summary: str


class NextStep(NamedTuple):
    activity: str
    probability: float


class Advice(NamedTuple):
    options: tuple[Option, ...] = ()
    recommendation: Option | None = None
    none_because: Notice | None = None
    next: tuple[NextStep, ...] = ()
