"""Batches for the committee: which cases are drawn, what is hidden of them, and their targets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from app.arrays import Floats, Ints
from app.networks.inputs import Inputs, read_moments
from app.networks.lstm import MEMBERS
from app.prediction.fit.examples import Batch, Examples
from app.prediction.fit.losses import Targets

BATCH_STEPS = 640
HIDDEN_SHARE = 0.12
UNKNOWN_SHARE = 0.01


class NetworkBatch(NamedTuple):
    inputs: Inputs
    targets: Targets


def training_batches(
    examples: Examples, folds: Ints, chance: Floats, random: np.random.Generator
) -> Iterator[NetworkBatch]:
    """Without end. Each pass draws a case by its `chance`."""
    while True:
        drawn = np.flatnonzero(random.random(len(chance)) < chance)
        for cases in _batches(examples, drawn, random):
            yield _as_tensors(examples, _sparser(examples, examples.batch(cases, random), random), folds)


def validation_batches(
    examples: Examples, folds: Ints, random: np.random.Generator
) -> Iterator[NetworkBatch]:
    """Every case once, with nothing hidden."""
    for cases in _batches(examples, np.arange(len(folds)), random):
        yield _as_tensors(examples, examples.batch(cases, random), folds)


def joined_targets(batches: Sequence[NetworkBatch]) -> Targets:
    columns = zip(*(batch.targets for batch in batches), strict=True)
    return Targets._make(torch.cat(column, -1) for column in columns)


def _batches(examples: Examples, cases: Ints, random: np.random.Generator) -> Iterator[Ints]:
    """Lengths are alike only roughly, since length often goes with the outcome."""
    length = examples.table.length
    order = cases[np.argsort(length[cases] * random.lognormal(0, 0.5, len(cases)))]
    batches = np.split(order, np.flatnonzero(np.diff(length[order].cumsum() // BATCH_STEPS)) + 1)
    return (batches[index] for index in random.permutation(len(batches)))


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


def _as_tensors(examples: Examples, batch: Batch, folds: Ints) -> NetworkBatch:
    inputs, situation = read_moments(examples.encoding, batch.steps, batch.started_at, batch.moments)
    has_time = ~np.isnan(batch.remaining)
    columns = (
        examples.undesired[batch.case],
        batch.weight * ~situation.standing.settled / BATCH_STEPS,
        examples.encoding.compress(np.where(has_time, batch.remaining, 0)),
        batch.weight * has_time / BATCH_STEPS,
    )
    held_out = torch.from_numpy(folds[batch.case] == np.arange(MEMBERS)[:, None])
    undesired, outcome_weight, remaining, time_weight = torch.from_numpy(np.array(columns, np.float32))
    return NetworkBatch(inputs, Targets(undesired, outcome_weight, remaining, time_weight, held_out))
