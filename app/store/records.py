"""What is written to the database."""

from collections.abc import Sequence
from typing import NamedTuple


class AuditRow(NamedTuple):
    request_id: str
    time: float
    caller: str | None
    path: str
    status: int
    model: str | None = None
    model_version: str | None = None
    calibration: str | None = None
    request: str | None = None
    response: str | None = None
    idempotency_key: str | None = None
    fingerprint: str | None = None
    erased_at: float | None = None


class Mention(NamedTuple):
    """A case that a request names: at a position in its batch, or else as a whole."""

    case_id: str
    model: str | None
    position: int | None


class Prediction(NamedTuple):
    """What monitoring and calibration need of an answer, and the truth once it is known."""

    time: float
    model: str
    model_version: str
    case_id: str | None
    probability_width: float
    high: bool
    decision: str
    holds_undesired: bool | None
    """Whether the prediction set holds it; None where the outcome was observed, not predicted."""
    holds_desired: bool | None
    asked_at: float | None
    remaining_low: float | None
    remaining_high: float | None
    evidence: str | None
    undesired: bool | None = None
    finished_at: float | None = None
    replayed: bool | None = None
    """Nobody asked: it was made from a prefix once the case had closed."""
    started_at: float | None = None
    probability: float | None = None
    """None for a settled outcome."""
    events_used: int | None = None
    """None in rows from before tallies had a version."""
    first_of: str | None = None
    """Set with the truth: "case" on a version's first prediction, "step" on the first of other lengths."""
    advice: str | None = None
    """What the answer recommended."""


class LatestAnswer(NamedTuple):
    model: str
    case_id: str
    started_at: float | None
    """On the clock of its events."""
    time: float
    position: int | None
    answer: str
    priority: float | None
    lost_at: float | None = None


class Submission(NamedTuple):
    """Where the audit log holds a trace that its stored case has yet to take over."""

    model: str
    case_id: str
    request_id: str
    position: int | None
    time: float
    started_at: float | None
    finished: bool
    size: int
    """About how many characters it takes."""


class Entry(NamedTuple):
    """All that one request leaves behind. It is committed whole or not at all."""

    audit: AuditRow
    mentions: Sequence[Mention] = ()
    predictions: Sequence[Prediction] = ()
    latest: Sequence[LatestAnswer] = ()
    submissions: Sequence[Submission] = ()


class CalibrationState(NamedTuple):
    model_version: str
    revision: int
    """How many changes the model's feedback had seen."""
    active_from: float
    state: str
