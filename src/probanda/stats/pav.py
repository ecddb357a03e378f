"""Measures built on the best monotone recalibration (pool adjacent violators, PAV)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from probanda.arrays import Floats, Ints
from probanda.stats.cost import weighted_cllr
from probanda.stats.ranked import Ranked

STRIDE = 16


@dataclass(frozen=True)
class Pav:
    """Runs of values that PAV gives one LR, in ascending order, with each class's share."""

    lowest: Floats
    highest: Floats
    same: Floats
    different: Floats

    @classmethod
    def of(cls, same: Ranked, different: Ranked) -> Self:
        # The runs are the sides of the ROC's convex hull. Find the hull of every few same-source
        # values first, then look only into the stretches that could reach outside it.
        a, b = same.values, different.values
        coarse = np.arange(0, len(a), STRIDE)
        in_a, in_b, cuts = _hull(same, different, coarse)
        ups, downs = same.first(in_a), different.first(in_b)
        reaches = (ups[1:-1] < np.interp(downs[2:], downs[cuts], ups[cuts])) & (
            in_b[2:] > in_b[1:-1]
        )
        fine = (coarse[reaches, None] + np.arange(1, STRIDE)).ravel()
        starts = np.sort(np.concatenate([in_a[cuts[1:-1]], [0], coarse[reaches], fine]))
        in_a, in_b, cuts = _hull(same, different, starts[starts < len(a)])
        in_a, in_b = in_a[cuts], in_b[cuts]
        has_a, has_b = np.diff(in_a) > 0, np.diff(in_b) > 0
        return cls(
            np.minimum(
                np.where(has_a, a.take(in_a[:-1], mode="clip"), np.inf),
                np.where(has_b, b.take(in_b[:-1], mode="clip"), np.inf),
            ),
            np.maximum(
                np.where(has_a, a[in_a[1:] - 1], -np.inf), np.where(has_b, b[in_b[1:] - 1], -np.inf)
            ),
            np.diff(same.first(in_a)) / same.total,
            np.diff(different.first(in_b)) / different.total,
        )

    @classmethod
    def of_shares(cls, x: Floats, same: Floats, different: Floats) -> Self:
        """From each class's share at the ascending values ``x``."""
        cuts = pool(same, different)
        return cls(
            lowest=x[cuts[:-1]],
            highest=x[cuts[1:] - 1],
            same=np.add.reduceat(same, cuts[:-1]),
            different=np.add.reduceat(different, cuts[:-1]),
        )

    @property
    def log10_lr(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log10(self.same) - np.log10(self.different)

    @property
    def cllr(self) -> float:
        return weighted_cllr(self.log10_lr, self.same, self.log10_lr, self.different)

    @property
    def errors(self) -> tuple[Floats, Floats]:
        """The miss rate and the false-alarm rate at each corner of the ROC's convex hull."""
        misses = np.concatenate([[0], np.cumsum(self.same)])
        return misses, np.concatenate([np.cumsum(self.different[::-1])[::-1], [0]])

    @property
    def eer(self) -> float:
        misses, false_alarms = self.errors
        return float(np.interp(0, misses - false_alarms, misses))

    @property
    def deviation(self) -> float:
        lr = self.log10_lr
        x = np.column_stack([self.lowest, self.highest]).ravel()
        gap = np.repeat(lr, 2)
        finite = np.isfinite(gap)
        if np.isinf(x[finite]).any():
            return float("inf")
        x, gap = x[finite], gap[finite] - x[finite]
        if not len(x):
            return float("nan")
        if x[0] == x[-1]:
            return float(abs(gap[0]))
        left, right = np.abs(gap[:-1]), np.abs(gap[1:])
        crosses = gap[:-1] * gap[1:] < 0
        triangles = (left**2 + right**2) / np.maximum(left + right, 1e-300)
        height = np.where(crosses, triangles, left + right) / 2
        return float(height @ np.diff(x) / (x[-1] - x[0]))


def _hull(same: Ranked, different: Ranked, starts: Ints) -> tuple[Ints, Ints, Ints]:
    """Cut both classes just below the same-source values at ``starts``, and pool the cells."""
    in_a = np.concatenate([[0], starts, [len(same.values)]])
    below = np.searchsorted(different.values, same.values[starts])
    in_b = np.concatenate([[0], below, [len(different.values)]])
    ups, downs = np.diff(same.first(in_a)), np.diff(different.first(in_b))
    return in_a, in_b, pool(ups / same.total, downs / different.total)


def pool(same: Floats, different: Floats) -> np.ndarray:
    """Boundaries of the runs of cells whose pooled same/different ratio ascends."""
    mass = same + different
    held = np.flatnonzero(mass > 0)
    fit = scipy.optimize.isotonic_regression(same[held] / mass[held], weights=mass[held])
    return np.concatenate([[0], held[fit.blocks[1:-1]], [len(mass)]])


def cllr_min(same: ArrayLike, different: ArrayLike) -> float:
    """The Cllr that the best monotone recalibration would reach. Tied values share an LR.

    Parameters
    ----------
    same
        The log10 LRs of same-source comparisons.
    different
        The log10 LRs of different-source comparisons.

    References
    ----------
    Brümmer and du Preez (2006), "Application-independent evaluation of speaker detection".

    Examples
    --------
    >>> same, different = [-0.5, 0.5, 1, 1.5, 2], [-2, -1.5, -1, 0, 0.7]
    >>> round(slr.cllr_min(same, different), 3)
    0.4
    """
    return Pav.of(*Ranked.pair(same, different)).cllr


def eer(same: ArrayLike, different: ArrayLike) -> float:
    """The equal error rate, on the convex hull of the ROC curve.

    Parameters
    ----------
    same
        The log10 LRs of same-source comparisons.
    different
        The log10 LRs of different-source comparisons.

    References
    ----------
    Meuwly, Ramos and Haraksim (2017), "A guideline for the validation of likelihood ratio methods
    used for forensic evidence evaluation".

    Examples
    --------
    >>> same, different = [-0.5, 0.5, 1, 1.5, 2], [-2, -1.5, -1, 0, 0.7]
    >>> round(slr.eer(same, different), 3)
    0.2
    """
    return Pav.of(*Ranked.pair(same, different)).eer


def dev_pav(same: ArrayLike, different: ArrayLike) -> float:
    """The mean distance between log10 LRs and their PAV recalibration, where that is finite.

    It is NaN when the classes do not overlap, as such data cannot show calibration.

    Parameters
    ----------
    same
        The log10 LRs of same-source comparisons.
    different
        The log10 LRs of different-source comparisons.

    References
    ----------
    Vergeer, van Schaik and Sjerps (2021).

    Examples
    --------
    >>> same, different = [-0.5, 0.5, 1, 1.5, 2], [-2, -1.5, -1, 0, 0.7]
    >>> round(slr.dev_pav(same, different), 3)
    0.308
    """
    return Pav.of(*Ranked.pair(same, different)).deviation


def auc(same: ArrayLike, different: ArrayLike) -> float:
    """The chance that a same-source value exceeds a different-source one; ties count half.

    Parameters
    ----------
    same
        The log10 LRs of same-source comparisons.
    different
        The log10 LRs of different-source comparisons.

    References
    ----------
    Hanley and McNeil (1982), "The meaning and use of the area under a receiver operating
    characteristic (ROC) curve".

    Examples
    --------
    >>> same, different = [-0.5, 0.5, 1, 1.5, 2], [-2, -1.5, -1, 0, 0.7]
    >>> round(slr.auc(same, different), 3)
    0.88
    """
    return area(*Ranked.pair(same, different))


def area(same: Ranked, different: Ranked) -> float:
    beaten = different.below(same.values) + different.below(same.values, "right")
    return float(np.average(beaten, weights=same.weights) / (2 * different.total))
