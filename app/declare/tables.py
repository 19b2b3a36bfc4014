"""Many rules compiled over one list of activities, to run them on many traces at once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from app.arrays import Bools, Ints
from app.declare.automaton import OTHER, A, B
from app.declare.rule import Rule

_PADDING = 3
_NO_ACTIVITY = -2


class Tables:
    """An activity's id is its index in `activities`; a larger id is any other activity, and -1 is padding.

    `transitions[rule, state, symbol]`, `accepting[rule, state]` and `dead[rule, state]` stack the automata.
    The states that the methods take and return are opaque, with one column for each rule.
    """

    def __init__(self, rules: Sequence[Rule], activities: Sequence[str]) -> None:
        automata = [rule.automaton for rule in rules]
        size = max((len(each.dead) for each in automata), default=1)
        self.transitions = np.zeros((len(rules), size, 3), np.int32)
        self.accepting = np.zeros((len(rules), size), bool)
        self.dead = np.zeros((len(rules), size), bool)
        for row, each in enumerate(automata):
            used = np.s_[row, : len(each.dead)]
            self.transitions[used], self.accepting[used], self.dead[used] = each

        ids = {activity: index for index, activity in enumerate(activities)}
        named = [
            [ids.get(activity, _NO_ACTIVITY) for activity in dict.fromkeys(rule.activities)] for rule in rules
        ]
        self._first = np.array([each[0] for each in named], np.int32)
        self._second = np.array([each[1] if each[1:] else _NO_ACTIVITY for each in named], np.int32)

        # A state is the offset of its row in one flat table, so a step is one addition and one look-up.
        self.start: Ints = np.arange(len(rules)) * size * 4
        staying = np.broadcast_to(np.arange(size)[:, None], (len(rules), size, 1))
        self._next = (np.dstack([self.transitions, staying]) * 4 + self.start[:, None, None]).ravel()

    def symbols(self, ids: Ints) -> Ints:
        """What each activity is to each rule (OTHER, A or B), along a new last axis."""
        column = ids[..., None]
        symbols = np.full((*ids.shape, len(self._first)), OTHER, np.int8)
        symbols[column == self._first] = A
        symbols[column == self._second] = B
        symbols[ids < 0] = _PADDING
        return symbols

    def advance(self, states: Ints, symbols: Ints) -> Ints:
        following: Ints = self._next.take(states + symbols)
        return following

    def run(self, ids: Ints, start: Ints | None = None) -> Ints:
        """The states [trace, rule] after the traces `ids[trace, position]`."""
        states = np.tile(self.start if start is None else start, (len(ids), 1))
        symbols = self.symbols(np.arange(-1, ids.max(initial=0) + 1))
        for column in ids.T + 1:
            states = self.advance(states, symbols.take(column, axis=0))
        return states

    def broken(self, states: Ints, finished: bool = False) -> Bools:
        """Which rules can no longer be mended. Once a trace is finished, that is every unmet one."""
        return ~self.accepting.take(states >> 2) if finished else self.dead.take(states >> 2)


def padded(sequences: Sequence[Sequence[int]], filler: int = -1) -> Ints:
    """One row for each sequence, filled up to the longest."""
    lengths = np.fromiter(map(len, sequences), int, len(sequences))
    rows = np.full((len(sequences), lengths.max(initial=0)), filler)
    rows[np.arange(rows.shape[1]) < lengths[:, None]] = np.fromiter(chain.from_iterable(sequences), int)
    return rows
