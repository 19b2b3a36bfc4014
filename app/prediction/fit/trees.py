"""Scikit-learn's gradient-boosted trees as plain lists, so that a bundle holds no pickle."""

from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from app.arrays import Floats

LEAF = -1


class Tree(BaseModel):
    """One entry to a node; the root comes first."""

    feature: list[int]
    value: list[float]
    """A split's threshold, or a leaf's output."""
    children: list[tuple[int, int]]

    def __call__(self, rows: Floats) -> Floats:
        feature, value, children = np.array(self.feature), np.array(self.value), np.array(self.children)
        node = np.zeros(len(rows), int)
        while len(moving := np.flatnonzero(feature[node] != LEAF)):
            at = node[moving]
            node[moving] = children[at, (rows[moving, feature[at]] > value[at]).astype(int)]
        return np.asarray(value[node])


class BoostedTrees(BaseModel):
    intercept: float
    trees: list[Tree] = []

    @classmethod
    def of(cls, fitted: Any, rounds: int | None = None) -> Self:
        """From a HistGradientBoosting model that saw no NaN. It has no public pattern of its trees."""
        trees = [
            Tree(
                feature=np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"]).tolist(),
                value=np.where(nodes["is_leaf"], nodes["value"], nodes["num_threshold"]).tolist(),
                children=nodes[["left", "right"]].tolist(),
            )
            for (predictor,) in fitted._predictors[:rounds]
            for nodes in [predictor.nodes]
        ]
        return cls(intercept=fitted._baseline_prediction.item(), trees=trees)

    def __call__(self, rows: Floats) -> Floats:
        """A regressor's prediction, or a classifier's logit."""
        return sum((tree(rows) for tree in self.trees), np.full(len(rows), self.intercept))
