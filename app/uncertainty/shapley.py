"""Interventional Shapley values of any function of a row, with several outputs at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from app.arrays import Floats


class ShapleyValues(NamedTuple):
    """For each output, `base` and the column of `contributions` add up to `value`."""

    value: Floats
    base: Floats
    contributions: Floats
    """[features, outputs]"""


def shapley_values(
    function: Callable[[Floats], Floats], row: Floats, background: Floats, evaluations: int
) -> ShapleyValues:
    """Walk from each background row to `row`, one feature at a time, and credit each with its change.

    Each random order is also walked backwards, which is exact where at most two features interact.
    The changes of a walk sum to the whole difference, so the result is additive however few are taken.
    Every background row counts the same, even where that takes more than `evaluations`.
    """
    rounds = max(evaluations // (2 * (len(row) + 1) * len(background)), 1)
    pairs = rounds * len(background)
    starts = np.tile(background, (2 * rounds, 1))
    walks, features = starts.shape
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(features), (pairs, 1)), axis=1)
    turns = np.concatenate([turns, features - 1 - turns])
    arrived = turns[:, None, :] < np.arange(features + 1)[None, :, None]
    path = function(np.where(arrived, row, starts[:, None, :]).reshape(-1, features))
    path = path.reshape(walks, features + 1, -1)
    changes = np.take_along_axis(np.diff(path, axis=1), turns[:, :, None], axis=1)
    return ShapleyValues(path[0, -1], path[:, 0].mean(axis=0), changes.mean(axis=0))
