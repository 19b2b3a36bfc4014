"""How each arm changes one result of a case, as a short sum of terms for each resample of the cases.

A term is a coefficient times a product of factors. A factor is 1, the result that is expected anyway, a
network's guess at the arm's effect, a feature, or 1 less a feature. Where no term reaches, the effect is 0.
"""

from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Ints
from app.recommendations.practice import Practice

ONE = 0
RESAMPLES = 16


def by_arm(outputs: Floats) -> Floats:
    """A network gives what all arms share, and then what each adds."""
    return outputs[..., :1] + outputs[..., 1:]


def factors(features: Floats, results: Floats, practice: Practice) -> Floats:
    """`results[member, moment, arm]` are the network's. `Layout` says which column is which."""
    expected = (results * practice.arms).sum(axis=2, keepdims=True)
    estimates = np.concatenate([expected, practice.over_others(results)], axis=2)
    columns = [np.ones((len(features), 1)), features, 1 - features, *estimates]
    return np.concatenate(columns, axis=1, dtype=np.float32)


class Layout(NamedTuple):
    features: int
    arms: int

    def feature(self, columns: Ints) -> Ints:
        return 1 + columns

    def opposite(self, factors: Ints) -> Ints:
        return factors + self.features

    @property
    def expected(self) -> int:
        return 1 + 2 * self.features

    def guess(self, arm: int) -> int:
        return self.expected + 1 + arm

    def of_member(self, factor: int, member: int) -> int:
        """The same factor, as another member estimates it."""
        return factor + member * (1 + self.arms) * (factor >= self.expected)


class Terms(NamedTuple):
    """In order of resample and then of arm. Every such pair has at least one."""

    factors: Ints
    """[term, place], filled up with ONE."""
    coefficients: Floats
    starts: Ints
    """[resample, arm]: the first of its terms."""

    def gains(self, factors: Floats, practice: Practice) -> Floats:
        """[resample, moment, option]"""
        values = factors.T[self.factors].prod(axis=1) * self.coefficients[:, None]
        effects = np.add.reduceat(values, self.starts.ravel()).reshape(*self.starts.shape, -1).swapaxes(1, 2)
        # How a step is done was learnt only against other ways to do it, and says nothing of the step itself.
        return practice.gains(
            np.where(practice.menu.conditional_arms, practice.over_rivals(effects), effects)
        )
