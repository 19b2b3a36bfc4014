"""Fitting the committee. Each member leaves one fold out, which picks the best round and calibrates it."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from app.arrays import Files, Ints
from app.networks.export import export_onnx
from app.networks.inputs import read_moments
from app.networks.lstm import MEMBERS, Committee, dropout_masks, no_dropout
from app.prediction.fit.batches import (
    BATCH_STEPS,
    NetworkBatch,
    joined_targets,
    training_batches,
    validation_batches,
)
from app.prediction.fit.examples import Examples
from app.prediction.fit.losses import QUANTILES, Targets, outcome_loss, remaining_time_loss, sparsity_penalty
from app.prediction.fit.pace import follow_recent_pace
from app.progress import Progress

DROPOUT_SAMPLES = 50
DROPPED_SHARE = 0.5
LEARNING_RATE = 8e-3
WEIGHT_DECAY = 0.05
AVERAGING = 0.04
"""How far the weights that are kept move toward those being trained, at each step."""
OLDEST_SHARE = 0.15
"""Processes drift, so the oldest case is drawn this much less often than the latest."""
ROUNDS = 20
STEPS_A_ROUND = (25, 150)
VALIDATION_BATCHES = 30
TIME_WEIGHT = 4.0


@contextmanager
def _without_subnormals() -> Iterator[None]:
    """The lasso leaves many numbers so small that they slow some processors down."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_subnormals()
def fit_committee(examples: Examples, folds: Ints, progress: Progress, seed: int) -> Committee:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    held_out = list(islice(validation_batches(examples, folds, random), VALIDATION_BATCHES))
    training = training_batches(examples, folds, np.geomspace(OLDEST_SHARE, 1, len(folds)), random)
    steps = int(np.clip(examples.table.length.sum() // BATCH_STEPS, *STEPS_A_ROUND))
    committee = _untrained(examples, held_out)
    average, best, lowest = copy.deepcopy(committee).requires_grad_(False), committee, np.inf
    optimiser = torch.optim.AdamW(committee.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for done in np.arange(ROUNDS) / ROUNDS:
        progress("Fitting the predictor", done)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 2 * (1 - done))
        for inputs, targets in islice(training, steps):
            outputs = committee(*map(torch.from_numpy, inputs), _training_masks(len(inputs.summary)))
            loss = _loss(outputs, targets, ~targets.held_out) + sparsity_penalty(committee, len(folds))
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            for kept, trained in zip(average.parameters(), committee.parameters(), strict=True):
                kept.lerp_(trained.detach(), AVERAGING)
        if (held_out_loss := _held_out_loss(average, held_out)) < lowest:
            best, lowest = copy.deepcopy(average), held_out_loss
    follow_recent_pace(best, examples, folds, random)
    progress("Fitting the predictor", 1)
    return best


def committee_files(committee: Committee, examples: Examples) -> Files:
    """The network for serving, its weights for gradients, and one set of masks so that answers repeat."""
    masks = torch.cat([no_dropout(), dropout_masks(DROPOUT_SAMPLES // MEMBERS)])
    batch = examples.batch(np.arange(2), np.random.default_rng(0))
    inputs, _ = read_moments(examples.encoding, batch.steps, batch.started_at, batch.moments)
    example = {name: torch.from_numpy(array) for name, array in inputs._asdict().items()} | {"masks": masks}
    free_axes = dict.fromkeys(example, 1) | {"activities": 2, "resources": 2, "measures": 2, "outputs": 3}
    return {
        "predictor.onnx": export_onnx(committee, example, free_axes),
        "predictor.safetensors": safetensors.torch.save(committee.state_dict()),
        "dropout.safetensors": safetensors.torch.save({"masks": masks}),
    }


def _untrained(examples: Examples, sample: Sequence[NetworkBatch]) -> Committee:
    """It starts out near the base rate and the usual times, from which a small log cannot take it far."""
    inputs = sample[0].inputs
    committee = Committee(
        activities=inputs.activity_counts.shape[1],
        resources=len(examples.encoding.resources) + 1,
        measures=inputs.measures.shape[2],
        tokens=inputs.tokens.shape[1],
        summary=inputs.summary.shape[1],
        urgency=examples.encoding.time_left is not None,
    )
    targets = joined_targets(sample)
    rate = (targets.undesired * targets.outcome_weight).sum() / targets.outcome_weight.sum()
    committee.start_at(rate, *targets.remaining.quantile(QUANTILES))
    return committee


def _training_masks(moments: int) -> Tensor:
    """The pass without dropout gives the answers. Left untrained, it would pull times toward their mean."""
    return dropout_masks(1, moments).where(torch.rand(1, MEMBERS, moments, 1) < DROPPED_SHARE, 1.0)


def _loss(outputs: Tensor, targets: Targets, counted: Tensor) -> Tensor:
    arguments = outputs[:, 0], targets, counted
    return outcome_loss(*arguments) + TIME_WEIGHT * remaining_time_loss(*arguments)


def _held_out_loss(committee: Committee, held_out: Sequence[NetworkBatch]) -> float:
    return sum(
        _loss(committee(*map(torch.from_numpy, inputs), no_dropout()), targets, targets.held_out).item()
        for inputs, targets in held_out
    )
