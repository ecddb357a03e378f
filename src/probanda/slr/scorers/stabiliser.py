"""A rising transform of each feature after which replicates vary alike at every level.

Counts and concentrations usually scatter more where they are large. The transform is learned from
the data, so it finds the logarithm or the square root without depending on units or on zero.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from probanda.arrays import Floats, Ints, scale_of, stretches, thinning
from probanda.slr.data.measurements import Measurements, tamed
from probanda.slr.scorers.logs import Logs

LEVELS = np.linspace(0, 1, 17)
# The width of the window over the ranks, and how many items' weight the overall scatter has in it.
WINDOW, SHRINKAGE = 0.12, 30
MOST_SOURCES = 7000


@dataclass(frozen=True)
class Stabiliser:
    """One row for each feature. After ``logs``, it is straight between knots and beyond them."""

    logs: Logs
    knots: Floats
    values: Floats
    end_slopes: Floats

    @classmethod
    def fit(cls, data: Measurements) -> Self:
        logs = Logs.fit(data)
        data = Measurements(logs(data.values), data.source)
        scale = scale_of(data.values)
        scatter = abs(data.residuals) / scale
        replicated = np.repeat(data.counts > 1, data.counts)
        scatter[replicated] = tamed(scatter[replicated])
        kept = np.flatnonzero(data.counts > 1)
        kept = kept[thinning(len(kept), MOST_SOURCES)]
        counts = data.counts[kept]
        totals = (
            np.add.reduceat(scatter, data.starts)[kept] * np.sqrt(counts / (counts - 1))[:, None]
        )
        knots = np.quantile(data.values, LEVELS, axis=0).T
        # Rounding keeps equal levels equal, whatever their units.
        levels = (data.means[kept] / scale).round(9)
        middles = ((knots[:, 1:] + knots[:, :-1]) / 2 / scale[:, None]).round(9)
        local = [
            _local_scatter(*each, counts) for each in zip(levels.T, totals.T, middles, strict=True)
        ]
        slopes = 1 / (np.maximum(local, 1e-4) * scale[:, None])
        rises = np.diff(knots) * slopes
        return cls(
            logs, knots, np.pad(np.cumsum(rises, axis=1), ((0, 0), (1, 0))), slopes[:, [0, -1]]
        )

    def __call__(self, items: Floats) -> Floats:
        items = self.logs(items)
        knots, values, slopes = self._lines
        line = stretches(self.knots, items)
        return values.take(line) + (items - knots.take(line)) * slopes.take(line)

    @cached_property
    def _lines(self) -> tuple[Floats, Floats, Floats]:
        """A point and the slope of each straight piece. Nothing falls between equal knots."""
        runs = np.diff(self.knots)
        slopes = np.diff(self.values) / np.where(runs > 0, runs, 1)
        knots, values = (np.hstack([each[:, :1], each]) for each in (self.knots, self.values))
        return knots, values, np.hstack([self.end_slopes[:, :1], slopes, self.end_slopes[:, 1:]])

    def undo(self, stable: Floats) -> Floats:
        inverse = Stabiliser(
            Logs(0 * self.logs.units), self.values, self.knots, 1 / self.end_slopes
        )
        return self.logs.undo(inverse(stable))


def _local_scatter(levels: Floats, totals: Floats, places: Floats, counts: Ints) -> Floats:
    """The mean scatter of items near each place, from each source's level and total scatter."""
    order = np.argsort(levels)
    levels, totals, counts = levels[order], totals[order], counts[order]
    below = np.append(0, counts.cumsum()) / counts.sum()
    rank, centre = (
        (below[levels.searchsorted(each)] + below[levels.searchsorted(each, "right")]) / 2
        for each in (levels, places)
    )
    weight = np.exp(-(((rank - centre[:, None]) / WINDOW) ** 2) / 2)
    overall = totals.sum() / counts.sum()
    return (weight @ totals + SHRINKAGE * overall) / (weight @ counts + SHRINKAGE)
