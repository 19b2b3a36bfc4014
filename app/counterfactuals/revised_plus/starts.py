"""Where the descents of REVISED+ start, and what each step of a decoding may become.

A latent stands for one step, so a descent can change steps but hardly shift them. The first start is the
trace itself, as in the paper. The others have room for a few new steps, or lack a controllable one.
"""

from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from app.arrays import Bools, Ints
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant
from app.declare.tables import padded
from app.networks.vae import Vae

MOST_STARTS = 24
MOST_STEPS = 1500
"""In all starts together, which bounds the cost of an iteration."""
MOST_SHIFTS = 4
NEW = -2


class Starts(NamedTuple):
    """[start, step]. After its last step, each start is filled up with the end token."""

    ids: Tensor
    """The number of the activity in this place, NEW, or -1 past the last."""
    tokens: Tensor
    """The same in the VAE's terms, in which a new step is "unknown"."""
    allowed: Tensor
    """[start, step, token]: what `frozen_events` and `controllable` let the decoder choose."""

    def latents(self, vae: Vae) -> Tensor:
        """The posterior's mean, and a seeded draw from the prior for each new step."""
        mean, _ = vae.encode(self.tokens)
        prior = torch.randn(mean.shape, generator=torch.Generator().manual_seed(0))
        return prior.where((self.ids == NEW)[..., None], mean)

    def decoded(self, tokens: Tensor) -> list[Variant]:
        """Up to the first end token. "Unknown" is allowed only where the trace has such an event."""
        end = self.allowed.shape[-1] - 1
        rows = self.ids.where(tokens == end - 1, tokens).tolist()
        lengths = (tokens == end).int().argmax(dim=1).tolist()
        return [tuple(row[:length]) for row, length in zip(rows, lengths, strict=True)]


def starts_for(space: SearchSpace) -> Starts:
    random = Random(0)
    count = max(2, min(MOST_STARTS, MOST_STEPS // (len(space.variant) + 1)))
    # A running case whose whole past is frozen cannot be helped without a new step.
    first = int(space.frozen == len(space.variant))
    most = max(space.horizon, 1) if space.as_advice else MOST_SHIFTS
    shifts = [first, *(1 + number % most for number in range(count - 1))]
    ids = padded([[*_shifted(space, each, random), -1] for each in shifts])
    unknown, end = space.known, space.known + 1
    tokens = np.select([ids == NEW, ids < 0], [unknown, end], np.minimum(ids, unknown))
    return Starts(*map(torch.from_numpy, (ids, tokens, _allowed(space, ids, tokens))))


def _shifted(space: SearchSpace, shifts: int, random: Random) -> list[int]:
    steps = list(space.variant)
    can_add = space.controllable[: space.known].any()
    for _ in range(shifts):
        free = range(space.frozen, len(steps))
        removable = [at for at in free if steps[at] != NEW and space.controllable[steps[at]]]
        if removable and len(steps) > 1 and random.random() < 0.2:
            del steps[random.choice(removable)]
        elif can_add:
            # How a trace ends says the most about its outcome.
            at_the_end = random.random() < 0.3
            steps.insert(len(steps) if at_the_end else random.randint(space.frozen, len(steps)), NEW)
    return steps


def _allowed(space: SearchSpace, ids: Ints, tokens: Ints) -> Bools:
    position = np.arange(ids.shape[1])
    own = ids >= 0
    pinned = (position < space.frozen) | (own & ~np.append(space.controllable, False)[ids.clip(-1)])
    last_pinned = (pinned * position).max(axis=1, keepdims=True)

    allowed = np.zeros((*ids.shape, space.known + 2), bool)
    allowed[~pinned & (ids != -1), : space.known] = space.controllable[: space.known]
    if space.frozen == len(space.variant):
        allowed[:, space.frozen, : space.known] &= np.isin(range(space.known), space.possible_next())
    allowed[..., -1] = position > last_pinned
    allowed[ids != NEW, tokens[ids != NEW]] = True
    return allowed
