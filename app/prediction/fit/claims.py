"""What a model or its baseline said at each prefix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats
from app.prediction.answer import Answer


class Claims(NamedTuple):
    probability: Floats
    may_be_undesired: Bools
    may_be_desired: Bools
    low: Floats
    remaining: Floats
    high: Floats

    def only(self, rows: Bools) -> Claims:
        return Claims._make(column[rows] for column in self)


def model_claims(answers: Sequence[Answer]) -> Claims:
    rows = np.array([_claim(answer) for answer in answers], float).reshape(-1, len(Claims._fields))
    probability, undesired, desired, *times = rows.T
    return Claims(probability, undesired > 0, desired > 0, *times)


def _claim(answer: Answer) -> tuple[float, ...]:
    labels = "undesired" in answer.prediction_set, "desired" in answer.prediction_set
    if answer.remaining is None:
        return answer.probability, *labels, np.nan, np.nan, np.nan
    low, high = answer.remaining.conformal
    return answer.probability, *labels, low, answer.remaining.point, np.inf if high is None else high
