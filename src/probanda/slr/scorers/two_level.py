"""The two-level model of Aitken and Lucy (2004): normal within sources, and normal or a mixture
of kernels between them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from probanda.arrays import IN_CACHE, LN10, Floats, blocks, scale_of, thinning
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.scorers.protocol import QUICK, Learner, without_chance

MOST_KERNELS = 700


def whitening(data: Measurements) -> Floats:
    """A matrix that turns the within-source covariance into the identity.

    Directions in which nothing varies, such as the sum of proportions, are left out. The estimate
    is shrunk by one imagined replicate for each feature, with no correlation between features.
    """
    scale = scale_of(data.values)
    residuals = data.residuals / scale
    degrees = data.degrees
    within = residuals.T @ residuals / max(degrees, 1)
    weight = len(within) / (len(within) + degrees)
    within = (1 - weight) * within + weight * np.diag(np.diag(within))
    standard = (data.values - data.values.mean(0)) / scale * (np.ptp(data.values, axis=0) > 0)
    spread, axes = np.linalg.eigh(standard.T @ standard / len(standard))
    varying = axes[:, spread > 1e-10]
    variances, axes = np.linalg.eigh(varying.T @ within @ varying)
    return varying @ axes / np.sqrt(np.maximum(variances, 1e-8)) / scale[:, None]


@dataclass(frozen=True)
class TwoLevel:
    """The log10 LR, in coordinates where items vary by 1 about their source.

    There, sources are spread as a mixture of normals at ``centres``, each with the diagonal
    covariance ``spread``. The normal form has one centre.
    """

    origin: Floats
    axes: Floats
    centres: Floats
    spread: Floats

    def __post_init__(self) -> None:
        if (self.spread <= 0).any():
            raise ValueError("a variance is not positive")

    @classmethod
    def fit(cls, data: Measurements, kernel: bool = True) -> Self:
        origin, white = data.means.mean(0), whitening(data)
        means = (data.means - origin) @ white
        count, features = means.shape
        variances, axes = np.linalg.eigh(means.T @ means / max(count - 1, 1))
        between = variances - np.mean(1 / data.counts)
        # Along a direction in which sources do not differ, the LR is 1.
        axes, between = axes[:, between > 0], between[between > 0]
        if not kernel:
            return cls(origin, white @ axes, np.zeros((1, len(between))), between)
        centres = (means @ axes)[thinning(count, MOST_KERNELS)]
        smoothing = (4 / ((features + 2) * len(centres))) ** (2 / (features + 4))
        return cls(origin, white @ axes, centres, smoothing * between)

    def __call__(self, contrast: ItemPairs) -> Floats:
        k, q = contrast.sizes
        x, y = self.project(contrast.x), self.project(contrast.y)
        apart = self.log_density(x, k)[contrast.left] + self.log_density(y, q)[contrast.right]
        x, y = x[contrast.left], y[contrast.right]
        variance = contrast.noise**2
        alike = -(((x - y) ** 2).sum(1) / variance + x.shape[1] * np.log(variance)) / 2
        return (alike + self.log_density((k * x + q * y) / (k + q), k + q) - apart) / LN10

    def project(self, values: Floats) -> Floats:
        return (values - self.origin) @ self.axes

    def log_density(self, means: Floats, replicates: int) -> Floats:
        """Of a mean of replicates from an unknown source, without the powers of 2π."""
        deviation = np.sqrt(self.spread + 1 / replicates)
        points, centres = means / deviation, self.centres / deviation
        if len(centres) == 1:
            return -((points - centres) ** 2).sum(1) / 2 - np.log(deviation).sum()
        offsets = (centres**2).sum(1) / 2
        values = np.empty(len(points))
        for rows in blocks(len(points), IN_CACHE // len(centres)):
            exponent = points[rows] @ centres.T
            exponent -= offsets
            peak = exponent.max(1)
            exponent -= peak[:, None]
            # Single precision is exact enough here, and several times as fast.
            terms = np.maximum(exponent, -80, dtype=np.float32)
            values[rows] = peak + np.log(np.exp(terms, out=terms).mean(1), dtype=np.float64)
        return values - (points**2).sum(1) / 2 - np.log(deviation).sum()


LEARNERS = (
    Learner("two-level", without_chance(TwoLevel.fit), needs_sources=True, effort=QUICK),
    Learner(
        "two-level-normal",
        without_chance(TwoLevel.fit, kernel=False),
        needs_sources=True,
        effort=QUICK,
    ),
)
