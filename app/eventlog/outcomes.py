"""The task's [outcome]: which ending is undesired."""

from datetime import timedelta
from typing import Annotated, Self

from pydantic import (
    BeforeValidator,
    Field,
    model_validator,
)

from app.eventlog.sections import Names, Section
from app.eventlog.trace import Trace, Value


def _duration(value: object) -> object:
    """A bare 14 would pass for seconds."""
    if isinstance(value, timedelta) or (isinstance(value, str) and value.startswith("P")):
        return value
    raise ValueError('must be an ISO 8601 duration in quotes, such as "P14D" or "PT36H"')


class Outcome(Section):
    activity: Names = ()
    attribute: str | None = None
    equals: Value | None = None
    longer_than: Annotated[timedelta, Field(gt=timedelta(0)), BeforeValidator(_duration)] | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if sum(map(bool, (self.activity, self.attribute, self.longer_than))) != 1:
            raise ValueError("give exactly one of activity, attribute and longer_than")
        if (self.attribute is None) != (self.equals is None):
            raise ValueError("attribute and equals go together")
        return self

    @property
    def deadline(self) -> float | None:
        """Seconds that a case may take."""
        return self.longer_than.total_seconds() if self.longer_than else None

    def before(self, trace: Trace) -> Trace:
        """The trace up to the outcome activity, which a model must never learn from."""
        position = trace.first(self.activity) if self.activity else None
        return trace if position is None else trace._replace(events=trace.events[:position])
