"""Distances, forests and the user's own scorers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Self, get_args

import numpy as np
lazy from sklearn.base import clone

from probanda.arrays import Bools, Floats, scale_of
from probanda.errors import InputError
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.scorers.protocol import QUICK, Learner, without_chance
from probanda.slr.scorers.trees import Trees
from probanda.slr.scorers.two_level import whitening

Metric = Literal["euclidean", "squared", "manhattan", "cosine"]

TREES = 200
MOST_TRAINING_ROWS = 20_000


@dataclass(frozen=True)
class Given:
    """The score in the file."""

    def __call__(self, values: Floats) -> Floats:
        return values[:, 0]


@dataclass(frozen=True)
class Distance:
    """A distance after ``axes``, which divides each feature by its spread or whitens them all."""

    metric: Metric
    axes: Floats

    @classmethod
    def scaled(cls, data: Measurements, metric: Metric) -> Self:
        return cls(metric, np.diag(1 / scale_of(data.values)))

    @classmethod
    def mahalanobis(cls, data: Measurements) -> Self:
        return cls("euclidean", whitening(data))

    def __call__(self, contrast: ItemPairs) -> Floats:
        x, y = contrast.x @ self.axes, contrast.y @ self.axes
        if self.metric == "cosine":
            x, y = (
                v / np.maximum(np.linalg.norm(v, axis=1, keepdims=True), 1e-300) for v in (x, y)
            )
        difference = x.take(contrast.left, 0) - y.take(contrast.right, 0)
        if self.metric == "manhattan":
            return np.einsum("ij->i", np.abs(difference))
        squared = np.einsum("ij,ij->i", difference, difference)
        if self.metric == "euclidean":
            return np.sqrt(squared)
        return squared / 2 if self.metric == "cosine" else squared


@dataclass(frozen=True)
class Forest:
    """A random forest's log odds, on absolute differences, both items or comparison features."""

    trees: Trees
    scale: Floats
    both_items: bool

    @classmethod
    def fit(
        cls, data: Measurements | ScoreTable, rng: np.random.Generator, both_items: bool = False
    ) -> Self:
        scale = scale_of(data.values)
        inputs, same = training_rows(data, rng)
        rows = _rows(inputs, scale, both_items)
        # A larger difference can only count against the same source.
        falling = isinstance(inputs, ItemPairs) and not both_items
        seed = int(rng.integers(2**31))
        trees = Trees.grow(rows, same, seed, TREES, randomised=False, leaf=1, falling=falling)
        return cls(trees, scale, both_items)

    def __call__(self, inputs: ItemPairs | Floats) -> Floats:
        return self.trees.log_odds(_rows(inputs, self.scale, self.both_items))


@dataclass(frozen=True)
class Classifier:
    """Any scikit-learn classifier, on absolute differences or comparison features."""

    model: Any
    scale: Floats

    @classmethod
    def fit(cls, data: Measurements | ScoreTable, rng: np.random.Generator, template: Any) -> Self:
        model, scale = clone(template), scale_of(data.values)
        unseeded = [
            k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
        ]
        model.set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))
        inputs, same = training_rows(data, rng)
        return cls(model.fit(_rows(inputs, scale, False), same), scale)

    def __call__(self, inputs: ItemPairs | Floats) -> Floats:
        rows = _rows(inputs, self.scale, False)
        if hasattr(self.model, "decision_function"):
            return self.model.decision_function(rows)
        share = self.model.predict_proba(rows)[:, 1]
        return np.log((share + 1e-3) / (1 - share + 1e-3))


@dataclass(frozen=True)
class Function:
    """``function(x, y)`` on two arrays of items, or ``function(features)`` on comparisons."""

    function: Callable[..., Any]

    def __call__(self, inputs: ItemPairs | Floats) -> Floats:
        arrays = inputs.sides() if isinstance(inputs, ItemPairs) else (inputs.copy(),)
        scores = np.asarray(self.function(*arrays), dtype=float)
        if scores.shape not in ((len(inputs),), (len(inputs), 1)) or not np.isfinite(scores).all():
            raise InputError(
                "A scorer function takes arrays with one comparison on each row, and must return "
                f"one finite score for each. For {len(inputs):,} rows it gave shape {scores.shape}."
            )
        return scores.ravel()


def training_rows(data: Measurements | ScoreTable, rng: np.random.Generator) -> tuple[Any, Bools]:
    """Pairs to learn from, with up to three different-source ones for each same-source one."""
    inputs, pairs = data.pairs((1, 1), 3 * len(data.values), rng)
    same, different = (rng.permutation(np.flatnonzero(r)) for r in (pairs.same, ~pairs.same))
    if not (len(same) and len(different)):
        raise InputError(
            "Too few comparisons to learn a score: with some sources held out, none of the same "
            "source or none of different sources are left. Add comparisons, or use one ⟦score⟧."
        )
    same = same[: MOST_TRAINING_ROWS // 2]
    different = different[: min(max(3 * len(same), 1000), MOST_TRAINING_ROWS - len(same))]
    rows = np.concatenate([same, different])
    return inputs[rows], pairs.same[rows]


def _rows(inputs: ItemPairs | Floats, scale: Floats, both_items: bool) -> Floats:
    if not isinstance(inputs, ItemPairs):
        return inputs / scale
    x, y = inputs.sides()
    if both_items:
        return np.hstack([x / scale, y / scale])
    return np.abs(x - y) / (scale * inputs.noise)


LEARNERS = (
    *(
        Learner(metric, without_chance(Distance.scaled, metric=metric), learned=False, effort=QUICK)
        for metric in get_args(Metric)
    ),
    Learner("mahalanobis", without_chance(Distance.mahalanobis), needs_sources=True, effort=QUICK),
    Learner("forest", Forest.fit),
    Learner("forest", Forest.fit, ScoreTable),
    Learner("forest-items", partial(Forest.fit, both_items=True)),
)
