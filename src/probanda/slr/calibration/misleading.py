"""How often comparisons whose truth is known gave strong LRs on the wrong side of 1."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from probanda.arrays import Floats, Ints
from probanda.slr.calibration.bins import Bins, lower_ends
from probanda.stats.estimate import upper_bound

Basis = Literal["calibration data", "validation"]


@dataclass(frozen=True)
class MisleadingRates:
    """Tabulated over bins, whose ``highest`` and ``lowest`` log10 LRs both ascend.

    ``tails`` has the share of different-source comparisons from each bin up, then of same-source
    ones below each bin, in its first row; and their 95% upper bounds in its second.
    """

    basis: Basis
    highest: Floats
    lowest: Floats
    tails: Floats

    @classmethod
    def of(
        cls,
        basis: Basis,
        bins: Bins,
        to_lr: Callable[[Floats], Floats],
        independent: tuple[int, int],
        excluded: float = 0.0,
    ) -> Self:
        """``excluded`` is a share of same-source pairs that may get any LR below 1 besides."""
        above = np.append(np.cumsum(bins.different[::-1])[::-1], 0)
        below = np.append(0, np.cumsum(bins.same)) + excluded
        rates = np.minimum(np.concatenate([above, below]), 1)
        trials = np.repeat(independent[::-1], len(below))
        tails = np.stack([rates, upper_bound(rates * trials, trials)])
        return cls(basis, to_lr(bins.edges), to_lr(lower_ends(bins.edges)), tails)

    def __call__(self, log10_lr: Floats) -> Floats:
        """How often the other proposition gave an LR this strong, and a 95% upper bound.

        A bin counts whole if anything in it may have reached the LR.
        """
        index = np.where(
            log10_lr > 0,
            np.searchsorted(self.highest, log10_lr - 1e-9),
            len(self.highest) + 1 + np.searchsorted(self.lowest, log10_lr + 1e-9),
        )
        return self.tails[:, index]


def chance_among(comparisons: int | Ints, rate: Floats, upper: Floats) -> Floats:
    """The chance of at least one such LR among that many comparisons, and a bound on it.

    The chance takes the comparisons as independent; the bound holds however they depend.
    """
    return np.stack([1 - (1 - rate) ** comparisons, np.minimum(comparisons * upper, 1)])
