"""The bodies of /explain and /conformance."""

from typing import Annotated, Any, Self, TypedDict

from pydantic import Field, model_validator

from app.api import limits
from app.api.fields import Name
from app.counterfactuals.edits import EditOut
from app.counterfactuals.explanation import Method, Options
from app.declare.rulebook import Report
from app.prediction.answer import Decision, Notice
from app.prediction.replies import Reply
from app.prediction.schemas import TraceIn
from app.recommendations.results import Option
from app.why.factors import Why

DEFAULTS = Options()


class ExplainIn(TraceIn):
    count: Annotated[int, Field(ge=1, le=limits.COUNTERFACTUALS)] = DEFAULTS.count
    method: Method = DEFAULTS.method
    frozen_events: Annotated[int, Field(ge=0, le=limits.EVENTS)] | None = None
    horizon: Annotated[int, Field(ge=0, le=limits.HORIZON)] = DEFAULTS.horizon
    controllable: Annotated[tuple[Name, ...], Field(max_length=limits.EVENTS, fail_fast=True)] | None = None
    budget_ms: Annotated[float, Field(gt=0, le=limits.BUDGET_MS)] = DEFAULTS.budget * 1000
    typical: bool = Field(
        DEFAULTS.typical, description="Also mend the trace's own steps that no training case shows."
    )

    @model_validator(mode="after")
    def _typical_can_be_had(self) -> Self:
        if self.typical and not (self.finished and self.method == "search"):
            raise ValueError("typical needs a finished trace and the method search")
        return self


class ConformanceIn(TraceIn):
    rules: str | None = Field(
        None, description="The text of a .decl file, used in place of the model's rules."
    )


class CounterfactualOut(TypedDict):
    events: list[dict[str, Any]]
    finished: bool
    probability: float
    decision: Decision
    distance: int
    edits: list[EditOut]
    only_give_aways: bool
    summary: str
    density_percentile: float
    conformance: Report


class ExplanationOut(Reply):
    recommendation: Option | None
    no_recommendation_because: Notice | None
    why: Why | None
    method: Method
    truncated: bool
    conformance: Report
    counterfactuals: list[CounterfactualOut]
    none_because: Notice | None
