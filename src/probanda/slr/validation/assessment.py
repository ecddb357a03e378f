"""How good a set of held-out LRs is, with intervals that take sources as the units."""

from dataclasses import dataclass

import numpy as np
import scipy

from probanda.arrays import LN10, Floats
from probanda.slr.calibration.bins import Bins
from probanda.slr.data.pairings import Pairings
from probanda.slr.validation.lack_of_fit import LackOfFit, e_value, lack_of_fit
from probanda.stats.cost import weighted_cllr, weighted_ece
from probanda.stats.estimate import TAIL, Estimate, jackknife_variance, upper_bound, widened
from probanda.stats.limits import sample_elub, sample_iv_bounds
from probanda.stats.pav import Pav, area
from probanda.stats.ranked import Ranked
from probanda.verbal import VerbalScale

PRIOR_LOG10_ODDS = np.linspace(-3, 3, 13)
UNLIMITED = -np.inf, np.inf


@dataclass(frozen=True)
class Limits:
    low: float
    high: float


@dataclass(frozen=True)
class Entropy:
    """Empirical cross-entropy at one prior, beside that of a system that always says LR = 1."""

    prior: float
    ece: float
    neutral: float


@dataclass(frozen=True)
class Misleading:
    """How often comparisons of one truth reached a verbal band, or beyond, on the wrong side."""

    truth: str
    band: str
    beyond_lr: float
    rate: float
    upper: float


@dataclass(frozen=True)
class Assessment:
    """``accuracy`` is the class-balanced share of comparisons on the right side of LR = 1."""

    cllr: Estimate
    cllr_min: Estimate
    cllr_cal: Estimate
    eer: Estimate
    auc: Estimate
    accuracy: Estimate
    dev_pav: float | None
    elub: Limits
    iv: Limits
    ece: tuple[Entropy, ...]
    misleading: tuple[Misleading, ...]
    lack_of_fit: LackOfFit
    same_source_units: int
    different_source_units: int


def assess(
    log10_lr: Floats, pairs: Pairings, scale: VerbalScale, free: tuple[float, float] = UNLIMITED
) -> tuple[Assessment, Bins]:
    """``free`` is the range within which the LRs were not held at a limit."""
    exact = pairs.samples(log10_lr)
    infinitely_wrong = exact[0].values[0] == -np.inf or exact[1].values[-1] == np.inf
    # Sums need finite numbers. One that is infinitely wrong makes the costs infinite, below.
    reach = max(1e3, 2 * float(abs(log10_lr).max(where=np.isfinite(log10_lr), initial=0)))
    log10_lr = log10_lr.clip(-reach, reach)
    same, different = (Ranked(each.values.clip(-reach, reach), each.weights) for each in exact)
    bins = Bins.of(same, different)
    left_out = pairs.leave_one_out(bins.index(log10_lr), len(bins.x))
    pav = Pav.of(*exact)
    values = _measures(same, different, pav, 1 - area(same, different))
    replicates = np.array([_of_shares(bins.x, *shares) for shares in zip(*left_out, strict=True)])
    units = min(pairs.supported)
    variances = jackknife_variance(replicates) if len(replicates) > 1 else np.ones(6)
    # Each interval allows for one more source that goes wrong, in case none was seen to.
    allowances = np.array([2, 2, 2, 1, 1, 0.5]) / units
    ceilings = np.inf, 1, np.inf, 0.5, 1, 1
    cllr, least, excess, eer, missed, erred = (
        _gamma_interval(*each, units)
        for each in zip(values, variances, allowances, ceilings, strict=True)
    )
    if infinitely_wrong:
        cllr = excess = Estimate(np.inf, np.inf, np.inf)
    priors = scipy.special.expit(LN10 * PRIOR_LOG10_ODDS)
    neutral = weighted_ece(Ranked(np.zeros(1)), Ranked(np.zeros(1)), priors)
    entropies = np.column_stack([priors, weighted_ece(*exact, priors), neutral])
    return Assessment(
        cllr=cllr,
        cllr_min=least,
        cllr_cal=excess,
        eer=eer,
        auc=Estimate(1 - missed.estimate, 1 - missed.high, 1 - missed.low),
        accuracy=Estimate(1 - erred.estimate, 1 - erred.high, 1 - erred.low),
        dev_pav=None if np.isnan(pav.deviation) else pav.deviation,
        elub=Limits(*sample_elub(same, different)),
        iv=Limits(*sample_iv_bounds(same, different)),
        ece=tuple(Entropy(*row) for row in entropies.tolist()),
        misleading=_misleading(same, different, pairs.independent, scale),
        lack_of_fit=lack_of_fit(bins, left_out, free, units, e_value(*exact)),
        same_source_units=pairs.supported[0],
        different_source_units=pairs.supported[1],
    ), bins


def _measures(same: Ranked, different: Ranked, pav: Pav, missed: float) -> Floats:
    """Cllr, Cllr_min, Cllr_cal, EER, 1 − AUC and 1 − accuracy."""
    cost = weighted_cllr(same.values, same.weights, different.values, different.weights)
    misses = np.average((1 - np.sign(same.values)) / 2, weights=same.weights)
    alarms = np.average((1 + np.sign(different.values)) / 2, weights=different.weights)
    wrong = (misses + alarms) / 2
    return np.array([cost, pav.cllr, max(cost - pav.cllr, 0), pav.eer, missed, wrong])


def _of_shares(x: Floats, same: Floats, different: Floats) -> Floats:
    missed = float(different @ (np.cumsum(same) - same / 2))
    return _measures(
        Ranked(x, same), Ranked(x, different), Pav.of_shares(x, same, different), missed
    )


def _gamma_interval(
    value: float, variance: float, allowance: float, ceiling: float, units: int
) -> Estimate:
    """Limits for a measure that is a sum of rare, positive losses, from the Gamma distribution."""
    variance = widened(variance, units)

    def quantile(mean: float, spread: float, level: float) -> float:
        if mean <= 0 or spread < 1e-24:
            return max(mean, 0.0)
        return float(scipy.special.gammaincinv(mean**2 / spread, level) * spread / mean)

    high = quantile(value + allowance, variance + allowance**2, 1 - TAIL)
    low = min(quantile(value, variance, TAIL), value)
    return Estimate(float(value), float(low), float(max(min(high, ceiling), value)))


def _misleading(
    same: Ranked, different: Ranked, independent: tuple[int, int], scale: VerbalScale
) -> tuple[Misleading, ...]:
    found = []
    sides = ("different", different, independent[1]), ("same", same.mirrored(), independent[0])
    for truth, sample, trials in sides:
        edges = scale.log10_starts
        rates = np.maximum(1 - sample.below(edges) / sample.total, 0)
        for label, edge, rate in zip(scale.labels, scale.edges, rates.tolist(), strict=True):
            upper = float(upper_bound(rate * trials, trials))
            found.append(
                Misleading(truth, label, edge if truth == "different" else 1 / edge, rate, upper)
            )
    return tuple(found)
