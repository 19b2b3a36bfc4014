"""What the training cases teach about activities, beside the networks: it steers the search."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

import numpy as np
from pydantic import BaseModel
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from app.arrays import Bools, Floats, Ints
from app.counterfactuals.alignment import Ids
from app.declare.tables import padded

EDGE = -1
"""Stands before a trace's first event and after its last."""


class Experience(BaseModel):
    """Activities are the model's ids."""

    variants: tuple[Ids, ...]
    """The most frequent finished variants of both classes."""
    desired: tuple[bool, ...]
    """Whether each variant mostly ends well."""
    follows: tuple[tuple[int, int, int], ...]
    """(a, b, n): b directly follows a in n cases."""
    lean: tuple[float, ...]
    """How much each activity's presence raises the log odds of the undesired outcome."""
    give_aways: tuple[int, ...]
    """Activities whose presence all but decides the outcome."""
    usual_doubt: tuple[float, float] = (0.0, 0.0)
    """The most doubtful member's risk that most desired cases stay under: while running, and finished."""

    @cached_property
    def _desired_variants(self) -> list[str]:
        # rapidfuzz reads text many times faster than tuples.
        return [_text(ids) for ids, desired in zip(self.variants, self.desired, strict=True) if desired]

    @cached_property
    def _all_variants(self) -> list[str]:
        return [_text(ids) for ids in self.variants]

    def nearest(self, ids: Ids, count: int, desired_only: bool = False) -> list[Ids]:
        among = self._desired_variants if desired_only else self._all_variants
        found = process.extract(_text(ids), among, scorer=Levenshtein.distance, limit=count)
        return [tuple(map(ord, text)) for text, _, _ in found]

    @cached_property
    def _follows(self) -> Ints:
        """Indexed by `_slots`: the known activities, any unknown one, and the edge."""
        table = np.zeros((len(self.lean) + 2,) * 2, np.int32)
        for first, second, cases in self.follows:
            table[first, second] = cases
        return table

    def cases_with(self, first: Ints, second: Ints) -> Ints:
        """How many training cases show each directly-follows pair."""
        known = len(self.lean)
        return self._follows[np.minimum(first, known), np.minimum(second, known)]

    def unseen(self, variants: Sequence[Ids], finished: bool) -> tuple[Bools, Ints]:
        """Which steps no training case shows, and the traces with an edge at each end."""
        framed = padded([(EDGE, *ids, EDGE) for ids in variants])
        steps = np.array([len(ids) + finished for ids in variants])
        taken = np.arange(framed.shape[1] - 1) < steps[:, None]
        return taken & (self.cases_with(framed[:, :-1], framed[:, 1:]) == 0), framed

    @cached_property
    def _lean(self) -> Floats:
        return np.array([*self.lean, 0.0])

    def leaning(self, ids: Ints) -> Floats:
        return self._lean[np.minimum(ids, len(self.lean))]

    def total_lean(self, variants: Sequence[Ids]) -> Floats:
        return np.array([sum(map(self._lean_of.get, set(ids), repeat(0.0))) for ids in variants])

    @cached_property
    def _lean_of(self) -> dict[int, float]:
        return dict(enumerate(self.lean))


def _text(ids: Ids) -> str:
    return "".join(map(chr, ids))
