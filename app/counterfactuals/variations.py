"""Many edited versions of one trace, scored without building them as objects.

A candidate is a row of integers padded with -1. With n events in the trace, i < n is its event i, and n + a
is a new step of the activity with id a.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.eventlog.trace import Event, Trace
from app.networks.inputs import Inputs, Moments, read_moments
from app.networks.steps import Steps, tabulate
from app.prediction.calibration import DEFAULT_COVERAGE
from app.prediction.predictor import Predictor


class Risk(NamedTuple):
    probability: Floats
    members: Floats
    """[candidate, member]: each member's own calibrated probability."""
    desired: Bools
    on_track: Bools


class Variations:
    def __init__(self, predictor: Predictor, trace: Trace) -> None:
        self._predictor, self._trace, self._encoding = predictor, trace, predictor.encoding
        table = tabulate(self._encoding, [trace])
        self._started_at = table.started_at
        added = predictor.usual_steps
        # What the trace leaves out stays out of added steps, or they would be judged on other inputs.
        self._has_starts = any(event.start is not None for event in trace.events)
        self._has_resources = any(event.resource is not None for event in trace.events)
        if np.isnan(self._started_at[0]) or not self._has_starts:
            added = added._replace(duration=added.duration * np.nan)
        if np.isnan(self._started_at[0]):
            added = added._replace(gap=added.gap * np.nan)
        if not self._has_resources:
            added = added._replace(resource=np.zeros_like(added.resource))
        self._pool = Steps._make(map(np.concatenate, zip(table.steps, added, strict=True)))

    def risk(self, candidates: Ints, coverage: float = DEFAULT_COVERAGE) -> Risk:
        forecast = self._predictor.forecaster(*self._at_their_ends(candidates), dropout=False)
        decisions = self._predictor.decide(forecast, coverage)
        members = self._predictor.calibration.probability(forecast.member_logits, forecast.pattern)
        members[:, decisions.observed] = decisions.probability[decisions.observed]
        return Risk(
            decisions.probability,
            members.T,
            ~decisions.undesired,
            ~(decisions.undesired | decisions.ambiguous),
        )

    def inputs(self, candidates: Ints) -> Inputs:
        return read_moments(self._encoding, *self._at_their_ends(candidates))[0]

    def trace(self, candidate: Sequence[int] | Ints) -> Trace:
        sources = np.array([[source for source in candidate if source >= 0]], int)
        steps = self._steps(sources)
        gaps = steps.gap[0, 1:]
        gaps[:1] = 0
        first = self._trace.events[0].timestamp if self._trace.events else None
        # A model without times has no gaps to keep, so the trace's own times are reused in order.
        times = (self._started_at + gaps.cumsum()).tolist() if self._encoding.timed else None
        events = tuple(
            self._event(source, None if first is None else times[index] if times else self._own_time(index))
            for index, source in enumerate(sources[0].tolist())
        )
        return self._trace._replace(events=events, as_of=None)

    def _own_time(self, index: int) -> float | None:
        return self._trace.events[min(index, len(self._trace.events) - 1)].timestamp

    def _event(self, source: int, timestamp: float | None) -> Event:
        if source < len(self._trace.events):
            event = self._trace.events[source]
            duration = (
                None if event.start is None or event.timestamp is None else event.timestamp - event.start
            )
        else:
            activity = source - len(self._trace.events)
            usual = self._encoding.usual_steps[activity]
            event = Event(
                self._encoding.activities[activity], resource=usual.resource if self._has_resources else None
            )
            duration = usual.duration if self._has_starts else None
        start = None if timestamp is None or duration is None else timestamp - duration
        return event._replace(timestamp=timestamp, start=start)

    def _steps(self, candidates: Ints) -> Steps:
        rows = np.zeros((len(candidates), max(candidates.shape[1], 1) + 1), int)
        rows[:, 1 : 1 + candidates.shape[1]] = candidates + 1
        steps = self._pool.take(rows)
        if silence := self._predictor.silence(self._trace):
            # The time already spent in silence passes before the first step added at the end.
            own = (rows > 0) & (rows <= len(self._trace.events))
            after = (own * np.arange(rows.shape[1])).max(axis=1) + 1
            room = np.flatnonzero(after < rows.shape[1])
            steps.gap[room, after[room]] += silence
        return steps

    def _at_their_ends(self, candidates: Ints) -> tuple[Steps, Floats, Moments]:
        count = len(candidates)
        length = (candidates >= 0).sum(axis=1)
        moments = Moments(np.arange(count), length, np.zeros(count), np.full(count, self._trace.finished))
        return self._steps(candidates), self._started_at.repeat(count), moments
