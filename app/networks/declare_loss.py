"""The Declare term of both losses: how many rules a decoding is expected to violate.

Counting violations has no gradient. Their expectation has one, and it is exact here, because the decoder
draws each step independently: a distribution over each automaton's states is pushed along the trace.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from app.declare.tables import Tables


class DeclareLoss:
    """Equation 3. Tokens are the `activities` ids of the tables, then "unknown", then the end of a trace.

    A finished trace violates every rule that it leaves unmet, a running one those that it breaks for good.
    """

    def __init__(self, tables: Tables, activities: int, finished: bool = True) -> None:
        _, states, symbols = tables.transitions.shape
        self._symbols = _one_hot(tables.symbols(np.arange(activities + 1)), symbols)
        self._transitions = _one_hot(tables.transitions, states)
        self._violated = torch.from_numpy(~tables.accepting if finished else tables.dead).float()

    def __call__(self, probabilities: Tensor) -> Tensor:
        """[trace, step, token] in, [trace] out. A trace that draws no end token ends after its last step."""
        ends = probabilities[..., -1]
        symbols = torch.einsum("bta,ary->btry", probabilities[..., :-1], self._symbols)
        moves = torch.einsum("btry,rsyn->tbrsn", symbols, self._transitions)

        # Only the paths that have not ended yet move on, so the mass in `state` shrinks.
        state = torch.zeros(moves.shape[1:-1]).index_fill(-1, torch.tensor(0), 1)
        visited = [state]
        for move in moves.unbind():
            state = (state[..., None] * move).sum(dim=-2)
            visited.append(state)
        violations = (torch.stack(visited, dim=1) * self._violated).sum(dim=(2, 3))
        return (ends * violations[:, :-1]).sum(dim=1) + violations[:, -1]


def _one_hot(indices: np.ndarray, size: int) -> Tensor:
    return one_hot(torch.from_numpy(indices).long(), size).float()
