"""The predictor: a committee of LSTMs that says how a case will end and how long it has left.

Each member's head reads its LSTM's state beside a summary of the prefix. Dropout is sampled in the head
alone, so fifty samples cost one pass over the events. The members' weights are stacked, so that they train
and run as one network.
"""

import safetensors.torch
import torch
from torch import Tensor, nn

from app.arrays import Files
from app.networks.inputs import MOST_URGENCY, Inputs

MEMBERS = 5
STATE = 32
HIDDEN = (64, 32)
BINS = 8
DROPOUT = 0.2
OUTPUTS = 4
"""The outcome's logit, then a low quantile, the median and a high quantile of the remaining time."""


class StackedLinear(nn.Module):
    """One linear layer to a member, over [member, row, feature]."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(MEMBERS, inputs, outputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(MEMBERS, 1, outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return rows @ self.weight + self.bias


class Committee(nn.Module):
    def __init__(
        self, activities: int, resources: int, measures: int, tokens: int, summary: int, urgency: int = 0
    ) -> None:
        """`urgency` is 1 if the summary ends with that of a deadline."""
        super().__init__()
        self.register_buffer(
            "sizes", torch.tensor([activities, resources, measures, tokens, summary, urgency])
        )
        self.urgency_weight = urgency * MOST_URGENCY
        self.activity = nn.Parameter(torch.randn(activities, MEMBERS * STATE) * 0.3)
        self.resource = nn.Parameter(torch.zeros(resources, MEMBERS * STATE))
        self.measure = nn.Linear(2 * measures, MEMBERS * STATE)
        self.lstms = nn.ModuleList(nn.LSTM(STATE, STATE) for _ in range(MEMBERS))
        features = 2 * activities + tokens + summary * (BINS + 1)
        self.summary = nn.Linear(features, MEMBERS * HIDDEN[0])
        self.state = StackedLinear(2 * STATE, HIDDEN[0])
        self.hidden = StackedLinear(*HIDDEN)
        self.output = StackedLinear(HIDDEN[1], OUTPUTS)

    @classmethod
    def from_files(cls, files: Files) -> Committee:
        weights = safetensors.torch.load(files["predictor.safetensors"])
        committee = cls(*weights["sizes"].tolist())
        committee.load_state_dict(weights | {"sizes": committee.get_buffer("sizes")})
        return committee.eval().requires_grad_(False)

    @torch.no_grad()
    def start_at(self, probability: Tensor, low: Tensor, median: Tensor, high: Tensor) -> None:
        below, above = torch.stack([median - low, high - median]).clamp(min=0.01).expm1().log()
        self.output.bias[:] = torch.stack([probability.logit(eps=1e-3), below, median, above])
        self.output.weight.div_(2)

    def forward(self, *tensors: Tensor) -> Tensor:
        """The fields of `Inputs` and then dropout masks in; [member, sample, moment, output] out."""
        activities, resources, measures, last_step, counts, tokens, summary, masks = tensors
        embedded = nn.functional.embedding(activities, self.activity)
        features = self._read(embedded, resources, measures, last_step, counts, tokens, summary)
        return self._head(features, summary, masks)

    def last_hidden(self, inputs: Inputs) -> Tensor:
        """What the output layer reads without dropout: [member, moment, feature]."""
        activities, *others = map(torch.from_numpy, inputs)
        return torch.relu(self.hidden(self._read(self.activity[activities], *others)))

    def logits(self, inputs: Inputs, soft_activities: Tensor) -> Tensor:
        """[trace, member] logits without dropout, differentiable in a distribution over each activity."""
        _, resources, measures, last_step, _, tokens, summary = map(torch.from_numpy, inputs)
        steps = soft_activities.shape[1]
        in_trace = torch.arange(steps) <= (last_step % steps)[:, None]
        counts = (soft_activities * in_trace[..., None]).sum(dim=1)
        embedded = soft_activities @ self.activity
        features = self._read(embedded, resources, measures, last_step, counts, tokens, summary)
        return self._head(features, summary, no_dropout())[:, 0, :, 0].T

    def _read(self, embedded: Tensor, *tensors: Tensor) -> Tensor:
        resources, measures, last_step, counts, tokens, summary = tensors
        steps = (
            embedded + nn.functional.embedding(resources, self.resource) + self.measure(_flagged(measures))
        )
        traces, length = steps.shape[:2]
        steps = steps.reshape(traces, length, MEMBERS, STATE).permute(2, 1, 0, 3)
        trace = torch.div(last_step, length, rounding_mode="trunc")
        last = (last_step - trace * length) * traces + trace
        states = [
            torch.cat(
                [sequence.flatten(0, 1).index_select(0, last) for sequence in (lstm(own)[0], own)], dim=1
            )
            for lstm, own in zip(self.lstms, steps.unbind(), strict=True)
        ]
        features = torch.cat(
            [counts.clamp(max=1), torch.log(1 + counts) / 2, tokens, _binned(summary)], dim=1
        )
        from_summary = self.summary(features).reshape(-1, MEMBERS, HIDDEN[0]).transpose(0, 1)
        return torch.relu(self.state(torch.stack(states)) + from_summary)

    def _head(self, features: Tensor, summary: Tensor, masks: Tensor) -> Tensor:
        first, second = torch.split(masks.transpose(0, 1), list(HIDDEN), dim=-1)
        dropped = features[:, None] * first
        samples, moments = dropped.shape[1:3]
        hidden = torch.relu(self.hidden(dropped.flatten(1, 2))).reshape(MEMBERS, samples, moments, HIDDEN[1])
        outputs: Tensor = self.output((hidden * second).flatten(1, 2))
        logit, below, median, above = torch.split(outputs.reshape(MEMBERS, samples, moments, OUTPUTS), 1, -1)
        if self.urgency_weight:
            logit = logit + self.urgency_weight * summary[:, -1:]
        softplus = nn.functional.softplus
        return torch.cat([logit, median - softplus(below), median, median + softplus(above)], dim=-1)


def dropout_masks(samples: int, moments: int = 1) -> Tensor:
    return (torch.rand(samples, MEMBERS, moments, sum(HIDDEN)) >= DROPOUT) / (1 - DROPOUT)


def no_dropout() -> Tensor:
    return torch.ones(1, MEMBERS, 1, sum(HIDDEN))


def _flagged(values: Tensor) -> Tensor:
    return torch.cat([values.clamp(min=0), values.clamp(max=0)], dim=-1)


def _binned(values: Tensor) -> Tensor:
    """Piecewise-linear encoding (Gorishniy et al., 2022): it lets a network learn thresholds as trees do."""
    bins = (values[..., None] * BINS - torch.arange(BINS, dtype=torch.float32)).clamp(0, 1)
    return torch.cat([(bins.flatten(1) - 0.5) / 2, values.clamp(max=0)], dim=1)
