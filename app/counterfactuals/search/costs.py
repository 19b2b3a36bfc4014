"""What a changed trace costs: its distance, plus penalties for all that makes it less credible."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from app.arrays import Floats
from app.counterfactuals.budget import Budget
from app.counterfactuals.log_statistics import unseen_transitions
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant

MARGIN = (0.01, 0.25)
"""How far under the threshold a result must be, in log odds: for the weakest model, and for most."""
CONFIDENT = 3.0
"""How far under it the committee's highest risk should be, since one LSTM is easy to fool."""

# Penalties are counted in edits.
LOST_EVENT, NEW_EVENT = 0.02, 0.01  # These break ties: an insertion, then a deletion, then a replacement.
BROKEN_RULE = 2.5
WHOLE_WAY = 10.0  # from the trace's risk down to CONFIDENT


class Penalties(NamedTuple):
    lowest_density: float
    """The percentile at which the VAE's dense region begins."""
    unseen: float
    """For each directly-follows pair that no training case shows."""
    low_confidence: float
    """For each unit of log odds short of CONFIDENT."""
    sparse: float
    """For lying outside the dense region."""
    off_track: float
    """For a decision other than `on_track`."""
    alternative: float
    """How much more than the best result another may cost."""


FINISHED = Penalties(
    lowest_density=2.5, unseen=0.8, low_confidence=2.0, sparse=5.0, off_track=4.0, alternative=4.0
)
TYPICAL = FINISHED._replace(unseen=2.5, sparse=15.0, off_track=12.0)
"""Here an unseen transition outweighs the edits that mend it."""
RUNNING = Penalties(
    lowest_density=1.0, unseen=0.8, low_confidence=0.5, sparse=0.5, off_track=0.9, alternative=0.75
)
"""For a running case every penalty is below one edit, so none can add a step."""

_EVENTS_AT_ONCE = 10_000
_DENSITIES_AT_ONCE = 3


class PriorCost(NamedTuple):
    """What is known of a variant before any network is asked."""

    distance: int
    edit_cost: float
    """The distance, with the penalties for unseen transitions and broken rules."""
    conforming: bool
    log_odds: float
    """The sum of its activities' weights: a cheap guess at its risk."""


class Candidate(NamedTuple):
    variant: Variant
    valid: bool
    """It flips the model with the margin, and breaks no rule."""
    on_track: bool
    risk: float
    distance: int
    edit_cost: float
    low_confidence: float
    """The penalty for falling short of CONFIDENT, and for not being on track."""
    shortfall: float
    """How far the risk still has to fall, in edits. It ranks candidates that are not valid yet."""
    sparse: float = 0.0
    """The penalty for lying outside the VAE's dense region, once `CostModel.ranked` has looked."""

    @property
    def cost(self) -> float:
        return self.edit_cost + self.low_confidence + self.sparse


