"""How far apart two items are in a single feature, against what one source's items show."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from probanda.arrays import Floats, bounded
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.scorers.stabiliser import Stabiliser
from probanda.stats.estimate import t_quantile

# Support starts to fade at the difference that this share of same-source pairs exceed, and is gone
# at this many times that.
FADING, GROSS = 0.01, 1.5
# That difference is at most this many times the one that 90% stay within. Among few sources it
# would otherwise be set by a single mistyped or mislabelled item.
LONGEST_TAIL = 3
# Means of replicates differ less, but not by much less if the replicates share an error.
LEAST_NOISE = 0.75
# Within-source deviations that are gross at any level, however the scatter grows with it.
ALWAYS_GROSS = 40


@dataclass(frozen=True)
class Gaps:
    """A difference is *gross* at ``stable`` after the stabiliser, or at ``raw`` before it.

    That is half as much again as 99% of same-source pairs stay within, in all features of a kind.
    ``exceeded`` is the share of same-source pairs that had a gross difference all the same.
    """

    stabiliser: Stabiliser
    stable: Floats
    raw: Floats
    exceeded: float

    @classmethod
    def fit(cls, data: Measurements, apart: int) -> Self:
        """The last ``apart`` features are of another kind, and get a bound of their own."""
        stabiliser = Stabiliser.fit(data)
        stable = Measurements(stabiliser(data.values), data.source)
        deviations = stable.deviations(robust=True)
        pairs, weights = data.neighbours()
        differences = abs(stable.values[pairs.left] - stable.values[pairs.right]) / deviations
        kinds = np.split(differences, [-apart] if apart else [], axis=1)
        gross = np.concatenate([_gross(kind, weights, data.degrees) for kind in kinds])
        raw = np.maximum(ALWAYS_GROSS, gross) * data.deviations()
        sizes = cls(stabiliser, gross * deviations, raw, 0.0).sizes(pairs).max(1)
        return cls(stabiliser, gross * deviations, raw, float(np.average(sizes > 1, None, weights)))

    def allowing(self, items: Floats) -> Self:
        """Widened for a source whose items scatter more than most."""
        stable, raw = (
            3 * np.ptp(np.quantile(each, [0.2, 0.8], axis=0), axis=0)
            for each in (self.stabiliser(items), items)
        )
        return replace(self, stable=np.maximum(self.stable, stable), raw=np.maximum(self.raw, raw))

    def sizes(self, pairs: ItemPairs) -> Floats:
        """The difference of each pair in each feature, where 1 is gross."""
        x, y = bounded(pairs.x), bounded(pairs.y)
        stable = self.stabiliser(x)[pairs.left] - self.stabiliser(y)[pairs.right]
        raw = x[pairs.left] - y[pairs.right]
        noise = max(pairs.noise / np.sqrt(2), LEAST_NOISE)
        return np.maximum(abs(stable) / (noise * self.stable), abs(raw) / self.raw)


def _gross(differences: Floats, weights: Floats, degrees: int) -> Floats:
    """The one bound of all these features, in deviations."""
    features = differences.shape[1]
    most, usual = np.quantile(
        differences.max(1), [0.9, 1 - FADING], weights=weights, method="inverted_cdf"
    )
    # The 99% bound under normal scatter, which few replicates are too few to show.
    normal = np.sqrt(2) * t_quantile(degrees, FADING / 2 / features)
    return np.full(features, GROSS * max(min(usual, LONGEST_TAIL * most), normal))


def ceiling(size: Floats, limits: tuple[float, float]) -> Floats:
    """The highest log10 LR that a difference allows.

    It falls from the upper limit, through 0 at a gross difference, to the lower limit at 16 times
    one. That last fall is slow, as a source's items do now and then differ in one value.
    """
    excess = np.log(np.clip(size, 1 / GROSS, 16))
    fading, falling = -excess / np.log(GROSS), excess / np.log(16)
    return np.where(
        size <= 1 / GROSS, np.inf, np.where(size < 1, fading * limits[1], falling * limits[0])
    )
