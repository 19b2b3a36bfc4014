"""Undesired if the clock still runs after the time that a column gives."""

import math
from datetime import datetime, time
from typing import Self

from pydantic import Field, model_validator

from app.arrays import Floats
from app.errors import InvalidTrace
from app.eventlog.outcomes.deadline import Deadline
from app.eventlog.sections import TimeColumn
from app.eventlog.trace import Value
from app.units import YEARS

END_OF_DAY = time(23, 59, 59)


class DueTime(Deadline):
    due_column: str = Field(alias="due", min_length=1)

    @model_validator(mode="after")
    def _nothing_moves_it(self) -> Self:
        for key in ("pauses", "hours", "holidays"):
            if getattr(self.clock, key):
                raise ValueError(f"due is a fixed time, which clock.{key} cannot move; leave one of them out")
        return self

    def limits(self, value: Floats, started_at: Floats) -> Floats:
        return value - started_at

    def as_number(self, value: Value) -> float:
        """A date without a time lasts to its end."""
        text = value if isinstance(value, str) else ""
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise InvalidTrace(
                f"The attribute {self.due_column!r} must be an ISO 8601 date or time, not {str(value)[:40]!r}"
            ) from None
        if moment.year not in YEARS:  # Such as 9999-12-31, which stands for none.
            return math.nan
        if len(text) <= len("2026-03-27"):
            moment = datetime.combine(moment, END_OF_DAY)
        return moment.replace(tzinfo=moment.tzinfo or self._timezone).timestamp()

    @property
    def limit_column(self) -> str:
        return TimeColumn(self.due_column)