class CostModel:
    """Asks the networks about each variant at most once, and the predictor only within the budget."""

    def __init__(self, space: SearchSpace, budget: Budget) -> None:
        self.space, self.budget, statistics = space, budget, space.statistics
        self.penalties = TYPICAL if space.typical else FINISHED if space.finished else RUNNING
        self.seen: dict[Variant, Candidate] = {}
        self._estimates: dict[Variant, PriorCost] = {}
        self._measured: set[Variant] = set()
        # The trace's own unseen transitions did happen, so unless asked they are no reason for an edit.
        self.rarity = (
            statistics.rarity if space.typical else statistics.rarity_given(space.variant, space.finished)
        )
        usual = statistics.usual_risk[space.finished], statistics.usual_highest_risk[space.finished]
        risks = np.array([space.predictor.threshold, space.answer.probability, *usual])
        threshold, start, risk, highest = _logit(risks).tolist()
        # No result need be surer than real desired cases are, or a weak model would demand endless edits.
        self._margin = threshold - float(np.clip((threshold - risk) / 2, *MARGIN))
        self._confident = min(max(threshold - CONFIDENT, highest), self._margin)
        self._way = max(min(start, 6.0) - self._confident, 1.0)

    def estimates(self, variants: Sequence[Variant]) -> list[PriorCost]:
        if new := [variant for variant in variants if variant not in self._estimates]:
            self._estimates.update(zip(new, self._estimate(new), strict=True))
        return [self._estimates[variant] for variant in variants]

    def evaluate(self, variants: Iterable[Variant]) -> list[Candidate]:
        """Leaves out the variants that the space forbids, and those that time did not allow."""
        wanted = dict.fromkeys(variants)
        new = [variant for variant in wanted if variant and variant not in self.seen]
        size = max(1, _EVENTS_AT_ONCE // max(map(len, new), default=1))
        for begin in range(0, len(new), size):
            if self.budget.spent():
                break
            if allowed := [variant for variant in new[begin : begin + size] if self.space.edits(variant)]:
                self.seen.update((candidate.variant, candidate) for candidate in self._evaluate(allowed))
        return [self.seen[variant] for variant in wanted if variant in self.seen]

    def ranked(self, variants: Iterable[Variant], most: float = np.inf) -> Iterator[Candidate]:
        """The valid ones that cost at most `most`, cheapest first. The VAE sees only those coming up."""
        queue = [variant for variant in dict.fromkeys(variants) if variant in self.seen]
        while queue := self._by_cost(queue, most):
            while queue and (queue[0] in self._measured or self.budget.spent()):
                yield self.seen[queue.pop(0)]
            self._measure([variant for variant in queue if variant not in self._measured])

    def _by_cost(self, variants: Iterable[Variant], most: float) -> list[Variant]:
        affordable = (
            each for variant in variants if (each := self.seen[variant]).valid and each.cost <= most
        )
        return [each.variant for each in sorted(affordable, key=lambda each: (each.cost, each.risk))]

    def _measure(self, variants: Sequence[Variant]) -> None:
        """A trace from the dense region must stay in it. For any other, staying outside has a penalty."""
        space, lowest = self.space, self.penalties.lowest_density
        variants = variants[: 1 + min(_DENSITIES_AT_ONCE, _EVENTS_AT_ONCE // (len(space.variant) + 1))]
        for variant, density in zip(variants, space.density(variants), strict=True):
            if density < lowest:
                must_stay = space.density([space.variant])[0] >= lowest
                self.seen[variant] = self.seen[variant]._replace(
                    valid=not must_stay, sparse=self.penalties.sparse
                )
        self._measured.update(variants)

    def _estimate(self, variants: Sequence[Variant]) -> Iterator[PriorCost]:
        space, statistics = self.space, self.space.statistics
        with_edges = statistics.with_edges(variants, space.finished)
        broken = space.constraints.broken(variants).sum(axis=1)
        distance, kept, length = np.array(
            [
                (space.distance(variant), LCSseq.similarity(space.variant, variant), len(variant))
                for variant in variants
            ]
        ).T
        edit_cost = (
            distance
            + LOST_EVENT * (len(space.variant) - kept)
            + NEW_EVENT * (length - kept)
            + self.penalties.unseen * unseen_transitions(self.rarity, with_edges)
            + BROKEN_RULE * broken
        )
        columns = (distance, edit_cost, broken == 0, statistics.total_log_odds(with_edges))
        return map(PriorCost, *(column.tolist() for column in columns), strict=True)

    def _evaluate(self, variants: Sequence[Variant]) -> Iterator[Candidate]:
        distance, edit_cost, conforming, _ = map(np.array, zip(*self.estimates(variants), strict=True))
        risk = self.space.risk(variants)
        valid = conforming & self.space.flips(risk) & (_logit(risk.probability) <= self._margin)
        beyond = _logit(risk.members.max(axis=1)) - self._confident
        low_confidence = (
            self.penalties.low_confidence * np.maximum(beyond, 0) + self.penalties.off_track * ~risk.on_track
        )
        way = WHOLE_WAY / self._way * np.where(risk.on_track, np.maximum(beyond, 0), np.logaddexp(beyond, 0))
        columns = (valid, risk.on_track, risk.probability, distance, edit_cost, low_confidence, way)
        return map(Candidate, variants, *(column.tolist() for column in columns), strict=True)


def _logit(probability: Floats) -> Floats:
    inside: Floats = probability.astype(float).clip(1e-9, 1 - 1e-9)
    return np.log(inside / (1 - inside))
