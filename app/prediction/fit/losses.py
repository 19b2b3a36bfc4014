"""The terms of the committee's loss. `outputs` is [member, moment, output]; `counted` is [member, moment]."""

from typing import NamedTuple

import torch
from torch import Tensor

from app.networks.lstm import MEMBERS, Committee

QUANTILES = torch.tensor([0.05, 0.5, 0.95])
SPARSITY = 0.15


class Targets(NamedTuple):
    undesired: Tensor
    outcome_weight: Tensor
    remaining: Tensor
    time_weight: Tensor
    held_out: Tensor


def outcome_loss(outputs: Tensor, targets: Targets, counted: Tensor) -> Tensor:
    """Cross-entropy, over the moments at which the outcome was still open."""
    logits = outputs[..., 0]
    return torch.nn.functional.binary_cross_entropy_with_logits(
        logits, targets.undesired.expand_as(logits), targets.outcome_weight * counted, reduction="sum"
    )


def remaining_time_loss(outputs: Tensor, targets: Targets, counted: Tensor) -> Tensor:
    """The pinball loss of each quantile."""
    error = targets.remaining[:, None] - outputs[..., 1:]
    pinball = torch.maximum(QUANTILES * error, (QUANTILES - 1) * error).sum(dim=-1)
    return (pinball * targets.time_weight * counted).sum()


def sparsity_penalty(committee: Committee, cases: int) -> Tensor:
    """A group lasso on each input: with few cases, a member must do without most of them."""
    summary: Tensor = committee.summary.weight.view(MEMBERS, -1, committee.summary.in_features).norm(dim=1)
    embeddings = (
        table.view(len(table), MEMBERS, -1).norm(dim=2).sum()
        for table in (committee.activity, committee.resource)
    )
    return SPARSITY / cases * (summary.sum() + torch.stack(list(embeddings)).sum())
