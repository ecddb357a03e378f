"""Spectra and other wide measurements, as some two hundred features that a system can learn from.

These are the means of bins of neighbouring features, and the item's overall size. A bin would
dilute a narrow peak, so the most unusual peak in each of a few bands is kept as well.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from probanda.arrays import Bools, Floats, Ints, blocks, bounded, thinning
from probanda.errors import InputError
from probanda.slr.data.measurements import Measurements

# The default scorer takes this many features as they are.
WIDE = 250
BINS, BANDS = 200, 20
# The narrowest bin is this share of an even one, and this share of the bins is spread evenly.
NARROWEST, EVEN = 1 / 3, 1 / 6
# The most items that bins are placed with, and that peaks are measured in.
MOST_ITEMS, MOST_PROBES = 3000, 500
# A system is calibrated on the sources that its bins were made with, so the bins must not follow
# their noise. An F ratio counts only beyond this many standard errors of its logarithm, and the
# share of a feature's spread that is scatter is pooled over this many neighbours.
BEYOND_CHANCE, POOLED = 3, 31


@dataclass(frozen=True)
class Reduction:
    """Features are put in ``order``, divided by their ``scale``, and binned from ``starts``.

    The bins at ``relative`` are divided by the overall size. An item is expected to be ``base``
    plus its size times ``shape``. ``heights`` are the usual ones of the peaks in what is left.
    """

    order: Ints
    scale: Floats
    starts: Ints
    relative: Ints
    base: Floats
    shape: Floats
    heights: tuple[Floats, ...]

    @classmethod
    def fit(cls, data: Measurements, names: Sequence[str]) -> Self:
        order = np.array(sorted(range(len(names)), key=lambda place: _natural(names[place])))
        most = max(int(MOST_ITEMS / data.counts.mean()), BINS)
        data = data.only(data.sources[thinning(len(data.sources), most)])
        scale = _scale(data, order)
        standard = data.values.take(order, 1)
        standard /= scale
        starts = _starts(Measurements(standard, data.source))
        bins = Measurements(_binned(standard, starts), data.source)
        relative = np.flatnonzero(_better_relative(bins))

        size = _size(bins.values)
        base, shape = _short(np.linalg.pinv(np.hstack([size**0, size])) @ standard)
        rows = thinning(len(standard), MOST_PROBES)
        usual = (_usual(each) for each in _peaks(standard[rows] - base - size[rows] * shape))
        return cls(order, scale, starts, relative, base, shape, tuple(map(_short, usual)))

    def __call__(self, data: Measurements) -> Measurements:
        if data.hidden is not None:
            raise InputError("Wide measurements can have no non-detects. Give their values.")
        parts = [self._of(data.values[rows]) for rows in blocks(len(data.values), 64)]
        return replace(data, values=np.vstack(parts))

    @property
    def peaks(self) -> int:
        """How many of the features, at their end, are the heights of peaks."""
        return BANDS

    def names(self, features: Sequence[str]) -> tuple[str, ...]:
        def spans(starts: Ints) -> list[str]:
            ends = ((features[p[0]], features[p[-1]]) for p in np.split(self.order, starts[1:]))
            return [" to ".join(dict.fromkeys(each)) for each in ends]

        peaks = (f"a narrow peak in {span}" for span in spans(_evenly(len(self.order), BANDS)))
        return (*spans(self.starts), "the overall size", *peaks)

    def _of(self, items: Floats) -> Floats:
        standard = bounded(items.take(self.order, 1) / self.scale)
        bins = _binned(standard, self.starts)
        size = _size(bins)
        bins[:, self.relative] /= size
        found = zip(_peaks(standard - self.base - size * self.shape), self.heights, strict=True)
        highest = [
            np.maximum.reduceat(peaks / usual, _evenly(len(usual), BANDS), axis=1)
            for peaks, usual in found
        ]
        return np.hstack([bins, size, np.max(highest, axis=0)])


def in_words(reduction: Reduction | None) -> str | None:
    if reduction is None:
        return None
    return (
        f"The {len(reduction.order):,} features are weighed as {len(reduction.starts)} bins, their "
        f"overall size, and the most unusual peak in each of {BANDS} bands."
    )


def _natural(name: str) -> list[str | float]:
    """So that the file's order of columns does not matter, and 900 comes before 1000."""
    parts = re.split(r"(\d+(?:[.,]\d+)?(?:e[-+]\d+)?)", name.casefold())
    return [float(p.replace(",", ".")) if place % 2 else p for place, p in enumerate(parts)]


