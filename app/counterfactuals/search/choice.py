"""Keeps results that differ in substance."""

from collections.abc import Iterable

from app.counterfactuals.problem import Problem
from app.counterfactuals.search.appraisal import Candidate

Substance = frozenset[tuple[str, int]]


def distinct(problem: Problem, candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """The first `count` of which none only does what another does, elsewhere or with more besides."""
    chosen: dict[Candidate, Substance] = {}
    for candidate in candidates:
        substance = _substance(problem, candidate)
        if not any(substance <= other or other <= substance for other in chosen.values()):
            chosen[candidate] = substance
            if len(chosen) == count:
                break
    return list(chosen)


def _substance(problem: Problem, candidate: Candidate) -> Substance:
    """Which activities are added, removed and moved, wherever that happens."""
    changes = problem.changes(candidate.ids) or []
    removed = {("delete", problem.ids[change.at]) for change in changes if change.op == "replace"}
    return frozenset(
        removed | {("insert" if change.op == "replace" else change.op, change.activity) for change in changes}
    )
