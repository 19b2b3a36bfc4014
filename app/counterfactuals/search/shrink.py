"""Takes back every edit that a counterfactual does not need."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, pairwise
from math import ceil
from operator import or_

import numpy as np

from app.counterfactuals.edits import blocks
from app.counterfactuals.search.costs import Candidate, CostModel
from app.counterfactuals.variant import Variant

Undo = frozenset[int]
"""Indices into a candidate's edits."""
MANY_EDITS = 8
EVENTS_A_STEP = 20_000
FEWEST_UNDOS = 8
LEAPS = (2, 3, 4, 5, 6, 8, 11, 16, 24)
"""How many of many edits are tried alone."""
LEAP_LOG_ODDS_WEIGHT = 3.0
CATCHING_UP = 0.7
"""A candidate that is too dear to be a result must cut its excess to this share with each step."""


class Shrinking:
    """One step from a candidate toward the trace. Many edits are first thinned in leaps."""

    def __init__(self, costs: CostModel, candidate: Candidate, singly: bool = False) -> None:
        self._costs, self._space, self.candidate = costs, costs.space, candidate
        self._edits = self._space.edits(candidate.variant) or []
        self._singly = singly or len(self._edits) <= MANY_EDITS
        self._most = max(EVENTS_A_STEP // (len(self._space.variant) + 1), FEWEST_UNDOS)
        singles = self._shares(range(len(self._edits) + 1))
        if self._singly:
            whole_blocks = self._shares(list(accumulate(map(len, blocks(self._edits)), initial=0)))
            self._undone = {undo: self._without(undo) for undo in (*whole_blocks, *singles)}
            self._trials = self._affordable(
                [*self._undone.values(), *islice(self._half_undone(), self._most)]
            )
        else:
            self._undone, self._trials = {}, self._affordable(self._leaps(singles))

    def alone(self) -> list[Variant]:
        return self._trials

    def together(self) -> list[Variant]:
        """What can be undone alone often can be at once: the best two, the best three, and so on."""
        others = {undo: self._costs.seen.get(variant) for undo, variant in self._undone.items()}
        cost_of = {undo: other.cost for undo, other in others.items() if other and other.valid}
        free = sorted(
            (undo for undo in cost_of if cost_of[undo] <= self.candidate.cost), key=cost_of.__getitem__
        )
        self._trials += self._affordable(map(self._without, accumulate(free, or_)))
        return self._trials

    def following(self) -> Shrinking | None:
        if better := next(self._costs.ranked(self._trials, self.candidate.cost), None):
            return Shrinking(self._costs, better, self._singly)
        return None if self._singly else Shrinking(self._costs, self.candidate, singly=True)

    def _shares(self, cuts: Sequence[int]) -> list[Undo]:
        """The edits between each two cuts. Too many to try on a long trace go in equal shares."""
        fewer = [*cuts[: -1 : ceil(len(cuts) / self._most)], cuts[-1]]
        return [frozenset(range(start, stop)) for start, stop in pairwise(fewer)]

    def _leaps(self, undos: Sequence[Undo]) -> Iterator[Variant]:
        """With only the few edits that seem most needed before the predictor is asked."""
        estimates = self._costs.estimates(list(map(self._without, undos)))
        harm = [each.edit_cost + LEAP_LOG_ODDS_WEIGHT * each.log_odds for each in estimates]
        order = [undos[index] for index in np.argsort(harm, kind="stable").tolist()]
        return (self._without(frozenset().union(*order[:-kept])) for kept in LEAPS if kept < len(order))

    def _without(self, undo: Undo) -> Variant:
        return self._space.after([each for index, each in enumerate(self._edits) if index not in undo])

    def _half_undone(self) -> Iterator[Variant]:
        """With one edit made smaller: the new step of a replacement, say, may be of no use."""
        edits = self._edits
        for index, edit in enumerate(edits):
            if smaller := edit.smaller():
                yield self._space.after([*edits[:index], smaller, *edits[index + 1 :]])

    def _affordable(self, variants: Iterable[Variant]) -> list[Variant]:
        """Each is closer than the candidate, or as close and shorter, so that shrinking ends."""
        wanted, size = list(variants), (self.candidate.distance, len(self.candidate.variant))
        return [
            variant
            for variant, estimate in zip(wanted, self._costs.estimates(wanted), strict=True)
            if estimate.conforming
            and estimate.edit_cost <= self.candidate.cost
            and (estimate.distance, len(variant)) < size
        ]


def shrink(costs: CostModel, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Ends when no block and no single edit can be undone for free. All candidates share each batch."""
    done: list[Candidate] = []
    active = [Shrinking(costs, candidate) for candidate in candidates]
    while active and not costs.budget.spent():
        costs.evaluate(variant for each in active for variant in each.alone())
        costs.evaluate(variant for each in active for variant in each.together())
        steps = [(each, each.following()) for each in active]
        done += [each.candidate for each, following in steps if following is None]
        moves = [(each.candidate, following) for each, following in steps if following]
        lowest = min(each.cost for each in (*done, *(following.candidate for _, following in moves)))
        hopeful = {
            after.candidate: after
            for before, after in moves
            if after.candidate.cost - lowest
            <= max(costs.penalties.alternative, CATCHING_UP * (before.cost - lowest))
        }
        active = list(hopeful.values())
    return done + [each.candidate for each in active]
