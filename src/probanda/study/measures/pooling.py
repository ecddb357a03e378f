"""Several studies' error rates: binomial counts, with a normal effect of the study on the logit."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from probanda.arrays import Floats
from probanda.stats.estimate import TAIL, Estimate

# The priors: normal on the mean logit, and half-normal on τ.
MEAN_SD, TAU_SD = 5.0, 2.5
NODES = 9


@dataclass(frozen=True)
class LogitFit:
    """The maximum of the likelihood. ``tau`` is the standard deviation between studies."""

    mean: float
    standard_error: float
    tau: float


@dataclass(frozen=True)
class Pool:
    """``rate`` is that of the median study, and ``new_study`` the true rate in a further one.

    Their limits are those of the posterior, which allows for τ being uncertain. Limits from the
    standard error alone hold too seldom with few studies. ``fit`` is None without any error.
    """

    rate: Estimate
    new_study: Estimate
    fit: LogitFit | None


def pool(errors: Floats, responses: Floats) -> Pool:
    overall = errors.sum() / responses.sum()
    fit = _maximum(errors, responses) if 0 < overall < 1 else None
    centre = fit.mean if fit else scipy.special.logit((errors.sum() + 0.5) / (responses.sum() + 1))
    # Both grids are finest where the posterior can be sharpest.
    means, taus = centre + np.sinh(np.linspace(-8.5, 8.5, 241)) / 100, np.geomspace(0.005, 12, 60)
    density = log_likelihood(means[:, None], taus, errors, responses)
    density -= ((means[:, None] / MEAN_SD) ** 2 + (taus / TAU_SD) ** 2) / 2
    weights = scipy.special.softmax(density + np.log(np.gradient(means)[:, None] * taus))
    by_mean, logits = weights.sum(1), means[::2]
    predicted = scipy.special.ndtr((logits[:, None, None] - means[:, None]) / taus) * weights
    estimate = float(scipy.special.expit(fit.mean) if fit else overall)

    def with_limits(at: Floats, below: Floats) -> Estimate:
        low, high = scipy.special.expit(np.interp([TAIL, 1 - TAIL], below, at)).tolist()
        return Estimate(estimate, min(low, estimate), max(high, estimate))

    rate = with_limits(means, by_mean.cumsum() - by_mean / 2)
    return Pool(rate, with_limits(logits, predicted.sum((1, 2))), fit)


def log_likelihood(mean: ArrayLike, tau: ArrayLike, errors: Floats, responses: Floats) -> Floats:
    """Up to a constant, by Gauss–Hermite quadrature about each study's most probable logit."""
    mean, variance = np.asarray(mean)[..., None], np.maximum(np.asarray(tau)[..., None] ** 2, 1e-12)
    own = scipy.special.logit((errors + 0.5) / (responses + 1))
    information = (errors + 0.5) * (responses - errors + 0.5) / (responses + 1) * variance
    logit = (mean + information * own) / (1 + information)
    for _ in range(60):
        rate = scipy.special.expit(logit)
        curvature = 1 + variance * responses * rate * (1 - rate)
        step = (variance * (errors - responses * rate) - (logit - mean)) / curvature
        logit = logit + step.clip(-1, 1)
        if abs(step).max() < 1e-9:
            break
    terms = []
    for node, weight in zip(*np.polynomial.hermite_e.hermegauss(NODES), strict=True):
        at = logit + node * np.sqrt(variance / curvature)
        binomial = errors * at - responses * np.logaddexp(0, at)
        terms.append(binomial - (at - mean) ** 2 / (2 * variance) + node**2 / 2 + np.log(weight))
    return (np.logaddexp.reduce(terms) - np.log(curvature) / 2).sum(-1)


def _maximum(errors: Floats, responses: Floats) -> LogitFit:
    def height(mean: ArrayLike, tau: ArrayLike) -> Floats:
        return log_likelihood(mean, tau, errors, responses)

    logits = scipy.special.logit((errors + 0.5) / (responses + 1))
    start = [logits.mean(), min(logits.std() + 0.2, 4)]
    found = scipy.optimize.minimize(
        lambda point: -height(*point), start, method="L-BFGS-B", bounds=[(-30, 30), (-12, 12)]
    )
    (mean, tau), step = found.x, 0.01
    near = height(mean + step * np.arange(-1, 2)[:, None], tau + step * np.arange(-1, 2))
    by_mean, by_tau = (-np.diff(line, 2)[0] / step**2 for line in (near[:, 1], near[1]))
    across = (near[0, 0] + near[2, 2] - near[0, 2] - near[2, 0]) / (4 * step**2)
    information = by_mean - across**2 / max(by_tau, 1e-3)
    return LogitFit(float(mean), float(max(information, 1e-6) ** -0.5), abs(float(tau)))
