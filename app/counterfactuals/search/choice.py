"""Keeps results that add, remove or move different activities."""

from collections.abc import Iterable

from app.counterfactuals.search.costs import Candidate, CostModel
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant


def distinct(space: SearchSpace, candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """The first `count` that all differ from each other."""
    chosen: list[Candidate] = []
    for candidate in candidates:
        if all(_differ(space, candidate.variant, other.variant) for other in chosen):
            chosen.append(candidate)
            if len(chosen) == count:
                break
    return chosen


def best_distinct(costs: CostModel, count: int) -> list[Candidate]:
    """Of all that are valid so far. The VAE is not asked about one that repeats a better one."""
    chosen: list[Candidate] = []
    rest = [each.variant for each in costs.seen.values() if each.valid]
    while len(chosen) < count and (best := next(costs.ranked(rest, most_cost(costs, chosen, count)), None)):
        chosen.append(best)
        rest = [variant for variant in rest if _differ(costs.space, variant, best.variant)]
    return chosen


def most_cost(costs: CostModel, chosen: list[Candidate], count: int) -> float:
    """What a candidate may cost and still get a place among these, which are in order of cost."""
    if not chosen:
        return float("inf")
    return chosen[-1].cost if len(chosen) == count else chosen[0].cost + costs.penalties.alternative


def _differ(space: SearchSpace, one: Variant, other: Variant) -> bool:
    """Neither only does what the other does, elsewhere or with more besides."""
    first, second = space.effects(one), space.effects(other)
    return not (first <= second or second <= first)
