"""What held-out traces say about a fitted VAE: how well it reconstructs, and how dense real traces are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from app.arrays import Floats, Ints
from app.declare.tables import Tables, padded
from app.networks.manifold import Autoencoder, Ids

QUANTILES = (np.arange(100) + 0.5) / 100
FEWEST_PEERS = 50
LONGEST_RANKED = 256
"""Longer traces are ranked as if they were this long."""


class Reconstruction(NamedTuple):
    held_out_variants: int
    """Variants that training never saw. Where there are none, the other figures are about seen ones."""
    exact_reconstruction: float
    mean_edit_distance: float
    mean_length: float
    reconstructions_within_rules: float
    decodings_within_rules: float
    """The same share for decodings with a few latents drawn afresh from the prior."""


def reconstruction_quality(
    autoencoder: Autoencoder, train: Sequence[Ids], held_out: Sequence[Ids], tables: Tables
) -> Reconstruction:
    seen = set(train)
    new = [variant for variant in dict.fromkeys(held_out) if variant not in seen]
    variants = new or list(dict.fromkeys(held_out or train))
    rebuilt = autoencoder.reconstructions(variants)
    distances = np.array([Levenshtein.distance(*pair) for pair in zip(variants, rebuilt, strict=True)])
    nearby = [each for variant in variants[:100] for each in autoencoder.decodings(variant, 8)]
    return Reconstruction(
        held_out_variants=len(new),
        exact_reconstruction=float((distances == 0).mean()),
        mean_edit_distance=float(distances.mean()),
        mean_length=float(np.mean([len(variant) for variant in variants])),
        reconstructions_within_rules=_share_within(tables, rebuilt),
        decodings_within_rules=_share_within(tables, nearby),
    )


def _share_within(tables: Tables, traces: Sequence[Ids]) -> float:
    return float(1 - tables.broken(tables.run(padded(traces)), finished=True).any(axis=1).mean())


def density_reference(autoencoder: Autoencoder, traces: Sequence[Ids]) -> Floats:
    """[finished, length, quantile]: the mean cost of a step in real prefixes and in real whole traces."""
    costs = autoencoder.costs(traces)
    # Column n is the mean over n + 1 steps: a prefix of n + 1 events, or a trace of n and its end.
    means = costs.cumsum(axis=1) / np.arange(1, costs.shape[1] + 1)
    lengths = np.array([len(trace) for trace in traces])
    trace, step = np.nonzero(np.arange(costs.shape[1]) < np.clip(lengths, 1, LONGEST_RANKED)[:, None])
    running = step + 1, means[trace, step]
    finished = lengths, means[np.arange(len(traces)), lengths]
    ranked = range(min(int(lengths.max()), LONGEST_RANKED) + 1)
    table = [[_quantiles_near(length, *peers) for length in ranked] for peers in (running, finished)]
    return np.array(table, np.float32)


def _quantiles_near(length: int, lengths: Ints, costs: Floats) -> Floats:
    apart = np.abs(lengths - length)
    reach = np.sort(apart)[:FEWEST_PEERS].max()
    return np.asarray(np.quantile(costs[apart <= reach], QUANTILES))
