"""The default method: edit outward from the trace, and walk back from the desired traces near it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from app.counterfactuals.search.choice import distinct
from app.counterfactuals.search.costs import Candidate, CostModel
from app.counterfactuals.search.proposals import LOG_ODDS_WEIGHT, Proposals
from app.counterfactuals.search.shrink import shrink
from app.counterfactuals.search.smoothing import smoothed
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant

BEAM = 2
MOST_ROUNDS = 12
ADVICE_ROUNDS = 5
"""Advice is short, and more rounds only make a search that finds nothing take longer."""
GAIN = 0.25
"""What a round must take off the best cost for another to follow."""
TRIALS = (20, 48)
"""How many variants a round shows the predictor, from processes of few activities to those of many."""
EVENTS_A_ROUND = 12_000
NEIGHBOURS = DECODINGS = 4
CLOSE = 3.0
"""Below this cost, a result is too close for a walk back to beat it."""
HARDER = 4
"""How much wider and bolder the second attempt is, when the first has found nothing."""


def search(costs: CostModel, count: int) -> list[Variant]:
    """Effort is counted in candidates, not in time, so the same question gets the same answer."""
    found = _attempt(costs, count, effort=1 + count // 6) or _attempt(costs, count, HARDER)
    ranked = sorted(found, key=lambda each: (each.cost, each.risk))
    # Answers are shown closest first, so a less credible one must not push in before the best.
    credible = (
        each
        for each in ranked
        if each.cost <= ranked[0].cost + costs.penalties.alternative
        and each.sparse <= ranked[0].sparse
        and _place(each) >= _place(ranked[0])
    )
    return [each.variant for each in distinct(costs.space, credible, count)]


def _place(candidate: Candidate) -> tuple[bool, int]:
    return not candidate.on_track, candidate.distance


def _attempt(costs: CostModel, count: int, effort: int) -> list[Candidate]:
    _grow(costs, count, effort)
    found = _best(costs, count)
    if not found or found[0].cost >= CLOSE:
        found += _walk_back(costs, effort if found else count * effort, effort)
    return shrink(costs, found)


def _grow(costs: CostModel, count: int, effort: int) -> None:
    """A beam search over edits, until more rounds bring nothing better."""
    space = costs.space
    affordable = max(EVENTS_A_ROUND // (len(space.variant) + 1), 12)
    trials = effort * min(int(np.clip(space.known, *TRIALS)), affordable)
    beam, expanded, lowest = [space.variant], set(), np.inf
    if space.typical:
        beam = [smoothed(costs)]
        costs.evaluate(beam)
    for _ in range(_rounds(space)):
        if not beam or costs.budget.spent():
            return
        expanded.update(beam)
        costs.evaluate(_promising(costs, beam, trials))
        found = _best(costs, count)
        best = found[0].cost if found else np.inf
        if found and best > lowest - GAIN:
            return
        lowest = best
        # While alternatives are missing, what could match the best result goes on, else what could beat it.
        room = best + (GAIN if len(found) < count else -GAIN)
        unexpanded = (
            each
            for each in costs.seen.values()
            if each.variant not in expanded and each.distance + 1 < room and not _is_clean(each)
        )
        best_first = sorted(
            unexpanded, key=lambda each: (each.edit_cost + effort * each.shortfall, each.risk)
        )
        beam = [each.variant for each in distinct(space, best_first, BEAM)]


def _rounds(space: SearchSpace) -> int:
    """Each round makes one more edit."""
    if space.frozen == len(space.variant):
        return space.horizon
    return max(space.horizon, ADVICE_ROUNDS) if space.as_advice else MOST_ROUNDS


def _is_clean(candidate: Candidate) -> bool:
    """No further edit could pay for itself."""
    return candidate.valid and candidate.cost - candidate.distance < 1


def _promising(costs: CostModel, beam: Sequence[Variant], trials: int) -> list[Variant]:
    """The beam's neighbours that look best before the predictor is asked."""
    space = costs.space
    variants: dict[Variant, None] = {}
    for variant, broken in zip(beam, space.constraints.broken(beam), strict=True):
        proposals = Proposals(costs, variant, quota=max(trials // (3 + len(beam)), 4))
        variants.update(dict.fromkeys(proposals))
        if broken.any():
            variants.update(dict.fromkeys(proposals.mending(space.constraints.named_by(broken))))
    new = [variant for variant in variants if variant not in costs.seen and variant != space.variant]
    scores = [each.edit_cost + 2 * LOG_ODDS_WEIGHT * each.log_odds for each in costs.estimates(new)]
    best_first = (new[index] for index in np.argsort(scores, kind="stable"))
    return list(islice(filter(space.edits, best_first) if space.as_advice else best_first, trials))


def _walk_back(costs: CostModel, count: int, effort: int) -> list[Candidate]:
    """Valid starting points far from the trace, which `shrink` then brings close."""
    if costs.budget.spent():
        return []
    starts = costs.evaluate((_continuations if costs.space.factual.running else _other_traces)(costs, effort))
    return list(islice(costs.ranked(each.variant for each in starts), count))


def _other_traces(costs: CostModel, effort: int) -> Iterator[Variant]:
    """Toward the nearest desired variants, and toward what the VAE decodes near the trace."""
    space = costs.space
    near = space.statistics.nearest(space.variant, NEIGHBOURS * effort, desired_only=True)
    decoded = space.manifold.decodings(space.as_known(space.variant), DECODINGS * effort, space.frozen)
    return map(space.toward, near + decoded)


def _continuations(costs: CostModel, effort: int) -> Iterator[Variant]:
    """The controllable steps that similar cases took next. They cross stretches where no one step helps."""
    space = costs.space
    addable = set(space.addable.tolist())
    for future in space.statistics.continuations(space.variant, NEIGHBOURS * effort):
        steps = [each for each in future if each in addable][: space.horizon]
        yield from ((*space.variant, *steps[:length]) for length in range(1, len(steps) + 1))


def _best(costs: CostModel, count: int) -> list[Candidate]:
    best = next(costs.ranked(costs.seen), None)
    if best is None:
        return []
    return distinct(
        costs.space,
        costs.ranked(costs.seen, best.cost + costs.penalties.alternative),
        count,
    )
