"""A quantile regression forest (Meinshausen, 2006), evaluated from plain arrays.

Each leaf stores the cumulative distribution of its training targets over shared bins. The forest's
distribution is the mean of one leaf from each tree, so any quantile costs one walk and one sum.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Ints

CERTAIN = 2**16 - 1  # Leaves store probabilities as whole shares of this, in two bytes each.
ROWS_AT_ONCE = 128  # Keeps the leaves of one pass in the processor's cache.


class Bins(NamedTuple):
    """The least and greatest training target of each bin, so that a quantile never falls in a gap."""

    least: Floats
    greatest: Floats

    @classmethod
    def fit(cls, targets: Floats, count: int = 96) -> Bins:
        """Bins are finest in the tails, where the bounds lie. A value that repeats often gets its own."""
        levels = (1 - np.cos(np.linspace(0, np.pi, count + 1)[1:])) / 2
        edges, repeats = np.unique(np.quantile(targets, levels, method="higher"), return_counts=True)
        values = np.unique(targets)
        tops = np.searchsorted(values, edges)
        tops = np.union1d(tops, np.maximum(tops[repeats > 1] - 1, 0))
        return cls(values[np.r_[0, tops[:-1] + 1]], values[tops])

    def of(self, targets: Floats) -> Ints:
        return np.searchsorted(self.greatest, targets)

    def quantiles(self, distributions: Floats, levels: Sequence[float]) -> Floats:
        """[rows, levels] from cumulative distributions [rows, bins]."""
        wanted = np.maximum(np.array(levels, dtype=distributions.dtype), 1e-9)
        bins = (distributions[:, None, :] >= wanted[:, None]).argmax(axis=2)
        rows = np.arange(len(distributions))[:, None]
        below = np.where(bins > 0, distributions[rows, bins - 1], 0)
        within = (wanted - below) / (distributions[rows, bins] - below)
        values: Floats = self.least[bins] + within * (self.greatest[bins] - self.least[bins])
        return values


class Forest(NamedTuple):
    """All trees in one table of nodes. A leaf is its own child, so every walk takes `depth` steps."""

    roots: Ints
    depth: Ints
    feature: Ints
    threshold: Floats
    children: Ints
    """[nodes, 2]: where to go at or under the threshold, and over it."""
    leaf: Ints
    """For each node that is a leaf, its row of `cumulative`."""
    cumulative: Ints

    def distributions(self, rows: Floats) -> Floats:
        """The cumulative distribution of the target for each row: [rows, bins]."""
        parts = [self._sum(rows[at : at + ROWS_AT_ONCE]) for at in range(0, len(rows), ROWS_AT_ONCE)]
        return np.concatenate(parts).astype(np.float32) / np.float32(CERTAIN * len(self.roots))

    def _sum(self, rows: Floats) -> Ints:
        values = rows.astype(np.float32).ravel()
        offsets = np.arange(0, rows.size, rows.shape[1])
        nodes = self.roots[:, None].repeat(len(rows), axis=1)
        for _ in range(self.depth.item()):
            over = values.take(offsets + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = self.children.take(2 * nodes + over)
        total: Ints = self.cumulative.take(self.leaf.take(nodes), axis=0).sum(axis=0, dtype=np.uint32)
        return total
