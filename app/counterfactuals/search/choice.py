"""Keeps results that add, remove or move different activities."""

from collections.abc import Iterable

from app.counterfactuals.edits import Effect
from app.counterfactuals.search.costs import Candidate
from app.counterfactuals.space import SearchSpace


def distinct(space: SearchSpace, candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """The first `count` of which none only does what another does, elsewhere or with more besides."""
    chosen: dict[Candidate, frozenset[Effect]] = {}
    for candidate in candidates:
        effects = frozenset(
            effect for edit in space.edits(candidate.variant) or [] for effect in edit.effects
        )
        if not any(effects <= other or other <= effects for other in chosen.values()):
            chosen[candidate] = effects
            if len(chosen) == count:
                break
    return list(chosen)
