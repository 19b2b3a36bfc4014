"""The default method: edit outward from the trace, and walk back from the desired traces near it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from app.counterfactuals.alignment import Ids, align
from app.counterfactuals.search.appraisal import Appraiser, Candidate
from app.counterfactuals.search.choice import distinct
from app.counterfactuals.search.proposals import LEAN, Proposals
from app.counterfactuals.search.shrink import shrink
from app.counterfactuals.search.smoothing import smoothed

BEAM = 2
MOST_ROUNDS = 12
GAIN = 0.25
"""What a round must take off the best cost for another to follow."""
TRIALS = (20, 48)
"""How many variants a round shows the predictor, from processes of few activities to those of many."""
EVENTS_A_ROUND = 12_000
NEIGHBOURS = DECODINGS = 4
CLOSE = 3.0
"""No start from afar beats a result that costs less."""
HARDER = 4
"""How much wider and bolder the second attempt is, when the first has found nothing."""


def search(appraiser: Appraiser, count: int) -> list[Ids]:
    """Effort is counted in candidates, not in time, so the same question gets the same answer."""
    found = _attempt(appraiser, count, effort=1 + count // 6) or _attempt(appraiser, count, HARDER)
    ranked = sorted(found, key=lambda each: (each.cost, each.risk))
    # Answers are shown closest first, so a less credible one must not push in before the best.
    worthy = (
        each
        for each in ranked
        if each.cost <= ranked[0].cost + appraiser.standards.alternative
        and each.sparse <= ranked[0].sparse
        and _place(each) >= _place(ranked[0])
    )
    return [each.ids for each in distinct(appraiser.problem, worthy, count)]


def _place(candidate: Candidate) -> tuple[bool, int]:
    return not candidate.on_track, candidate.distance


def _attempt(appraiser: Appraiser, count: int, effort: int) -> list[Candidate]:
    _grow(appraiser, count, effort)
    found = _best(appraiser, count)
    if not found or found[0].cost >= CLOSE:
        found += _walk_back(appraiser, effort if found else count * effort, effort)
    return shrink(appraiser, found)


def _grow(appraiser: Appraiser, count: int, effort: int) -> None:
    """A beam search over edits, until more rounds bring nothing better."""
    problem = appraiser.problem
    affordable = max(EVENTS_A_ROUND // (len(problem.ids) + 1), 12)
    trials = effort * min(int(np.clip(problem.known, *TRIALS)), affordable)
    beam, expanded, lowest = [problem.ids], set(), np.inf
    if problem.typical:
        beam = [smoothed(appraiser)]
        appraiser.appraise(beam)
    only_adds = problem.frozen == len(problem.ids)
    for _ in range(problem.horizon if only_adds else MOST_ROUNDS):
        if not beam or appraiser.deadline.passed():
            return
        expanded.update(beam)
        appraiser.appraise(_promising(appraiser, beam, trials))
        found = _best(appraiser, count)
        best = found[0].cost if found else np.inf
        if found and best > lowest - GAIN:
            return
        lowest = best
        # While alternatives are missing, what could match the best result goes on, else what could beat it.
        room = best + (GAIN if len(found) < count else -GAIN)
        hopeful = (
            each
            for each in appraiser.seen.values()
            if each.ids not in expanded and each.distance + 1 < room and not _is_clean(each)
        )
        by_hope = sorted(hopeful, key=lambda each: (each.edits + effort * each.shortfall, each.risk))
        beam = [each.ids for each in distinct(problem, by_hope, BEAM)]


def _is_clean(candidate: Candidate) -> bool:
    """No further edit could pay for itself."""
    return candidate.valid and candidate.cost - candidate.distance < 1


def _promising(appraiser: Appraiser, beam: Sequence[Ids], trials: int) -> list[Ids]:
    """The beam's neighbours that look best before the predictor is asked."""
    problem = appraiser.problem
    variants: dict[Ids, None] = {}
    for ids, broken in zip(beam, problem.broken(beam), strict=True):
        proposals = Proposals(appraiser, ids, quota=max(trials // (3 + len(beam)), 4))
        variants.update(dict.fromkeys(proposals))
        if broken.any():
            variants.update(dict.fromkeys(proposals.mending(problem.named_by(broken))))
    new = [ids for ids in variants if ids not in appraiser.seen and ids != problem.ids]
    promise = [each.edits + 2 * LEAN * each.lean for each in appraiser.outlooks(new)]
    return [new[index] for index in np.argsort(promise, kind="stable")[:trials]]


def _walk_back(appraiser: Appraiser, count: int, effort: int) -> list[Candidate]:
    """Valid starting points far from the trace, which `shrink` then brings close."""
    if appraiser.deadline.passed():
        return []
    starts = appraiser.appraise(
        (_other_traces if appraiser.problem.finished else _futures)(appraiser, effort)
    )
    return list(islice(appraiser.ranked(each.ids for each in starts), count))


def _other_traces(appraiser: Appraiser, effort: int) -> Iterator[Ids]:
    """As much of the way to near variants and decodings as the frozen events and `controllable` allow."""
    problem = appraiser.problem
    near = appraiser.experience.nearest(problem.ids, NEIGHBOURS * effort, desired_only=True)
    decoded = problem.manifold.decodings(problem.as_known(problem.ids), DECODINGS * effort, problem.frozen)
    for ids in near + decoded:
        yield problem.after([change for change in align(problem.ids, ids) if problem.permits(change)])


def _futures(appraiser: Appraiser, effort: int) -> Iterator[Ids]:
    """The controllable steps that similar cases took next. They cross stretches where no one step helps."""
    problem = appraiser.problem
    addable = set(np.flatnonzero(problem.controllable[: problem.known]).tolist())
    for future in appraiser.experience.continuations(problem.ids, NEIGHBOURS * effort):
        steps = [each for each in future if each in addable][: problem.horizon]
        yield from ((*problem.ids, *steps[:length]) for length in range(1, len(steps) + 1))


def _best(appraiser: Appraiser, count: int) -> list[Candidate]:
    best = next(appraiser.ranked(appraiser.seen), None)
    if best is None:
        return []
    return distinct(
        appraiser.problem,
        appraiser.ranked(appraiser.seen, best.cost + appraiser.standards.alternative),
        count,
    )
