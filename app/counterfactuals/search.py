"""The default method: edit outward from the trace, and walk back from the desired traces near it."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from app.counterfactuals.alignment import Ids, align
from app.counterfactuals.appraisal import Appraiser, Candidate
from app.counterfactuals.choice import distinct
from app.counterfactuals.proposals import LEAN, Proposals
from app.counterfactuals.shrink import shrink

BEAM = 3
MOST_ROUNDS = 12
PATIENCE = 2
TRIALS = (12, 64)
"""The fewest and the most variants that a round shows the predictor; long traces get fewer."""
EVENTS_A_ROUND = 12_000
NEIGHBOURS, DECODINGS = 3, 4
HARDER = 4
"""How much wider the second attempt is, when the first has found nothing."""


def search(appraiser: Appraiser, count: int) -> list[Ids]:
    """Effort is counted in candidates, not in time, so the same question gets the same answer."""
    found = _attempt(appraiser, count, effort=1 + count // 6) or _attempt(appraiser, count, HARDER)
    ranked = sorted(found, key=lambda each: (each.cost, each.risk))
    # Answers are shown closest first, so a flawed one must not push in before the best.
    worthy = [each for each in ranked if each.flaws <= ranked[0].flaws or _follows(each, ranked[0])]
    return distinct(appraiser.problem, (each.ids for each in worthy), count)


def _follows(candidate: Candidate, best: Candidate) -> bool:
    return (not candidate.on_track, candidate.distance) > (not best.on_track, best.distance)


def _attempt(appraiser: Appraiser, count: int, effort: int) -> list[Candidate]:
    _grow(appraiser, count, effort)
    found = _best(appraiser, count + 1)
    if len(found) < count or found[0].cost >= 3:
        found += _walk_back(appraiser, effort)
    return shrink(appraiser, found)


def _grow(appraiser: Appraiser, count: int, effort: int) -> None:
    """A beam search over edits, until more rounds bring nothing better."""
    problem = appraiser.problem
    trials = effort * int(np.clip(EVENTS_A_ROUND // (len(problem.ids) + 1), *TRIALS))
    beam, expanded, lowest, idle = [problem.ids], set(), (0, 0.0), 0
    for _ in range(MOST_ROUNDS):
        if not beam or appraiser.deadline.passed():
            return
        expanded.update(beam)
        appraiser.appraise(_promising(appraiser, beam, trials))
        found = _best(appraiser, count)
        state = (len(found), -sum(each.cost for each in found))
        idle, lowest = (idle + 1 if found and state <= lowest else 0), max(state, lowest)
        bar = found[-1].cost if len(found) == count else np.inf
        # Only a candidate with room for one more edit can still beat the results.
        hopeful = [
            each
            for each in appraiser.seen.values()
            if each.ids not in expanded
            and each.distance + 1.5 < bar
            and not (each.valid and each.cost - each.distance < 1)
        ]
        hopeful.sort(key=lambda each: (each.edits + each.shortfall, each.risk))
        beam = distinct(problem, (each.ids for each in hopeful), BEAM) if idle < PATIENCE else []


def _promising(appraiser: Appraiser, beam: Sequence[Ids], trials: int) -> list[Ids]:
    """The beam's neighbours that look best before the predictor is asked."""
    problem, experience = appraiser.problem, appraiser.experience
    variants: dict[Ids, None] = {}
    for ids, broken in zip(beam, problem.broken(beam), strict=True):
        proposals = Proposals(problem, experience, ids, quota=max(trials // (3 + len(beam)), 4))
        variants.update(dict.fromkeys(proposals))
        if broken.any():
            variants.update(dict.fromkeys(proposals.mending(problem.named_by(broken))))
    new = [ids for ids in variants if ids not in appraiser.seen and ids != problem.ids]
    if len(new) <= trials:
        return new
    promise = appraiser.outlook(new)[0] + 2 * LEAN * experience.total_lean(new)
    return [new[index] for index in np.argsort(promise, kind="stable")[:trials]]


def _walk_back(appraiser: Appraiser, effort: int) -> list[Candidate]:
    """Valid starting points far from the trace, which `shrink` then brings close."""
    problem = appraiser.problem
    if problem.frozen == len(problem.ids) or appraiser.deadline.passed():
        return []
    near = appraiser.experience.nearest(problem.ids, 2 * NEIGHBOURS * effort, desired_only=True)
    decoded = appraiser.manifold.decodings(problem.as_known(problem.ids), DECODINGS * effort, problem.frozen)
    starts = appraiser.appraise(_within_reach(appraiser, near + decoded))
    return sorted((each for each in starts if each.valid), key=lambda each: each.cost)[: NEIGHBOURS * effort]


def _within_reach(appraiser: Appraiser, variants: Iterable[Ids]) -> Iterator[Ids]:
    """As much of the way to each variant as the frozen events and `controllable` allow."""
    problem = appraiser.problem
    for ids in variants:
        changes = align(problem.ids, ids)
        yield problem.after([change for change in changes if problem.permits(change)])


def _best(appraiser: Appraiser, count: int) -> list[Candidate]:
    valid = sorted(
        (each for each in appraiser.seen.values() if each.valid), key=lambda each: (each.cost, each.risk)
    )
    return [appraiser.seen[ids] for ids in distinct(appraiser.problem, (each.ids for each in valid), count)]
