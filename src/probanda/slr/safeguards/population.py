"""How far an item lies from the sources that a system was built on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from probanda.arrays import (
    Bools,
    Floats,
    Ints,
    blocks,
    bounded,
    scale_of,
    squared_distances,
    thinning,
)
from probanda.slr.data.measurements import Measurements

MOST_LANDMARKS, MOST_PROBES = 1000, 2000
# No item within this many population standard deviations of a source counts as far.
LEAST_REACH = 3.0
# The share of items past the edge, at one end of each feature, and of all features together.
TAIL, ALL_TAILS = 0.01, 0.1
# Within so many standard deviations of the mean, a value is ordinary even if few sources show it.
USUAL = 2.75


@dataclass(frozen=True)
class Edge:
    """Few items lie further than ``distance`` from every source, or outside ``low`` to ``high``."""

    distance: float
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Population:
    """Source means in whitened coordinates.

    An item beyond ``reach`` of them all is atypical. Few items lie beyond ``edge``, so rarity earns
    no credit past it; it is None in a model that was made without that rule.
    """

    origin: Floats
    axes: Floats
    landmarks: Floats
    reach: float
    edge: Edge | None

    @classmethod
    def fit(cls, data: Measurements) -> Self:
        """The reach is twice the furthest that an item lies from any other source."""
        origin, scale = data.values.mean(0), scale_of(data.values)
        standard = (data.values - origin) / scale
        spread, axes = np.linalg.eigh(standard.T @ standard / len(standard))
        # Few sources span few directions. Without shrinkage a new one would seem far from them all.
        weight = len(scale) / (len(scale) + len(data.starts))
        spread = np.maximum((1 - weight) * spread + weight, 0.05)
        axes = axes / np.sqrt(spread) / scale[:, None]
        kept = thinning(len(data.starts), MOST_LANDMARKS)
        landmarks = (data.means[kept] - origin) @ axes
        rows = thinning(len(data.values), MOST_PROBES)
        gaps = squared_distances((data.values[rows] - origin) @ axes, landmarks)
        gaps[data.source[rows, None] == data.sources[kept]] = np.inf
        nearest = np.sqrt(gaps.min(1))
        tail = min(TAIL, ALL_TAILS / len(scale))
        low, high = np.quantile(data.values, [tail, 1 - tail], axis=0)
        low, high = (
            np.minimum(low, origin - USUAL * scale),
            np.maximum(high, origin + USUAL * scale),
        )
        edge = Edge(float(np.quantile(nearest, 1 - 2 * TAIL)), low, high)
        # One wild item in the population must not stretch the reach without bound.
        reach = max(2 * min(float(nearest.max()), 3 * edge.distance), LEAST_REACH)
        return cls(origin, axes, landmarks, float(reach), edge)

    def locate(self, items: Floats) -> tuple[Floats, Ints]:
        """Each item's distance to its nearest source, and which landmark that is."""
        points = bounded(items - self.origin) @ self.axes
        distance, nearest = np.empty(len(points)), np.empty(len(points), int)
        for rows in blocks(len(points), 256):
            gaps = squared_distances(points[rows], self.landmarks)
            nearest[rows] = gaps.argmin(1)
            distance[rows] = np.sqrt(gaps.min(1))
        return distance, nearest

    def past_edge(self, items: Floats, distance: Floats) -> Floats:
        """For each item and feature, the share of the way to the centre that it is to be moved.

        A value past its feature's edge soon goes all the way. An item remote from every source
        goes back only to the edge: further, and a rarer item would end up the more common one.
        """
        if self.edge is None:
            return np.zeros(items.shape)
        beyond = np.maximum(self.edge.low - items, items - self.edge.high) / self.deviations
        remote = 1 - max(self.edge.distance, 1) / np.maximum(distance, 1)
        return np.maximum(remote[:, None], 2 * beyond).clip(0, 1)

    def culprits(self, items: Floats, nearest: Ints) -> Bools:
        """The features that do most to set each item apart from its nearest source."""
        sources = self.origin + self.landmarks[nearest] @ self.inverse
        apart = abs(items - sources) / self.deviations
        return apart >= apart.max(1, keepdims=True) / 2

    @cached_property
    def inverse(self) -> Floats:
        return np.linalg.inv(self.axes)

    @property
    def deviations(self) -> Floats:
        """About the population's standard deviation in each feature."""
        return np.linalg.norm(self.inverse, axis=0)
