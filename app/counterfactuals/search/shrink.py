"""Takes back every edit that a counterfactual does not need."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from app.counterfactuals.alignment import Ids, blocks
from app.counterfactuals.problem import Problem
from app.counterfactuals.search.appraisal import Appraiser, Candidate

Undo = frozenset[int]
"""Indices into a candidate's changes."""
MANY_CHANGES = 8


def shrink(appraiser: Appraiser, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Ends when no block and no single edit can be undone for free. All candidates share each batch."""
    problem = appraiser.problem
    done: list[Candidate] = []
    active = [(candidate, candidate.distance <= MANY_CHANGES) for candidate in candidates]
    while active and not appraiser.deadline.cut_short:
        trials = [_undone(problem, candidate, _undos(problem, candidate, fine)) for candidate, fine in active]
        appraiser.appraise(ids for undone in trials for ids in undone.values())
        for (candidate, _), undone in zip(active, trials, strict=True):
            undone |= _undone(problem, candidate, _together(appraiser, candidate, undone))
        appraiser.appraise(ids for undone in trials for ids in undone.values())
        following = []
        for (candidate, fine), undone in zip(active, trials, strict=True):
            if better := next(appraiser.ranked(undone.values(), candidate.cost), None):
                following.append((better, fine or better.distance <= MANY_CHANGES))
            elif fine:
                done.append(candidate)
            else:
                following.append((candidate, True))
        active = list(dict.fromkeys(following))
    return done + [candidate for candidate, _ in active]


def _undos(problem: Problem, candidate: Candidate, fine: bool) -> list[Undo]:
    """A long list of changes is first thinned block by block, which asks the network less."""
    changes = problem.changes(candidate.ids) or []
    stops = list(accumulate(map(len, blocks(changes))))
    undos = [frozenset(range(start, stop)) for start, stop in zip([0, *stops], stops, strict=False)]
    return undos + [frozenset([index]) for index in range(len(changes)) if fine]


def _together(appraiser: Appraiser, candidate: Candidate, undone: dict[Undo, Ids]) -> Iterable[Undo]:
    """What can be undone alone often can be at once: the best two, the best three, and so on."""
    costs = {
        undo: other.cost for undo, ids in undone.items() if (other := appraiser.seen.get(ids)) and other.valid
    }
    free = sorted((undo for undo in costs if costs[undo] <= candidate.cost), key=costs.__getitem__)
    return accumulate(free, frozenset.union)


def _undone(problem: Problem, candidate: Candidate, undos: Iterable[Undo]) -> dict[Undo, Ids]:
    """Only what is closer to the trace, so that shrinking ends."""
    changes = problem.changes(candidate.ids) or []
    variants = {
        undo: problem.after([change for index, change in enumerate(changes) if index not in undo])
        for undo in undos
    }
    return {undo: ids for undo, ids in variants.items() if problem.distance(ids) < candidate.distance}
