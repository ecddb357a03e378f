"""The values of each feature that a system has any experience of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from probanda.arrays import Bools, Floats, Ints, Texts
from probanda.errors import listing
from probanda.slr.calibration.calibration import Calibration

# The least margin beyond the values seen, in standard deviations.
LEAST_MARGIN = 3.0


@dataclass(frozen=True)
class Ranges:
    low: Floats
    high: Floats

    @classmethod
    def fit(cls, values: Floats, source: Ints) -> Self:
        """The values seen, and a margin for how far a new source may overshoot them.

        That is learned from how far each source overshoots all the others, so the margin is wide
        where sources are few, features many or tails long.
        """
        spread = values.std(0)
        overshoot = np.zeros(source.max() + 1)
        for side in values, -values:
            extreme = source[side.argmax(0)]
            others = np.where(source[:, None] == extreme, side.min(0), side).max(0)
            np.maximum.at(overshoot, extreme, (side.max(0) - others) / np.maximum(spread, 1e-300))
        usual = np.quantile(overshoot[np.unique(source)], 0.99)
        margin = max(LEAST_MARGIN, 2 * usual) * spread
        return cls(values.min(0) - margin, values.max(0) + margin)

    @classmethod
    def of_scores(cls, calibration: Calibration) -> Self:
        """Past the best score seen, by the spread of the same-source scores, or by half the way
        back to the usual different-source one if that is more."""
        worst, best = calibration.span
        usual = calibration.edges[np.searchsorted(np.cumsum(calibration.different), 0.5)]
        low_same = calibration.edges[np.searchsorted(np.cumsum(calibration.same), 0.05)]
        margin = max(best - low_same, (best - usual) / 2)
        ends = np.array([worst - max(margin, best - worst), best + margin])
        low, high = np.sort(calibration.calibrator.direction * ends)
        return cls(np.array([low]), np.array([high]))

    def beyond(self, values: Floats) -> Bools:
        return (values < self.low) | (values > self.high)


@dataclass(frozen=True)
class FlooredRanges(Ranges):
    """For a model that holds only source means: a positive value under ``floor`` is far out too.

    Sparse counts have zeros that no mean shows, so a zero is far out only if most features are.
    """

    floor: Floats

    def beyond(self, values: Floats) -> Bools:
        tiny = (values >= 0) & (values < self.floor)
        mostly = 2 * tiny.sum(1, keepdims=True) > tiny.shape[1]
        return super().beyond(values) | (tiny & ((values > 0) | mostly))


def named(flags: Bools, names: Sequence[str]) -> Texts:
    """For each row, its flagged features as a list in words, or None."""
    texts = np.empty(len(flags), object)
    rows = np.flatnonzero(flags.any(1))
    patterns, index = np.unique(flags[rows], axis=0, return_inverse=True)
    words = [listing(np.array(names)[pattern]) for pattern in patterns]
    texts[rows] = np.array(words, object)[index.ravel()]
    return texts
