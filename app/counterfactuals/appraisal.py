"""What a changed trace costs: its edits, and a price in edits for each thing that makes it less credible."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Ints
from app.counterfactuals.alignment import Ids
from app.counterfactuals.deadline import Deadline
from app.counterfactuals.experience import Experience
from app.counterfactuals.problem import Problem
from app.networks.manifold import Manifold

MARGIN = 1.0
"""How far under the threshold the committee's most doubtful member must be, in log odds."""
LOWEST_DENSITY = 5.0
MOST_UNSEEN = 2

UNSEEN_STEP = 0.3
EXCESS_UNSEEN_STEP = 1.5
BROKEN_RULE = 2.5
NO_MARGIN = 8.0
OFF_TRACK = 4.0
SPARSE = 3.0
SPARSE_WHILE_RUNNING = 0.5
"""Less than an edit: the past is what it is, and no step is advised only to make a case look usual."""
WHOLE_WAY = 10.0
"""The price of the whole way from the trace's risk to the margin."""

_EVENTS_AT_ONCE = 10_000


class Candidate(NamedTuple):
    ids: Ids
    valid: bool
    on_track: bool
    risk: float
    distance: int
    edits: float
    """Its distance, with the price of its unseen steps and broken rules."""
    flaws: float
    """The price of having no margin, of not being on track, and of lying where real traces are sparse."""
    shortfall: float
    """The price of the way that is left to the margin."""

    @property
    def cost(self) -> float:
        return self.edits + self.flaws


class Appraiser:
    """Asks the networks about each variant at most once, and not at all after the deadline."""

    def __init__(
        self, problem: Problem, experience: Experience, manifold: Manifold, deadline: Deadline
    ) -> None:
        self.problem, self.experience, self.manifold, self.deadline = problem, experience, manifold, deadline
        self.seen: dict[Ids, Candidate] = {}
        self._goal = float(_log_odds(np.array(problem.predictor.threshold))) - MARGIN
        self._way = max(float(_log_odds(np.array(problem.answer.probability))) - self._goal, 1.0)
        self._unseen_allowed = self._allowance()

    def outlook(self, variants: Sequence[Ids]) -> tuple[Floats, Ints, Ints]:
        """What needs no network: `Candidate.edits`, the distance, and how many rules are broken."""
        unseen = self.experience.unseen(variants, self.problem.finished)[0].sum(axis=1)
        excess = np.maximum(unseen - self._unseen_allowed, 0)
        broken = self.problem.broken(variants).sum(axis=1)
        distance = np.array(list(map(self.problem.distance, variants)))
        return (
            distance + UNSEEN_STEP * unseen + EXCESS_UNSEEN_STEP * excess + BROKEN_RULE * broken,
            distance,
            broken,
        )

    def appraise(self, variants: Iterable[Ids]) -> list[Candidate]:
        """Leaves out the variants that the problem forbids, and those that time did not allow."""
        wanted = dict.fromkeys(variants)
        new = [ids for ids in wanted if ids not in self.seen]
        size = max(1, _EVENTS_AT_ONCE // max(map(len, new), default=1) if any(new) else 1)
        for begin in range(0, len(new), size):
            if self.deadline.passed():
                break
            if allowed := [ids for ids in new[begin : begin + size] if self.problem.changes(ids)]:
                self.seen.update((candidate.ids, candidate) for candidate in self._appraise(allowed))
        return [self.seen[ids] for ids in wanted if ids in self.seen]

    def _appraise(self, variants: Sequence[Ids]) -> list[Candidate]:
        problem = self.problem
        edits, distance, broken = self.outlook(variants)
        risk = problem.risk(variants)
        valid = problem.flips(risk) & (broken == 0)
        beyond = _log_odds(risk.members.max(axis=1)) - self._goal
        flaws = NO_MARGIN * (beyond > 0) + OFF_TRACK * ~risk.on_track
        if valid.any():
            density = self.manifold.density_percentile(
                [problem.as_known(variants[index]) for index in np.flatnonzero(valid)], problem.finished
            )
            flaws[valid] += (density < LOWEST_DENSITY) * (
                SPARSE if problem.finished else SPARSE_WHILE_RUNNING
            )
        left = np.where(risk.on_track, np.maximum(beyond, 0), np.logaddexp(beyond, 0))
        columns = (
            valid,
            risk.on_track,
            risk.probability,
            distance,
            edits,
            flaws,
            WHOLE_WAY * left / self._way,
        )
        return list(map(Candidate, variants, *(column.tolist() for column in columns)))

    def _allowance(self) -> int:
        """A result may keep the unseen steps that no edit can reach, and a couple of the trace's others."""
        problem = self.problem
        (unseen,), (framed,) = self.experience.unseen([problem.ids], problem.finished)
        touchable = np.append(problem.controllable, False)[framed]
        reachable = (touchable[:-1] | touchable[1:]) & (np.arange(len(unseen)) >= problem.frozen)
        couple = max(MOST_UNSEEN, len(problem.ids) // 40)
        return int((unseen & ~reachable).sum() + min((unseen & reachable).sum(), couple))


def _log_odds(probability: Floats) -> Floats:
    inside = probability.astype(float).clip(1e-9, 1 - 1e-9)
    return np.log(inside / (1 - inside))
