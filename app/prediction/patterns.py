"""What is calibrated apart: input patterns (a stage, and which inputs are given) and length bands."""

from enum import IntEnum

import numpy as np

from app.arrays import Ints
from app.networks.inputs import Moments, Situation


class Stage(IntEnum):
    AT_EVENT = 0
    SILENT = 1
    FINISHED = 2
    OBSERVED = 3
    """The trace settles the outcome; at most the remaining time is still open."""


TIMES, RESOURCES, ATTRIBUTES = 1, 2, 4
INPUT_MIXES = 8
PATTERNS = len(Stage) * INPUT_MIXES
BAND_STARTS = np.array([1, 2, 3, 4, 6, 8, 11, 16, 21, 31, 41])
BANDS = len(BAND_STARTS)

PROMPT = 0.001
"""A question within this share of a long case's duration counts as asked at the event, not in a silence."""


def patterns_of(moments: Moments, situation: Situation, horizon: float) -> Ints:
    running = np.where(moments.silence > PROMPT * horizon, Stage.SILENT.value, Stage.AT_EVENT.value)
    stage = np.where(
        situation.standing.settled,
        Stage.OBSERVED.value,
        np.where(moments.finished, Stage.FINISHED.value, running),
    )
    known = TIMES * ~np.isnan(situation.elapsed) + RESOURCES * situation.has_resources
    return np.asarray(stage * INPUT_MIXES + known + ATTRIBUTES * situation.has_attributes)


def stages_of(patterns: Ints) -> Ints:
    return patterns // INPUT_MIXES


def bands_of(moments: Moments) -> Ints:
    """A finished trace is judged whole, so those share one band."""
    return band_of(moments.length) * ~moments.finished


def band_of(length: Ints) -> Ints:
    return BAND_STARTS[1:].searchsorted(length, side="right")


def band_name(band: int) -> str:
    first = BAND_STARTS[band]
    if band == BANDS - 1:
        return f"{first}+"
    last = BAND_STARTS[band + 1] - 1
    return str(first) if first == last else f"{first}-{last}"
