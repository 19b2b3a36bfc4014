"""What the training cases teach about activities, beside the networks: it steers the search."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from pydantic import BaseModel
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from app.arrays import Floats, Ints
from app.counterfactuals.alignment import Ids
from app.declare.tables import padded

EDGE = -1
"""Stands before a trace's first event and after its last."""
OPEN = -2
"""Stands after the last event of a running case, which anything may follow."""
SLACK = 3
"""A similar case may have taken this many more steps to get as far."""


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
    usual_risk: tuple[float, float] = (0.0, 0.0)
    """The risk that the safest quarter of desired cases stay under: while running, and finished."""
    usual_doubt: tuple[float, float] = (0.0, 0.0)
    """The most doubtful member's risk that most desired cases stay under, likewise."""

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

    def continuations(self, ids: Ids, count: int) -> list[Ids]:
        """How the desired variants that began most like a running trace went on from its last activity."""
        text = _text(ids)
        cuts = ((each, each.rfind(text[-1], 0, len(text) + SLACK) + 1) for each in self._desired_variants)
        pasts = {each[cut:]: each[:cut] for each, cut in cuts if cut}
        found = process.extract(text, pasts, scorer=Levenshtein.distance, limit=count)
        return [tuple(map(ord, future)) for _, _, future in found]

    @cached_property
    def oddness(self) -> Floats:
        """[a, b]: 1 where no case shows b directly after a, and falling with the number that do."""
        table = np.ones((len(self.lean) + 3,) * 2, np.float32)
        first, second, cases = np.array(self.follows, int).reshape(-1, 3).T
        table[first, second] = _odd(cases)
        table[:, OPEN] = 0
        return table

    @cached_property
    def leaning(self) -> Floats:
        """`lean`, and none for the other ids that `framed` gives."""
        return np.array([*self.lean, 0, 0, 0])

    def framed(self, variants: Sequence[Ids], finished: bool) -> Ints:
        """Each between its edges and filled up with OPEN, with one id for all unknown activities."""
        end = (EDGE,) if finished else (OPEN,)
        return np.minimum(padded([(EDGE, *ids, *end) for ids in variants], OPEN), len(self.lean))

    def oddness_after(self, ids: Ids, finished: bool) -> Floats:
        """As if one more case had shown this trace's steps: they did happen, however rare they are."""
        (framed,), table = self.framed([ids], finished), self.oddness.copy()
        own = framed[:-1], framed[1:]
        table[own] = np.minimum(table[own], _odd(np.array(1)))
        return table

    def total_lean(self, framed: Ints) -> Floats:
        holds = np.zeros((len(framed), len(self.leaning)))
        np.put_along_axis(holds, framed, 1, axis=1)
        return holds @ self.leaning


def unseen_steps(oddness: Floats, framed: Ints) -> Ints:
    """How many directly-follows pairs of each trace no case shows."""
    return np.asarray((oddness[framed[:, :-1], framed[:, 1:]] == 1).sum(axis=1))


def _odd(cases: Ints) -> Floats:
    return 1 / np.sqrt(1 + 8 * cases)


def _text(ids: Ids) -> str:
    return "".join(map(chr, ids))
