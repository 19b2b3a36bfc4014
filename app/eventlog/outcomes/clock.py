"""The task's [outcome.clock]: which of a case's time counts toward its deadline."""

from datetime import date
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, model_validator

from app.eventlog.outcomes.hours import BusinessTime, business_time, read_shifts
from app.eventlog.sections import Names, Section

ALWAYS = "Mon-Sun 00:00-24:00"


def _listed(hours: str | tuple[str, ...]) -> tuple[str, ...]:
    return (hours,) if isinstance(hours, str) else hours


def _readable(hours: str | tuple[str, ...]) -> str | tuple[str, ...]:
    for text in _listed(hours):
        list(read_shifts(text))
    return hours


class Clock(Section):
    starts: Names = ()
    stops: Names = ()
    pauses: Names = ()
    hours: Annotated[str | tuple[str, ...], AfterValidator(_readable)] = ()
    holidays: tuple[date, ...] = ()

    @model_validator(mode="after")
    def _a_stop_does_nothing_else(self) -> Self:
        for key, names in (("starts", self.starts), ("pauses", self.pauses)):
            if both := [name for name in names if name in self.stops]:
                raise ValueError(f"{both[0]!r} is in both {key} and stops; keep it in one")
        return self

    def business_time(self, zone: ZoneInfo) -> BusinessTime | None:
        """None for a clock that knows no closing time."""
        if not (self.hours or self.holidays):
            return None
        return business_time(_listed(self.hours or ALWAYS), self.holidays, zone)
