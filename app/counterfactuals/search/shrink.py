"""Takes back every edit that a counterfactual does not need."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from math import ceil
from operator import or_

from app.counterfactuals.edits import blocks
from app.counterfactuals.search.costs import Candidate, CostModel
from app.counterfactuals.variant import Variant

Undo = frozenset[int]
"""Indices into a candidate's edits."""
MANY_EDITS = 8
EVENTS_A_STEP = 20_000
FEWEST_UNDOS = 8


class Shrinking:
    """One step from a candidate toward the trace. Many edits are first thinned block by block."""

    def __init__(self, costs: CostModel, candidate: Candidate, singly: bool = False) -> None:
        self._costs, self._space, self.candidate = costs, costs.space, candidate
        self._edits = self._space.edits(candidate.variant) or []
        self._singly = singly or len(self._edits) <= MANY_EDITS
        self._most = max(EVENTS_A_STEP // (len(self._space.variant) + 1), FEWEST_UNDOS)
        self._undone = {undo: self._without(undo) for undo in self._undos()}
        self._trials = self._affordable([*self._undone.values(), *islice(self._half_undone(), self._most)])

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

    def _undos(self) -> list[Undo]:
        """Each block, and each edit. Where a long trace has too many to try, they go in equal shares."""
        stops = list(accumulate(map(len, blocks(self._edits)), initial=0))
        cuts = [stops, range(len(self._edits) + 1)] if self._singly else [stops]
        shares = (pairwise([*each[: -1 : ceil(len(each) / self._most)], each[-1]]) for each in cuts)
        return [frozenset(range(start, stop)) for start, stop in chain(*shares)]

    def _without(self, undo: Undo) -> Variant:
        return self._space.after([each for index, each in enumerate(self._edits) if index not in undo])

    def _half_undone(self) -> Iterator[Variant]:
        """With one edit made smaller: the new step of a replacement, say, may be of no use."""
        edits = self._edits
        for index, edit in enumerate(edits):
            if self._singly and (smaller := edit.smaller()):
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
        active = list({following.candidate: following for _, following in steps if following}.values())
    return done + [each.candidate for each in active]
