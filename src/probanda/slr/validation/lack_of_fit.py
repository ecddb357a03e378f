"""Whether held-out LRs say what the data bear out.

For calibrated LRs, with p = LR/(1 + LR), the same-source mean of 1 − p equals the different-source
mean of p within any band of LRs. Bands are tested with Bonferroni's rule.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from probanda.arrays import LN10, Bools, Floats
from probanda.slr.calibration.bins import Bins
from probanda.stats.estimate import jackknife_variance
from probanda.stats.ranked import Ranked

EDGES = np.array([-np.inf, -2, -1, -0.4, 0, 0.4, 1, 2, np.inf])
# Single bands, and then all the LRs on each side of 1, which finds a steady error.
STARTS, ENDS = np.append(EDGES[:-1], [-np.inf, 0]), np.append(EDGES[1:], [0, np.inf])
TOLERATED_FACTOR = 2


@dataclass(frozen=True)
class LackOfFit:
    """``p_value`` tests for any error in the LRs within the limits; ``worst_band`` is in log10.

    ``p_overstated`` tests only for LRs that are more than twice as strong as they should be, or
    that mislead more strongly than true LRs can.
    """

    p_value: float | None
    calibrated: bool | None
    worst_band: tuple[float, float] | None
    p_overstated: float


def lack_of_fit(
    bins: Bins, left_out: tuple[Floats, Floats], free: tuple[float, float], units: int, e: float
) -> LackOfFit:
    """``free`` is the range within which the LRs were not held at a limit."""
    x = bins.x
    bands = (x[:, None] > STARTS) & (x[:, None] <= ENDS)

    def p_value(z: float, tests: int) -> float:
        return min(float(scipy.special.stdtr(max(units - 1, 1), -z) * tests), 1.0)

    halved = x - np.sign(x) * np.log10(TOLERATED_FACTOR)
    too_strong = _z_scores(bins, left_out, halved, bands) * np.where(ENDS > 0, -1, 1)
    p_overstated = min(p_value(too_strong.max(), int(bands.any(0).sum())), 1 / max(e, 1))

    bands &= ((x > free[0] + 1e-9) & (x < free[1] - 1e-9))[:, None]
    if not bands.any():
        return LackOfFit(None, None, None, p_overstated)
    z = abs(_z_scores(bins, left_out, x, bands))
    p = p_value(float(z.max()), 2 * int(bands.any(0).sum()))
    worst = (float(STARTS[z.argmax()]), float(ENDS[z.argmax()])) if p < 0.05 else None
    return LackOfFit(p, p >= 0.05, worst, p_overstated)


def e_value(same: Ranked, different: Ranked) -> float:
    """½ [mean(LR | different) + mean(1/LR | same)].

    For true LRs its expectation is at most 1 however they depend, so 1/e is a p-value. It catches
    a few wildly overstated LRs, which the bands miss.
    """
    with np.errstate(over="ignore"):
        sides = same.mirrored(), different
        return float(sum(np.average(10**side.values, weights=side.weights) for side in sides) / 2)


def _z_scores(
    bins: Bins, left_out: tuple[Floats, Floats], log10_lr: Floats, bands: Bools
) -> Floats:
    """For each band: above 0 if its LRs are too low, and below 0 if they are too high."""
    p = scipy.special.expit(LN10 * log10_lr)
    gap = (bins.same * (1 - p) - bins.different * p) @ bands
    steps = (1 - p) / bins.support[0], p / bins.support[1]
    # The variance if the LRs were right, or the jackknife's if that is larger.
    variance = (2 * bins.mass * p * (1 - p) * sum(steps)) @ bands
    if len(left_out[0]) > 1:
        replicates = (left_out[0] * (1 - p) - left_out[1] * p) @ bands
        variance = np.maximum(variance, jackknife_variance(replicates))
    # Half of the largest single step guards against sparse bands.
    up, down = ((step[:, None] * bands).max(0) for step in steps)
    excess = np.maximum(abs(gap) - np.where(gap > 0, up, down) / 2, 0)
    return np.sign(gap) * excess / np.sqrt(np.maximum(variance, 1e-300))
