"""The trained VAE as it is served: how typical a trace is, and which traces lie near it."""

from collections.abc import Sequence

import numpy as np
import safetensors.numpy

from app.arrays import Files, Floats, Ints
from app.declare.tables import padded
from app.networks.runtime import open_session

LATENT = 8
SPARE_STEPS = 4
"""Room for a decoding to be longer than its trace."""
REDRAWN_STEPS = 2
_STEPS_AT_ONCE = 20_000
_TIE = 1e-4

Ids = Sequence[int]


class Autoencoder:
    """Runs the exported network on activity ids. The last id before the end token is "unknown"."""

    def __init__(self, model: bytes, end: int) -> None:
        self._session = open_session(model)
        self.end = end

    def costs(self, sequences: Sequence[Ids]) -> Floats:
        """The negative ELBO of each event and then of the end, [trace, step]; later steps mean nothing."""
        return self._run(self._tokens(sequences, spare=0))[0]

    def reconstructions(self, sequences: Sequence[Ids]) -> list[tuple[int, ...]]:
        return [self._cut(row) for row in self._run(self._tokens(sequences, SPARE_STEPS))[1].tolist()]

    def decodings(self, ids: Ids, count: int, frozen: int = 0) -> list[tuple[int, ...]]:
        """`count` finished traces near this one: each has a few latents drawn afresh from the prior."""
        random = np.random.default_rng(abs(hash(tuple(ids))))  # integers hash alike in every process
        tokens = self._tokens([ids], SPARE_STEPS).repeat(count, axis=0)
        kept = np.tile(np.arange(tokens.shape[1]) <= len(ids), (count, 1))
        np.put_along_axis(kept, random.integers(frozen, len(ids) + 1, (count, REDRAWN_STEPS)), False, axis=1)
        noise = random.standard_normal((*kept.shape, LATENT), np.float32) * ~kept[..., None]
        decoded = self._run(tokens, kept.astype(np.float32), noise)[1]
        return [(*ids[:frozen], *self._cut(row)) for row in decoded[:, frozen:].tolist()]

    def _tokens(self, sequences: Sequence[Ids], spare: int) -> Ints:
        ids = padded(sequences)
        tokens = np.full((len(ids), ids.shape[1] + 1 + spare), self.end, np.int64)
        np.copyto(tokens[:, : ids.shape[1]], ids, where=ids >= 0)
        return tokens

    def _run(
        self, tokens: Ints, kept: Floats | None = None, noise: Floats | None = None
    ) -> tuple[Floats, Ints]:
        inputs = {
            "tokens": tokens,
            "kept": np.ones(tokens.shape, np.float32) if kept is None else kept,
            "noise": np.zeros((*tokens.shape, LATENT), np.float32) if noise is None else noise,
        }
        costs, decoded = np.empty(tokens.shape, np.float32), np.empty_like(tokens)
        size = max(1, _STEPS_AT_ONCE // tokens.shape[1])
        for begin in range(0, len(tokens), size):
            rows = slice(begin, begin + size)
            costs[rows], decoded[rows] = self._session.run(None, {key: inputs[key][rows] for key in inputs})
        return costs, decoded

    def _cut(self, tokens: list[int]) -> tuple[int, ...]:
        return tuple(tokens[: tokens.index(self.end)] if self.end in tokens else tokens)


class Manifold:
    def __init__(self, autoencoder: Autoencoder, reference: Floats) -> None:
        """`reference[finished, length]` holds quantiles of the mean cost of real traces about that long."""
        self._autoencoder = autoencoder
        self._reference = reference

    @classmethod
    def from_files(cls, files: Files) -> Manifold:
        stored = safetensors.numpy.load(files["manifold.safetensors"])
        return cls(Autoencoder(files["vae.onnx"], stored["end"].item()), stored["reference"])

    def density_percentile(self, sequences: Sequence[Ids], finished: bool = True) -> Floats:
        """From 0 to 100: the share of real traces, or real prefixes, of like length that are no denser."""
        lengths = np.array([len(ids) for ids in sequences], int)
        costs = mean_costs(self._autoencoder.costs(sequences), lengths + finished)
        real = self._reference[int(finished), np.minimum(lengths, self._reference.shape[1] - 1)]
        percentiles: Floats = 100 * (real >= costs[:, None] - _TIE).sum(axis=1) / real.shape[1]
        return percentiles

    def decodings(self, ids: Ids, count: int, frozen: int = 0) -> list[tuple[int, ...]]:
        """Up to `count` other finished traces near this one, all with its first `frozen` events. Seeded."""
        decoded = self._autoencoder.decodings(ids, count, min(frozen, len(ids)))
        return [each for each in dict.fromkeys(decoded) if each and each != tuple(ids)]


def mean_costs(costs: Floats, steps: Ints) -> Floats:
    """The mean over each row's first `steps`. The network is causal, so that is the cost of a prefix."""
    counted = np.arange(costs.shape[1]) < steps[:, None]
    means: Floats = (costs * counted).sum(axis=1) / np.maximum(steps, 1)
    return means
