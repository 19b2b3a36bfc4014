"""Keeps results that differ in substance."""

from collections.abc import Iterable

from app.counterfactuals.alignment import Ids
from app.counterfactuals.problem import Problem

Substance = frozenset[tuple[str, int]]


def distinct(problem: Problem, variants: Iterable[Ids], count: int) -> list[Ids]:
    """The first `count` of which none only does what another does, elsewhere or with more besides."""
    chosen: dict[Ids, Substance] = {}
    for ids in variants:
        substance = _substance(problem, ids)
        if not any(substance <= other or other <= substance for other in chosen.values()):
            chosen[ids] = substance
            if len(chosen) == count:
                break
    return list(chosen)


def _substance(problem: Problem, ids: Ids) -> Substance:
    """Which activities are added, removed and moved, wherever that happens."""
    changes = problem.changes(ids) or []
    removed = {("delete", problem.ids[change.at]) for change in changes if change.op == "replace"}
    return frozenset(
        removed | {("insert" if change.op == "replace" else change.op, change.activity) for change in changes}
    )
