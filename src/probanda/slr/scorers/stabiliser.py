"""A rising transform of each feature after which replicates vary alike at every level.

Counts and concentrations usually scatter more where they are large. The transform is learned from
the data, so it finds the logarithm or the square root without depending on units or on zero.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from probanda.arrays import Floats, scale_of, thinning
from probanda.slr.data.measurements import Measurements, tamed
from probanda.slr.scorers.logs import Logs

LEVELS = np.linspace(0, 1, 17)
# The width of the window over the ranks, and how many items' weight the overall scatter has in it.
WINDOW, SHRINKAGE = 0.12, 30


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
        counts = np.repeat(data.counts, data.counts)
        rows = np.flatnonzero(counts > 1)
        rows = rows[thinning(len(rows), 20_000)]
        # Rounding keeps equal levels equal, whatever their units.
        level = (np.repeat(data.means, data.counts, axis=0)[rows] / scale).round(9)
        scatter = tamed(abs(data.residuals[rows]) / scale) * np.sqrt(
            1 + 1 / (counts[rows, None] - 1)
        )
        knots = np.quantile(data.values, LEVELS, axis=0).T
        middles = ((knots[:, 1:] + knots[:, :-1]) / 2 / scale[:, None]).round(9)
        slopes = np.empty(middles.shape)
        for feature, (x, deviation) in enumerate(zip(level.T, scatter.T, strict=True)):
            ordered = np.sort(x)
            rank, centre = (
                (np.searchsorted(ordered, v) + np.searchsorted(ordered, v, "right")) / (2 * len(x))
                for v in (x, middles[feature])
            )
            weight = np.exp(-(((rank - centre[:, None]) / WINDOW) ** 2) / 2)
            local = (weight @ deviation + SHRINKAGE * deviation.mean()) / (
                weight.sum(1) + SHRINKAGE
            )
            slopes[feature] = 1 / (np.maximum(local, 1e-4) * scale[feature])
        rises = np.diff(knots) * slopes
        return cls(
            logs, knots, np.pad(np.cumsum(rises, axis=1), ((0, 0), (1, 0))), slopes[:, [0, -1]]
        )

    def __call__(self, items: Floats) -> Floats:
        items = self.logs(items)
        columns = zip(items.T, self.knots, self.values, strict=True)
        inside = np.column_stack([np.interp(*column) for column in columns])
        below, above = (
            np.minimum(items - self.knots[:, 0], 0),
            np.maximum(items - self.knots[:, -1], 0),
        )
        return inside + below * self.end_slopes[:, 0] + above * self.end_slopes[:, 1]

    def undo(self, stable: Floats) -> Floats:
        inverse = Stabiliser(
            Logs(0 * self.logs.units), self.values, self.knots, 1 / self.end_slopes
        )
        return self.logs.undo(inverse(stable))
