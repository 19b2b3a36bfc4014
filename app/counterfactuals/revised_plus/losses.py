"""What REVISED+ descends on: the hinge, elastic-net and Declare terms of equation 7."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from app.counterfactuals.alignment import Ids
from app.counterfactuals.problem import Problem
from app.counterfactuals.revised_plus.starts import Starts
from app.declare.tables import Tables, padded
from app.networks.declare_loss import DeclareLoss
from app.networks.lstm import Committee
from app.networks.vae import Vae

BETA = 1.0
TEMPERATURE = 2.0
"""The decoder is so sure of itself that its own softmax would leave next to no gradient."""


class Weights(NamedTuple):
    """The lambdas of equation 7."""

    hinge: float = 1.0
    distance: float = 0.3
    declare: float = 3.0


def hinge_loss(logit: Tensor) -> Tensor:
    """Equation 6 with zeta = -1, for the undesired outcome's logit above that of the model's threshold."""
    return torch.relu(1 + logit)


def elastic_net_loss(delta: Tensor) -> Tensor:
    """Equation 5, over [trace, step, token]."""
    return (BETA * delta.abs() + delta.square()).sum(dim=(1, 2))


class Verdict(NamedTuple):
    """What the served model says of a decoded trace."""

    logit: float
    flips: bool


class Objective:
    """The loss of each start's latents. It remembers every trace that it has decoded on the way."""

    def __init__(
        self, vae: Vae, committee: Committee, weights: Weights, problem: Problem, starts: Starts
    ) -> None:
        self._vae, self._committee, self._weights = vae, committee, weights
        self._problem, self._starts = problem, starts
        tables = Tables(problem.rules, problem.activities[: problem.known])
        self._declare_loss = DeclareLoss(tables, problem.known, problem.finished)
        self._original = one_hot(starts.tokens, problem.known + 2).float()
        self._verdicts: dict[Ids, Verdict] = {}

    def __call__(self, latents: Tensor) -> Tensor:
        logits = self._vae.decode(latents).masked_fill(~self._starts.allowed, -torch.inf)
        decoded = self._starts.decoded(logits.argmax(dim=-1))
        probabilities = (logits / TEMPERATURE).softmax(dim=-1)
        reached = _until_the_end(probabilities)
        delta = (self._original - reached) * (self._starts.ids >= 0)[..., None]
        return (
            self._weights.hinge * hinge_loss(self._logits(decoded, reached))
            + self._weights.distance * elastic_net_loss(delta)
            + self._weights.declare * self._declare_loss(probabilities)
        )

    def flipping(self) -> list[Ids]:
        return [ids for ids, verdict in self._verdicts.items() if verdict.flips]

    def _logits(self, decoded: list[Ids], probabilities: Tensor) -> Tensor:
        """Straight through: the served model's value on the decoded trace, with the committee's gradient.

        A blur of activities can fool the model where no trace does, so the hinge never sees one.
        """
        problem = self._problem
        if new := [ids for ids in dict.fromkeys(decoded) if ids not in self._verdicts]:
            self._verdicts.update(zip(new, _verdicts(problem, new), strict=True))
        served = torch.tensor([self._verdicts[ids].logit for ids in decoded])

        inputs = problem.variations.inputs(padded([problem.candidate(ids) for ids in decoded]))
        hard = one_hot(torch.from_numpy(inputs.activities), problem.known + 1)
        soft = probabilities[:, : hard.shape[1], :-1]
        logits = self._committee.logits(inputs, hard + (soft - soft.detach())).mean(dim=1)
        return served + (logits - logits.detach())


def _verdicts(problem: Problem, variants: list[Ids]) -> list[Verdict]:
    risk = problem.risk(variants)
    flips = problem.flips(risk)
    logits = torch.tensor([*risk.probability, problem.predictor.threshold]).logit(1e-6).numpy()
    above = logits[:-1] - logits[-1]
    # Getting under the threshold is not always enough to flip, and until then the hinge must keep pushing.
    return list(map(Verdict, np.where(flips, above, above.clip(0)).tolist(), flips.tolist()))


def _until_the_end(probabilities: Tensor) -> Tensor:
    """Masks what follows the end token, softly: each step counts by the chance that it is reached."""
    going_on = (1 - probabilities[:, :-1, -1]).cumprod(dim=1)
    return probabilities * torch.cat([torch.ones(len(going_on), 1), going_on], dim=1)[..., None]
