"""A log as decisions: each moment of each case, the step that came next, and how the case turned out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from app.arrays import Bools, Floats, Ints
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.networks.encoding import Encoding
from app.prediction.fit.examples import Batch, Examples
from app.recommendations.features import Described, describe
from app.recommendations.fit.menu import step_ids
from app.recommendations.menu import Menu

MOST_FEATURES = 384
HIDDEN_SHARE = 0.5


class Decisions(NamedTuple):
    """One row to a moment."""

    case: Ints
    weight: Floats
    features: torch.Tensor
    sparse_features: torch.Tensor
    """The same moments as requests might send them, with times, resources or attributes left out."""
    last_activity: Ints
    step: Ints
    """What came next, among the menu's steps."""
    following: Ints
    """The row of the moment right after that step, or -1."""
    unsettled: Bools
    undesired: Floats
    money: Floats
    """The case's value, less the costs of the steps after the next. NaN where the value is missing."""

    def after(self, values: Floats) -> Floats:
        """Each moment's value at the following one, or zero where the case is settled by then."""
        return np.where(self.following >= 0, (values * self.unsettled)[self.following], 0)


class Columns(NamedTuple):
    """Those of `describe` that are kept."""

    kept: Ints
    about: Ints


def read_decisions(
    task: Task, encoding: Encoding, menu: Menu, cases: Sequence[Case], random: np.random.Generator
) -> tuple[Decisions, Columns]:
    examples = Examples(encoding, task.outcome, cases)
    length = examples.table.length
    finished = np.array([case.trace.finished for case in cases])

    def running(chosen: Ints) -> Batch:
        batch = examples.batch(chosen, random)
        next_is_known = finished[batch.case] | (batch.moments.length < length[batch.case])
        return batch.only(~batch.moments.finished & next_is_known)

    batches = [running(chosen) for chosen in examples.table.batches()]
    batches = [batch for batch in batches if len(batch.case)]

    def described(batch: Batch, shown: Batch) -> Described:
        return describe(encoding, menu.controllable, shown.steps, shown.started_at, batch.moments)

    columns = _informative(described(batch, batch)[0] for batch in batches[:: 1 + len(batches) // 20])
    full, sparse, last_activity, settled = [], [], [], []
    for batch in batches:
        features, last, over, about = described(batch, batch)
        full.append(features[:, columns])
        last_activity.append(last)
        settled.append(over)
        times, resources, attributes, starts = random.random((4, len(batch.started_at))) > HIDDEN_SHARE
        each = attributes[:, None].repeat(examples.attribute_count, axis=1)
        sparse.append(described(batch, batch.showing(times, resources, each, starts))[0][:, columns])

    case, weight, position, silence, unsettled = map(
        np.concatenate,
        zip(
            *((b.case, b.weight, b.moments.length, b.moments.silence, b.before_outcome) for b in batches),
            strict=True,
        ),
    )
    steps = step_ids(menu, [each.trace for each in cases])
    place = examples.table.header[case] + position
    row_at = np.full(length.sum() + len(cases) + 1, -1)
    row_at[place[silence == 0]] = np.flatnonzero(silence == 0)
    step_costs = np.array([menu.costs.get(step.activity or "", 0.0) for step in menu.steps])
    later_costs = np.concatenate([step_costs[own].sum() - step_costs[own].cumsum() for own in steps])
    values = np.array([task.value.recorded(each.trace) for each in cases], float)
    return Decisions(
        case=case,
        weight=weight,
        features=torch.from_numpy(np.concatenate(full)),
        sparse_features=torch.from_numpy(np.concatenate(sparse)),
        last_activity=np.concatenate(last_activity),
        step=np.concatenate(steps)[place],
        following=row_at[place + 1],
        unsettled=unsettled & ~np.concatenate(settled),
        undesired=examples.undesired[case].astype(float),
        money=values[case] - later_costs[place],
    ), Columns(columns, about[columns])


def _informative(parts: Iterator[Floats]) -> Ints:
    """The columns that vary most, so that a log with many names costs no more than any other."""
    count, total, squares = np.sum(
        [[np.full(p.shape[1], len(p)), p.sum(0), (p * p).sum(0)] for p in parts], 0
    )
    variance = squares / count - (total / count) ** 2
    ranked = np.argsort(-variance, kind="stable")[:MOST_FEATURES]
    return np.sort(ranked[: max((variance > 1e-5).sum(), 1)])
