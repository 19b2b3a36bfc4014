"""Undesired if more than a limit passes on the clock: one for all cases, or one for each value of `by`."""

from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, TypeAdapter, ValidationError, model_validator

from app.arrays import Floats
from app.errors import InvalidTrace
from app.eventlog.outcomes.deadline import Deadline
from app.eventlog.trace import Value, as_text
from app.units import YEAR

DURATION = TypeAdapter(timedelta)
LONGEST = 100 * YEAR


def _seconds(duration: object) -> float:
    """A bare 14 would pass for seconds."""
    with suppress(ValidationError):
        if isinstance(duration, str) and duration.startswith("P"):
            if 0 < (seconds := DURATION.validate_python(duration).total_seconds()) <= LONGEST:
                return seconds
            raise ValueError(f"{duration!r} must be longer than nothing, and at most 100 years")
    raise ValueError(f'{duration!r} must be an ISO 8601 duration in quotes, such as "P14D" or "PT36H"')


def _durations(limits: object) -> object:
    for duration in limits.values() if isinstance(limits, dict) and limits else [limits]:
        _seconds(duration)
    return limits


class TimeLimit(Deadline):
    longer_than: Annotated[str | dict[str, str], BeforeValidator(_durations)]
    """As written: with business hours, "PT24H" is not "P1D"."""
    by: str | None = None

    @model_validator(mode="after")
    def _limits_are_clear(self) -> Self:
        if isinstance(self.longer_than, dict) != bool(self.by):
            raise ValueError(
                'by and a table of limits go together: longer_than = { High = "PT8H", Low = "PT40H" }'
            )
        if self.clock.hours and (days := [each for each in self._written.values() if each[:2] != "PT"]):
            raise ValueError(
                f'with clock.hours, a day is ambiguous: write {days[0]!r} in hours, such as "PT16H"'
            )
        return self

    def limits(self, value: Floats, started_at: Floats) -> Floats:
        return value if self.by else np.full(len(started_at), self._limits[""])

    def as_number(self, value: Value) -> float:
        if (text := as_text(value)) not in self._limits:
            raise InvalidTrace(
                f"{self.by} = {text[:100]!r} has no limit in outcome.longer_than, "
                f"which lists {', '.join(map(repr, self._limits))}"
            )
        return self._limits[text]

    @property
    def limit_column(self) -> str | None:
        return self.by

    @property
    def _written(self) -> dict[str, str]:
        return self.longer_than if isinstance(self.longer_than, dict) else {"": self.longer_than}

    @cached_property
    def _limits(self) -> dict[str, float]:
        return {as_text(value): _seconds(duration) for value, duration in self._written.items()}
