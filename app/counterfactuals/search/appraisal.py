"""What a changed trace costs: its distance, and a price in edits for all that makes it less credible."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from app.arrays import Floats
from app.counterfactuals.alignment import Ids
from app.counterfactuals.deadline import Deadline
from app.counterfactuals.experience import Experience, unseen_steps
from app.counterfactuals.problem import Problem

MARGIN = (0.01, 0.25)
"""How far under the threshold a result must be, in log odds: for the weakest model, and for most."""
SURE = 3.0
"""How far under it the committee's most doubtful member should be: one LSTM is easy to fool."""

# Prices, in edits.
LOST_EVENT, NEW_EVENT = 0.02, 0.01  # at one distance: add a step, else drop one, else do both by replacing
BROKEN_RULE = 2.5
WHOLE_WAY = 10.0  # from the trace's risk down to SURE


class Standards(NamedTuple):
    lowest_density: float
    unseen: float
    """For each directly-follows pair that no training case shows."""
    doubt: float
    """For each unit of log odds short of SURE."""
    sparse: float
    off_track: float
    alternative: float
    """How much more than the best result another may cost."""


FINISHED = Standards(lowest_density=2.5, unseen=0.8, doubt=2.0, sparse=5.0, off_track=4.0, alternative=4.0)
TYPICAL = FINISHED._replace(unseen=2.5, sparse=15.0, off_track=12.0)
"""Here an unseen step outweighs the edits that mend it."""
RUNNING = Standards(lowest_density=1.0, unseen=0.8, doubt=0.5, sparse=0.5, off_track=0.9, alternative=0.75)
"""Good advice is what staff do too seldom, and each step of it is real work: no price here buys one."""

_EVENTS_AT_ONCE = 10_000
_DENSITIES_AT_ONCE = 3


class Outlook(NamedTuple):
    """What is known of a variant before any network is asked."""

    distance: int
    edits: float
    """The distance, with the price of unseen steps and broken rules."""
    lawful: bool
    lean: float


class Candidate(NamedTuple):
    ids: Ids
    valid: bool
    """It flips the model with the margin, and breaks no rule."""
    on_track: bool
    risk: float
    distance: int
    edits: float
    doubt: float
    """The price of falling short of SURE, and of not being on track."""
    shortfall: float
    """The price of the way that is left, to compare candidates that are not there yet."""
    sparse: float = 0.0
    """The price of lying outside the VAE's dense region, once `Appraiser.ranked` has looked."""

    @property
    def cost(self) -> float:
        return self.edits + self.doubt + self.sparse


class Appraiser:
    """Asks the networks about each variant at most once, and the predictor not at all after the deadline."""

    def __init__(self, problem: Problem, experience: Experience, deadline: Deadline) -> None:
        self.problem, self.experience, self.deadline = problem, experience, deadline
        self.standards = TYPICAL if problem.typical else FINISHED if problem.finished else RUNNING
        self.seen: dict[Ids, Candidate] = {}
        self._outlooks: dict[Ids, Outlook] = {}
        self._measured: set[Ids] = set()
        # The trace's own unseen steps did happen, so unless asked they are no reason for an edit.
        self.oddness = (
            experience.oddness if problem.typical else experience.oddness_after(problem.ids, problem.finished)
        )
        usual = experience.usual_risk[problem.finished], experience.usual_doubt[problem.finished]
        risks = np.array([problem.predictor.threshold, problem.answer.probability, *usual])
        threshold, start, risk, doubt = _log_odds(risks).tolist()
        # No result need be surer than real desired cases are, or a weak model would demand endless edits.
        self._margin = threshold - float(np.clip((threshold - risk) / 2, *MARGIN))
        self._sure = min(max(threshold - SURE, doubt), self._margin)
        self._way = max(min(start, 6.0) - self._sure, 1.0)

    def outlooks(self, variants: Sequence[Ids]) -> list[Outlook]:
        if new := [ids for ids in variants if ids not in self._outlooks]:
            self._outlooks.update(zip(new, self._look_at(new), strict=True))
        return [self._outlooks[ids] for ids in variants]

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
        queue = [ids for ids in dict.fromkeys(variants) if ids in self.seen]
        while queue := self._by_cost(queue, most):
            while queue and (queue[0] in self._measured or self.deadline.passed()):
                yield self.seen[queue.pop(0)]
            self._measure([ids for ids in queue if ids not in self._measured])

    def _by_cost(self, variants: Iterable[Ids], most: float) -> list[Ids]:
        affordable = (each for ids in variants if (each := self.seen[ids]).valid and each.cost <= most)
        return [each.ids for each in sorted(affordable, key=lambda each: (each.cost, each.risk))]

    def _measure(self, variants: Sequence[Ids]) -> None:
        """A trace from the dense region must stay in it. For any other, leaving it has a price."""
        problem, lowest = self.problem, self.standards.lowest_density
        variants = variants[: 1 + min(_DENSITIES_AT_ONCE, _EVENTS_AT_ONCE // (len(problem.ids) + 1))]
        for ids, density in zip(variants, problem.density(variants), strict=True):
            if density < lowest:
                must_stay = problem.density([problem.ids])[0] >= lowest
                self.seen[ids] = self.seen[ids]._replace(valid=not must_stay, sparse=self.standards.sparse)
        self._measured.update(variants)

    def _look_at(self, variants: Sequence[Ids]) -> Iterator[Outlook]:
        problem, experience = self.problem, self.experience
        framed = experience.framed(variants, problem.finished)
        broken = problem.broken(variants).sum(axis=1)
        distance, kept, length = np.array(
            [(problem.distance(ids), LCSseq.similarity(problem.ids, ids), len(ids)) for ids in variants]
        ).T
        edits = (
            distance
            + LOST_EVENT * (len(problem.ids) - kept)
            + NEW_EVENT * (length - kept)
            + self.standards.unseen * unseen_steps(self.oddness, framed)
            + BROKEN_RULE * broken
        )
        columns = (distance, edits, broken == 0, experience.total_lean(framed))
        return map(Outlook, *(column.tolist() for column in columns))

    def _appraise(self, variants: Sequence[Ids]) -> Iterator[Candidate]:
        distance, edits, lawful, _ = map(np.array, zip(*self.outlooks(variants), strict=True))
        risk = self.problem.risk(variants)
        valid = lawful & self.problem.flips(risk) & (_log_odds(risk.probability) <= self._margin)
        beyond = _log_odds(risk.members.max(axis=1)) - self._sure
        doubt = self.standards.doubt * np.maximum(beyond, 0) + self.standards.off_track * ~risk.on_track
        way = WHOLE_WAY / self._way * np.where(risk.on_track, np.maximum(beyond, 0), np.logaddexp(beyond, 0))
        columns = (valid, risk.on_track, risk.probability, distance, edits, doubt, way)
        return map(Candidate, variants, *(column.tolist() for column in columns))


def _log_odds(probability: Floats) -> Floats:
    inside: Floats = probability.astype(float).clip(1e-9, 1 - 1e-9)
    return np.log(inside / (1 - inside))
