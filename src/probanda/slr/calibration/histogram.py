"""The two distributions of a calibration's scores, in bars of equal width."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from probanda.arrays import Floats

BARS = 40


@dataclass(frozen=True)
class Histogram:
    """Each class's share between ``edges``, which ascend in the score's own units."""

    edges: Floats
    same: Floats
    different: Floats

    @classmethod
    def of(cls, tops: Floats, means: Floats, shares: Floats, direction: int) -> Self:
        """Each stored bin is spread evenly about its mean, so that tied scores stay a spike."""
        bottoms = np.maximum(2 * means - tops, np.append(-np.inf, tops[:-1]))
        low, high = bulk(tops, shares)
        margin = (high - low) / BARS / 2
        edges = np.linspace(low - margin, high + margin, BARS + 2)
        knots = np.column_stack([bottoms, tops]).ravel()
        same, different = (
            np.diff(np.interp(edges, knots, np.repeat(np.append(0, np.cumsum(each)), 2)[1:-1]))
            for each in shares
        )
        return cls((direction * edges)[::direction], same[::direction], different[::direction])


def bulk(tops: Floats, shares: Floats) -> tuple[float, float]:
    """The range that holds 99% of each class, unless one's long tail would squash the other."""
    below = np.cumsum(shares, axis=1)
    low, lower, upper, high = (
        tops[(below >= level).argmax(1)] for level in (0.005, 0.25, 0.75, 0.995)
    )
    reach = 4 * (high - low).min() or np.inf
    start = float(max(low.min(), min(low.max() - reach, upper.min())))
    end = float(min(high.max(), max(high.min() + reach, lower.max())))
    return (start, end) if end > start else (start - 1, end + 1)
