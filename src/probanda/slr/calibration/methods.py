"""The four ways from binned scores to a rising curve of log10 LR."""

from collections.abc import Callable

import numpy as np
import scipy

from probanda.arrays import Floats
from probanda.slr.calibration.bins import Bins
from probanda.slr.calibration.spline import Regression
from probanda.stats.pav import Pav

# Scores, and the log10 LR at each; the curve is straight between them.
Curve = tuple[Floats, Floats]


def spline(bins: Bins) -> Curve:
    return bins.x, rising(Regression.spline(bins).log10_lr, bins.mass)


def rising(values: Floats, weights: Floats) -> Floats:
    """The nearest curve that never falls."""
    if (np.diff(values) >= 0).all():
        return values
    return scipy.optimize.isotonic_regression(values, weights=weights).x


def logistic(bins: Bins) -> Curve:
    ends = [0, -1] if len(bins.x) > 1 else [0]
    values = Regression.line(bins).log10_lr[ends]
    return bins.x[ends], values if values[0] <= values[-1] else 0 * values


def isotonic(bins: Bins) -> Curve:
    return bins.x, _pooled_ratio(bins, bins.same, bins.different)


def kde(bins: Bins) -> Curve:
    """Gaussian kernels with Silverman's bandwidth, integrated over each bin.

    Integrating keeps constant and discrete scores sound: no spread means no smoothing.
    """
    borders = (bins.x[1:] + bins.x[:-1]) / 2
    smoothed = []
    for shares, count in zip((bins.same, bins.different), bins.support, strict=True):
        held = shares > 0
        x, weights = bins.x[held], shares[held]
        offsets = (x - x[0]) / (np.ptp(x) or 1)
        deviation = np.ptp(x) * np.sqrt(weights @ (offsets - weights @ offsets) ** 2)
        quartile_range = np.ptp(bins.quantiles(shares, [0.25, 0.75]))
        bandwidth = 0.9 * min(deviation, quartile_range / 1.349) * count**-0.2
        if bandwidth > 0:
            below = scipy.special.ndtr((borders[:, None] - x) / bandwidth) @ weights
            shares = np.maximum(np.diff(below, prepend=0, append=1), 0)
        smoothed.append(shares)
    return bins.x, _pooled_ratio(bins, *smoothed)


def _pooled_ratio(bins: Bins, same: Floats, different: Floats) -> Floats:
    """The log10 ratio of the shares, pooled until it rises, and finite where a share is 0."""
    pav = Pav.of_shares(bins.x, same, different)
    ratio = np.clip(pav.log10_lr, -np.log10(bins.support[0] + 1), np.log10(bins.support[1] + 1))
    # Equal ratios must be equal to the last bit, or the limits would tell them apart.
    return ratio.round(9)[np.searchsorted(pav.highest, bins.x)]


CALIBRATORS: dict[str, Callable[[Bins], Curve]] = {
    "spline": spline,
    "logistic": logistic,
    "kde": kde,
    "isotonic": isotonic,
}
