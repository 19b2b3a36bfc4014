"""What the search takes from the training log: variants, transitions and a weight for each activity."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from app.arrays import Floats, Ints
from app.counterfactuals.variant import Variant
from app.declare.tables import padded

EDGE = -1
"""Stands before a trace's first event and after its last."""
OPEN = -2
"""Stands after the last event of a running case, which anything may follow."""
NEARLY_ALL = 0.9
SLACK = 3
"""A similar case may have taken this many more steps to get as far."""


class LogStatistics(BaseModel):
    """Activities are numbered as the model numbers them. An alias is the key in the bundle's file."""

    model_config = ConfigDict(validate_by_name=True)

    variants: tuple[Variant, ...]
    """The most frequent finished variants of both classes."""
    desired: tuple[bool, ...]
    """Whether each variant mostly ends well."""
    follows: tuple[tuple[int, int, int], ...]
    """(a, b, n): b directly follows a in n cases."""
    log_odds: tuple[float, ...] = Field(validation_alias="lean", serialization_alias="lean")
    """How much each activity's presence raises the log odds of the undesired outcome."""
    give_aways: tuple[int, ...]
    """Activities whose presence all but decides the outcome."""
    usual_risk: tuple[float, float] = (0.0, 0.0)
    """The risk that the safest quarter of desired cases stay under: while running, and finished."""
    usual_highest_risk: tuple[float, float] = Field(
        (0.0, 0.0), validation_alias="usual_doubt", serialization_alias="usual_doubt"
    )
    """Likewise, what the committee's highest risk stays under for three desired cases in four."""

    @cached_property
    def _desired_variants(self) -> list[str]:
        # rapidfuzz reads text many times faster than tuples.
        return [
            _text(variant) for variant, desired in zip(self.variants, self.desired, strict=True) if desired
        ]

    @cached_property
    def _all_variants(self) -> list[str]:
        return [_text(variant) for variant in self.variants]

    def nearest(self, variant: Variant, count: int, desired_only: bool = False) -> list[Variant]:
        among = self._desired_variants if desired_only else self._all_variants
        found = process.extract(_text(variant), among, scorer=Levenshtein.distance, limit=count)
        return [tuple(map(ord, text)) for text, _, _ in found]

    def continuations(self, variant: Variant, count: int) -> list[Variant]:
        """How the desired variants that began most like a running trace went on from its last activity."""
        text = _text(variant)
        cuts = ((each, each.rfind(text[-1], 0, len(text) + SLACK) + 1) for each in self._desired_variants)
        pasts = {each[cut:]: each[:cut] for each, cut in cuts if cut}
        found = process.extract(text, pasts, scorer=Levenshtein.distance, limit=count)
        return [tuple(map(ord, future)) for _, _, future in found]

    @cached_property
    def most_repeats(self) -> list[int]:
        """How often each activity is taken at most, in nine of ten variants that take it."""
        return [int(np.quantile(each or [1], NEARLY_ALL, method="higher")) for each in self._repeats]

    @cached_property
    def mandatory(self) -> frozenset[int]:
        """The activities that nine of ten variants take."""
        enough = NEARLY_ALL * len(self.variants)
        return frozenset(activity for activity, each in enumerate(self._repeats) if len(each) > enough)

    @cached_property
    def _repeats(self) -> list[list[int]]:
        counts: list[list[int]] = [[] for _ in range(len(self.log_odds) + 1)]
        for variant in self.variants:
            for activity, count in Counter(variant).items():
                counts[activity].append(count)
        return counts

    @cached_property
    def transitions(self) -> frozenset[tuple[int, int]]:
        return frozenset((first, second) for first, second, _ in self.follows)

    @cached_property
    def rarity(self) -> Floats:
        """Of the transition [a, b]: 1 where no case shows b directly after a, and less the more cases do."""
        table = np.ones((len(self.log_odds) + 3,) * 2, np.float32)
        first, second, cases = np.array(self.follows, int).reshape(-1, 3).T
        table[first, second] = _rarity(cases)
        table[:, OPEN] = 0
        return table

    @cached_property
    def padded_log_odds(self) -> Floats:
        """`log_odds`, and zeros for an unknown activity, OPEN and EDGE."""
        return np.array([*self.log_odds, 0, 0, 0])

    def with_edges(self, variants: Sequence[Variant], finished: bool) -> Ints:
        """Each between its edges and filled up with OPEN, with one id for all unknown activities."""
        end = (EDGE,) if finished else (OPEN,)
        return np.minimum(padded([(EDGE, *variant, *end) for variant in variants], OPEN), len(self.log_odds))

    def rarity_given(self, variant: Variant, finished: bool) -> Floats:
        """`rarity`, as if one more case had shown this trace's transitions: they did happen."""
        (with_edges,), table = self.with_edges([variant], finished), self.rarity.copy()
        own = with_edges[:-1], with_edges[1:]
        table[own] = np.minimum(table[own], _rarity(np.array(1)))
        return table

    def total_log_odds(self, with_edges: Ints) -> Floats:
        holds = np.zeros((len(with_edges), len(self.padded_log_odds)))
        np.put_along_axis(holds, with_edges, 1, axis=1)
        return np.asarray(holds @ self.padded_log_odds)


def unseen_transitions(rarity: Floats, with_edges: Ints) -> Ints:
    """How many directly-follows pairs of each trace no case shows."""
    return np.asarray((rarity[with_edges[:, :-1], with_edges[:, 1:]] == 1).sum(axis=1))


def _rarity(cases: Ints) -> Floats:
    return np.asarray(1 / np.sqrt(1 + 8 * cases))


def _text(variant: Variant) -> str:
    return "".join(map(chr, variant))
