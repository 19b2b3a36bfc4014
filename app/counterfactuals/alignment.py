"""The fewest edits that turn one sequence of activities into another."""

from collections.abc import Container, Sequence
from itertools import pairwise
from types import ModuleType

from rapidfuzz.distance import Indel, Levenshtein

from app.counterfactuals.edits import Delete, Edit, Insert, Move, Replace

READABLE = 12
"""Nobody reads more edits than this one by one, so no better wording is sought for them."""


def align(old: Sequence[str], new: Sequence[str], frozen: int = 0) -> list[Edit]:
    """The first `frozen` activities are taken to be the same in both."""
    edits = _with_moves(_edits(Levenshtein, old[frozen:], new[frozen:], frozen))
    if not 1 < len(edits) <= READABLE:
        return edits
    if not ({edit.added for edit in edits} & {edit.removed for edit in edits}) - {None}:
        return edits
    # Levenshtein reads a swap as two replacements, where one move says it better.
    return min(_with_moves(_edits(Indel, old[frozen:], new[frozen:], frozen)), edits, key=len)


def align_around(
    old: Sequence[str], new: Sequence[str], frozen: int, controllable: Container[str]
) -> list[Edit] | None:
    """Edits that touch only controllable activities, or None where `new` needs more than that."""
    old_fixed, new_fixed = (
        [frozen - 1, *(at for at in range(frozen, len(each)) if each[at] not in controllable), len(each)]
        for each in (old, new)
    )
    if [old[at] for at in old_fixed[1:-1]] != [new[at] for at in new_fixed[1:-1]]:
        return None
    edits: list[Edit] = []
    for (start, stop), (new_start, new_stop) in zip(pairwise(old_fixed), pairwise(new_fixed), strict=True):
        old_part, new_part = old[start + 1 : stop], new[new_start + 1 : new_stop]
        if old_part != new_part:
            edits += _edits(Levenshtein, old_part, new_part, start + 1)
    return _with_moves(edits)


def _edits(metric: ModuleType, old: Sequence[str], new: Sequence[str], offset: int) -> list[Edit]:
    edits: list[Edit] = []
    for op, at, new_at in metric.editops(old, new).as_list():
        if op == "insert":
            edits.append(Insert(offset + at, new[new_at]))
        elif op == "delete":
            edits.append(Delete(offset + at, old[at]))
        else:
            edits.append(Replace(offset + at, new[new_at], was=old[at]))
    return edits


def _with_moves(edits: list[Edit]) -> list[Edit]:
    """A step that is deleted here and inserted there has moved."""
    deleted: dict[str, list[int]] = {}
    for edit in reversed(edits):
        if isinstance(edit, Delete):
            deleted.setdefault(edit.activity, []).append(edit.position)
    if not deleted:
        return edits
    merged = [
        Move(deleted[edit.activity].pop(), edit.activity, to=edit.position)
        if isinstance(edit, Insert) and deleted.get(edit.activity)
        else edit
        for edit in edits
    ]
    moved = {edit.position for edit in merged if isinstance(edit, Move)}
    return [edit for edit in merged if not (isinstance(edit, Delete) and edit.position in moved)]
