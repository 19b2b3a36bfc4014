"""Usual practice: what comes next, and where similar cases went both ways."""

import numpy as np
import torch
from torch import Tensor

from app.arrays import Floats, Ints
from app.recommendations.fit.decisions import Decisions
from app.recommendations.fit.network import Ensemble
from app.recommendations.menu import Menu
from app.recommendations.overlap import BANDS, LIKELY_STEP, NEARBY_BANDS, Overlap, bands_of
from app.recommendations.practice import Practice, step_chances

WIDTH = 64
LASSO = 3e-4


def fit_next_steps(menu: Menu, decisions: Decisions) -> tuple[Ensemble, Floats]:
    """With each moment's chances, from the member that never saw its case."""
    step = torch.from_numpy(decisions.step)

    def loss(logits: Tensor, rows: Tensor) -> Tensor:
        return -logits.log_softmax(dim=2).gather(2, step[rows, None])

    network = Ensemble(decisions, WIDTH, len(menu.steps))
    network.fit(decisions, decisions.weight, loss, LASSO)
    return network, step_chances(network.held_out(decisions)[None])


def count_overlap(menu: Menu, decisions: Decisions, practice: Practice) -> Overlap:
    arm = menu.arm_of_step[decisions.step]
    row, option = np.nonzero(menu.compared_with.T[arm] & (practice.arises >= LIKELY_STEP))
    left, case = ~menu.taken_by[option, arm[row]], decisions.case[row]
    cases = decisions.case.max() + 1

    def count(places: Ints, size: int) -> Ints:
        shape = 2, len(menu.options), size
        cells = np.ravel_multi_index((left, option, places), shape, mode="clip")
        once_a_case = np.unique(cells * cases + case) // cases
        return np.bincount(once_a_case, minlength=np.prod(shape)).reshape(shape)

    nearby = np.arange(-NEARBY_BANDS, NEARBY_BANDS + 1)[:, None]
    return Overlap(
        after_activity=count(decisions.last_activity[row], len(menu.activities) + 1),
        near_band=count(bands_of(practice.propensity[row, option]) + nearby, len(BANDS) + 1),
    )
