"""Grow a quantile regression forest with scikit-learn, and flatten it into plain arrays."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from app.arrays import Floats, Ints
from app.processing_time.forest import CERTAIN, Bins, Forest

SLICES = (0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 0.95, 0.99, 0.998)
"""A long tail holds most of the error, so they reach far into it, short of the single outliers."""
ROWS_PER_TREE = 8000


def grow_forest(rows: Floats, targets: Floats, bins: Bins, trees: int, leaf_size: int) -> Forest:
    fitted = RandomForestRegressor(
        trees,
        max_samples=min(len(rows), ROWS_PER_TREE),
        min_samples_leaf=leaf_size,
        max_features=0.85,
        max_depth=12,
        max_leaf_nodes=256,
        random_state=0,
    ).fit(rows, _slices(targets))
    structures = [estimator.tree_ for estimator in fitted.estimators_]
    roots = np.cumsum([0] + [tree.node_count for tree in structures[:-1]])
    children = np.concatenate([np.column_stack([t.children_left, t.children_right]) for t in structures])
    is_leaf = children[:, 0] < 0
    children += np.repeat(roots, [tree.node_count for tree in structures])[:, None]
    children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
    leaf = np.cumsum(is_leaf) - 1
    return Forest(
        roots=roots,
        depth=np.array([max(tree.max_depth for tree in structures)]),
        feature=np.maximum(np.concatenate([tree.feature for tree in structures]), 0),
        threshold=np.concatenate([tree.threshold for tree in structures]),
        children=children,
        leaf=leaf,
        cumulative=_cumulative(leaf[fitted.apply(rows) + roots], bins.of(targets), len(bins.least)),
    )


def _slices(targets: Floats) -> Floats:
    """How far each target reaches into each slice of the distribution.

    Trees that split on these see a change of spread as well as a change of mean.
    """
    cuts = np.quantile(targets, SLICES)
    return np.asarray(np.clip(targets[:, None], cuts[:-1], cuts[1:]))


def _cumulative(leaves: Ints, bins: Ints, bin_count: int) -> Ints:
    """From the leaves that each row reaches [rows, trees], the distribution of each leaf's rows."""
    cells = (leaves * bin_count + bins[:, None]).ravel()
    counts = (
        np.bincount(cells, minlength=(leaves.max() + 1) * bin_count).reshape(-1, bin_count).cumsum(axis=1)
    )
    return np.asarray(CERTAIN * counts // counts[:, -1:], dtype=np.uint16)
