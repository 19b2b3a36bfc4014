"""The default method: edit outward from the trace, and walk back from the desired traces near it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from app.counterfactuals.search.choice import best_distinct, distinct, most_cost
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
REFINING_TRIALS = 24
"""The same, once there is a result to improve on."""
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
    found = _grow(costs, count, effort)
    if not found or found[0].cost >= CLOSE:
        found += _walk_back(costs, effort if found else count * effort, effort)
    return shrink(costs, found)


def _grow(costs: CostModel, count: int, effort: int) -> list[Candidate]:
    """A beam search over edits, until more rounds bring nothing better."""
    space = costs.space
    affordable = max(EVENTS_A_ROUND // (len(space.variant) + 1), 12)
    trials = effort * min(int(np.clip(space.known, *TRIALS)), affordable)
    beam, expanded, lowest = [space.variant], set(), np.inf
    if space.typical:
        beam = [smoothed(costs)]
        costs.evaluate(beam)
    found = best_distinct(costs, count)
    for _ in range(_rounds(space)):
        if not beam or costs.budget.spent():
            break
        expanded.update(beam)
        width = min(trials, effort * REFINING_TRIALS) if found else trials
        costs.evaluate(_promising(costs, beam, width, most_cost(costs, found, count)))
        found = best_distinct(costs, count)
        best = found[0].cost if found else np.inf
        if found and best > lowest - GAIN:
            break
        lowest = best
        # While alternatives are missing, what could match the best result goes on, else what could beat it.
        # Beside a close result that nothing can improve, a round for a third one seldom finds any.
        wanted = min(count, effort + 1) if best < CLOSE and _is_clean(found[0]) else count
        room = best + (GAIN if len(found) < wanted else -GAIN)
        unexpanded = (
            each
            for each in costs.seen.values()
            if each.variant not in expanded and each.distance + 1 < room and not _is_clean(each)
        )
        best_first = sorted(
            unexpanded, key=lambda each: (each.edit_cost + effort * each.shortfall, each.risk)
        )
        beam = [each.variant for each in distinct(space, best_first, BEAM)]
    return found


def _rounds(space: SearchSpace) -> int:
    """Each round makes one more edit."""
    if space.frozen == len(space.variant):
        return space.horizon
    return max(space.horizon, ADVICE_ROUNDS) if space.as_advice else MOST_ROUNDS


def _is_clean(candidate: Candidate) -> bool:
    """No further edit could pay for itself."""
    return candidate.valid and candidate.cost - candidate.distance < 1


def _promising(costs: CostModel, beam: Sequence[Variant], trials: int, most: float) -> list[Variant]:
    """The beam's neighbours that look best before the predictor is asked, unless they cost over `most`."""
    space = costs.space
    variants: dict[Variant, None] = {}
    for variant, estimate in zip(beam, costs.estimates(beam), strict=True):
        proposals = Proposals(costs, variant, quota=max(trials // (3 + len(beam)), 4))
        variants.update(dict.fromkeys(proposals))
        if not estimate.conforming:
            named = space.constraints.named_by(space.constraints.broken([variant])[0])
            variants.update(dict.fromkeys(proposals.mending(named)))
    new = [variant for variant in variants if variant not in costs.seen and variant != space.variant]
    estimates = dict(zip(new, costs.estimates(new), strict=True))
    new.sort(key=lambda each: estimates[each].edit_cost + 2 * LOG_ODDS_WEIGHT * estimates[each].log_odds)
    return [each for each in islice(filter(space.edits, new), trials) if estimates[each].edit_cost <= most]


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
