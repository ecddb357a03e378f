"""Measured items by source, and the pairs that are drawn from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from probanda.arrays import Bools, Floats, Ints, blocks, row_order, scale_of, thinning
from probanda.capacity import CONDITIONS
from probanda.slr.data.pairings import Pairings

# How many replicates are averaged on each side of a comparison, the larger first.
Sizes = tuple[int, int]

SIZES = (1, 2, 3, 5, 10)
DRAWS_PER_SOURCE = NEIGHBOURS = 12
# Few sources are paired several times over, with other replicates each time.
FEWEST_ROWS, MOST_ROUNDS = 2000, 4
# So many features are enough to put a source's items in order.
MOST_SORTED = 1000


@dataclass(frozen=True)
class ItemPairs:
    """Rows to compare: ``x[left[i]]`` with ``y[right[i]]``, each a mean of ``sizes`` replicates.

    An item takes part in many pairs, so scorers transform ``x`` and ``y`` before they pair them.
    """

    x: Floats
    y: Floats
    left: Ints
    right: Ints
    sizes: Sizes = (1, 1)
    # The share of non-detects in each cell of x and of y. Parts of the pairs do not keep it.
    hidden: tuple[Floats, Floats] | None = None

    def __len__(self) -> int:
        return len(self.left)

    @classmethod
    def rowwise(cls, x: Floats, y: Floats) -> Self:
        return cls(x, y, np.arange(len(x)), np.arange(len(x)))

    @classmethod
    def crossed(cls, x: Floats, y: Floats, sizes: Sizes = (1, 1)) -> Self:
        """Every row of ``x`` against every row of ``y``."""
        left, right = np.divmod(np.arange(len(x) * len(y)), len(y))
        return cls(x, y, left, right, sizes)

    @property
    def noise(self) -> float:
        """The standard deviation of a same-source difference, in within-source units."""
        return float(np.sqrt(1 / self.sizes[0] + 1 / self.sizes[1]))

    def __getitem__(self, rows: Ints | Bools | slice) -> ItemPairs:
        return ItemPairs(self.x, self.y, self.left[rows], self.right[rows], self.sizes)

    def sides(self) -> tuple[Floats, Floats]:
        return self.x[self.left], self.y[self.right]

    def compact(self) -> ItemPairs:
        """The same pairs, without most items that are in none of them."""
        (x, left), (y, right) = _used(self.x, self.left), _used(self.y, self.right)
        return ItemPairs(x, y, left, right, self.sizes)

    def blocks(self) -> Iterator[tuple[slice, ItemPairs]]:
        """Parts whose pairs × features fit in a modest array."""
        for rows in blocks(len(self), (1 << 20) // self.x.shape[1]):
            yield rows, self[rows].compact()


@dataclass(frozen=True)
class Measurements:
    """One row for each item, sorted by the code of its source.

    A non-detect stands at its limit. If there are any, ``hidden`` has their share in each value.
    """

    values: Floats
    source: Ints
    condition: Ints | None = None
    hidden: Floats | None = None

    @classmethod
    def of(
        cls,
        values: Floats,
        source: Ints,
        condition: Ints | None = None,
        sort_by: Sequence[int] | None = None,
        hidden: Floats | None = None,
    ) -> Self:
        """Sorting by the columns ``sort_by`` too keeps the order of the rows from mattering."""
        columns = list(range(values.shape[1]) if sort_by is None else sort_by)
        columns = columns[thinning(len(columns), MOST_SORTED)]
        keys = [source, *values.T[columns], *([] if hidden is None else hidden.T[columns])]
        return cls(values, source, condition, hidden).rows(row_order(keys))

    def rows(self, chosen: Ints | Bools | slice) -> Self:
        return replace(
            self,
            values=self.values[chosen],
            source=self.source[chosen],
            condition=None if self.condition is None else self.condition[chosen],
            hidden=None if self.hidden is None else self.hidden[chosen],
        )

    def of_source(self, place: int) -> Self:
        return self.rows(slice(self.starts[place], self.starts[place] + self.counts[place]))

    @cached_property
    def starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.source, prepend=-1))

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.starts, append=len(self.source))

    @property
    def sources(self) -> Ints:
        return self.source[self.starts]

    @property
    def replicated(self) -> Ints:
        """The sources that can be compared with themselves."""
        return self.sources[self.counts > 1]

    @property
    def degrees(self) -> int:
        """The degrees of freedom within sources."""
        return len(self.values) - len(self.starts)

    @property
    def by_source(self) -> list[Floats]:
        return np.split(self.values, self.starts[1:])

    @cached_property
    def means(self) -> Floats:
        return np.add.reduceat(self.values, self.starts) / self.counts[:, None]

    @cached_property
    def hidden_means(self) -> Floats:
        """The share of non-detects in each of the means."""
        if self.hidden is None:
            return np.zeros(self.means.shape)
        return Measurements(self.hidden, self.source).means

    @property
    def residuals(self) -> Floats:
        return self.values - np.repeat(self.means, self.counts, axis=0)

    def deviations(self, robust: bool = False) -> Floats:
        """Each feature's standard deviation within sources, at least that of its rounding."""
        scale = scale_of(self.values)
        residuals = self.residuals / scale
        squares = (tamed(abs(residuals)) if robust else residuals) ** 2
        pooled = np.sqrt(squares.sum(0) / max(self.degrees, 1)) * scale
        return np.maximum(pooled, rounding_steps(self.values) / np.sqrt(12))

    def neighbours(self) -> tuple[ItemPairs, Floats]:
        """Each replicate against a few others of its source, and weights by which sources tie."""
        counts, starts = np.repeat(self.counts, self.counts), np.repeat(self.starts, self.counts)
        turns = min(int(self.counts.max()) // 2, NEIGHBOURS)
        left = np.repeat(np.flatnonzero(counts > 1), turns)
        turn = np.arange(len(left)) % turns + 1
        step = -(-counts[left] * turn // (2 * turns))
        right = starts[left] + (left - starts[left] + step) % counts[left]
        weights = 1 / np.bincount(self.source[left])[self.source[left]]
        return ItemPairs(self.values, self.values, left, right), weights

    def only(self, sources: Ints) -> Measurements:
        return self.rows(np.isin(self.source, sources))

    def supported_sizes(self) -> list[Sizes]:
        """The replicate counts that at least half of the replicated sources have items for."""
        if not len(self.replicated):
            return [(1, 1)]
        usual = np.sort(self.counts[self.counts > 1])[(len(self.replicated) - 1) // 2]
        return [(k, q) for k in SIZES for q in SIZES if q <= k and k + q <= usual]

    def pairs(
        self, sizes: Sizes, most: int, rng: np.random.Generator
    ) -> tuple[ItemPairs, Pairings]:
        """Same-source pairs, and about ``most`` different-source ones at the most.

        Every source is paired with equally many others, and all pairs are never formed.
        """
        draws = self._draws(sizes, rng)
        within = np.flatnonzero(draws.disjoint)
        a, b = _ring(len(draws.per_source), most, rng)
        left = np.concatenate([within, draws.one_of_each(a, rng)])
        right = np.concatenate([within, draws.one_of_each(b, rng)])
        condition = None
        if self.condition is not None:
            one = self.condition[draws.first_side[left, 0]]
            other = self.condition[draws.second_side[right, 0]]
            condition = np.minimum(one, other) * CONDITIONS + np.maximum(one, other)
        same = np.arange(len(left)) < len(within)
        pairings = Pairings(same, draws.source[left], draws.source[right], condition=condition)
        x, y = self.values[draws.first_side].mean(1), self.values[draws.second_side].mean(1)
        hidden = None
        if self.hidden is not None:
            hidden = self.hidden[draws.first_side].mean(1), self.hidden[draws.second_side].mean(1)
        return ItemPairs(x, y, left, right, sizes, hidden), pairings

    def _draws(self, sizes: Sizes, rng: np.random.Generator) -> _Draws:
        """Each draw takes the next replicates round a shuffle of its source's, for both sides."""
        first, second = sizes
        usable = np.flatnonzero(self.counts >= first)
        counts = self.counts[usable]
        per_source = np.minimum(counts, DRAWS_PER_SOURCE)
        owner = np.repeat(np.arange(len(usable)), per_source)
        turn = np.arange(len(owner)) - (np.cumsum(per_source) - per_source)[owner]
        start = turn * (counts // per_source)[owner]
        places = (start[:, None] + np.arange(first + second)) % counts[owner, None]
        places += self.starts[usable][owner, None]
        # Small data are shuffled twice, which gives more same-source pairs.
        rounds = 2 if len(self.values) < 5000 and counts.max(initial=0) > 3 else 1
        shuffles = [np.lexsort((rng.random(len(self.source)), self.source)) for _ in range(rounds)]
        rows = np.vstack([shuffle[places] for shuffle in shuffles])
        owner = np.tile(owner, rounds)
        return _Draws(
            first_side=rows[:, :first],
            second_side=rows[:, first:],
            source=self.sources[usable][owner],
            disjoint=counts[owner] >= first + second,
            per_source=per_source,
        )


@dataclass(frozen=True)
class _Draws:
    """The rows of the replicates on each side of each draw, and the source that they are of.

    Only a ``disjoint`` draw, whose sides share no replicate, makes a same-source pair.
    """

    first_side: Ints
    second_side: Ints
    source: Ints
    disjoint: Bools
    per_source: Ints

    def one_of_each(self, places: Ints, rng: np.random.Generator) -> Ints:
        """A random draw of the source at each of these places."""
        starts = np.cumsum(self.per_source) - self.per_source
        return starts[places] + rng.integers(self.per_source[places])


def rounding_steps(values: Floats) -> Floats:
    """The least difference between two values of each feature."""
    scale = scale_of(values)
    steps = np.diff(np.sort(values, axis=0), axis=0) / scale
    step = steps.min(0, where=steps > 1e-9, initial=np.inf)
    return np.where(step < np.inf, step, 1e-4) * scale


def tamed(sizes: Floats) -> Floats:
    """Standardised residuals, cut short so that a mistyped value cannot pass for scatter."""
    ordered = np.sort(sizes, axis=0)
    zeros = (ordered <= 1e-9).sum(0)
    place = np.minimum(zeros + 0.8 * (len(sizes) - zeros), len(sizes) - 1).astype(int)
    return np.minimum(sizes, 5 * ordered[place, np.arange(sizes.shape[1])])


def _used(items: Floats, index: Ints) -> tuple[Floats, Ints]:
    if len(index) > 8 * len(items):
        return items, index  # Too few items to be worth the search.
    used = np.zeros(len(items), bool)
    used[index] = True
    return (items, index) if used.all() else (items[used], (np.cumsum(used) - 1)[index])


def _ring(count: int, most: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Seat the sources round a table at random, and pair each with its next few neighbours."""
    distinct = count * (count - 1) // 2
    if not distinct:
        return np.empty(0, int), np.empty(0, int)
    step, seat = np.divmod(np.arange(min(distinct, max(most, count))), count)
    rounds = min(-(-min(FEWEST_ROWS, most) // distinct), MOST_ROUNDS)
    order = rng.permutation(count)
    return np.tile(order[seat], rounds), np.tile(order[(seat + step + 1) % count], rounds)
