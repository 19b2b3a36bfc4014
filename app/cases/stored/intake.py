"""Events coming in, for any mix of cases and in any order."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from pydantic import ConfigDict, Field, SkipValidation, with_config
from sqlalchemy import Connection

from app.api import limits
from app.api.fields import CaseId, Moment, Schema
from app.bundle.bundle import Bundle
from app.cases.stored import traces
from app.cases.stored.case import StoredCase
from app.errors import InvalidTrace
from app.eventlog.task import LogSource
from app.eventlog.trace import Event
from app.networks.steps import as_number
from app.prediction.predictor import Predictor
from app.prediction.questions import read_events, require_sound_times
from app.prediction.schemas import StepIn
from app.service.call import Call
from app.service.recorder import Change
from app.units import DAY


@with_config(ConfigDict(extra="forbid"))
class CaseEventIn(StepIn):
    case_id: CaseId
    timestamp: Moment


class EventsIn(Schema):
    model: str | None = Field(None, description="Needed when several are loaded.")
    # They are validated later, away from the event loop.
    events: Annotated[list[SkipValidation[CaseEventIn]], Field(max_length=limits.EVENTS_IN_BATCH)]


class ValidEvents(Schema):
    events: Annotated[list[CaseEventIn], Field(fail_fast=True)]


class EventsOut(TypedDict):
    accepted: int
    duplicates: int
    closed: int


def take_in(given: list[Any], bundle: Bundle, call: Call) -> Change:
    """All of the batch is stored, or none of it."""
    valid, log = ValidEvents(events=given).events, bundle.task.log
    events = read_events(valid, log.timezone)
    require_sound_times(events, timed=True)
    _require_happened(events, call.time)
    _require_readable(events, bundle)
    by_case: dict[str, list[Event]] = defaultdict(list)
    for sent, event in zip(valid, events, strict=True):
        by_case[sent["case_id"]].append(event)

    def apply(connection: Connection) -> EventsOut:
        accepted = closed = 0
        for before in traces.lock_in_parts(connection, bundle, by_case):
            after = [_extended(case, by_case[case.case_id], log).changed_by(call) for case in before]
            traces.save(connection, bundle.name, after)
            accepted += sum(case.count_timed_events(log) for case in after)
            accepted -= sum(case.count_timed_events(log) for case in before)
            closed += sum(case.closed for case in after) - sum(case.closed for case in before)
        return {"accepted": accepted, "duplicates": len(events) - accepted, "closed": closed}

    return Change(apply)


def _require_happened(events: Sequence[Event], now: float) -> None:
    """A mistyped year would pass the case's deadline for good. A day allows for a wrong timezone."""
    for index, event in enumerate(events):
        if (event.timestamp or now) > now + DAY:
            raise InvalidTrace(f"events[{index}].timestamp: it is more than a day in the future")


def _require_readable(events: Sequence[Event], bundle: Bundle) -> None:
    """Once it was stored, a value that the model refuses would leave its case without an answer for good."""
    outcome, numbers = bundle.task.outcome, bundle.part(Predictor).encoding.numbers
    for index, event in enumerate(events):
        try:
            for name, value in event.attributes.items():
                if name in numbers:
                    as_number(name, value)
                if name == outcome.column:
                    outcome.as_number(value)
        except InvalidTrace as error:
            raise InvalidTrace(f"events[{index}].attributes: {error}") from None


def _extended(case: StoredCase, events: list[Event], log: LogSource) -> StoredCase:
    case = case.with_events(events, log)
    if case.count_timed_events(log) > limits.EVENTS:
        raise InvalidTrace(f"events: the case {case.case_id!r} would have more than {limits.EVENTS:,} events")
    return case
