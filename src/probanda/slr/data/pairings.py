"""Scored comparisons, and the independent units behind them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from probanda.arrays import Bools, Floats, Ints
from probanda.errors import InputError
from probanda.stats.ranked import Ranked

# The jackknife leaves out one source at a time, or one of this many groups when there are more.
MOST_GROUPS = 200
FEWEST_UNITS = 2
_COLUMNS = "same", "a", "b", "condition", "row", "origin"
INDEPENDENT = (
    "No source ids were given, so rows were taken as independent. If they share sources, the "
    "limits and intervals are too generous: give ⟦source_a⟧ and ⟦source_b⟧."
)


@dataclass(frozen=True)
class Pairings:
    """Which comparisons are of the same source, and the units that each one draws on.

    ``a`` and ``b`` are codes of sources, or None if rows have to be taken as independent.
    ``support`` overrides the counts of ``supported`` where the units are not whole sources.
    ``condition`` codes the rows for a breakdown. ``row`` numbers rows without sources, once folds
    may hold one of them several times. ``origin`` is each one's place in the table that was read.
    """

    same: Bools
    a: Ints | None = None
    b: Ints | None = None
    support: tuple[int, int] | None = None
    condition: Ints | None = None
    row: Ints | None = None
    origin: Ints | None = None

    def __len__(self) -> int:
        return len(self.same)

    @property
    def units(self) -> tuple[Ints, Ints]:
        """The two sources of each comparison, or else its row twice."""
        if self.a is not None and self.b is not None:
            return self.a, self.b
        row = np.arange(len(self)) if self.row is None else self.row
        return row, row

    @cached_property
    def weights(self) -> Floats | None:
        """Each distinct pair of sources weighs 1, however many rows it has."""
        if self.a is None or self.b is None:
            copies = None if self.row is None else np.bincount(self.row)[self.row]
            return None if copies is None or (copies == 1).all() else 1 / copies
        width = int(max(self.a.max(initial=0), self.b.max(initial=0))) + 1
        pair = np.minimum(self.a, self.b).astype(np.int64) * width + np.maximum(self.a, self.b)
        if width**2 <= max(4 * len(pair), 1 << 16):
            return 1 / np.bincount(pair)[pair]
        order = np.argsort(pair)
        pair.sort()
        sizes = np.diff(np.flatnonzero(np.diff(pair, prepend=-1)), append=len(pair))
        weights = np.empty(len(pair))
        weights[order] = np.repeat(1 / sizes, sizes)
        return weights

    @cached_property
    def supported(self) -> tuple[int, int]:
        """The distinct sources, and the distinct pairs of sources, that the limits rest on."""
        if self.support:
            return self.support
        weights = np.ones(len(self)) if self.weights is None else self.weights
        return round(weights[self.same].sum()), round(weights[~self.same].sum())

    @cached_property
    def independent(self) -> tuple[int, int]:
        """How many independent comparisons each class is worth at the least.

        Among n sources, at most n/2 different-source pairs share no source.
        """
        same, different = self.supported
        if self.support or self.a is None or self.b is None:
            return same, different
        ends = [np.bincount(side[~self.same]).nonzero()[0] for side in (self.a, self.b)]
        return same, min(different, len(np.union1d(*ends)) // 2, *map(len, ends))

    def select(self, rows: Bools | Ints) -> Self:
        columns = {name: getattr(self, name) for name in _COLUMNS}
        return replace(self, **{k: v[rows] for k, v in columns.items() if v is not None})

    @classmethod
    def joined(cls, parts: list[Pairings]) -> Self:
        columns = {name: [getattr(p, name) for p in parts] for name in _COLUMNS}
        whole: Any = {k: np.concatenate(v) for k, v in columns.items() if v[0] is not None}
        return cls(**whole)

    def samples(self, values: Floats) -> tuple[Ranked, Ranked]:
        """The values of each class, sorted and weighted to total ``supported``."""

        def sample(rows: Bools, total: int) -> Ranked:
            if self.weights is None:
                return Ranked.of(values[rows])
            weights = self.weights[rows]
            return Ranked.of(values[rows], weights * (total / round(weights.sum())))

        return sample(self.same, self.supported[0]), sample(~self.same, self.supported[1])

    def require(self, purpose: str = "Calibration") -> None:
        nouns = ("same-source scores", "different-source scores")
        if self.a is not None:
            nouns = ("sources compared with themselves", "pairs of different sources")
        if min(self.supported) < FEWEST_UNITS:
            raise InputError(
                f"{purpose} needs at least {FEWEST_UNITS} {nouns[0]} and {FEWEST_UNITS} "
                f"{nouns[1]}; found {self.supported[0]:,} and {self.supported[1]:,}. Add "
                "comparisons, or check the truth and source columns."
            )

    def leave_one_out(self, cell: Ints, cells: int) -> tuple[Floats, Floats]:
        """Each class's share in each cell, with a row for each unit left out.

        Rows that are taken as independent are left out in random groups.
        """
        if self.a is None and self.weights is None:
            # Dealing in the order of the cells keeps the order of the rows from mattering.
            a: Ints = np.empty(len(self), np.int16)
            dealt = np.random.default_rng(0).permutation(len(self)) % MOST_GROUPS
            a[np.argsort((cell * 2 + self.same).astype(np.int16), kind="stable")] = dealt
            b = a
        else:
            a, b = (unit % MOST_GROUPS for unit in self.units)
        slot = (self.same * cells + cell).astype(np.int32)
        size = MOST_GROUPS * 2 * cells
        second = (a != b) if self.weights is None else self.weights * (a != b)
        by_a = np.bincount(a.astype(np.int32) * (2 * cells) + slot, self.weights, size)
        by_b = np.bincount(b.astype(np.int32) * (2 * cells) + slot, second, size)
        removed = (by_a + by_b).reshape(MOST_GROUPS, 2, cells)
        left: Any = np.bincount(slot, self.weights, 2 * cells).reshape(2, cells) - removed
        left = np.where(left > 1e-9, left, 0)
        left = left[removed.any((1, 2)) & left.any(2).all(1)]
        left /= left.sum(2, keepdims=True)
        return left[:, 1], left[:, 0]
