"""The timed steps that the processing-time forest learns from, and their columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Ints
from app.eventlog.trace import Trace, as_text
from app.networks.encoding import FEWEST_CASES
from app.processing_time.columns import MISSING, Column
from app.processing_time.facts import (
    ACTIVITY,
    BUILT_IN,
    NEEDS_PAST_TIMES,
    NEEDS_START,
    RESOURCE,
    Facts,
    StepReader,
)

MOST_STEPS = 30_000
UNKNOWN_ACTIVITIES = 0.1  # The share of sparse steps that teach the forest about an activity it has not seen.
PRIOR_STEPS = 5  # Pulls the code of a category with few steps toward the usual.


class TimedSteps(NamedTuple):
    facts: list[Facts]
    seconds: Floats
    case: Ints

    @classmethod
    def of(cls, reader: StepReader, traces: Sequence[Trace]) -> TimedSteps:
        """Of a large log, the steps of a seeded sample of its cases."""
        found: list[tuple[int, Facts, float]] = []
        for at in np.random.default_rng(0).permutation(len(traces)).tolist():
            if len(found) >= MOST_STEPS:
                break
            if any(event.start is not None for event in traces[at].events):
                found.extend((at, *step) for step in reader.timed_steps(traces[at]))
        return cls(
            [facts for _, facts, _ in found],
            np.array([seconds for _, _, seconds in found]),
            np.array([at for at, _, _ in found]),
        )

    def take(self, positions: Ints) -> TimedSteps:
        return TimedSteps([self.facts[at] for at in positions], self.seconds[positions], self.case[positions])

    def sample(self, count: int) -> TimedSteps:
        return self.take(np.random.default_rng(0).permutation(len(self.facts))[:count])

    def sparse(self) -> TimedSteps:
        """The same steps as a caller with less to tell might send them."""
        attributes = range(len(BUILT_IN), len(self.facts[0]))
        groups = [(ACTIVITY,), (RESOURCE,), NEEDS_START, NEEDS_PAST_TIMES, *((at,) for at in attributes)]
        random = np.random.default_rng(0)
        chance = random.uniform(0.2, 1.2, (len(self.facts), 1)).repeat(len(groups), axis=1)
        chance[:, 0] = UNKNOWN_ACTIVITIES
        withheld = random.random(chance.shape) < chance
        blanks = [
            {at for group, gone in zip(groups, row, strict=True) if gone for at in group} for row in withheld
        ]
        facts = [
            tuple(None if at in blank else value for at, value in enumerate(facts))
            for facts, blank in zip(self.facts, blanks, strict=True)
        ]
        return self._replace(facts=facts)

    def scrambled(self, count: int) -> list[Facts]:
        """Typical steps that never happened: each feature comes from another step of the same activity."""
        random = np.random.default_rng(0)
        by_activity = defaultdict(list)
        for facts in self.facts:
            by_activity[facts[ACTIVITY]].append(facts)
        scrambled = []
        for facts in self.sample(count).facts:
            peers = by_activity[facts[ACTIVITY]]
            peers = peers if len(peers) >= 10 else self.facts
            scrambled.append(tuple(peers[random.integers(len(peers))][at] for at in range(len(facts))))
        return scrambled


def fit_columns(names: Sequence[str], steps: TimedSteps) -> tuple[Column, ...]:
    columns = []
    for name, everything in zip(names, zip(*steps.facts, strict=True), strict=True):
        values = [value for value in everything if value is not None]
        numeric = bool(values) and not any(isinstance(value, str | bool) for value in values)
        # An unknown category is taken to be of usual pace. An unknown activity may have any pace at all.
        unknown = MISSING if name == names[ACTIVITY] else 0.0
        columns.append(Column(name, len(values) >= 0.9 * len(everything), None if numeric else {}, unknown))
    return recoded(columns, steps)


def recoded(columns: Sequence[Column], steps: TimedSteps) -> tuple[Column, ...]:
    """Categories are put in order of slowness, so that one split parts the quick from the slow."""
    slowness = np.searchsorted(np.sort(steps.seconds), steps.seconds) / len(steps.seconds)
    slowness -= slowness.mean()
    _, activity = np.unique([str(facts[ACTIVITY]) for facts in steps.facts], return_inverse=True)
    beyond_activity = slowness - (np.bincount(activity, slowness) / np.bincount(activity))[activity]
    return tuple(
        column
        if column.codes is None
        else replace(column, codes=_codes(at, steps, slowness if at == ACTIVITY else beyond_activity))
        for at, column in enumerate(columns)
    )


def _codes(at: int, steps: TimedSteps, slowness: Floats) -> dict[str, float]:
    rows = defaultdict(list)
    for row, facts in enumerate(steps.facts):
        if (value := facts[at]) is not None:
            rows[as_text(value)].append(row)
    return {
        category: float(slowness[own].sum() / (len(own) + PRIOR_STEPS))
        for category, own in sorted(rows.items())
        if len(set(steps.case[own].tolist())) >= FEWEST_CASES
    }
