"""Spectra and other wide measurements, as a few dozen features that a system can learn from.

These are the leading principal components, and for each band of neighbouring features, the largest
value that the components leave unexplained. The bands let a narrow peak count, wherever it stands.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from probanda.arrays import Floats, Ints, blocks, thinning
from probanda.errors import InputError
from probanda.slr.data.measurements import Measurements

BANDS, MOST_COMPONENTS, SOURCES_PER_COMPONENT = 10, 40, 4
# Neighbours that vary together are averaged, down to about this many bins, to lessen their noise.
FEWEST_BINS, MOST_ITEMS = 400, 3000
# A component is kept if other sources show this share of the variance that it was found with.
BORNE_OUT = 0.3
# Where components miss most of what sets sources apart, this many fixed mixtures are added.
MIXTURES = 60
TURNS = 40


@dataclass(frozen=True)
class Reduction:
    """Features are put in ``order``, less their ``centre`` and over their ``scale``.

    Their means in bins of ``width``, times ``axes``, are the components. The components times
    ``loadings`` are what those explain, and ``noise`` is the usual size of the rest.
    """

    order: Ints
    centre: Floats
    scale: Floats
    width: int
    axes: Floats
    loadings: Floats
    noise: Floats

    @classmethod
    def fit(cls, data: Measurements, names: Sequence[str]) -> Self:
        order = np.array(sorted(range(len(names)), key=lambda place: _natural(names[place])))
        data = data.only(data.sources[thinning(len(data.sources), _most_sources(data))])
        centre, scale = data.values.mean(0)[order], _scale(data)[order]
        standard = np.empty(data.values.shape, np.float32)
        for rows in blocks(len(standard), 64):
            standard[rows] = (data.values[rows].take(order, 1) - centre) / scale
        width = _width((data.means.take(order, 1) - centre) / scale)
        binned = _binned(standard, width)
        axes, count = _axes(binned, data)
        components = binned @ axes[:, :count]
        loadings = np.zeros((axes.shape[1], len(order)), np.float32)
        loadings[:count] = np.linalg.pinv(components).astype(np.float32) @ standard
        standard -= components.astype(np.float32) @ loadings[:count]
        noise = np.sqrt(np.einsum("ij,ij->j", standard, standard) / len(standard))
        noise = np.maximum(noise, max(np.median(noise) / 3, 1e-3))
        return cls(order, centre, scale, width, axes, _short(loadings), _short(noise))

    def __call__(self, data: Measurements) -> Measurements:
        if data.hidden is not None:
            raise InputError("Wide measurements can have no non-detects. Give their values.")
        parts = [self._of(data.values[rows]) for rows in blocks(len(data.values), 64)]
        return replace(data, values=np.vstack(parts))

    @property
    def components(self) -> slice:
        """The columns that are scored. The bands are mostly noise, and serve the safeguards."""
        return slice(self.axes.shape[1])

    def names(self, features: Sequence[str]) -> tuple[str, ...]:
        bands = np.split(self.order, self._starts[1:])
        return (
            *(f"component {number + 1}" for number in range(self.axes.shape[1])),
            *(f"a narrow peak in {features[each[0]]} to {features[each[-1]]}" for each in bands),
        )

    @property
    def _starts(self) -> Ints:
        return np.arange(BANDS) * len(self.order) // BANDS

    def _of(self, items: Floats) -> Floats:
        standard = (items.take(self.order, 1) - self.centre) / self.scale
        components = _binned(standard, self.width) @ self.axes
        rest = abs(standard - components @ self.loadings) / self.noise
        return np.hstack([components, np.maximum.reduceat(rest, self._starts, axis=1)])


def note_on(reduction: Reduction | None) -> list[str]:
    if reduction is None:
        return []
    return [
        f"The {len(reduction.order):,} features are weighed as {reduction.axes.shape[1]} "
        f"components, and the largest peak that those leave in each of {BANDS} bands."
    ]


def _natural(name: str) -> list[str | float]:
    """So that the file's order of columns does not matter, and 900 comes before 1000."""
    parts = re.split(r"(\d+(?:[.,]\d+)?)", name.casefold())
    return [float(p.replace(",", ".")) if place % 2 else p for place, p in enumerate(parts)]


