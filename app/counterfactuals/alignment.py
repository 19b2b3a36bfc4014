"""The fewest edits between a trace and a variant of it, and the way back from edits to the variant."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from types import ModuleType
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

Ids = tuple[int, ...]
"""A trace as activity ids."""
_READABLE = 12


class Change(NamedTuple):
    """An edit over activity ids. Lists of them are in the order of the result."""

    op: Literal["insert", "delete", "replace", "move"]
    at: int
    """The event that it replaces or deletes, or before which it lands."""
    activity: int
    source: int | None = None
    """The event that a move takes."""


def align(trace: Ids, variant: Ids, frozen: int = 0) -> list[Change]:
    """The first `frozen` events are taken to be the same in both."""
    changes = _with_moves(_changes(Levenshtein, trace[frozen:], variant[frozen:], frozen))
    if len(changes) < 2:
        return changes
    added = {change.activity for change in changes if change.op in ("insert", "replace")}
    removed = {trace[change.at] for change in changes if change.op in ("delete", "replace")}
    if len(changes) > _READABLE or added.isdisjoint(removed):
        return changes
    # Levenshtein reads a swap as two replacements, where one move says it better.
    return min(_with_moves(_changes(Indel, trace[frozen:], variant[frozen:], frozen)), changes, key=len)


def align_around(trace: Ids, variant: Ids, frozen: int, movable: Sequence[bool]) -> list[Change] | None:
    """Changes that touch only movable activities, or None where the variant needs more than that."""
    ours, theirs = (
        [frozen - 1, *(at for at in range(frozen, len(ids)) if not movable[ids[at]]), len(ids)]
        for ids in (trace, variant)
    )
    if [trace[at] for at in ours[1:-1]] != [variant[at] for at in theirs[1:-1]]:
        return None
    changes: list[Change] = []
    for (start, stop), (new_start, new_stop) in zip(pairwise(ours), pairwise(theirs), strict=True):
        old, new = trace[start + 1 : stop], variant[new_start + 1 : new_stop]
        if old != new:
            changes += _changes(Levenshtein, old, new, start + 1)
    return _with_moves(changes)


def applied(length: int, changes: Iterable[Change]) -> list[int]:
    """The changed trace as `Variations` reads it: i is its own event i, and length + a a new step a."""
    row: list[int] = []
    moved, done = set(), 0
    for op, at, activity, source in changes:
        row += range(done, at)
        done = max(done, at + (op in ("delete", "replace")))
        if source is not None:
            moved.add(source)
            row.append(-1 - source)
        elif op != "delete":
            row.append(length + activity)
    row += range(done, length)
    return [-1 - step if step < 0 else step for step in row if step not in moved] if moved else row


def blocks(changes: Sequence[Change]) -> list[list[Change]]:
    """Runs of changes that have no kept event between them."""
    runs: list[list[Change]] = []
    reach = -1
    for change in changes:
        if change.at > reach:
            runs.append([])
        runs[-1].append(change)
        reach = change.at + (change.op in ("delete", "replace"))
    return runs


def _changes(metric: ModuleType, trace: Ids, variant: Ids, offset: int) -> list[Change]:
    return [
        Change(op, offset + at, trace[at] if op == "delete" else variant[new])
        for op, at, new in metric.editops(trace, variant).as_list()
    ]


def _with_moves(changes: list[Change]) -> list[Change]:
    """A step that is deleted here and inserted there has moved, and keeps its resource and attributes."""
    deleted: dict[int, list[int]] = {}
    for change in reversed(changes):
        if change.op == "delete":
            deleted.setdefault(change.activity, []).append(change.at)
    if not deleted:
        return changes
    merged = list(changes)
    for index, change in enumerate(merged):
        if change.op == "insert" and deleted.get(change.activity):
            merged[index] = Change("move", change.at, change.activity, deleted[change.activity].pop())
    moved = {change.source for change in merged}
    return [change for change in merged if change.op != "delete" or change.at not in moved]
