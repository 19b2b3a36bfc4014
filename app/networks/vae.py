"""The LSTM variational autoencoder of activity sequences, and the NLL and KL terms of its loss.

Each step has a latent vector of its own, so a trace of any length fits and reconstructs. The KL term makes
every bit of it cost something, so the encoder passes on only what the decoder could not have foreseen.
The decoder reads latents alone, never its own output: it is one pass, and differentiable end to end.
"""

import safetensors.torch
import torch
from torch import Tensor, nn

from app.arrays import Files
from app.networks.manifold import LATENT

EMBEDDING = 32
STATE = 64
WINDOW = 128
"""The LSTMs start afresh this often, so that errors cannot pile up along a trace longer than any they saw."""


class Vae(nn.Module):
    """Its tokens are the activities, then "unknown", then the end of a trace."""

    def __init__(self, tokens: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(tokens, EMBEDDING)
        self.encoder = nn.LSTM(EMBEDDING, STATE, batch_first=True)
        self.posterior = nn.Linear(STATE + EMBEDDING, 2 * LATENT)
        self.decoder = nn.LSTM(LATENT, STATE, batch_first=True)
        self.output = nn.Linear(STATE + LATENT, tokens)

    @classmethod
    def from_files(cls, files: Files) -> Vae:
        weights = safetensors.torch.load(files["vae.safetensors"])
        vae = cls(len(weights["embedding.weight"]))
        vae.load_state_dict(weights)
        return vae.eval().requires_grad_(False)

    def encode(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The posterior's mean and log variance, each [trace, step, latent]."""
        embedded = self.embedding(tokens)
        posterior = self.posterior(torch.cat([_in_windows(self.encoder, embedded), embedded], dim=-1))
        return posterior[..., :LATENT], posterior[..., LATENT:]

    def decode(self, latents: Tensor) -> Tensor:
        """Logits, [trace, step, token]."""
        logits: Tensor = self.output(torch.cat([_in_windows(self.decoder, latents), latents], dim=-1))
        return logits

    def forward(self, tokens: Tensor, kept: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """What is served: each step's negative ELBO, and its decoding from `kept * mean + noise`."""
        mean, log_variance = self.encode(tokens)
        logits = self.decode(kept[..., None] * mean + noise)
        return nll_loss(logits, tokens) + kl_loss(mean, log_variance), logits.argmax(dim=-1)


def _in_windows(lstm: nn.LSTM, sequences: Tensor) -> Tensor:
    traces, steps, features = sequences.shape
    size = (steps + WINDOW - abs(steps - WINDOW)) // 2  # the lesser, in a form that export can trace
    windows = (steps + size - 1) // size
    filled = torch.cat([sequences, torch.zeros(traces, windows * size - steps, features)], dim=1)
    states: Tensor = lstm(filled.reshape(traces * windows, size, features))[0]
    return states.reshape(traces, windows * size, STATE)[:, :steps]


def nll_loss(logits: Tensor, tokens: Tensor) -> Tensor:
    """Equation 1, for each step."""
    return -logits.log_softmax(dim=-1).gather(-1, tokens[..., None])[..., 0]


def kl_loss(mean: Tensor, log_variance: Tensor) -> Tensor:
    """Equation 2, for each step: the posterior's divergence from a standard normal prior."""
    return (mean * mean + log_variance.exp() - log_variance - 1).sum(dim=-1) / 2
