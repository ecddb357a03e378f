"""A fitted forest as plain arrays, which need no scikit-learn to be used or opened."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
lazy from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from probanda.arrays import IN_CACHE, Bools, Floats, Ints, blocks, scale_of


@dataclass(frozen=True)
class Trees:
    """Nodes of all trees, each followed by its left subtree.

    At a branch, a row goes to ``right`` if its ``feature`` exceeds ``value``. A leaf has
    ``right`` −1, and ``value`` is its same-source share.
    """

    roots: Ints
    feature: Ints
    right: Ints
    value: Floats

    def __post_init__(self) -> None:
        node = np.arange(len(self.right))
        if not ((self.right == -1) | (self.right > node)).all():
            raise ValueError("a tree leads back to an earlier node")

    @classmethod
    def grow(
        cls,
        rows: Floats,
        same: Bools,
        seed: int,
        trees: int,
        randomised: bool,
        leaf: int,
        falling: bool = False,
    ) -> Self:
        """A random forest; ``randomised`` picks thresholds at random too, which is much faster.

        If ``falling``, the same-source share never rises with any column.
        """
        kind = ExtraTreesClassifier if randomised else RandomForestClassifier
        signs = [-1] * rows.shape[1] if falling else None
        forest = kind(trees, min_samples_leaf=leaf, random_state=seed, monotonic_cst=signs)
        # Columns are ordered by their shape, so that their order in the file changes nothing.
        shapes = np.arcsinh((rows - rows.mean(0)) / scale_of(rows) + 1).mean(0)
        order = np.argsort(shapes, kind="stable").astype(np.int32)
        grown = cls.of(forest.fit(_single(rows[:, order]), same))
        return replace(grown, feature=order[grown.feature])

    @classmethod
    def of(cls, forest: Any) -> Self:
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum(sizes) - sizes
        right = np.concatenate([tree.children_right for tree in trees])
        share = np.concatenate([tree.value[:, 0, -1] for tree in trees])
        threshold = np.concatenate([tree.threshold for tree in trees])
        return cls(
            roots.astype(np.int32),
            np.maximum(np.concatenate([tree.feature for tree in trees]), 0).astype(np.int32),
            np.where(right < 0, -1, right + np.repeat(roots, sizes)).astype(np.int32),
            np.where(right < 0, share.round(4), threshold),
        )

    def share(self, rows: Floats) -> Floats:
        """The mean over the trees of the same-source share in each row's leaf.

        A block of rows goes down all the trees at once. Leaves lead to themselves, so those that
        have arrived need to be set aside only every few steps.
        """
        total = np.zeros(len(rows))
        feature, value, onward = self._steps
        width = rows.shape[1]
        for block in blocks(len(rows), IN_CACHE // len(self.roots)):
            cells = _single(rows[block]).astype(np.float64).ravel()
            count = block.stop - block.start
            node: np.ndarray = np.repeat(2 * self.roots.astype(np.intp), count)
            start: np.ndarray = np.tile(np.arange(count) * width, len(self.roots))
            while len(node):
                for _ in range(4):
                    node += cells.take(start + feature.take(node)) > value.take(node)
                    node = onward.take(node)
                done = onward.take(node) == node
                ended, going = np.flatnonzero(done), np.flatnonzero(~done)
                row, leaf = start[ended] // width, node[ended]
                total[block] += np.bincount(row, value.take(leaf), count)
                node, start = node.take(going), start.take(going)
        return total / len(self.roots)

    @cached_property
    def _steps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Two entries for each node: one for going left, and the next for going right."""
        node, leaf = np.arange(len(self.right)), self.right < 0
        onward = np.where(leaf, node, [node + 1, self.right])
        return (
            np.repeat(self.feature, 2).astype(np.intp),
            np.repeat(self.value, 2),
            2 * onward.T.ravel(),
        )

    def log_odds(self, rows: Floats) -> Floats:
        share, floor = self.share(rows), 0.25 / len(self.roots)
        return np.log((share + floor) / (1 - share + floor))


def _single(rows: Floats) -> np.ndarray:
    """scikit-learn compares in single precision."""
    return np.clip(rows, -1e30, 1e30).astype(np.float32)
