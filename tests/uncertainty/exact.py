"""Shapley values by their definition, for few features."""

from itertools import product
from math import comb

import numpy as np


def exact_shapley(function, row, background):
    """[feature, output]"""
    count = len(row)
    coalitions = np.array(list(product([False, True], repeat=count)))
    mixed = np.where(coalitions[:, None], row, background)
    worth = function(mixed.reshape(-1, count)).reshape(len(coalitions), len(background), -1).mean(axis=1)
    return np.array(
        [
            sum(
                (joined - alone) / (count * comb(count - 1, others.sum()))
                for joined, alone, others in zip(worth[has], worth[~has], coalitions[~has], strict=True)
            )
            for has in coalitions.T
        ]
    )
