"""A few small networks that train as one. Each leaves out a fold of the cases, and so can judge it."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from app.arrays import Floats
from app.networks.export import export_onnx
from app.recommendations.fit.decisions import Decisions

FOLDS = 4
BATCH = 256
SPARSE = 24
"""So many rows of each batch are seen as a sparse request would send them."""
LEARNING_RATE = 1e-2
WEIGHT_DECAY = 0.05
ROWS_A_STEP, FEWEST_STEPS, MOST_STEPS = 33, 200, 1400
ROWS_AT_ONCE = 4096

Loss = Callable[[Tensor, Tensor], Tensor]
"""From outputs [member, row, output] and the rows' indices [member, row]."""


class Ensemble(nn.Module):
    def __init__(self, decisions: Decisions, width: int, outputs: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(decisions.features.mean(dim=0))
        sizes = [(len(self.centre), width), (width, width), (width, outputs)]
        self.weights = nn.ParameterList(
            torch.randn(FOLDS, *size) * scale / size[0] ** 0.5
            for size, scale in zip(sizes, (0.5, 1, 0.1), strict=True)
        )
        self.biases = nn.ParameterList(torch.zeros(FOLDS, 1, size[1]) for size in sizes)

    def forward(self, rows: Tensor) -> Tensor:
        """[row, feature], or each member's own rows, in; [member, row, output] out."""
        first = nn.functional.silu((rows - self.centre) @ self.weights[0] + self.biases[0])
        second = first + nn.functional.silu(first @ self.weights[1] + self.biases[1])
        outputs: Tensor = second @ self.weights[2] + self.biases[2]
        return outputs

    def fit(self, decisions: Decisions, weight: Floats, loss: Loss, lasso: float) -> None:
        """The group lasso makes a member do without the inputs that its cases give no reason for."""
        steps = min(max(len(weight) // ROWS_A_STEP, FEWEST_STEPS), MOST_STEPS)
        shares = torch.from_numpy(weight * (decisions.case % FOLDS != np.arange(FOLDS)[:, None]) + 1e-12)
        optimiser = torch.optim.AdamW(self.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        for step, rows in enumerate(torch.split(torch.multinomial(shares, steps * BATCH, True), BATCH, 1)):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 2 * (1 - step / steps))
            features = nn.functional.embedding(rows, decisions.features)
            features[:, :SPARSE] = decisions.sparse_features[rows[:, :SPARSE]]
            error = loss(self(features), rows).mean(dim=1).sum()
            optimiser.zero_grad()
            torch.autograd.backward(error + lasso * (self.weights[0].square().sum(dim=2) + 1e-8).sqrt().sum())
            optimiser.step()

    @torch.no_grad()
    def held_out(self, decisions: Decisions) -> Floats:
        """[row, output], each from the member that never saw the row's case."""
        folds = torch.split(torch.from_numpy(decisions.case % FOLDS), ROWS_AT_ONCE)
        parts = zip(torch.split(decisions.features, ROWS_AT_ONCE), folds, strict=True)
        return torch.cat([self(rows)[fold, torch.arange(len(fold))] for rows, fold in parts]).numpy()

    def to_onnx(self) -> bytes:
        return export_onnx(self, {"features": self.centre.expand(2, -1)}, {"features": 1, "outputs": 2})
