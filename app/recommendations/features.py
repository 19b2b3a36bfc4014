"""A moment in a case as one row of numbers: the predictor's own reading of it, and the order of its steps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.networks.encoding import Encoding
from app.networks.inputs import Moments, read_moments
from app.networks.steps import Steps

FADING = 0.7
"""How much of an activity's recency is left after each later event."""
RAMPS = np.array([[0.2, 0.5], [0.5, 0.6], [0.6, 0.75]])
"""A number also comes as a rise from 0 to 1 between these ranks, so that an effect can have a threshold."""
SHARED = -1
GAP = 0


class Described(NamedTuple):
    features: Floats
    last_activity: Ints
    settled: Bools
    about: Ints
    """For each column, the index of the one action that it is about, or SHARED."""


def describe(
    encoding: Encoding, actions: Sequence[str], steps: Steps, started_at: Floats, moments: Moments
) -> Described:
    inputs, situation = read_moments(encoding, steps, started_at, moments)
    activities, counts = inputs.activities[moments.trace], inputs.activity_counts
    position = np.arange(1, activities.shape[1] + 1)
    position = np.where(position <= moments.length[:, None], position, 0)
    latest = np.zeros(counts.shape, int)
    np.maximum.at(latest, (np.arange(len(counts))[:, None], activities), position)
    since = np.where(counts > 0, moments.length[:, None] - latest, np.inf)

    # An action answers only what came before it: what happened since, and any delay, is still open.
    acted = latest[:, list(encoding.ids_of(actions)), None]
    gaps = inputs.measures[moments.trace, None, :, GAP] * (position[:, None] > acted)
    longest_gap = np.maximum(gaps.max(axis=2), encoding.gap(moments.silence)[:, None])
    still_open = np.concatenate([latest[:, None] > acted, _graded(longest_gap)], axis=2)

    steps_taken = counts > 0, np.log1p(counts) / 2, since == 0, FADING**since
    columns = still_open, _graded(inputs.summary), inputs.summary < 0, inputs.tokens, *steps_taken
    features = np.concatenate([each.reshape(len(counts), -1) for each in columns], axis=1, dtype=np.float32)
    about = np.full(features.shape[1], SHARED)
    about[: still_open[0].size] = np.arange(len(actions)).repeat(still_open.shape[2])
    return Described(features, since.argmin(axis=1), situation.standing.settled, about)


def _graded(numbers: Floats) -> Floats:
    """Each number and its ramps, along a new last axis."""
    low, high = np.vstack([(0, 1), RAMPS]).T
    return np.asarray(np.clip((numbers[..., None] - low) / (high - low), 0, 1))
