"""What an outcome reads of many traces at once, and what it says of them."""

from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints

FINAL, MAY_RESUME = 1, 2
"""Bits of a role: a step that ends the case for good, and a header's `Trace.may_resume`."""
UNDESIRED, STARTS, STOPS, PAUSES = 4, 8, 16, 32


class Timeline(NamedTuple):
    """Traces side by side, each after a header for the case's own attributes; and the moments of asking."""

    started_at: Floats
    gap: Floats
    """[trace, position]: seconds since the previous event."""
    role: Ints
    """[trace, position]: what the activity means to the outcome."""
    value: Floats
    """[trace, position]: the outcome's column as a number; NaN where it is not given."""
    trace: Ints
    length: Ints
    silence: Floats
    ended: Bools

    def times(self) -> Floats:
        """[trace, position]. The first event is at the start, even if an edit has moved it there."""
        gap = self.gap.copy()
        gap[:, 0], gap[:, 1] = self.started_at, 0
        return gap.cumsum(axis=1)

    def since(self, role: int) -> Bools:
        """[trace, position]: whether a step of this role has come by then."""
        return np.logical_or.accumulate(self.role & role, axis=1)

    def latest_value(self) -> Floats:
        given = np.where(np.isnan(self.value), 0, np.arange(self.value.shape[1]))
        return np.asarray(
            self.value[self.trace, np.maximum.accumulate(given, axis=1)[self.trace, self.length]]
        )

    def until(self, reached: Bools) -> Timeline:
        """Each trace ended at the first position that is `reached`: later moments are moved back to it."""
        over = reached[self.trace, self.length]
        return self._replace(
            length=np.where(over, reached.argmax(axis=1)[self.trace], self.length),
            silence=self.silence * ~over,
            ended=self.ended | over,
        )


class Countdown(NamedTuple):
    """A deadline at each moment. What cannot be known is NaN."""

    limit: Floats
    left: Floats
    """In seconds on the clock, as is the limit."""
    due: Floats
    started: Bools
    paused: Bools
    has_limit: Bools


class Standing(NamedTuple):
    """What is settled at each moment."""

    undesired: Bools
    desired: Bools
    ended: Bools
    """Whether the case is over for good."""
    countdown: Countdown | None = None

    @property
    def settled(self) -> Bools:
        return self.undesired | self.desired


class Judgement(NamedTuple):
    """The standing of one trace."""

    undesired: bool | None
    """None while the outcome is open."""
    due: float | None
    """When the deadline falls if the clock runs on, or when it fell."""
    limit: float | None
    left: float | None


def judgements_of(standing: Standing) -> list[Judgement]:
    undesired = np.where(standing.settled, standing.undesired, np.array(None)).tolist()
    if (countdown := standing.countdown) is None:
        return [Judgement(each, None, None, None) for each in undesired]
    return list(
        map(
            Judgement,
            undesired,
            *map(or_none, (countdown.due, countdown.limit, countdown.left)),
            strict=True,
        )
    )


def or_none(values: Floats) -> list[float | None]:
    return list(np.where(np.isnan(values), np.array(None), values))
