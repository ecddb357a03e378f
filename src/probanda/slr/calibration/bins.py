"""Scores gathered into a few hundred bins, so that fitting costs the same for any number."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from probanda.arrays import Floats, Ints
from probanda.stats.ranked import Ranked


@dataclass(frozen=True)
class Bins:
    """Each bin's upper edge and mean score, and each class's share in it.

    The edges are quantiles of both classes, evenly spaced on the normal scale, so the tails,
    where strong LRs come from, are resolved to single scores.
    """

    edges: Floats
    x: Floats
    same: Floats
    different: Floats
    support: tuple[float, float]

    @classmethod
    def of(cls, same: Ranked, different: Ranked) -> Self:
        levels = np.concatenate([[0], scipy.special.ndtr(np.linspace(-5, 5, 161)), [1]])
        ends = same.values[-1], different.values[-1]
        edges = np.unique(np.concatenate([same.quantile(levels), different.quantile(levels), ends]))
        shares, sums = [], np.zeros(len(edges))
        for sample in same, different:
            stops = np.concatenate([[0], np.searchsorted(sample.values, edges, "right")])
            shares.append(np.diff(sample.first(stops)) / sample.total)
            filled = np.diff(stops) > 0
            values = sample.values if sample.weights is None else sample.values * sample.weights
            sums[filled] += np.add.reduceat(values, stops[:-1][filled]) / sample.total
        floors = lower_ends(edges)
        x = np.clip(sums / (shares[0] + shares[1]), floors, edges)
        return cls(edges, x, shares[0], shares[1], (same.total, different.total))

    @property
    def mass(self) -> Floats:
        return (self.same + self.different) / 2

    def index(self, scores: Floats) -> Ints:
        return np.searchsorted(self.edges[:-1], scores).astype(np.int16)

    def quantiles(self, shares: Floats, levels: list[float]) -> Floats:
        return self.x[np.searchsorted(np.cumsum(shares)[:-1], np.array(levels) - 1e-9)]


def lower_ends(edges: Floats) -> Floats:
    return np.concatenate([edges[:1], np.nextafter(edges[:-1], np.inf)])
