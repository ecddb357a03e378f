"""Safeguards for two measured items.

1. A gross difference in any one feature counts against the same source.
2. Rarity earns credit only as far as the population shows it: a pair beyond the population's edge
   gets hardly more support than it would within it.
3. An item unlike the whole population gets no support for the same source.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from probanda.arrays import Bools, Floats, Ints, Texts
from probanda.slr.calibration.calibration import Ratios
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.safeguards.gaps import Gaps, ceiling
from probanda.slr.safeguards.outcome import Guarded
from probanda.slr.safeguards.population import Population
from probanda.slr.safeguards.ranges import Ranges, named
from probanda.slr.scorers.logs import Logs

# Takes items, by pair, replicate and feature, to other places.
Move = Callable[[Floats], Floats]
# The log10 LRs of some of the pairs, were their items moved.
Reweigh = Callable[[Ints, Move], Floats]
# What a pair past the population's edge may still gain from being rare.
RARITY_CREDIT = 2
# Values this many times the usual size may be in other units.
MAGNIFIED = 4


@dataclass(frozen=True)
class _Placed:
    """Where the items on one side of each pair lie in the population."""

    distance: Floats
    outlying: Bools
    features: Texts


@dataclass(frozen=True)
class ItemSafeguards:
    """``ranges`` and ``population`` are in terms of ``logs``."""

    gaps: Gaps
    logs: Logs
    ranges: Ranges
    population: Population

    @classmethod
    def fit(cls, data: Measurements, gaps: Gaps) -> Self:
        logs = Logs.fit(data)
        logged = Measurements(logs(data.values), data.source)
        ranges = Ranges.fit(logged.values, logged.source)
        return cls(gaps, logs, ranges, Population.fit(logged))

    @classmethod
    def for_source(cls, population: Measurements, known: Floats, apart: int) -> Self:
        """For one specific source, whose own scatter counts as well as the population's."""
        source = np.append(population.source, np.full(len(known), population.source[-1] + 1))
        both = Measurements(np.vstack([population.values, known]), source)
        return cls.fit(population, Gaps.fit(both, apart).allowing(known))

    def guard(
        self,
        reading: Ratios,
        limits: tuple[float, float],
        pairs: ItemPairs,
        names: Sequence[str],
        reweigh: Reweigh,
    ) -> Guarded:
        """``pairs`` holds the mean of all the replicates on each side."""
        pairs = pairs.compact()
        a, b = self._place(pairs.x, pairs.left, names), self._place(pairs.y, pairs.right, names)
        unknown = np.minimum(a.distance, b.distance) > self.population.reach
        size, feature = self._largest_gaps(pairs, unknown)
        allowed = ceiling(size, limits)
        supports = np.minimum(reading.log10_lr, allowed) > 0
        # Where both items are far out, the score means nothing: only a gross difference counts.
        withheld = ((a.outlying | b.outlying) & supports) | (unknown & (size <= 1))
        differs = (size > 1) | ((allowed < reading.log10_lr) & ~withheld)
        differs_in = np.array([*names, None], object)[np.where(differs, feature, -1)]

        distance = (a.distance + b.distance) / 2
        rows, move = self._moves_inside(pairs, supports & ~withheld, distance)
        if len(rows):
            as_if_common = np.maximum(reweigh(rows, move), 0)
            allowed[rows] = np.minimum(allowed[rows], as_if_common + np.log10(RARITY_CREDIT))
        far = a.features, b.features
        return Guarded.of(reading, limits, allowed, withheld, far, differs_in)

    def _place(self, items: Floats, index: Ints, names: Sequence[str]) -> _Placed:
        items = self.logs(items)
        distance, nearest = self.population.locate(items)
        far = self.ranges.beyond(items)
        # A mixture of values can be unheard of, though each is ordinary.
        if (mixed := (distance > self.population.reach) & ~far.any(1)).any():
            far[mixed] = self.population.culprits(items[mixed], nearest[mixed])
        return _Placed(
            distance=distance[index],
            outlying=np.asarray(far.any(1))[index],
            features=named(far, names)[index],
        )

    def _largest_gaps(self, pairs: ItemPairs, unknown: Bools) -> tuple[Floats, Ints]:
        """Each pair's largest difference, and its feature.

        Where both items are far out, as in other units, the scatter may have grown in
        proportion, and so may the difference.
        """
        size, feature = np.empty(len(pairs)), np.empty(len(pairs), int)
        for rows, part in pairs.blocks():
            sizes = self.gaps.sizes(part)
            if (both := unknown[rows]).any():
                sizes[both] /= self._magnification(*part[both].sides())
            size[rows], feature[rows] = sizes.max(1), sizes.argmax(1)
        return size, feature

    def _magnification(self, x: Floats, y: Floats) -> Floats:
        """How many times the usual size two values are, where both are far above it; else 1."""
        origin = abs(self.logs.undo(self.population.origin))
        spread = np.where(self.logs.units > 0, 0, self.population.deviations)
        times = np.minimum(abs(x), abs(y)) / np.maximum(origin, spread)
        return np.where((times > MAGNIFIED) & ((x > 0) == (y > 0)), 2 * times, 1)

    def _moves_inside(self, pairs: ItemPairs, wanted: Bools, distance: Floats) -> tuple[Ints, Move]:
        """The wanted pairs with an item past the edge, and the move that brings each back."""
        rows = np.flatnonzero(wanted)
        x, y = map(self.logs, pairs[rows].sides())
        share = np.maximum(*(self.population.past_edge(side, distance[rows]) for side in (x, y)))
        past = share.any(1)
        shifts = (share * (self.population.origin - (x + y) / 2))[past, None]
        return rows[past], lambda items: self.logs.undo(self.logs(items) + shifts)
