"""Fitting the committee. Each member leaves one fold out, which then tells when to stop and calibrates it."""

import copy
from collections.abc import Iterator
from itertools import islice

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from app.arrays import Files, Ints
from app.networks.export import export_onnx
from app.networks.inputs import Inputs, read_moments
from app.networks.lstm import MEMBERS, Committee, dropout_masks, no_dropout
from app.training.examples import Batch, Examples
from app.training.losses import Targets, outcome_loss, remaining_time_loss, sparsity_penalty
from app.training.progress import Progress

DROPOUT_SAMPLES = 50
BATCH_STEPS = 640
LEARNING_RATE = 1e-2
WEIGHT_DECAY = 0.05
AVERAGING = 0.96
STEPS_A_ROUND = (25, 100)
MOST_ROUNDS = 20
PATIENCE = 4
VALIDATION_BATCHES = 50
HIDDEN_SHARE = 0.12
UNKNOWN_SHARE = 0.01
TIME_WEIGHT = 1.0

Lesson = tuple[Inputs, Targets]


def fit_committee(examples: Examples, folds: Ints, progress: Progress, seed: int) -> Committee:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    batches = list(islice(_batches(examples, random), 10**6))
    validation = [
        _lesson(examples, examples.batch(cases, random), folds) for cases in batches[:VALIDATION_BATCHES]
    ]
    lessons = _lessons(examples, folds, random)
    committee = _untrained(validation[0][0], examples)
    average = AveragedModel(committee, multi_avg_fn=get_ema_multi_avg_fn(AVERAGING))  # type: ignore[no-untyped-call]
    optimiser = torch.optim.AdamW(
        committee.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
    )
    best, lowest, best_round = committee, np.inf, 0
    for round_ in range(MOST_ROUNDS):
        progress("Fitting the predictor", round_ / MOST_ROUNDS)
        for inputs, targets in islice(lessons, np.clip(len(batches), *STEPS_A_ROUND)):
            outputs = committee(*map(torch.from_numpy, inputs), dropout_masks(1, len(inputs.summary)))
            loss = _loss(outputs, targets, ~targets.held_out) + sparsity_penalty(committee, len(folds))
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            average.update_parameters(committee)
        if (held_out_loss := _held_out_loss(average, validation)) < lowest:
            best, lowest, best_round = copy.deepcopy(average.module), held_out_loss, round_  # type: ignore[assignment]
        elif round_ - best_round >= PATIENCE:
            break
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


def _untrained(inputs: Inputs, examples: Examples) -> Committee:
    return Committee(
        activities=inputs.activity_counts.shape[1],
        resources=len(examples.encoding.resources) + 1,
        measures=inputs.measures.shape[2],
        tokens=inputs.tokens.shape[1],
        summary=inputs.summary.shape[1],
    )


def _loss(outputs: Tensor, targets: Targets, counted: Tensor) -> Tensor:
    outputs = outputs[:, 0]
    return outcome_loss(outputs, targets, counted) + TIME_WEIGHT * remaining_time_loss(
        outputs, targets, counted
    )


@torch.no_grad()
def _held_out_loss(committee: torch.nn.Module, validation: list[Lesson]) -> float:
    return sum(
        _loss(committee(*map(torch.from_numpy, inputs), no_dropout()), targets, targets.held_out).item()
        for inputs, targets in validation
    )


def _batches(examples: Examples, random: np.random.Generator) -> Iterator[Ints]:
    """One pass over the cases. Lengths are alike only roughly, since length often goes with the outcome."""
    length = examples.table.length
    order = np.argsort(length * random.lognormal(0, 0.5, len(length)))
    batches = np.split(order, np.flatnonzero(np.diff(length[order].cumsum() // BATCH_STEPS)) + 1)
    return (batches[index] for index in random.permutation(len(batches)))


def _lessons(examples: Examples, folds: Ints, random: np.random.Generator) -> Iterator[Lesson]:
    while True:
        for cases in _batches(examples, random):
            yield _lesson(examples, _sparser(examples, examples.batch(cases, random), random), folds)


def _sparser(examples: Examples, batch: Batch, random: np.random.Generator) -> Batch:
    """Hide inputs at random, so that sparse requests and unknown activities are within what was seen."""
    count = len(batch.started_at)
    times, resources, attributes, starts = (random.random((4, count)) > HIDDEN_SHARE) & (
        random.random(count) > HIDDEN_SHARE / 3
    )
    each_attribute = random.random((count, examples.attribute_count)) > HIDDEN_SHARE / 3
    unknown = random.random(batch.steps.activity.shape) < UNKNOWN_SHARE
    steps = batch.steps._replace(
        activity=np.where(unknown, examples.encoding.unknown_activity, batch.steps.activity)
    )
    return batch._replace(steps=steps).showing(times, resources, attributes[:, None] & each_attribute, starts)


def _lesson(examples: Examples, batch: Batch, folds: Ints) -> Lesson:
    inputs, situation = read_moments(examples.encoding, batch.steps, batch.started_at, batch.moments)
    has_time = ~np.isnan(batch.remaining)
    columns = (
        examples.undesired[batch.case],
        batch.weight * (batch.before_outcome & ~situation.overdue) / BATCH_STEPS,
        examples.encoding.compress(np.where(has_time, batch.remaining, 0)),
        batch.weight * has_time / BATCH_STEPS,
    )
    held_out = torch.from_numpy(folds[batch.case] == np.arange(MEMBERS)[:, None])
    undesired, outcome_weight, remaining, time_weight = torch.from_numpy(np.array(columns, np.float32))
    return inputs, Targets(undesired, outcome_weight, remaining, time_weight, held_out)
