"""Values that lay below a limit of detection.

A comparison is weighed twice, with values that its non-detects could hide: once as close to the
other item as they can be, and once as far from it as one source's items often are. The LR is
the weaker of the two. So a non-detect never makes an exclusion by itself, and two of them earn
little of the credit of a close match.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from probanda.arrays import Bools, Floats, scale_of
from probanda.slr.calibration.calibration import Ratios, at_limit
from probanda.slr.data.measurements import Measurements
from probanda.slr.safeguards import Guarded
from probanda.slr.safeguards.gaps import Gaps
from probanda.slr.safeguards.ranges import named
from probanda.slr.scorers.logs import Logs

TREATMENT = "weaker of two fills"
# The second fill lies this share of a gross difference away: one or two standard deviations of the
# difference between two items of one source.
APART = 0.25


@dataclass(frozen=True)
class Fill:
    """How far below its limit each non-detect of either side is put, for each pair and feature."""

    known: Floats
    questioned: Floats


def fills(gaps: Gaps, x: Floats, y: Floats, x_hidden: Floats, y_hidden: Floats) -> list[Fill]:
    """The closest fill, then the one apart. Each side is a mean, with its share of non-detects."""
    lower = np.minimum(x, y)
    # A replicate that was detected shows that the others lie near their limit.
    closest = Fill((x - lower) * np.isclose(x_hidden, 1), (y - lower) * np.isclose(y_hidden, 1))
    x, y = x - x_hidden * closest.known, y - y_hidden * closest.questioned
    below = gaps.stabiliser.undo(gaps.stabiliser(lower) - APART * gaps.stable)
    never_negative = (gaps.stabiliser.knots[:, 0] >= 0) & (lower > 0)
    step = lower - np.where(never_negative, np.maximum(below, 0), below)
    known_goes = np.where(np.isclose(x, y, atol=0), x_hidden >= y_hidden, x < y)
    apart = Fill(closest.known + step * known_goes, closest.questioned + step * ~known_goes)
    return [closest, apart]


def weaker(
    closest: Guarded,
    apart: Guarded,
    hidden: Bools,
    limits: tuple[float, float],
    names: Sequence[str],
) -> Guarded:
    """The LR nearer to 1, or 1 where the two point opposite ways. It has no interval."""
    one, other = closest.reading.log10_lr, apart.reading.log10_lr
    agree, affected = one * other >= 0, hidden.any(1)
    chosen = closest.where(agree & (abs(other) < abs(one)), apart)
    value = np.where(agree, chosen.reading.log10_lr, 0.0)
    reading = Ratios(
        log10_lr=value,
        low=np.where(affected, limits[0], chosen.reading.low),
        high=np.where(affected, limits[1], chosen.reading.high),
        limited=at_limit(value, limits) & ~chosen.atypical,
        open_ended=chosen.reading.open_ended | affected,
        outside=chosen.reading.outside,
    )
    return replace(chosen, reading=reading, non_detects=named(hidden, names))


def tightened(side: Measurements) -> Measurements:
    """One side of a case, where no non-detect stands above its source's detected replicates."""
    if side.hidden is None:
        return side
    seen = (side.hidden == 0) * 1.0
    sums, counts = (
        np.repeat(np.add.reduceat(each, side.starts), side.counts, axis=0)
        for each in (side.values * seen, seen)
    )
    level = np.where((counts > 0) & (side.hidden > 0), sums / np.maximum(counts, 1), np.inf)
    return replace(side, values=np.minimum(side.values, level))


def imputed(data: Measurements) -> Measurements:
    """Data to learn from, with a plausible value drawn for each non-detect.

    Left at its limit, a non-detect would teach that low values hardly scatter.
    """
    if data.hidden is None:
        return data
    logs = Logs.fit(data)
    values = logs(data.values).copy()
    for feature in np.flatnonzero(data.hidden.any(0)):
        hidden = data.hidden[:, feature]
        values[:, feature] -= hidden * _depths(values[:, feature], hidden > 0, data)
    drawn = logs.undo(values)
    drawn = np.where((data.values > 0).all(0), np.maximum(drawn, data.values / 100), drawn)
    return replace(data, values=np.where(data.hidden > 0, drawn, data.values), hidden=None)


def _depths(values: Floats, hidden: Bools, data: Measurements) -> Floats:
    """How far below its limit each value of one feature would lie."""
    # The seed depends on nothing that units or the order of the columns could change.
    rng = np.random.default_rng(zlib.crc32(np.packbits(hidden).tobytes()))
    seen = Measurements(values[~hidden, None], data.source[~hidden])
    spread = scale_of(values[:, None])[0]
    within = seen.deviations(robust=True)[0] if len(seen.values) and seen.degrees else spread / 10
    # The hidden sources are taken to reach about as far down as that many others reach up.
    reach = np.quantile(values, min(2 * hidden.mean(), 0.75)) - np.median(values[hidden])
    level = within + max(float(reach), 0) * abs(rng.normal(size=len(data.starts)))
    wholly = np.add.reduceat(hidden * 1, data.starts) == data.counts
    return abs(np.repeat(level * wholly, data.counts) + within * rng.normal(size=len(values)))
