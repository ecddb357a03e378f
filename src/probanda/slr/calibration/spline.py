"""The regressions behind the logistic and spline calibrators, and their sampling error.

In the spline, the log LR is a line in the score plus a smooth curve in the score's rank. The
curve's prior shrinks it away on little data, while its uncertainty stays in the interval.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from probanda.arrays import LN10, Floats
from probanda.slr.calibration.bins import Bins
from probanda.stats.estimate import jackknife_variance, t_quantile
from probanda.stats.logistic import fit_logistic, information

KNOTS = 25
# Prior standard deviations, in natural log odds, of the level and of the line's slope.
LINE_PRIOR = np.array([20.0, 12.0])
# The same for the curve: a bend in the score, a trend and a bend in its rank, and the first wave.
CURVE_PRIOR, WAVE_PRIOR = np.array([0.3, 2.5, 1.0]), 1.5


@dataclass(frozen=True)
class Regression:
    bins: Bins
    design: Floats
    precision: Floats
    coefficients: Floats

    @classmethod
    def line(cls, bins: Bins) -> Self:
        centre, spread = _scale(bins)
        design = np.column_stack([np.ones(len(bins.x)), (bins.x - centre) / spread])
        return cls._fit(bins, design, LINE_PRIOR)

    @classmethod
    def spline(cls, bins: Bins, freedom: float = 1.0) -> Self:
        centre, spread = _scale(bins)
        # Straight over the bulk of the scores, and logarithmic for outliers.
        line = 4 * np.arcsinh((bins.x - centre) / spread / 4)
        rank = _rank(bins)
        waves = np.arange(1, min(5 + 1.5 * _size(bins) ** 0.25, 24))
        bends = [line**2, 2 * rank - 1, (2 * rank - 1) ** 2, np.cos(np.pi * rank[:, None] * waves)]
        design = np.column_stack([np.ones(len(line)), line, *bends])
        curve_prior = np.concatenate([CURVE_PRIOR, WAVE_PRIOR / waves**1.5])
        prior = np.concatenate([LINE_PRIOR, freedom * curve_prior])
        return cls._fit(bins, design, prior)

    @classmethod
    def _fit(cls, bins: Bins, design: Floats, prior: Floats) -> Self:
        size = _size(bins)
        fit = fit_logistic(design, size * bins.same, size * bins.different, prior**-2)
        return cls(bins, design, prior**-2, fit[0])

    @property
    def log10_lr(self) -> Floats:
        return self.design @ self.coefficients / LN10

    def margin(self, left_out: tuple[Floats, Floats] | None, units: int) -> Floats:
        """Half the width of the 95% interval at each bin, in log10.

        The variance is the larger of the model's own, which holds up under perfect separation,
        and that of the jackknife over sources, which holds up when pairs are dependent. Both get
        the variance that the prior leaves unresolved.
        """
        bins, design, size = self.bins, self.design, _size(self.bins)
        p = scipy.special.expit(design @ self.coefficients)
        curvature = 2 * size * bins.mass * p * (1 - p)
        reach = design @ np.linalg.inv(information(design, curvature[None], self.precision)[0])
        noise = curvature * size * ((1 - p) / bins.support[0] + p / bins.support[1])
        variance = ((reach @ information(design, noise[None], 0 * self.precision)[0]) * reach).sum(
            1
        )
        if left_out is not None and len(left_out[0]) > 1:
            same, different = (size * shares for shares in left_out)
            refits = fit_logistic(design, same, different, self.precision, self.coefficients)
            variance = np.maximum(variance, jackknife_variance(refits @ design.T))
        return t_quantile(units - 1) * np.sqrt(variance + reach**2 @ self.precision) / LN10


def _size(bins: Bins) -> float:
    """The size of the balanced sample that would hold as much information."""
    return 2 / (1 / bins.support[0] + 1 / bins.support[1])


def _scale(bins: Bins) -> tuple[float, float]:
    """A centre and a unit for the scores that outliers do not move."""
    low, centre, high = bins.quantiles(bins.mass, [0.16, 0.5, 0.84])
    spread = (high - low) / 2 or float(bins.mass @ abs(bins.x - centre)) or 1.0
    return centre, spread


def _rank(bins: Bins) -> Floats:
    """A smooth rank from 0 to 1 that spreads out the tails of both classes."""
    if len(bins.x) == 1:
        return np.array([0.5])
    probits = np.zeros(len(bins.x))
    for shares, count in zip((bins.same, bins.different), bins.support, strict=True):
        below = np.cumsum(shares) - shares / 2
        probits += scipy.special.ndtri((below * count + 0.5) / (count + 1))
    steps = np.linspace(0, 1, KNOTS)
    knots = np.interp(probits[0] + steps * (probits[-1] - probits[0]), probits, bins.x)
    return np.interp(bins.x, knots, steps)
