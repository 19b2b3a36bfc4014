"""A trace as a request holds it, and the responses that add to a `Reply`."""

from typing import Annotated, Any, NotRequired, Self, TypedDict

from pydantic import BeforeValidator, ConfigDict, Field, SkipValidation, model_validator, with_config
from pydantic.json_schema import SkipJsonSchema

from app.api import limits
from app.api.fields import Attributes, CaseId, Coverage, Moment, Name, OptionalText, Schema
from app.api.problems import Problem
from app.prediction.answer import Label, RemainingTime
from app.prediction.calibration import DEFAULT_COVERAGE
from app.prediction.replies import Reply


@with_config(ConfigDict(extra="forbid"))
class StepIn(TypedDict):
    activity: Name
    start: NotRequired[Moment | None]
    resource: NotRequired[OptionalText]
    attributes: NotRequired[Attributes]


@with_config(ConfigDict(extra="forbid"))
class EventIn(StepIn):
    timestamp: NotRequired[Moment | None]


def _spell_out(events: Any) -> Any:
    """An event may be a bare activity name."""
    if type(events) is not list:
        return events
    if len(events) > limits.EVENTS:
        raise ValueError(f"a trace may have at most {limits.EVENTS:,} events")
    if set(map(type, events)) == {dict}:
        return events
    return [event if type(event) is dict else {"activity": event} for event in events]


Events = Annotated[
    list[EventIn],
    Field(fail_fast=True),
    BeforeValidator(
        _spell_out, json_schema_input_type=Annotated[list[EventIn | Name], Field(max_length=limits.EVENTS)]
    ),
]


class TraceIn(Schema):
    model: str | None = Field(None, description="Needed when several are loaded.")
    case_id: CaseId | None = Field(None, description="With no events or history: the stored case, as of now.")
    events: Events | None = None
    history: Any = Field(None, description="In place of events: a Camunda 7, Camunda 8 or Flowable history.")
    attributes: Attributes = Field(default_factory=dict, description="They hold from the first event.")
    finished: bool = False
    as_of: Moment | None = Field(None, description="The moment of asking; by default the last event's time.")
    coverage: Coverage = DEFAULT_COVERAGE
    what_if: bool = Field(
        False, description="Not a real case: audited, but kept out of monitoring and calibration."
    )
    from_store: SkipJsonSchema[bool] = False
    """Set by the service where it has filled in a stored case's trace, as the audit record then shows."""
    reported_outcome: SkipJsonSchema[Label | None] = None
    """Set likewise, where /outcomes has closed that case."""

    @model_validator(mode="after")
    def _has_events_or_history(self) -> Self:
        if (self.events is None) == (self.history is None):
            raise ValueError("give exactly one of events and history, or only the case_id of a stored case")
        return self


class BatchIn(Schema):
    # Each trace is validated apart, so that a bad one fails alone.
    traces: Annotated[list[SkipValidation[TraceIn]], Field(max_length=limits.TRACES)]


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
