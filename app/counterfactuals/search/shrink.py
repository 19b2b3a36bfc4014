"""Takes back every edit that a counterfactual does not need."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from math import ceil
from operator import or_

from app.counterfactuals.alignment import Change, Ids, blocks
from app.counterfactuals.search.appraisal import Appraiser, Candidate

Undo = frozenset[int]
"""Indices into a candidate's changes."""
MANY_CHANGES = 8
EVENTS_A_STEP = 20_000
FEWEST_UNDOS = 8


class Shrinking:
    """One step from a candidate toward the trace. Many changes are first thinned block by block."""

    def __init__(self, appraiser: Appraiser, candidate: Candidate, singly: bool = False) -> None:
        self._appraiser, self._problem, self.candidate = appraiser, appraiser.problem, candidate
        self._changes = self._problem.changes(candidate.ids) or []
        self._singly = singly or len(self._changes) <= MANY_CHANGES
        self._most = max(EVENTS_A_STEP // (len(self._problem.ids) + 1), FEWEST_UNDOS)
        self._undone = {undo: self._without(undo) for undo in self._undos()}
        self._trials = self._affordable([*self._undone.values(), *islice(self._half_undone(), self._most)])

    def alone(self) -> list[Ids]:
        return self._trials

    def together(self) -> list[Ids]:
        """What can be undone alone often can be at once: the best two, the best three, and so on."""
        others = {undo: self._appraiser.seen.get(ids) for undo, ids in self._undone.items()}
        costs = {undo: other.cost for undo, other in others.items() if other and other.valid}
        free = sorted((undo for undo in costs if costs[undo] <= self.candidate.cost), key=costs.__getitem__)
        self._trials += self._affordable(map(self._without, accumulate(free, or_)))
        return self._trials

    def following(self) -> "Shrinking | None":
        if better := next(self._appraiser.ranked(self._trials, self.candidate.cost), None):
            return Shrinking(self._appraiser, better, self._singly)
        return None if self._singly else Shrinking(self._appraiser, self.candidate, singly=True)

    def _undos(self) -> list[Undo]:
        """Each block, and each change. Where a long trace has too many to try, they go in equal shares."""
        stops = list(accumulate(map(len, blocks(self._changes)), initial=0))
        cuts = [stops, range(len(self._changes) + 1)] if self._singly else [stops]
        shares = (pairwise([*each[: -1 : ceil(len(each) / self._most)], each[-1]]) for each in cuts)
        return [frozenset(range(start, stop)) for start, stop in chain(*shares)]

    def _without(self, undo: Undo) -> Ids:
        return self._problem.after([each for index, each in enumerate(self._changes) if index not in undo])

    def _half_undone(self) -> Iterator[Ids]:
        """With a deletion for a replacement, whose new step may be of no use."""
        changes, problem = self._changes, self._problem
        for index, (op, at, *_) in enumerate(changes):
            if op == "replace" and self._singly:
                deletion = Change("delete", at, problem.ids[at])
                yield problem.after([*changes[:index], deletion, *changes[index + 1 :]])

    def _affordable(self, variants: Iterable[Ids]) -> list[Ids]:
        """Each is closer than the candidate, or as close and shorter, so that shrinking ends."""
        wanted, size = list(variants), (self.candidate.distance, len(self.candidate.ids))
        return [
            ids
            for ids, outlook in zip(wanted, self._appraiser.outlooks(wanted), strict=True)
            if outlook.lawful and outlook.edits <= self.candidate.cost and (outlook.distance, len(ids)) < size
        ]


def shrink(appraiser: Appraiser, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Ends when no block and no single edit can be undone for free. All candidates share each batch."""
    done: list[Candidate] = []
    active = [Shrinking(appraiser, candidate) for candidate in candidates]
    while active and not appraiser.deadline.passed():
        appraiser.appraise(ids for each in active for ids in each.alone())
        appraiser.appraise(ids for each in active for ids in each.together())
        steps = [(each, each.following()) for each in active]
        done += [each.candidate for each, following in steps if following is None]
        active = list({following.candidate: following for _, following in steps if following}.values())
    return done + [each.candidate for each in active]
