"""Business hours as a time scale of their own: the seconds for which the business has been open."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from app.arrays import Floats
from app.units import DAY, HOUR, MINUTE

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAYS = "({0})(?:-({0}))?".format("|".join(WEEKDAYS))
_TIME = r"((?:[01]?\d|2[0-3]):[0-5]\d|24:00)"
HOURS = re.compile(rf"(?P<days>{_DAYS}(?:, ?{_DAYS})*) +(?P<opens>{_TIME})-(?P<closes>{_TIME})")
CALENDAR = np.datetime64("1900-01-01"), np.datetime64("2220-01-01")
"""The years that a request may name, and some for its deadline."""


class Shift(NamedTuple):
    """Seconds after midnight, by the clock on the wall."""

    weekday: int
    opens: int
    closes: int


def read_shifts(text: str) -> Iterator[Shift]:
    """A night shift is split at midnight, so that a holiday is a calendar day."""
    if not (match := HOURS.fullmatch(text.strip().lower())):
        raise ValueError(f'{text!r} must be spelt like "Mon-Fri 09:00-17:00"; give several as a list')
    opens, closes = _seconds(match["opens"]), _seconds(match["closes"])
    if opens in (closes, DAY):
        raise ValueError(f"{text!r} is never open; a whole day is 00:00-24:00")
    for first, last in re.findall(_DAYS, match["days"]):
        start = WEEKDAYS.index(first)
        for day in range(start, start + (WEEKDAYS.index(last or first) - start) % 7 + 1):
            yield Shift(day % 7, opens, closes if opens < closes else int(DAY))
            if 0 < closes < opens:
                yield Shift((day + 1) % 7, 0, closes)


def _seconds(time: str) -> int:
    hours, minutes = map(int, time.split(":"))
    return int(hours * HOUR + minutes * MINUTE)


class BusinessTime(NamedTuple):
    edges: Floats
    """Every opening and closing in turn, in epoch seconds."""
    open_for: Floats
    """The business time at each."""

    def at(self, moments: Floats) -> Floats:
        return np.asarray(np.interp(moments, self.edges, self.open_for))

    def moment(self, business_time: Floats) -> Floats:
        """The first at which it is reached, so a day's last hour ends that evening. NaN past the calendar."""
        closing = self.open_for.searchsorted(business_time).clip(1, len(self.edges) - 1)
        early = self.open_for[closing] - business_time
        return np.where(early >= 0, self.edges[closing] - early, np.nan)


@cache
def business_time(hours: Sequence[str], holidays: Sequence[date], zone: ZoneInfo) -> BusinessTime:
    days, walls = np.arange(*CALENDAR), []
    for weekday, *times in {shift for text in hours for shift in read_shifts(text)}:
        working = days[np.is_busday(days, weekmask=WEEKDAYS[weekday].title(), holidays=list(holidays))]
        walls.append(working[:, None] + np.array(times, "timedelta64[s]"))
    spans = np.reshape(
        [wall.replace(tzinfo=zone).timestamp() for wall in np.concatenate(walls).ravel().tolist()], (-1, 2)
    )
    # Where shifts overlap, each begins only once those before it are over.
    edges = np.maximum.accumulate(spans[spans[:, 0].argsort()].ravel())
    is_closing = np.arange(len(edges)) % 2.0
    return BusinessTime(edges, (np.diff(edges, prepend=edges[0]) * is_closing).cumsum())
