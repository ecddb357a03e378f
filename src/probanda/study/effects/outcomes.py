"""How responses depend on the sum of their examiner's and their item's effects.

``effects`` has the shape (chain, step, unit), with the examiners before the items.
"""

from functools import cache
from typing import Protocol

import numpy as np
import scipy

from probanda.arrays import Bools, Floats, Ints

# The log of the normal distribution function is tabulated to within 1e-7, out to ±REACH.
REACH, PER_UNIT = 16, 1024
CUT_SD = 5.0


class Outcomes(Protocol):
    """``cuts`` are parameters of its own, whose prior is part of the density."""

    @property
    def first_cuts(self) -> Floats: ...

    def log_density(self, effects: Floats, cuts: Floats, /) -> Floats: ...

    def gradient(self, effects: Floats, cuts: Floats, /) -> tuple[Floats, Floats]:
        """It only steers the sampler, so it need not be exact."""


class _Sums:
    """Each row's two effects, added and multiplied by the row's weight."""

    def __init__(self, first: Ints, second: Ints, weight: Floats, size: int, kind: type) -> None:
        columns = np.column_stack([first, second]).ravel().astype(np.int32)
        starts = np.arange(0, len(columns) + 1, 2, dtype=np.int32)
        weights: Floats = np.repeat(weight, 2).astype(kind)
        self._matrix = scipy.sparse.csr_array((weights, columns, starts), (len(first), size))
        self._transposed = self._matrix.T.tocsr()

    def of(self, effects: Floats) -> Floats:
        """A column for each chain."""
        columns = effects.reshape(len(effects), -1).T
        return self._matrix @ np.ascontiguousarray(columns, self._matrix.dtype)

    def back(self, slopes: Floats, like: Floats) -> Floats:
        return (self._transposed @ slopes).T.reshape(like.shape)


@cache
def _tables() -> tuple[Floats, Floats, Floats]:
    values = scipy.special.log_ndtr(np.arange(-REACH * PER_UNIT, REACH * PER_UNIT + 1) / PER_UNIT)
    slopes = np.diff(values)
    # Tiny slopes would be subnormal in single precision, which is slow.
    single = np.where(slopes > 1e-20, slopes, 0).astype(np.float32)
    return values[:-1] - slopes * np.arange(len(slopes)), slopes, single


class Steps:
    """Each row passed one step, or did not, with the chance Φ(examiner's effect + item's)."""

    first_cuts = np.empty(0)

    def __init__(
        self, examiner: Ints, item: Ints, step: Ints, passed: Bools, shape: tuple[int, int]
    ) -> None:
        steps, units = shape
        places = step * units + examiner, step * units + item
        weight = np.where(passed, PER_UNIT, -PER_UNIT) * 1.0
        self._exact = _Sums(*places, weight, steps * units, np.float64)
        self._quick = _Sums(*places, weight, steps * units, np.float32)

    def log_density(self, effects: Floats, _cuts: Floats) -> Floats:
        heights, slopes, _ = _tables()
        places = self._exact.of(effects)
        places += REACH * PER_UNIT
        cells = places.astype(np.intp)
        places *= slopes.take(cells, mode="clip")
        places += heights.take(cells, mode="clip")
        return np.ones(len(places)) @ places

    def gradient(self, effects: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        places = self._quick.of(effects)
        places += REACH * PER_UNIT
        slopes = _tables()[2].take(places.astype(np.intp), mode="clip")
        return self._quick.back(slopes, effects), cuts


def between(low: Floats, high: Floats) -> Floats:
    """The standard normal's mass in an interval, taken on the side where it is accurate."""
    side = np.where(low > 0, -1, 1)
    mass = side * (scipy.special.ndtr(side * high) - scipy.special.ndtr(side * low))
    return np.maximum(mass, 1e-300)


@cache
def _normal() -> tuple[Floats, Floats]:
    """The distribution function and the density, at the middle of each cell of the table."""
    middles = (np.arange(-REACH * PER_UNIT, REACH * PER_UNIT) + 0.5) / PER_UNIT
    return scipy.special.ndtr(middles), np.exp(-(middles**2) / 2) / np.sqrt(2 * np.pi)


class Levels:
    """Each row's level is where its sum, plus normal noise, falls among the cuts.

    Every level must occur. The first cut is 0.
    """

    def __init__(self, examiner: Ints, item: Ints, level: Ints, units: int) -> None:
        self._sums = _Sums(examiner, item, np.ones(len(level)), units, np.float64)
        self._level = level
        self._at_level = np.eye(level.max() + 1)[level].T
        edges = scipy.special.ndtri(self._at_level.mean(1).cumsum()[:-1])
        self.first_cuts = 1.5 * (edges[1:] - edges[0])

    def _bounds(self, effects: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        far = np.full(len(cuts), 1e3)
        edges, sums = np.vstack([-far, 0 * far, cuts.T, far]), self._sums.of(effects)
        return edges.take(self._level, 0) - sums, edges.take(self._level + 1, 0) - sums

    def log_density(self, effects: Floats, cuts: Floats) -> Floats:
        density = np.log(between(*self._bounds(effects, cuts))).sum(0)
        in_order = (np.diff(cuts, prepend=0) > 0).all(1)
        return np.where(in_order, density - (cuts**2).sum(1) / (2 * CUT_SD**2), -np.inf)

    def gradient(self, effects: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        low, high = (((e + REACH) * PER_UNIT).astype(np.intp) for e in self._bounds(effects, cuts))
        cumulative, density = _normal()
        below, above = density.take(low, mode="clip"), density.take(high, mode="clip")
        mass = cumulative.take(high, mode="clip") - cumulative.take(low, mode="clip")
        # Far out, or between close cuts, the table's difference can vanish.
        mass = np.maximum(mass, (below + above) / PER_UNIT)
        below, above = below / mass, above / mass
        by_cuts = (self._at_level[1:-1] @ above - self._at_level[2:] @ below).T
        return self._sums.back(below - above, effects), by_cuts - cuts / CUT_SD**2
