"""What the kinds of deadline share: the running of the clock."""

from abc import abstractmethod
from functools import cached_property
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np

from app.arrays import Bools, Floats
from app.eventlog.outcomes.clock import Clock
from app.eventlog.outcomes.hours import BusinessTime
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.outcomes.standing import PAUSES, STARTS, STOPS, Countdown, Standing, Timeline
from app.eventlog.sections import Names
from app.eventlog.trace import Trace


class Deadline(Outcome):
    """Its kinds differ only in where the limit comes from."""

    needs_times = True
    clock: Clock = Clock()

    @abstractmethod
    def limits(self, value: Floats, started_at: Floats) -> Floats:
        """The seconds on the clock that each moment's case may take, given its column's latest value."""

    def judge(self, timeline: Timeline) -> Standing:
        started = timeline.since(STARTS) if self.clock.starts else np.ones(timeline.role.shape, bool)
        until_stop = timeline
        if self.clock.stops:
            stops = started & (timeline.role & STOPS > 0)
            until_stop = timeline.until(np.logical_or.accumulate(stops, axis=1))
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
        if business := self._business_time:  # On this scale, closed hours do not exist.
            times, now = business.at(times), business.at(now)

        running = started & (timeline.role & PAUSES == 0)
        used = np.zeros(times.shape)
        used[:, 1:] = ((times[:, 1:] - times[:, :-1]) * running[:, :-1]).cumsum(axis=1)
        left = limit - used[last] - (now - times[last]) * running[last]
        due = now + left
        for moment in (left < 0).nonzero()[0].tolist():
            # A pause that came after the deadline does not move it.
            own, reached = trace[moment], timeline.length[moment] + 1
            in_time = max(used[own, :reached].searchsorted(limit[moment], "right") - 1, start[moment])
            due[moment] = times[own, in_time] + limit[moment] - used[own, in_time]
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