def _most_sources(data: Measurements) -> int:
    return max(int(MOST_ITEMS / data.counts.mean()), SOURCES_PER_COMPONENT * MOST_COMPONENTS)


def _scale(data: Measurements) -> Floats:
    """Each feature's scatter within sources. One that never varies takes the usual one."""
    between = data.means.std(0)
    squares = sum(((each - each.mean(0)) ** 2).sum(0) for each in data.by_source)
    scale = np.maximum(np.sqrt(squares / max(data.degrees, 1)), between / 100)
    varies = np.ptp(data.values, axis=0) > 0
    return np.where(varies, scale, np.median(scale[varies]) if varies.any() else 1)


def _width(means: Floats) -> int:
    """The widest bin across which sources still differ alike; 1 if neighbours are unrelated."""

    def covariance(lag: int) -> float:
        return float(np.einsum("ij,ij->", means[:, lag:], means[:, : means.shape[1] - lag]))

    width, near = max(means.shape[1] // FEWEST_BINS, 1), covariance(1)
    by_chance = 10 * covariance(0) / np.sqrt(means.size)
    while width > 1 and (near < by_chance or covariance(width) < near / 2):
        width //= 2
    return width


def _binned(items: Floats, width: int) -> Floats:
    return np.add.reduceat(items, np.arange(0, items.shape[1], width), axis=1) / np.float64(width)


def _axes(binned: Floats, data: Measurements) -> tuple[Floats, int]:
    """The axes, and how many of the first are principal ones.

    A component that fits only its own sources would make new ones look alike. So as many are kept
    as half of the sources find and the other half bear out.
    """
    most = max(min(MOST_COMPONENTS, len(data.starts) // SOURCES_PER_COMPONENT), 1)
    even = np.repeat(np.arange(len(data.starts)) % 2 == 0, data.counts)
    found, other = binned[even], binned[~even]
    trial = _principal(found, most)
    own, shown = ((half @ trial).var(0) for half in (found, other))
    count = int(np.count_nonzero(shown > BORNE_OUT * own))
    axes, means = (
        _localised(_principal(binned, count)),
        Measurements(other, data.source[~even]).means,
    )
    noise = binned.var(0).sum() - Measurements(binned, data.source).means.var(0).sum()
    missed = means.var(0).sum() - (means @ trial[:, :count]).var(0).sum() - noise
    if count and missed < means.var(0).sum() / 3:
        return axes, axes.shape[1]
    # Each bin goes into one mixture, with a sign. They keep distances, and depend on no data.
    rng, bins = np.random.default_rng(0), binned.shape[1]
    mixtures = np.eye(MIXTURES)[rng.permutation(bins) % MIXTURES] * rng.choice([-1, 1], (bins, 1))
    return np.hstack([axes, mixtures]), axes.shape[1]


def _principal(rows: Floats, count: int) -> Floats:
    tall = rows if len(rows) >= rows.shape[1] else rows.T
    vectors = np.linalg.eigh(tall.T @ tall)[1][:, ::-1][:, :count]
    axes = vectors if tall is rows else tall @ vectors
    signs = np.sign(axes[abs(axes).argmax(0), np.arange(axes.shape[1])])
    return axes * signs / np.maximum(np.linalg.norm(axes, axis=0), 1e-300)


def _localised(axes: Floats) -> Floats:
    """Turned by varimax, so that each stands for a few peaks, whose scatter can be evened out."""
    turned = axes
    for _ in range(TURNS * (axes.shape[1] > 1)):
        left, _, right = np.linalg.svd(axes.T @ (turned**3 - turned * (turned**2).mean(0)))
        turned = axes @ left @ right
    return turned


def _short(values: Floats) -> Floats:
    """To five decimals, which keeps a model's file small."""
    return values.astype(np.float64).round(5)
