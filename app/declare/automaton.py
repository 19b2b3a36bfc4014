"""A template's monitor, unrolled into a table over the symbols other, a and b."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Ints
from app.declare.templates import BROKEN, TEMPLATES

OTHER, A, B = range(3)


class Automaton(NamedTuple):
    """Starts in state 0."""

    transitions: Ints
    """[state, symbol] -> state"""
    accepting: Bools
    dead: Bools
    """No continuation reaches an accepting state."""


def explore[State: Hashable](
    start: State, successors: Callable[[State], Sequence[State]]
) -> tuple[list[State], Ints]:
    """The states that can be reached, and the transitions between their indices."""
    states, index, rows = [start], {start: 0}, []
    for state in states:
        following = successors(state)
        for successor in following:
            if index.setdefault(successor, len(states)) == len(states):
                states.append(successor)
        rows.append([index[successor] for successor in following])
    return states, np.array(rows)


@cache
def automaton(template: str, same: bool = False) -> Automaton:
    """`same` is for a rule that names one activity twice: symbol A then plays both parts."""
    step, accepts = TEMPLATES[template].monitor
    letters = [(False, False), (True, same), (same, True)]
    states, transitions = explore(
        0, lambda state: [BROKEN if state == BROKEN else int(step(state, a, b)) for a, b in letters]
    )
    alive = accepting = np.array([state != BROKEN and accepts(state) for state in states])
    for _ in states:
        alive = alive | alive[transitions].any(axis=1)
    return Automaton(transitions, accepting, ~alive)
