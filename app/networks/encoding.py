"""What a model knows of a process: its vocabularies and the scales of its numbers."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from app.arrays import Bools, Floats
from app.eventlog.outcomes.outcome import Outcome

ABSENT = 0
"""The token of a resource or category that is not given or not known."""
TIME_UNITS = 3
FEWEST_CASES = 3
"""A value seen in fewer cases teaches nothing, and may identify a person."""


class Scale(BaseModel):
    """Ranks a number from 0 to 1. NaN stays NaN.

    Half goes by its place among the training values and half by its size: place alone would crowd a long tail
    into a corner, and size alone everything else.
    """

    knots: tuple[float, ...]
    ranks: tuple[float, ...]

    @classmethod
    def fit(cls, values: Sequence[float]) -> Scale:
        ranks = np.linspace(0.005, 0.995, 65)
        knots, tied = np.unique(np.quantile(values or [0.0], ranks), return_inverse=True)
        if len(knots) == 1:
            # Interpolating on a single knot would turn NaN into a number.
            return cls(knots=(knots[0], 2 * abs(knots[0]) + 1), ranks=(0.5, 0.5))
        by_place, by_size = np.bincount(tied, ranks) / np.bincount(tied), (knots - knots[0]) / np.ptp(knots)
        return cls(knots=tuple(knots), ranks=tuple((by_place + by_size) / 2))

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        return np.array(self.knots), np.array(self.ranks)

    def __call__(self, values: Floats) -> Floats:
        return np.asarray(np.interp(values, *self._table))


class UsualStep(NamedTuple):
    """How an activity usually runs, which is how it runs when a counterfactual adds it."""

    gap: float
    duration: float | None
    resource: str | None


class Encoding(BaseModel):
    activities: tuple[str, ...]
    usual_steps: tuple[UsualStep, ...]
    resources: tuple[str, ...]
    categories: dict[str, tuple[str, ...]]
    numbers: dict[str, Scale]
    usual_attributes: tuple[str, ...]
    """Those that nearly every case has from its first event."""
    timed: bool
    seasonal: bool
    """Whether the log spans enough years to tell a time of year from a passing phase."""
    gap: Scale
    duration: Scale | None
    elapsed: Scale
    horizon: float
    """Seconds within which nearly every case ends."""
    deadline: float | None
    """Seconds after its first event within which nearly every case is due."""
    time_left: Scale | None = None
    """None without a deadline, and for a model that was trained without this input."""
    outcome: Outcome = Field(exclude=True)
    """The task's; the bundle stores it there."""

    def compress(self, seconds: Floats) -> Floats:
        """Remaining times have a long tail, so the network works on a logarithmic scale."""
        return np.asarray(np.log1p(seconds * TIME_UNITS / self.horizon))

    def expand(self, compressed: Floats) -> Floats:
        return np.expm1(compressed) * self.horizon / TIME_UNITS

    @cached_property
    def activity_ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.activities)}

    @property
    def unknown_activity(self) -> int:
        return len(self.activities)

    def ids_of(self, activities: Iterable[str]) -> tuple[int, ...]:
        return tuple(map(self.activity_ids.get, activities, repeat(self.unknown_activity)))

    @cached_property
    def resource_tokens(self) -> dict[str | None, int]:
        return dict(zip((None, *self.resources), count(ABSENT)))

    @cached_property
    def category_tokens(self) -> dict[tuple[str, str], int]:
        """By attribute and value. Categories share one range of tokens, after the resources."""
        pairs = ((name, value) for name, values in self.categories.items() for value in values)
        return dict(zip(pairs, count(ABSENT + 1 + len(self.resources))))

    @cached_property
    def token_count(self) -> int:
        return len(self.resource_tokens) + len(self.category_tokens)

    @cached_property
    def attribute_columns(self) -> dict[str, int]:
        """The categories, then the numbers."""
        return dict(zip((*self.categories, *self.numbers), count()))

    @cached_property
    def is_usual(self) -> Bools:
        """For each of those columns."""
        return np.array([name in self.usual_attributes for name in self.attribute_columns], bool)
