"""The moments that a model learns from and is calibrated on, with their true answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.eventlog.case import Case
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.outcomes.standing import FINAL, MAY_RESUME
from app.networks.encoding import ABSENT, Encoding
from app.networks.inputs import Moments
from app.networks.steps import Steps, tabulate

MOST_PREFIXES = 60
"""Of a longer case, about this many are drawn afresh in each pass."""
LAST_EVENT_WEIGHT = 0.05
"""A finished case may be sent without `finished`; it must not teach that running cases are about to end."""
FINISHED_WEIGHT = 0.25
SILENT_WEIGHT = 0.5
SILENCES_IN_A_LONG_GAP = 10
LONG_GAP = 20
"""In mean gaps. Past it, silences are drawn ever more thinly, so that no one case swamps a batch."""


class Batch(NamedTuple):
    steps: Steps
    started_at: Floats
    moments: Moments
    case: Ints
    weight: Floats
    before_outcome: Bools
    remaining: Floats

    def only(self, chosen: Ints | Bools) -> Batch:
        moments = Moments._make(column[chosen] for column in self.moments)
        return Batch._make([self.steps, self.started_at, moments, *(column[chosen] for column in self[3:])])

    def showing(self, times: Bools, resources: Bools, attributes: Bools, starts: Bools) -> Batch:
        """The batch as a sparse request would send it. Each flag has one row to a trace."""
        steps = self.steps
        categories, numbers = steps.categories.shape[-1], steps.numbers.shape[-1]
        has_limit = attributes[:, categories + numbers :].all(axis=1, keepdims=True)
        sparse = steps._replace(
            resource=np.where(resources[:, None], steps.resource, ABSENT),
            gap=np.where(times[:, None], steps.gap, np.nan),
            duration=np.where((times & starts)[:, None], steps.duration, np.nan),
            categories=np.where(attributes[:, None, :categories], steps.categories, -1),
            numbers=np.where(attributes[:, None, categories : categories + numbers], steps.numbers, np.nan),
            value=np.where(has_limit, steps.value, np.nan),
        )
        batch = self._replace(steps=sparse, started_at=np.where(times, self.started_at, np.nan))
        return batch.only(times[self.moments.trace] | (self.moments.silence == 0))


class Examples:
    def __init__(self, encoding: Encoding, outcome: Outcome, cases: Sequence[Case]) -> None:
        self.encoding = encoding
        self.table = tabulate(encoding, [case.trace for case in cases])
        # Endings are learned as if they settled nothing, since a request's ending may not.
        self.table.steps.role[:] = self.table.steps.role & ~FINAL | MAY_RESUME
        self.undesired = np.array([case.undesired for case in cases])
        self._finished = np.array([case.trace.finished for case in cases])
        self.duration = np.array([case.duration for case in cases])
        self._last_silence = np.array([case.trace.silence for case in cases])
        self._open_length = np.array([len(outcome.before(case.trace).events) for case in cases])
        gaps = np.nan_to_num(self.table.steps.gap)
        self._long_gap = max(float(LONG_GAP * gaps.sum() / self.table.length.sum()), 1)

    @property
    def attribute_count(self) -> int:
        """The column that sets a deadline counts, as the last."""
        return len(self.encoding.attribute_columns) + bool(self.encoding.outcome.limit_column)

    def batch(self, cases: Ints, random: np.random.Generator) -> Batch:
        """Every prefix of the cases, some moments of silence between their events, and their endings."""
        steps = self.table.padded(cases)
        lengths, finished = self.table.length[cases], self._finished[cases]
        position = np.arange(steps.gap.shape[1])
        drawn = random.random(steps.gap.shape) * lengths[:, None] < MOST_PREFIXES
        trace, length = np.nonzero(drawn & (position > 0) & (position <= lengths[:, None]))
        at_end = length == lengths[trace]
        weight = np.where(at_end & finished[trace], LAST_EVENT_WEIGHT, 1.0)

        next_gap = steps.gap[trace, np.minimum(length + 1, position[-1])]
        next_gap = np.where(at_end, self._last_silence[cases][trace], next_gap)
        silent, silence = self._silences(np.nan_to_num(next_gap), random)
        ended = np.flatnonzero(finished & (self._open_length[cases] > 0))
        ended_length = self._open_length[cases][ended]

        moments = Moments(
            trace=np.concatenate([trace, trace[silent], ended]),
            length=np.concatenate([length, length[silent], ended_length]),
            silence=np.concatenate([np.zeros(len(trace)), silence, np.zeros(len(ended))]),
            finished=np.repeat([False, True], [len(trace) + len(silent), len(ended)]),
        )
        ending_weight = np.clip(FINISHED_WEIGHT * ended_length, 1, FINISHED_WEIGHT * MOST_PREFIXES)
        weight = np.concatenate([weight, np.full(len(silent), SILENT_WEIGHT), ending_weight])
        case = cases[moments.trace]
        elapsed = steps.gap.cumsum(axis=1)[moments.trace, moments.length] + moments.silence
        remaining = np.where(moments.finished, np.nan, (self.duration[case] - elapsed).clip(0))
        before_outcome = moments.length <= self._open_length[case]
        return Batch(steps, self.table.started_at[cases], moments, case, weight, before_outcome, remaining)

    def _silences(self, gaps: Floats, random: np.random.Generator) -> tuple[Ints, Floats]:
        """Moments within the gaps: a Poisson process, so that a silence says nothing of when it will end."""
        reach = np.log1p(gaps / self._long_gap)
        gap = np.arange(len(gaps)).repeat(random.poisson(SILENCES_IN_A_LONG_GAP * reach))
        return gap, self._long_gap * np.expm1(random.random(len(gap)) * reach[gap])
