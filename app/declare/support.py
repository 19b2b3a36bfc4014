"""Which rules hold on every one of many traces, for all activities and pairs of them at once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

import numpy as np

from app.arrays import Bools, Ints
from app.declare.automaton import OTHER, A, B, automaton, explore
from app.declare.rule import Rule
from app.declare.tables import Tables, padded

Variant = tuple[tuple[str, ...], bool]
"""A trace's activities, and whether it is finished."""

_CELLS_AT_ONCE = 2_000_000


def holding(rules: Sequence[Rule], variants: Iterable[Variant]) -> list[Rule]:
    activities = list(dict.fromkeys(activity for rule in rules for activity in rule.activities))
    tables, broken = Tables(rules, activities), np.zeros(len(rules), bool)
    for batch, finished in _batches(variants, activities, len(rules)):
        broken |= tables.broken(tables.run(batch), finished).any(axis=0)
    return [rule for rule, lost in zip(rules, broken, strict=True) if not lost]


def holding_pairs(
    templates: tuple[str, ...], activities: Sequence[str], variants: Iterable[Variant]
) -> Bools:
    """[template, a, b], for two different activities."""
    holds = np.dstack([~np.eye(len(activities), dtype=bool)] * len(templates))
    for batch, finished in _batches(variants, activities, len(activities) ** 2):
        holds &= _pairs_hold(templates, batch, len(activities), finished)
    return holds.transpose(2, 0, 1)


def _batches(
    variants: Iterable[Variant], activities: Sequence[str], cells_each: int
) -> Iterator[tuple[Ints, bool]]:
    """Traces of like length together, so that little is padding."""
    ids = {activity: index for index, activity in enumerate(activities)}
    distinct = sorted({(finished, _projected(trace, ids)) for trace, finished in variants}, key=_batch_key)
    for (finished, magnitude), alike in groupby(distinct, _batch_key):
        group, size = [trace for _, trace in alike], max(1, _CELLS_AT_ONCE // (cells_each + 2**magnitude))
        yield from ((padded(group[begin : begin + size]), finished) for begin in range(0, len(group), size))


def _batch_key(variant: tuple[bool, tuple[int, ...]]) -> tuple[bool, int]:
    return variant[0], len(variant[1]).bit_length()


def _projected(trace: Sequence[str], ids: dict[str, int]) -> tuple[int, ...]:
    """No template tells one other activity from a run of them, so many variants become one."""
    other = len(ids)
    runs = groupby(ids.get(activity, other) for activity in trace)
    return tuple(each for key, run in runs for each in ((other,) if key == other else run))


@cache
def _product(templates: tuple[str, ...]) -> tuple[Ints, Bools, Bools]:
    """The product of the templates' automata: its transitions, and where each is met and still alive."""
    automata = [automaton(template) for template in templates]
    states, transitions = explore(
        (0,) * len(automata),
        lambda now: list(
            zip(*(each.transitions[at] for each, at in zip(automata, now, strict=True)), strict=True)
        ),
    )
    columns = list(zip(automata, np.array(states).T, strict=True))
    met = np.stack([each.accepting[column] for each, column in columns], axis=1)
    return transitions, met, np.stack([~each.dead[column] for each, column in columns], axis=1)


def _pairs_hold(templates: tuple[str, ...], traces: Ints, count: int, finished: bool) -> Bools:
    """[a, b, template]. An event moves only the pairs that name it; the others catch up when next named."""
    transitions, met, alive = _product(templates)
    after_others = transitions[transitions[:, OTHER]]
    states = np.zeros((len(traces), count + 1, count + 1), int)
    last = np.full(len(traces), count)
    for column in traces.T:
        rows = np.flatnonzero(column >= 0)
        now, before = column[rows], last[rows]
        for pairs, symbol in ((states, A), (states.swapaxes(1, 2), B)):
            adjacent = transitions[pairs[rows, now, before], symbol]
            line = pairs[rows, now]
            moved = np.where((now == before)[:, None], transitions[line, symbol], after_others[line, symbol])
            pairs[rows, now] = moved
            pairs[rows, now, before] = adjacent
        last[rows] = now
    is_last = np.arange(count + 1) == last[:, None]
    states = np.where(is_last[:, :, None] | is_last[:, None, :], states, transitions[states, OTHER])
    return np.asarray((met if finished else alive)[states[:, :count, :count]].all(axis=0))
