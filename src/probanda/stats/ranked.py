"""One class's values in sorted order, with optional weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from probanda.arrays import Floats, Ints, vector


def both(same: ArrayLike, different: ArrayLike) -> tuple[Floats, Floats]:
    """Check the two arrays of log10 LRs that every metric takes."""
    return (
        vector(same, "same-source log10 LRs", allow_infinite=True),
        vector(different, "different-source log10 LRs", allow_infinite=True),
    )


@dataclass(frozen=True)
class Ranked:
    values: Floats
    weights: Floats | None = None

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> Self:
        if weights is None:
            return cls(np.sort(values))
        if weights.min() == weights.max() == 1:
            return cls(np.sort(values))
        order = np.argsort(values)
        return cls(values[order], weights[order])

    @classmethod
    def pair(cls, same: ArrayLike, different: ArrayLike) -> tuple[Self, Self]:
        a, b = both(same, different)
        return cls.of(a), cls.of(b)

    @cached_property
    def _cumulative(self) -> Floats:
        assert self.weights is not None
        return np.concatenate([[0.0], np.cumsum(self.weights)])

    @property
    def total(self) -> float:
        return float(len(self.values) if self.weights is None else self._cumulative[-1])

    def first(self, count: Ints) -> Floats:
        """The weight of the ``count`` lowest values."""
        return count.astype(np.float64) if self.weights is None else self._cumulative[count]

    def below(self, threshold: ArrayLike, side: Literal["left", "right"] = "left") -> Floats:
        """The weight below each threshold; ``side="right"`` includes values equal to it."""
        return self.first(np.searchsorted(self.values, np.asarray(threshold), side))

    def quantile(self, levels: ArrayLike) -> Floats:
        """The lowest values at or below which each share of the weight lies."""
        # The nudge keeps rounding in the summed weights from changing the choice.
        wanted = np.asarray(levels) * self.total * (1 - 1e-9)
        index = wanted if self.weights is None else np.searchsorted(self._cumulative[1:], wanted)
        return self.values[np.minimum(index, len(self.values) - 1).astype(np.intp)]

    def mirrored(self) -> Ranked:
        return Ranked(-self.values[::-1], None if self.weights is None else self.weights[::-1])
