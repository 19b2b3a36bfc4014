"""What a changed trace costs: its distance, and a price in edits for all that makes it less credible."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from app.arrays import Floats, Ints
from app.counterfactuals.alignment import Ids
from app.counterfactuals.deadline import Deadline
from app.counterfactuals.experience import Experience
from app.counterfactuals.problem import Problem
from app.networks.manifold import Manifold

MARGIN = 0.25
"""How far under the threshold a result must be, in log odds."""
SURE = 3.0
"""How far under it the committee's most doubtful member should be: one LSTM is easy to fool."""
LOWEST_DENSITY = 2.5
MOST_UNSEEN = 2

# Prices, in edits.
LOST_EVENT = 0.01  # at the same distance, adding a step is kinder than dropping one that happened
UNSEEN_STEP, EXCESS_UNSEEN_STEP = 0.3, 1.5
BROKEN_RULE = 2.5
NO_MARGIN = OFF_TRACK = 4.0
DOUBT = 2.0  # for each unit of log odds short of SURE
SPARSE = 5.0
SPARSE_WHILE_RUNNING = 0.5  # less than an edit: no step is advised only to make the past look usual
WHOLE_WAY = 10.0  # from the trace's risk down to SURE

_EVENTS_AT_ONCE = 10_000
_DENSITIES_AT_ONCE = 6


class Candidate(NamedTuple):
    ids: Ids
    valid: bool
    on_track: bool
    risk: float
    distance: int
    edits: float
    """The distance, with the price of unseen steps and broken rules."""
    flaws: float
    """The price of having no margin and, once `Appraiser.ranked` has looked, of being sparse."""
    doubt: float
    """The price of falling short of SURE, and of not being on track."""
    shortfall: float
    """The price of the way that is left, to compare candidates that are not there yet."""

    @property
    def cost(self) -> float:
        return self.edits + self.flaws + self.doubt


class Appraiser:
    """Asks the networks about each variant at most once, and the predictor not at all after the deadline."""

    def __init__(
        self, problem: Problem, experience: Experience, manifold: Manifold, deadline: Deadline
    ) -> None:
        self.problem, self.experience, self.manifold, self.deadline = problem, experience, manifold, deadline
        self.seen: dict[Ids, Candidate] = {}
        self._measured: set[Ids] = set()
        self._unseen_allowed = self._allowance()
        risks = (
            problem.predictor.threshold,
            problem.answer.probability,
            experience.usual_doubt[problem.finished],
        )
        threshold, start, usual = _log_odds(np.array(risks)).tolist()
        self._margin = threshold - MARGIN
        # No result need be surer than real desired cases are, or a weak model would demand endless edits.
        self._sure = min(max(threshold - SURE, usual), self._margin)
        self._way = max(min(start, 6.0) - self._sure, 1.0)

    def outlook(self, variants: Sequence[Ids]) -> tuple[Floats, Ints, Ints]:
        """What needs no network: `Candidate.edits`, the distance, and how many rules are broken."""
        problem, trace = self.problem, self.problem.ids
        unseen = self.experience.unseen(variants, problem.finished)[0].sum(axis=1)
        excess = np.maximum(unseen - self._unseen_allowed, 0)
        broken = problem.broken(variants).sum(axis=1)
        distance = np.array(list(map(problem.distance, variants)))
        lost = len(trace) - np.array([LCSseq.similarity(trace, ids) for ids in variants])
        price = LOST_EVENT * lost + UNSEEN_STEP * unseen + EXCESS_UNSEEN_STEP * excess + BROKEN_RULE * broken
        return distance + price, distance, broken

    def appraise(self, variants: Iterable[Ids]) -> list[Candidate]:
        """Leaves out the variants that the problem forbids, and those that time did not allow."""
        wanted = dict.fromkeys(variants)
        new = [ids for ids in wanted if ids and ids not in self.seen]
        size = max(1, _EVENTS_AT_ONCE // max(map(len, new), default=1))
        for begin in range(0, len(new), size):
            if self.deadline.passed():
                break
            if allowed := [ids for ids in new[begin : begin + size] if self.problem.changes(ids)]:
                self.seen.update((candidate.ids, candidate) for candidate in self._appraise(allowed))
        return [self.seen[ids] for ids in wanted if ids in self.seen]

    def ranked(self, variants: Iterable[Ids], most: float = np.inf) -> Iterator[Candidate]:
        """The valid ones that cost at most `most`, cheapest first. The VAE sees only those coming up."""
        queue = [ids for ids in dict.fromkeys(variants) if ids in self.seen and self.seen[ids].valid]
        while queue := self._by_cost(queue, most):
            while queue and (queue[0] in self._measured or self.deadline.passed()):
                yield self.seen[queue.pop(0)]
            self._measure([ids for ids in queue if ids not in self._measured])

    def _by_cost(self, variants: Iterable[Ids], most: float) -> list[Ids]:
        affordable = (each for ids in variants if (each := self.seen[ids]).cost <= most)
        return [each.ids for each in sorted(affordable, key=lambda each: (each.cost, each.risk))]

    def _measure(self, variants: Sequence[Ids]) -> None:
        problem = self.problem
        if variants := variants[: 1 + min(_DENSITIES_AT_ONCE, _EVENTS_AT_ONCE // (len(problem.ids) + 1))]:
            densities = self.manifold.density_percentile(
                list(map(problem.as_known, variants)), problem.finished
            )
            for ids, sparse in zip(variants, (densities < LOWEST_DENSITY).tolist(), strict=True):
                price = sparse * (SPARSE if problem.finished else SPARSE_WHILE_RUNNING)
                self.seen[ids] = self.seen[ids]._replace(flaws=self.seen[ids].flaws + price)
            self._measured.update(variants)

    def _appraise(self, variants: Sequence[Ids]) -> list[Candidate]:
        edits, distance, broken = self.outlook(variants)
        risk = self.problem.risk(variants)
        valid = self.problem.flips(risk) & (broken == 0)
        flaws = NO_MARGIN * (_log_odds(risk.probability) > self._margin)
        beyond = _log_odds(risk.members.max(axis=1)) - self._sure
        doubt = DOUBT * np.maximum(beyond, 0) + OFF_TRACK * ~risk.on_track
        way = WHOLE_WAY / self._way * np.where(risk.on_track, np.maximum(beyond, 0), np.logaddexp(beyond, 0))
        columns = (valid, risk.on_track, risk.probability, distance, edits, flaws, doubt, way)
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
