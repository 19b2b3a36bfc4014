"""Refitting the median remaining time to the latest cases.

A process changes its pace sooner than its paths. The network needs the old cases to learn what to look at,
but the recent ones are enough to set one column of its last layer. The other quantiles move with the median,
and the outcome's logit stays as it is.
"""

from itertools import islice

import numpy as np
import torch

from app.arrays import Ints
from app.labels.labelling import NEARLY_ALL
from app.networks.lstm import Committee
from app.prediction.fit.batches import joined_targets, training_batches
from app.prediction.fit.examples import Examples
from app.prediction.forecast import MEDIAN

BATCHES = 40
STEPS, MOMENTS_A_STEP = 150, 1024
LEARNING_RATE = 6e-3
RELUCTANCE = 20.0
"""The price of moving a weight, shared among the cases: a few are little evidence of a new pace."""


@torch.no_grad()
def follow_recent_pace(
    committee: Committee, examples: Examples, folds: Ints, random: np.random.Generator
) -> None:
    cases = _old_enough(examples)
    if cases < len(folds) / 2:
        return
    # The more cases there are, the smaller the share of them that it takes.
    chance = np.geomspace(1 / cases, 1, cases)
    recent = list(islice(training_batches(examples, folds, chance, random), BATCHES))
    hidden = torch.cat([committee.last_hidden(batch.inputs) for batch in recent], dim=1)
    targets = joined_targets(recent)
    weight, bias = committee.output.weight[..., MEDIAN, None], committee.output.bias[..., MEDIAN, None]
    error = targets.remaining[:, None] - (hidden @ weight + bias)
    counted = (targets.time_weight * ~targets.held_out)[..., None]
    slopes, shift = _median_regression(hidden, error, counted, RELUCTANCE / cases)
    weight += slopes
    bias += shift


def _old_enough(examples: Examples) -> int:
    """How many cases had time to finish. A short log keeps later ones, of which only the quick are known."""
    started_at, duration = examples.table.started_at, examples.duration
    if np.isnan(started_at + duration).all():
        return 0
    latest_start = np.nanmax(started_at + duration) - np.nanquantile(duration, NEARLY_ALL)
    return int((started_at <= latest_start).sum())


@torch.enable_grad()
def _median_regression(
    rows: torch.Tensor, truth: torch.Tensor, weight: torch.Tensor, ridge: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """Each member's slopes and intercept. The arguments are [member, moment, column]."""
    members, moments, columns = rows.shape
    slopes, intercept = (torch.zeros(members, size, 1, requires_grad=True) for size in (columns, 1))
    optimiser = torch.optim.Adam([slopes, intercept])
    for done in np.arange(STEPS) / STEPS:
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 2 * (1 - done))
        drawn = torch.randint(moments, (MOMENTS_A_STEP,))
        error = truth[:, drawn] - (rows[:, drawn] @ slopes + intercept)
        optimiser.zero_grad()
        torch.autograd.backward((error.abs() * weight[:, drawn]).sum() + ridge * slopes.square().sum())
        optimiser.step()
    return slopes, intercept
