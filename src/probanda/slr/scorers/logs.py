"""Logarithms for the features that vary by factors, as concentrations do."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from probanda.arrays import Floats
from probanda.slr.data.measurements import Measurements, rounding_steps


@dataclass(frozen=True)
class Logs:
    """arcsinh(x / unit), which is a logarithm that is safe at 0. A unit of 0 leaves x as it is.

    Without it, a value a thousand times too small would lie close to the smallest ones seen.
    """

    units: Floats

    @classmethod
    def fit(cls, data: Measurements) -> Self:
        """For positive features whose scatter is likelier on the log scale than on their own."""
        positive = (data.values > 0).all(0)
        # Where zeros are common, a feature without any has them too in the next item.
        positive &= (data.values == 0).any(0).mean() < 0.25
        raw = np.where(positive, data.values, 1.0)
        logged = np.log(raw)

        def scatter(values: Floats) -> Floats:
            residuals = Measurements(values, data.source).residuals
            # Without replicates, the spread of the sources has to tell.
            told = residuals if len(data.replicated) > 2 else values - np.median(values, axis=0)
            return abs(told).mean(0)

        likelier = scatter(logged) * np.exp(logged.mean(0)) < 0.98 * scatter(raw)
        return cls(np.where(likelier, np.minimum(rounding_steps(raw), raw.min(0)), 0.0))

    def __call__(self, items: Floats) -> Floats:
        if not (chosen := self.units > 0).any():
            return items
        return np.where(chosen, np.arcsinh(items / np.where(chosen, self.units, 1)), items)

    def undo(self, items: Floats) -> Floats:
        chosen = self.units > 0
        return np.where(
            chosen, np.sinh(np.where(chosen, items, 0).clip(-700, 700)) * self.units, items
        )
