"""The estimate type, and intervals for rates."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from probanda.arrays import Floats

TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    estimate: float
    low: float
    high: float


def t_quantile(degrees: ArrayLike, tail: float = TAIL) -> Floats:
    return scipy.special.stdtrit(np.maximum(degrees, 1), 1 - tail)


def widened(variance: float, units: int) -> float:
    """A variance from few units, enlarged so that normal limits on it are Student's."""
    return variance * float(t_quantile(units - 1) / t_quantile(np.inf)) ** 2


def upper_bound(events: ArrayLike, trials: ArrayLike, tail: float = 0.05) -> Floats:
    """The one-sided Clopper–Pearson bound on a rate. Counts may be fractional."""
    events = np.asarray(events)
    return _beta_quantile(events + 1, np.asarray(trials) - events, 1 - tail)


def clopper_pearson(events: float, trials: float) -> Estimate:
    """The exact interval for a rate among independent trials."""
    low = 1 - upper_bound(trials - events, trials, TAIL)
    return Estimate(events / trials, float(low), float(upper_bound(events, trials, TAIL)))


def jackknife_variance(replicates: Floats) -> Floats:
    """The variance of a statistic, from its delete-one replicates along the first axis."""
    return np.var(replicates, axis=0) * (len(replicates) - 1)


def _beta_quantile(a: Floats, b: Floats, level: float) -> Floats:
    return np.where(b > 0, scipy.special.betaincinv(a, np.maximum(b, 1e-300), level), 1.0)
