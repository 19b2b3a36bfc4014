"""Undesired if the case takes too long: longer than a limit, or until after its own due time."""

import math
from abc import abstractmethod
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import cached_property
from typing import Annotated, Self
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from app.arrays import Bools, Floats
from app.errors import InvalidTrace
from app.eventlog.outcomes.clock import Clock
from app.eventlog.outcomes.hours import BusinessTime
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.outcomes.standing import PAUSES, STARTS, STOPS, Countdown, Standing, Timeline
from app.eventlog.sections import Names, TimeColumn
from app.eventlog.trace import Trace, Value, as_text
from app.units import YEAR

DURATION = TypeAdapter(timedelta)
LONGEST = 100 * YEAR
YEARS = range(1900, 2200)
"""A due date outside them, such as 9999-12-31, stands for none."""
END_OF_DAY = time(23, 59, 59)


class Deadline(Outcome):
    """The clock. Its two kinds differ only in where the limit comes from."""

    needs_times = True
    clock: Clock = Clock()

    @abstractmethod
    def limits(self, value: Floats, started_at: Floats) -> Floats:
        """The seconds on the clock that each moment's case may take, given its column's latest value."""

    def judge(self, timeline: Timeline) -> Standing:
        started = timeline.since(STARTS) if self.clock.starts else np.ones(timeline.role.shape, bool)
        until_stop = timeline
        if self.clock.stops:
            until_stop = timeline.until(np.logical_or.accumulate(timeline.role & STOPS * started, axis=1))
        countdown = self._countdown(until_stop, started)
        missed, kept = countdown.left < 0, until_stop.ended & (countdown.left >= 0)
        return Standing(countdown.started & missed, countdown.started & kept, timeline.ended, countdown)

    def _countdown(self, timeline: Timeline, started: Bools) -> Countdown:
        trace, last = timeline.trace, (timeline.trace, timeline.length)
        times = timeline.times()
        now: Floats = times[last] + timeline.silence
        start = started.argmax(axis=1)[trace]
        value = timeline.latest_value() if self.column else np.zeros(len(trace))
        limit = self.limits(value, np.where(started[last], times[trace, start], now))
        if business := self._business_time:
            times, now = business.at(times), business.at(now)

        running = started & (timeline.role & PAUSES == 0)
        used = np.zeros(times.shape)
        used[:, 1:] = ((times[:, 1:] - times[:, :-1]) * running[:, :-1]).cumsum(axis=1)
        left = limit - used[last] - (now - times[last]) * running[last]
        due = now + left
        if (missed := left < 0).any():
            # A pause that came after the deadline does not move it.
            in_time = (used[trace] <= limit[:, None]).sum(axis=1) - 1
            fell_after = trace, np.minimum(np.maximum(in_time, start), timeline.length)
            due = np.where(missed, times[fell_after] + limit - used[fell_after], due)
        due = np.where(started[last], business.moment(due) if business else due, np.nan)
        return Countdown(limit, left, due, started[last], started[last] & ~running[last], ~np.isnan(value))

    def why_unlabelled(self, trace: Trace) -> str:
        never_started = self.clock.starts and trace.first(self.clock.starts) is None
        return "the clock never started" if never_started else super().why_unlabelled(trace)

    @property
    def named(self) -> dict[str, tuple[Names, int]]:
        return {
            "clock.starts": (self.clock.starts, STARTS),
            "clock.stops": (self.clock.stops, STOPS),
            "clock.pauses": (self.clock.pauses, PAUSES),
        }

    @property
    def endings(self) -> Names:
        return self.clock.stops

    def in_log(self, timezone: ZoneInfo, final_steps: Names) -> Self:
        if self.clock.starts and set(self.clock.starts) <= set(final_steps):
            raise ValueError("the clock starts only at a step that ends the case, so it would never run")
        return super().in_log(timezone, final_steps)

    @cached_property
    def _business_time(self) -> BusinessTime | None:
        return self.clock.business_time(self._timezone)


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
        if moment.year not in YEARS:
            return math.nan
        if len(text) <= len("2026-03-27"):
            moment = datetime.combine(moment, END_OF_DAY)
        return moment.replace(tzinfo=moment.tzinfo or self._timezone).timestamp()

    @property
    def limit_column(self) -> str:
        return TimeColumn(self.due_column)
