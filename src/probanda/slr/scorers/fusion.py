"""The default scorers. Each gives several views of a comparison, which a ``Blend`` adds up."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from probanda.arrays import (
    IN_CACHE,
    Bools,
    Floats,
    blocks,
    bounded,
    scale_of,
    squared_distances,
    stretches,
    thinning,
)
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.scorers.forest_views import ForestViews
from probanda.slr.scorers.protocol import QUICK, Learner
from probanda.slr.scorers.simple import training_rows
from probanda.slr.scorers.stabiliser import Stabiliser
from probanda.slr.scorers.trees import Trees
from probanda.stats.logistic import ridge_lines

TREES = 100
MOST_LANDMARKS, MOST_PROBES, NEIGHBOURS = 600, 600, 3
# A source is near an item in one feature if within this many mean deviations of it.
NEAR = 2


@dataclass(frozen=True)
class ItemViews:
    """Eight measures of how far apart two items are, and three of how rare each of them is.

    Features are stabilised, and centred on ``origin``; ``landmarks`` are source means in those
    terms. ``within`` gives distances in units of within-source scatter, and ``between`` in units of
    the spread of sources; both play down the directions in which sources hardly differ. Rarity is
    each item's own, and stops at ``rarest``, which 99% of the population stay within.
    """

    stabiliser: Stabiliser
    origin: Floats
    within: Floats
    between: Floats
    landmarks: Floats
    rarest: Floats

    # A distance can only count against the same source, and rarity only for it.
    SIGNS: ClassVar = (-1,) * 8 + (1,) * 3

    @classmethod
    def fit(cls, data: Measurements, _rng: np.random.Generator) -> Self:
        stabiliser = Stabiliser.fit(data)
        stable = Measurements(stabiliser(data.values), data.source)
        origin = stable.means.mean(0)
        axes, spread = _discriminants(stable)
        reliability = spread / (spread + 1)
        within = axes * reliability / np.sqrt(1 + reliability)
        between = axes * np.sqrt(reliability / (spread + 1))
        kept = thinning(len(stable.starts), MOST_LANDMARKS)
        landmarks = stable.means[kept] - origin
        views = cls(stabiliser, origin, within, between, landmarks, np.full(3, np.inf))
        rows = thinning(len(stable.values), MOST_PROBES)
        own = stable.source[rows, None] == stable.sources[kept]
        rarity = views._rarity(stable.values[rows] - origin, own)
        return replace(views, rarest=np.quantile(rarity, 0.99, axis=0))

    def __call__(self, contrast: ItemPairs) -> Floats:
        x, y = (bounded(self.stabiliser(side) - self.origin) for side in (contrast.x, contrast.y))
        of_x, of_y = self._rarity(x).T / 2, self._rarity(y).T / 2
        # What is linear in the items is done once for each, and not for each pair.
        x, y = (np.vstack([side.T, self._axes @ side.T]) / contrast.noise for side in (x, y))
        features, axes = self.within.shape
        views = np.empty((len(self.SIGNS), len(contrast)))
        for rows in blocks(len(contrast), IN_CACHE // 2 // features):
            left, right = contrast.left[rows], contrast.right[rows]
            gaps = np.split(x.take(left, 1) - y.take(right, 1), [features, features + axes])
            views[:8, rows] = self._distances(*gaps)
            views[8:, rows] = of_x.take(left, 1) + of_y.take(right, 1)
        return views.T

    def _distances(self, gap: Floats, within: Floats, between: Floats) -> list[Floats]:
        """Replicates now and then differ much in one feature, so most of these allow for that.

        Here each pair is a column, as sums down columns are much the faster.
        """
        size, square = abs(gap), gap * gap
        tempered = np.copysign(3 * np.sqrt(np.log1p(square / 9)), gap)
        whitened = self.within.T @ tempered
        # What the squared distance would lose without each feature.
        pull, length = self._directions @ whitened, _length(whitened)
        trimmed = np.sqrt(np.maximum(length**2 - (pull * pull).max(0), 0))
        lengths = [_length(within), length, trimmed, _length(between), *_two_largest(size)]
        return [*map(np.log1p, lengths), _mean_log1p(square / 3), _mean_log1p(size)]

    @property
    def _axes(self) -> Floats:
        return np.vstack([self.within.T, self.between.T])

    @cached_property
    def _directions(self) -> Floats:
        return self.within / np.maximum(_length(self.within.T), 1e-300)[:, None]

    @cached_property
    def _sparseness(self) -> tuple[Floats, Floats]:
        """Where in each feature the number of near sources changes, and how few they then are."""
        edges = np.hstack([self.landmarks.T - NEAR, self.landmarks.T + NEAR])
        order, count = np.argsort(edges), len(self.landmarks)
        near = np.pad(np.where(order < count, 1, -1).cumsum(1), ((0, 0), (1, 0)))
        return np.take_along_axis(edges, order, 1), -np.log((near + NEIGHBOURS) / count)

    def _rarity(self, items: Floats, own: Bools | None = None) -> Floats:
        """How far each item is from the nearest sources but its ``own``, how far from the centre,
        and how few sources are near it in each feature."""
        count = min(NEIGHBOURS, len(self.landmarks) - 1)
        lonely, landmarks = np.empty(len(items)), self.landmarks @ self.within
        for rows in blocks(len(items), 256):
            gaps = squared_distances(items[rows] @ self.within, landmarks)
            if own is not None:
                gaps[own[rows]] = np.inf
            gaps.partition(count - 1)
            lonely[rows] = np.log1p(np.sqrt(gaps[:, :count])).mean(1)
        remote = np.log1p(_length(self.between.T @ items.T) ** 2)
        edges, sparseness = self._sparseness
        sparse = sparseness.take(stretches(edges, items)).mean(1)
        return np.minimum(np.column_stack([lonely, remote, sparse]), self.rarest)


@dataclass(frozen=True)
class FeatureViews:
    """Two views of a row of comparison features: a ridge logistic regression and a forest."""

    centre: Floats
    scale: Floats
    slopes: Floats
    trees: Trees

    SIGNS: ClassVar = (1, 1)

    @classmethod
    def fit(cls, data: ScoreTable, rng: np.random.Generator) -> Self:
        low, centre, high = np.quantile(data.values, [0.16, 0.5, 0.84], axis=0)
        scale = np.where(high > low, (high - low) / 2, scale_of(data.values))
        values, same = training_rows(data, rng)
        rows = np.arcsinh((values - centre) / scale)
        trees = Trees.grow(rows, same, int(rng.integers(2**31)), TREES, randomised=True, leaf=2)
        size = int(min(same.sum(), (~same).sum()))
        (line,) = ridge_lines(rows, same, np.ones((1, len(same))), size, penalty=1.0)
        return cls(centre, scale, line.slopes, trees)

    def __call__(self, values: Floats) -> Floats:
        rows = np.arcsinh((values - self.centre) / self.scale)
        return np.column_stack([rows @ self.slopes, self.trees.log_odds(rows)])


@dataclass(frozen=True)
class Blend:
    views: ItemViews | FeatureViews | ForestViews
    weights: Floats
    intercept: float

    def __call__(self, inputs: ItemPairs | Floats) -> Floats:
        if isinstance(self.views, FeatureViews):
            assert not isinstance(inputs, ItemPairs)
            return self.of_views(self.views(inputs))
        assert isinstance(inputs, ItemPairs)
        return self.of_views(self.views(inputs))

    def of_views(self, views: Floats) -> Floats:
        """The intercept puts the blends of all folds on one scale, so that their scores pool."""
        return views @ self.weights + self.intercept


def _discriminants(stable: Measurements) -> tuple[Floats, Floats]:
    """Axes along which items vary by 1 about their source, and the sources' variance along each.

    Both covariances are shrunk towards their diagonals. So no direction is lost for want of
    sources, and a scorer fitted to a few more of them scores on the same scale.
    """

    def shrunk(rows: Floats, degrees: int) -> Floats:
        covariance = rows.T @ rows / max(degrees, 1)
        weight = len(covariance) / (len(covariance) + degrees)
        return (1 - weight) * covariance + weight * np.diag(np.diag(covariance))

    sources = len(stable.starts)
    scatter = shrunk(stable.residuals, len(stable.values) - sources)
    variances, axes = np.linalg.eigh(scatter)
    white = axes / np.sqrt(np.maximum(variances, 1e-2))
    of_means = shrunk(stable.means - stable.means.mean(0), sources - 1)
    variances, axes = np.linalg.eigh(white.T @ of_means @ white)
    spread = variances - np.mean(1 / stable.counts)
    return white @ axes[:, spread > 0], spread[spread > 0]


def _mean_log1p(columns: Floats) -> Floats:
    """One logarithm of a product serves a whole column, unless the product overflows."""
    with np.errstate(over="ignore"):
        totals = np.log((1 + columns).prod(0))
    if (huge := np.isinf(totals)).any():
        totals[huge] = np.log1p(columns[:, huge]).sum(0)
    return totals / len(columns)


def _two_largest(sizes: Floats) -> tuple[Floats, Floats]:
    largest = sizes.max(0)
    smaller = sizes < largest
    alone = smaller.sum(0, dtype=np.int16) == max(len(sizes) - 1, 1)
    return largest, np.where(alone, (sizes * smaller).max(0), largest)


def _length(columns: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->j", columns, columns))


LEARNERS = (
    Learner("fusion", ItemViews.fit, needs_sources=True, effort=QUICK),
    Learner("fusion", FeatureViews.fit, ScoreTable),
)
