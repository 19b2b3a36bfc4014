"""REVISED+, Algorithm 1 of its paper: gradient descent in the VAE's latent space."""

import time
from typing import Self

import torch

from app.arrays import Files
from app.counterfactuals.budget import Budget
from app.counterfactuals.revised_plus.losses import Objective, Weights
from app.counterfactuals.revised_plus.starts import starts_for
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant
from app.networks.lstm import Committee
from app.networks.vae import Vae

STEP_SIZE = 2.0
SECONDS_PER_STEP = 3e-5
"""A guess at an iteration's cost for each step that it decodes, until one has been timed."""


class RevisedPlus:
    ITERATIONS = 40

    def __init__(self, vae: Vae, committee: Committee, weights: Weights) -> None:
        self.vae, self.committee, self.weights = vae, committee, weights

    @classmethod
    def from_files(cls, files: Files) -> Self:
        # As in onnxruntime: the networks are small, and threads that wait for a busy core ruin the budget.
        torch.set_num_threads(1)
        return cls(Vae.from_files(files), Committee.from_files(files), Weights())

    def best(self, space: SearchSpace, budget: Budget, count: int) -> list[Variant]:
        """Of the decodings that flip the model and keep the rules: those on track, then the closest."""
        proposed = self.propose(space, budget)
        conforming = [
            variant
            for variant, broken in zip(proposed, space.constraints.broken(proposed), strict=True)
            if not broken.any() and space.edits(variant)
        ]
        on_track = dict(zip(conforming, space.risk(conforming).on_track, strict=True)) if conforming else {}
        return sorted(conforming, key=lambda variant: (not on_track[variant], space.distance(variant)))[
            :count
        ]

    def propose(self, space: SearchSpace, budget: Budget) -> list[Variant]:
        """The distinct decodings that flip the served model."""
        starts = starts_for(space)
        objective = Objective(self.vae, self.committee, self.weights, space, starts)
        latents = starts.latents(self.vae)
        needed = SECONDS_PER_STEP * starts.ids.numel()
        for _ in range(self.ITERATIONS):
            if budget.left < needed:
                budget.cut_short = True
                break
            began = time.monotonic()
            (gradient,) = torch.autograd.grad(objective(latents.requires_grad_()).sum(), latents)
            # Gradients range over many orders of magnitude, so only their direction is followed.
            direction = torch.nn.functional.normalize(gradient.flatten(1)).view_as(gradient)
            latents = latents.detach() - STEP_SIZE * direction
            needed = time.monotonic() - began
        return objective.flipping()
