"""From scores to log10 LRs that are monotone, free of units, finite and limited."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from probanda.arrays import Bools, Floats, vector
from probanda.errors import choose
from probanda.slr.calibration.bins import Bins
from probanda.slr.calibration.histogram import Histogram, bulk
from probanda.slr.calibration.interval import interval
from probanda.slr.calibration.methods import CALIBRATORS
from probanda.slr.calibration.misleading import MisleadingRates
from probanda.slr.data.pairings import Pairings
from probanda.stats.limits import sample_elub
from probanda.stats.ranked import Ranked


@dataclass(frozen=True)
class Calibrator:
    """Call it with scores to get log10 LRs.

    ``direction`` is 1 if higher scores favour the same source, and -1 if lower ones do. The curve
    is given at ``knots``, in units of direction × score, and is level beyond them.
    """

    method: str
    direction: int
    knots: Floats
    curve: Floats
    limits: tuple[float, float]

    def __call__(self, scores: ArrayLike) -> Floats:
        values = self.unlimited(vector(scores, "scores"))
        return np.clip(values, *self.limits, out=values).reshape(np.shape(scores))

    def unlimited(self, scores: Floats) -> Floats:
        return _along(scores if self.direction > 0 else -scores, self.knots, self.curve)


class Ratios(NamedTuple):
    """LRs with their intervals.

    A ``limited`` LR equals a limit. An interval is ``open_ended`` if a limit held back any LR that
    went into it, or only one class has such scores; its outer end is then at least the limit.
    ``outside`` marks scores beyond those of the calibration.
    """

    log10_lr: Floats
    low: Floats
    high: Floats
    limited: Bools
    open_ended: Bools
    outside: Bools

    def weaker(self, other: Ratios) -> Ratios:
        """Of two LRs for each case, the one nearer to 1; and 1 where they point opposite ways."""
        own = abs(self.log10_lr) <= abs(other.log10_lr)
        chosen = Ratios._make(np.where(own, *both) for both in zip(self, other, strict=True))
        agree = self.log10_lr * other.log10_lr >= 0
        value = np.where(agree, chosen.log10_lr, 0.0)
        return Ratios(
            log10_lr=value,
            low=np.where(value < 0, chosen.low, np.minimum(self.low, other.low)),
            high=np.where(value > 0, chosen.high, np.maximum(self.high, other.high)),
            limited=chosen.limited & agree,
            open_ended=chosen.open_ended & agree,
            outside=chosen.outside,
        )


@dataclass(frozen=True)
class Calibration:
    """A calibrator with its interval and the two score distributions, tabulated at ``scores``.

    ``scores``, ``span`` and ``overlap`` are in units of direction × score. Past the overlap one
    class has no scores, so nothing bounds the SLR from outside. ``support`` is as in ``Pairings``.
    Of several ``rates`` of misleading evidence, the highest is quoted.
    """

    calibrator: Calibrator
    scores: Floats
    low: Floats
    high: Floats
    edges: Floats
    same: Floats
    different: Floats
    span: tuple[float, float]
    overlap: tuple[float, float] | None
    support: tuple[int, int]
    rates: tuple[MisleadingRates, ...]

    def read(self, scores: Floats) -> Ratios:
        """The LR of each score. For a matrix it is each row's geometric mean, which is
        conservative by Jensen's inequality.

        The interval is stretched to hold the calibrator's own value.
        """
        x = self.calibrator.direction * scores
        lower, upper = self.calibrator.limits
        free = self.calibrator.unlimited(scores)
        value = np.clip(free, lower, upper)
        low = np.minimum(np.interp(x, self.scores, self.low), value)
        high = np.maximum(np.interp(x, self.scores, self.high), value)
        top, bottom = free >= upper - 1e-9, free <= lower + 1e-9
        if self.overlap:
            top |= (x > self.overlap[1]) & (value > 0)
            bottom |= (x < self.overlap[0]) & (value < 0)
        outside = (x < self.span[0]) | (x > self.span[1])
        if scores.ndim == 2:
            value, low, high = value.mean(1).clip(lower, upper), low.mean(1), high.mean(1)
            top, bottom = top.any(1) & (value >= 0), bottom.any(1) & (value <= 0)
            outside = outside.sum(1) > 0
        limited = at_limit(value, (lower, upper))
        low = np.minimum(low, np.where(bottom & (value < 0), lower, value))
        high = np.maximum(high, np.where(top & (value > 0), upper, value))
        return Ratios(
            log10_lr=value,
            low=np.where(limited & (value < 0), value, low),
            high=np.where(limited & (value > 0), value, high),
            limited=limited,
            open_ended=top | bottom,
            outside=outside,
        )

    def misleading(self, log10_lr: Floats) -> Floats:
        """How often the other proposition gave an LR this strong, and a 95% upper bound."""
        return np.max([rates(log10_lr) for rates in self.rates], axis=0)

    def within(self, limits: tuple[float, float], *rates: MisleadingRates) -> Calibration:
        """With limits no wider than these, and these rates of misleading evidence."""
        lower, upper = self.calibrator.limits
        held = replace(self.calibrator, limits=(max(lower, limits[0]), min(upper, limits[1])))
        return replace(self, calibrator=held, rates=rates)

    @property
    def histogram(self) -> Histogram:
        shares = np.array([self.same, self.different])
        return Histogram.of(self.edges, self.scores, shares, self.calibrator.direction)

    @property
    def usual_range(self) -> tuple[Floats, Ratios]:
        """Scores across the bulk of both classes, and their LRs."""
        ends = bulk(self.edges, np.array([self.same, self.different]))
        scores = np.linspace(*ends, 300) * self.calibrator.direction
        return scores, self.read(scores)

    @property
    def basis(self) -> str:
        """Where the rates of misleading evidence come from."""
        return " or the ".join(rates.basis for rates in self.rates)


def at_limit(log10_lr: Floats, limits: tuple[float, float]) -> Bools:
    return (log10_lr <= limits[0] + 1e-9) | (log10_lr >= limits[1] - 1e-9)


def calibrate(same: ArrayLike, different: ArrayLike, method: str = "spline") -> Calibrator:
    """Fit a calibrator to scores, which are taken as independent.

    To get intervals, and limits that count sources instead of rows, use ``fit``.

    Parameters
    ----------
    same
        The scores of same-source comparisons.
    different
        The scores of different-source comparisons.
    method
        One of: spline, logistic, kde, isotonic.

    References
    ----------
    Vergeer et al. (2016), "Numerical likelihood ratios outputted by LR systems are often based on
    extrapolation: when to stop extrapolating?".

    Examples
    --------
    >>> to_log10_lr = slr.calibrate([1.2, 2.0, 0.4, 1.7, 2.4], [-1.0, 0.6, -0.3, -1.8, 0.1])
    >>> (to_log10_lr([-1, 2]) > 0).tolist()
    [False, True]
    """
    method = choose("calibrator", method, CALIBRATORS)
    a, b = vector(same, "same-source scores"), vector(different, "different-source scores")
    if min(len(a), len(b)) < 2:
        Pairings(np.arange(len(a) + len(b)) < len(a)).require()
    return _fit(Ranked.of(a), Ranked.of(b), method)[0]


def fit_calibration(
    scores: Floats,
    pairs: Pairings,
    method: str,
    excluded: float = 0.0,
    drift: float = 0.0,
    with_interval: bool = True,
) -> Calibration:
    """``excluded`` is the share of same-source pairs that a safeguard counts against.

    The interval allows for a case's scorer straying by ``drift`` from those that gave the scores.
    """
    pairs.require()
    calibrator, bins = _fit(*pairs.samples(scores), method)
    x = calibrator.direction * scores

    def to_lr(oriented: Floats) -> Floats:
        return calibrator(calibrator.direction * oriented)

    low = high = to_lr(bins.x)
    rates: tuple[MisleadingRates, ...] = ()
    if with_interval:
        low, high = interval(bins, x, pairs)
        low = np.minimum(low, np.interp(bins.x - drift, bins.x, low))
        high = np.maximum(high, np.interp(bins.x + drift, bins.x, high))
        rates = (MisleadingRates.of("calibration data", bins, to_lr, pairs.independent, excluded),)
    return Calibration(
        calibrator=calibrator,
        scores=bins.x,
        low=low,
        high=high,
        edges=bins.edges,
        same=bins.same,
        different=bins.different,
        span=(float(x.min()), float(x.max())),
        overlap=(float(x[pairs.same].min()), float(x[~pairs.same].max())),
        support=pairs.supported,
        rates=rates,
    )


def _fit(same: Ranked, different: Ranked, method: str) -> tuple[Calibrator, Bins]:
    probes = same.quantile((np.arange(512) + 0.5) / 512)
    beaten = (different.below(probes) + different.below(probes, "right")).mean()
    direction = 1 if beaten >= different.total * (1 - 1e-9) else -1
    if direction < 0:
        same, different = same.mirrored(), different.mirrored()
    bins = Bins.of(same, different)
    knots, curve = CALIBRATORS[method](bins)
    calibrated = (Ranked(_along(s.values, knots, curve), s.weights) for s in (same, different))
    return Calibrator(method, direction, knots, curve, sample_elub(*calibrated)), bins


def _along(x: Floats, knots: Floats, curve: Floats) -> Floats:
    if len(knots) != 2:
        return np.interp(x, knots, curve)
    # A line needs no search.
    values = np.clip(x, *knots)
    values -= knots[0]
    values *= (curve[1] - curve[0]) / (knots[1] - knots[0])
    values += curve[0]
    return values
