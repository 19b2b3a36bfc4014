"""Mines the rules that hold on every trace, as the REVISED+ paper does.

No rule holds vacuously: its activities occur in every finished trace. Rules about rarer activities are
mostly accidents of the sample, which later cases break.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

import numpy as np

from app.arrays import Bools, Ints
from app.declare.automaton import OTHER, A, B, automaton, explore
from app.declare.implication import without_implied
from app.declare.rule import Rule, Source
from app.declare.tables import Tables, padded
from app.declare.templates import MAX_COUNT
from app.eventlog.case import Case

Variant = tuple[str, ...]

# The paper's binary templates, stronger ones first. Co-Existence follows from the two Existence rules.
BINARY = (
    "Chain Succession",
    "Alternate Succession",
    "Chain Response",
    "Chain Precedence",
    "Succession",
    "Alternate Response",
    "Alternate Precedence",
    "Response",
    "Precedence",
    "Not Succession",
)
_CELLS_AT_ONCE = 2_000_000


def mine_rules(cases: Sequence[Case]) -> list[Rule]:
    """Process rules hold on all cases, outcome rules on the desired ones."""
    seen = dict.fromkeys((case.trace.activities, case.trace.finished, case.undesired) for case in cases)
    process = without_implied(*_mine([(variant, finished) for variant, finished, _ in seen], "process"))
    outcome, order = _mine([(variant, finished) for variant, finished, bad in seen if not bad], "outcome")
    return process + (without_implied(outcome, order, process) if outcome else [])


def _mine(variants: Sequence[tuple[Variant, bool]], source: Source) -> tuple[list[Rule], list[str]]:
    """The rules, and the activities that every finished trace holds."""
    complete = [variant for variant, finished in variants if finished]
    if not complete:
        return [], []
    everywhere = set(complete[0]).intersection(*complete)
    common = [activity for activity in dict.fromkeys(complete[0]) if activity in everywhere]
    ids = {activity: index for index, activity in enumerate(common)}
    outlines = {(_outline(variant, ids), finished) for variant, finished in variants}

    counts = Counter(complete[0])
    unary = [Rule(template, (each,), source) for each in common for template in _unary(counts[each])]
    tables = Tables(unary, common)
    unary_hold = np.ones(len(unary), bool)
    binary_hold = np.ones((len(common), len(common), len(BINARY)), bool)
    for finished in (True, False):
        traces = [outline for outline, ended in outlines if ended == finished]
        for batch in _batches(traces, len(common) ** 2 + len(unary)):
            unary_hold &= ~tables.broken(tables.run(batch), finished).any(axis=0)
            binary_hold &= _pairs_hold(batch, len(common), finished)
    rules = [rule for rule, holds in zip(unary, unary_hold, strict=True) if holds]
    pairs = np.argwhere(binary_hold.transpose(2, 0, 1)).tolist()
    return rules + [
        Rule(BINARY[kind], (common[a], common[b]), source) for kind, a, b in pairs if a != b
    ], common


def _unary(count: int) -> list[str]:
    exactly = [f"Exactly{count}"] if count <= MAX_COUNT else []
    return ["Init", "End", *exactly, "Existence3", "Existence2", "Existence"]


def _outline(variant: Variant, ids: dict[str, int]) -> tuple[int, ...]:
    """No template tells one other activity from a run of them, so many variants share an outline."""
    other = len(ids)
    runs = groupby(ids.get(activity, other) for activity in variant)
    return tuple(each for key, run in runs for each in ((other,) if key == other else run))


def _batches(traces: Iterable[tuple[int, ...]], cells_each: int) -> Iterator[Ints]:
    """Traces of like length together, so that little is padding."""
    for magnitude, alike in groupby(sorted(traces, key=len), lambda trace: len(trace).bit_length()):
        group, size = list(alike), max(1, _CELLS_AT_ONCE // (cells_each + 2**magnitude))
        yield from (padded(group[begin : begin + size]) for begin in range(0, len(group), size))


@cache
def _all_binary() -> tuple[Ints, Bools, Bools]:
    """The product of the binary templates: its transitions, and where each is met and still alive."""
    automata = [automaton(template) for template in BINARY]
    states, transitions = explore(
        (0,) * len(automata),
        lambda now: list(
            zip(*(each.transitions[at] for each, at in zip(automata, now, strict=True)), strict=True)
        ),
    )
    columns = list(zip(automata, np.array(states).T, strict=True))
    met = np.stack([each.accepting[column] for each, column in columns], axis=1)
    return transitions, met, np.stack([~each.dead[column] for each, column in columns], axis=1)


def _pairs_hold(traces: Ints, count: int, finished: bool) -> Bools:
    """[a, b, template]. An event moves only the pairs that name it; the others catch up when next named."""
    transitions, met, alive = _all_binary()
    caught_up = transitions[transitions[:, OTHER]]
    states = np.zeros((len(traces), count + 1, count + 1), int)
    last = np.full(len(traces), count)
    for column in traces.T:
        rows = np.flatnonzero(column >= 0)
        now, before = column[rows], last[rows]
        for pairs, symbol in ((states, A), (states.swapaxes(1, 2), B)):
            adjacent = transitions[pairs[rows, now, before], symbol]
            line = pairs[rows, now]
            moved = np.where((now == before)[:, None], transitions[line, symbol], caught_up[line, symbol])
            pairs[rows, now] = moved
            pairs[rows, now, before] = adjacent
        last[rows] = now
    is_last = np.arange(count + 1) == last[:, None]
    states = np.where(is_last[:, :, None] | is_last[:, None, :], states, transitions[states, OTHER])
    return np.asarray((met if finished else alive)[states[:, :count, :count]].all(axis=0))
