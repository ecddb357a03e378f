"""Comparisons that come ready made: one score, or several features, on each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from probanda.arrays import Floats, Ints, row_order
from probanda.slr.data.measurements import Sizes
from probanda.slr.data.pairings import Pairings


@dataclass(frozen=True)
class ScoreTable:
    """It offers what ``Measurements`` does for folds. Without ids, each row is its own source."""

    values: Floats
    rows: Pairings

    @classmethod
    def of(cls, values: Floats, rows: Pairings, sort_by: Sequence[int]) -> Self:
        """Sorted, wherever a random choice of rows would depend on their order."""
        if rows.a is None or values.shape[1] > 1:
            ids = [] if rows.a is None else rows.units
            conditions = [] if rows.condition is None else [rows.condition]
            order = row_order([*ids, ~rows.same, *values.T[list(sort_by)], *conditions])
            values, rows = values[order], rows.select(order)
        return cls(values, rows if rows.a is not None else replace(rows, row=np.arange(len(rows))))

    @cached_property
    def sources(self) -> Ints:
        return np.flatnonzero(np.bincount(np.concatenate(self.rows.units)))

    @cached_property
    def replicated(self) -> Ints:
        return np.flatnonzero(np.bincount(self.rows.units[0][self.rows.same]))

    def only(self, sources: Ints) -> ScoreTable:
        """The rows whose sources are both among these."""
        wanted = np.zeros(self.sources[-1] + 1, bool)
        wanted[sources] = True
        a, b = self.rows.units
        keep = wanted[a] & wanted[b]
        return ScoreTable(self.values[keep], self.rows.select(keep))

    def supported_sizes(self) -> list[Sizes]:
        return [(1, 1)]

    def pairs(self, sizes: Sizes, most: int, rng: np.random.Generator) -> tuple[Floats, Pairings]:
        """Every row: they are already formed."""
        return self.values, self.rows
