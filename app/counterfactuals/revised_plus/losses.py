"""What REVISED+ descends on: the hinge, elastic-net and Declare terms of equation 7."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from app.counterfactuals.revised_plus.starts import Starts
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant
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


class ServedScore(NamedTuple):
    """What the served model says of a decoded trace."""

    logit: float
    flips: bool


class Objective:
    """The loss of each start's latents. It remembers every trace that it has decoded on the way."""

    def __init__(
        self, vae: Vae, committee: Committee, weights: Weights, space: SearchSpace, starts: Starts
    ) -> None:
        self._vae, self._committee, self._weights = vae, committee, weights
        self._space, self._starts = space, starts
        # A condition has no gradient, so rules with one only sift the decodings afterwards.
        tables = Tables(space.constraints.plain, space.activities[: space.known])
        self._declare_loss = DeclareLoss(tables, space.known, space.finished)
        self._original = one_hot(starts.tokens, space.known + 2).float()
        self._scores: dict[Variant, ServedScore] = {}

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

    def flipping(self) -> list[Variant]:
        return [variant for variant, score in self._scores.items() if score.flips]

    def _logits(self, decoded: list[Variant], probabilities: Tensor) -> Tensor:
        """Straight through: the served model's value on the decoded trace, with the committee's gradient.

        A blur of activities can fool the model where no trace does, so the hinge never sees one.
        """
        space = self._space
        if new := [variant for variant in dict.fromkeys(decoded) if variant not in self._scores]:
            self._scores.update(zip(new, _scores(space, new), strict=True))
        served = torch.tensor([self._scores[variant].logit for variant in decoded])

        inputs = space.variations.inputs(padded([space.candidate(variant) for variant in decoded]))
        hard = one_hot(torch.from_numpy(inputs.activities), space.known + 1)
        soft = probabilities[:, : hard.shape[1], :-1]
        logits = self._committee.logits(inputs, hard + (soft - soft.detach())).mean(dim=1)
        return served + (logits - logits.detach())


def _scores(space: SearchSpace, variants: list[Variant]) -> list[ServedScore]:
    risk = space.risk(variants)
    flips = space.flips(risk)
    logits = torch.tensor([*risk.probability, space.predictor.threshold]).logit(1e-6).numpy()
    above = logits[:-1] - logits[-1]
    # Getting under the threshold is not always enough to flip, and until then the hinge must keep pushing.
    return list(map(ServedScore, np.where(flips, above, above.clip(0)).tolist(), flips.tolist(), strict=True))


def _until_the_end(probabilities: Tensor) -> Tensor:
    """Masks what follows the end token, softly: each step counts by the chance that it is reached."""
    going_on = (1 - probabilities[:, :-1, -1]).cumprod(dim=1)
    return probabilities * torch.cat([torch.ones(len(going_on), 1), going_on], dim=1)[..., None]