def _scale(data: Measurements, order: Ints) -> Floats:
    """About each feature's scatter within sources. One that never varies takes the usual one."""
    squares = sum(((each - each.mean(0)) ** 2).sum(0) for each in data.by_source)
    scatter = np.sqrt(np.take(squares, order) / max(data.degrees, 1))
    spread = np.hypot(data.means.std(0)[order], scatter)
    varies = (np.ptp(data.values, axis=0)[order] > 0) & (spread > 0)
    if not varies.any():
        return np.ones(len(order))
    shares = np.log(np.maximum(scatter[varies] / spread[varies], 0.01))
    pooled = np.convolve(np.pad(shares, POOLED // 2, "reflect"), np.ones(POOLED) / POOLED, "valid")
    spread[varies] *= np.exp(pooled)
    return np.where(varies, spread, np.median(spread[varies]))


def _starts(data: Measurements) -> Ints:
    """Bins are narrow where the step from one feature to the next tells sources apart."""
    fine = _evenly(data.values.shape[1], round(BINS / NARROWEST))
    shapes = _binned(data.values, fine)
    steps = Measurements(np.diff(shapes / _size(shapes)), data.source)
    detail = np.maximum(_separation(steps) - _by_chance(data), 0)
    shares = (1 - EVEN) * detail / max(float(detail.sum()), len(detail) * EVEN)
    progress = np.cumsum(shares + EVEN / len(detail))
    cuts = progress.round(9).searchsorted(np.arange(1, BINS) / BINS * progress[-1])
    return fine[np.union1d(0, cuts + 1)]


def _better_relative(bins: Measurements) -> Bools:
    """The amount of a sample, or its contact with the instrument, often scales a whole item."""
    shares = Measurements(bins.values / _size(bins.values), bins.source)
    return _separation(shares) > _separation(bins) + _by_chance(bins) / BEYOND_CHANCE


def _separation(data: Measurements) -> Floats:
    """Each feature's variance between sources over that within them: the log of the F ratio."""
    scatter = (data.residuals**2).sum(0) / max(data.degrees, 1)
    rounding = 1e-20 * (data.values**2).mean(0) + 1e-300
    between = data.counts.mean() * data.means.var(0)
    return np.log((between + rounding) / (scatter + rounding)).round(6)


def _by_chance(data: Measurements) -> float:
    return BEYOND_CHANCE * float(np.sqrt(2 / len(data.starts) + 2 / max(data.degrees, 1)))


def _peaks(items: Floats) -> Iterator[Floats]:
    """How far each point stands out from those two places away, at ever coarser resolution."""
    while True:
        padded = np.pad(items, ((0, 0), (2, 2)), "reflect")
        yield abs(2 * items - padded[:, 4:] - padded[:, :-4])
        if items.shape[1] < 2 * BINS:
            return
        items = (padded[:, 2:-2:2] + padded[:, 3:-1:2]) / 2


def _usual(peaks: Floats) -> Floats:
    heights = np.sort(peaks.T)[:, len(peaks) * 3 // 4]
    return np.maximum(heights, max(float(np.median(heights)) / 3, 1e-3))


def _evenly(count: int, parts: int) -> Ints:
    return np.unique(np.arange(parts) * count // parts)


def _binned(items: Floats, starts: Ints) -> Floats:
    return np.add.reduceat(items, starts, axis=1) / np.diff(starts, append=items.shape[1])


def _size(items: Floats) -> Floats:
    return np.maximum(np.sqrt((items**2).mean(1, keepdims=True)), 1e-9)


def _short(values: Floats) -> Floats:
    """To five decimals, which keeps a model's file small."""
    return values.round(5)
