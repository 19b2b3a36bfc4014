"""Takes back every edit that a counterfactual does not need."""

from collections.abc import Sequence
from itertools import accumulate

from app.counterfactuals.alignment import Change, Ids, blocks
from app.counterfactuals.appraisal import Appraiser, Candidate
from app.counterfactuals.problem import Problem

Undo = frozenset[int]
"""Indices into a candidate's changes."""
MANY_CHANGES = 8


def shrink(appraiser: Appraiser, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Ends when no block and no single edit can be undone for free. All candidates share each batch."""
    problem = appraiser.problem
    finished: list[Candidate] = []
    active = [(candidate, False) for candidate in candidates]
    while active:
        trials = [_undos(problem, candidate, fine) for candidate, fine in active]
        appraiser.appraise(ids for undos in trials for ids in undos.values())
        for (candidate, _), undos in zip(active, trials, strict=True):
            undos |= _together(appraiser, candidate, undos)
        appraiser.appraise(ids for undos in trials for ids in undos.values())
        if appraiser.deadline.cut_short:
            break
        following = []
        for (candidate, fine), undos in zip(active, trials, strict=True):
            if better := _improvements(appraiser, candidate, undos):
                following.append((better[0][1], fine))
            elif not fine:
                following.append((candidate, True))
            else:
                finished.append(candidate)
        active = list(dict.fromkeys(following))
    return finished + [candidate for candidate, _ in active]


def _undos(problem: Problem, candidate: Candidate, fine: bool) -> dict[Undo, Ids]:
    """A long list of changes is first thinned block by block, which asks the network less."""
    changes = problem.changes(candidate.ids) or []
    stops = list(accumulate(map(len, blocks(changes))))
    undos = [frozenset(range(start, stop)) for start, stop in zip([0, *stops], stops, strict=False)]
    if fine or len(changes) <= MANY_CHANGES:
        undos += [frozenset([index]) for index in range(len(changes))]
    return {undo: _without(problem, changes, undo) for undo in undos}


def _together(appraiser: Appraiser, candidate: Candidate, undos: dict[Undo, Ids]) -> dict[Undo, Ids]:
    """What can be undone alone often can be at once: the best two, the best three, and so on."""
    changes = appraiser.problem.changes(candidate.ids) or []
    free = [undo for undo, _ in _improvements(appraiser, candidate, undos)]
    return {undo: _without(appraiser.problem, changes, undo) for undo in accumulate(free, frozenset.union)}


def _improvements(
    appraiser: Appraiser, candidate: Candidate, undos: dict[Undo, Ids]
) -> list[tuple[Undo, Candidate]]:
    count = len(appraiser.problem.changes(candidate.ids) or [])
    better = [
        (undo, other)
        for undo, ids in undos.items()
        if (other := appraiser.seen.get(ids))
        and other.valid
        and other.cost <= candidate.cost
        and len(appraiser.problem.changes(ids) or []) < count
    ]
    return sorted(better, key=lambda pair: (pair[1].cost, pair[1].risk))


def _without(problem: Problem, changes: Sequence[Change], undo: Undo) -> Ids:
    return problem.after([change for index, change in enumerate(changes) if index not in undo])
