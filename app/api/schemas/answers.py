"""The shapes of responses, beyond the flat keys of /predict."""

from typing_extensions import TypedDict

from app.api.problems import Problem
from app.predictor.answer import Label, Notice, RemainingTime
from app.predictor.flat import Figures
from app.predictor.processing_time.results import IntervalAttribution
from app.service.auditing import AuditItem
from app.service.call import Identity, Reply
from app.uncertainty.profiles import Profile


class BatchOut(TypedDict):
    results: list[Reply | Problem]


class PrefixesOut(TypedDict):
    results: list[Reply]


class OutcomeSpread(TypedDict):
    mean: float
    std: float
    credible: tuple[float, float]


class UncertaintyOut(Reply):
    outcome: OutcomeSpread
    remaining_time: RemainingTime | None


class ProcessingTimeOut(Identity):
    point: float
    quantiles: tuple[float, float]
    conformal: tuple[float, float | None]
    profile: Profile
    warnings: tuple[Notice, ...]
    attribution: IntervalAttribution | None


class OutcomeOut(TypedDict):
    request_id: str
    model: str
    case_id: str
    outcome: Label
    predictions: int
    warnings: list[Notice]


class ErasureOut(TypedDict):
    request_id: str
    model: str
    requests: int
    predictions: int


class OpenCase(Identity, Figures):
    time: str
    position: int | None


class AuditPage(TypedDict):
    items: list[AuditItem]
    next: str | None


class Status(TypedDict):
    status: str
