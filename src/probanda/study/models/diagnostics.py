"""What drives the non-ignorable figure: the slower checks."""

from dataclasses import dataclass

import numpy as np
import scipy

from probanda.arrays import Floats, Ints
from probanda.stats.estimate import TAIL, Estimate
from probanda.study.data.counts import Counts
from probanda.study.models import fits
from probanda.study.models.climb import climb
from probanda.study.models.collapsed import NAMES, Collapsed, on_ridge
from probanda.study.models.empirical_bayes import within_edges
from probanda.study.models.priors import Priors, shapes
from probanda.study.models.quadrature import beta_binomial

REPLICATES = 400
PROFILE_POINTS = 21


@dataclass(frozen=True)
class Profile:
    """The highest log-likelihood at each fixed mean error rate μp.

    Unless ``settled``, the search ran out of steps at some rate.
    """

    error_rates: tuple[float, ...]
    log_likelihood: tuple[float, ...]
    settled: bool


@dataclass(frozen=True)
class Check:
    """A statistic of the study beside the central 95% of studies simulated from a model."""

    statistic: str
    observed: float
    low: float
    high: float
    consistent: bool


@dataclass(frozen=True)
class Diagnostics:
    profile: Profile | None
    predictive_checks: dict[str, tuple[Check, ...]]
    wider_prior: dict[str, Estimate | None]


def wider(priors: Priors) -> Priors:
    """Half the weight on μ, and a τ prior of half the shape whose mean is 25 times as large."""
    (a, b), (shape, rate) = priors.mu, priors.tau
    return Priors((max(a / 2, 0.1), max(b / 2, 0.1)), (max(shape / 2, 0.1), max(rate / 50, 1e-6)))


def diagnose(
    counts: Counts, fitted: dict[str, fits.ModelFit], priors: Priors, seed: int
) -> Diagnostics:
    rng = np.random.default_rng(seed)
    wide = wider(priors)
    posterior = beta_binomial(counts.errors, counts.correct, wide)
    moved: dict[str, Estimate | None] = {}
    if "naive" in fitted:
        moved["naive"] = _bare(fits.naive(counts, posterior, ()))
    if "ignorable" in fitted:
        moved["ignorable"] = _bare(fits.ignorable(counts, posterior, (), wide))
    if "nonignorable" in fitted:
        refit = fits.full_prediction(counts, wide, rng)
        moved["nonignorable"] = refit.proportion()[0] if refit else None
    taking_part = counts.select(np.flatnonzero(counts.responses + counts.skipped))
    checks = {name: _checks(name, fit, taking_part, priors, rng) for name, fit in fitted.items()}
    best = fitted.get("nonignorable_eb")
    return Diagnostics(
        None if fits.nonignorable_obstacle(counts) else profile(counts, best), checks, moved
    )


def profile(counts: Counts, best: fits.ModelFit | None = None) -> Profile:
    """Climb at each fixed μp from several starts, then again from the neighbours' best."""
    free = within_edges(Collapsed(counts))

    def objective(theta: Floats) -> tuple[Floats, Floats]:
        value, gradient = free(theta)
        return value, gradient * (np.arange(6) > 0)

    stations = np.linspace(-8, 6, PROFILE_POINTS)
    log_tau = np.array([[3.0, 0, 1], [0, 3, 1], [2, 2, 5], [5, 1, 0]])
    starts = on_ridge(counts, np.repeat(stations, 4), np.tile(log_tau, (len(stations), 1)))
    theta, value, _ = climb(objective, starts, 1e-4)
    theta = theta.reshape(-1, 4, 6)[np.arange(len(stations)), value.reshape(-1, 4).argmax(1)]
    if best is not None:
        theta = np.vstack([theta, _theta(np.array([[best.hyperparameters[n] for n in NAMES]]))])
        theta = theta[np.argsort(theta[:, 0])]
    neighbours = np.stack([theta, np.roll(theta, 1, 0), np.roll(theta, -1, 0)])
    neighbours[:, :, 0] = theta[:, 0]
    last = climb(objective, neighbours.reshape(-1, 6), 1e-6)
    values, settled = last.values.reshape(3, -1), last.settled.reshape(3, -1)
    return Profile(
        error_rates=tuple(scipy.special.expit(theta[:, 0]).tolist()),
        log_likelihood=tuple(values.max(0).tolist()),
        settled=bool((settled & (values > values.max(0) - 0.01)).any(0).all()),
    )


def _bare(fit: Estimate) -> Estimate:
    return Estimate(fit.estimate, fit.low, fit.high)


def _theta(values: Floats) -> Floats:
    theta = np.log(values)
    theta[:, ::2] = scipy.special.logit(values[:, ::2])
    return theta


def _checks(
    model: str, fit: fits.ModelFit, counts: Counts, priors: Priors, rng: np.random.Generator
) -> tuple[Check, ...]:
    """Simulate new examiners with the same assignments; the naive model keeps their responses."""
    items = counts.assigned

    def rates(a: Floats, b: Floats) -> Floats:
        return rng.beta(a, b, (REPLICATES, len(items)))

    if model in ("naive", "ignorable"):
        responses = np.tile(counts.responses, (REPLICATES, 1))
        if model == "ignorable":
            responding = beta_binomial(counts.responses, counts.skipped, priors)
            responses = rng.binomial(items, rates(*responding.draw(REPLICATES, rng)))
        erring = beta_binomial(counts.errors, counts.correct, priors)
        errors = rng.binomial(responses, rates(*erring.draw(REPLICATES, rng)))
    else:
        if isinstance(fit, fits.FullBayesFit):
            theta = _theta(np.column_stack([fit.draws[name][0, :REPLICATES] for name in NAMES]))
        else:
            theta = _theta(np.array([[fit.hyperparameters[name] for name in NAMES]]))
        p, if_right, if_wrong = (rates(*shapes(*theta.T[i : i + 2, :, None])) for i in (0, 2, 4))
        wrong = rng.binomial(items, p)
        errors = rng.binomial(wrong, if_wrong)
        responses = errors + rng.binomial(items - wrong, if_right)
    observed = _statistics(counts.errors[None], counts.responses[None], items)
    checks = []
    for name, values in _statistics(errors, responses, items).items():
        if model != "naive" or "error" in name:
            low, high = np.quantile(values, [TAIL, 1 - TAIL], method="nearest").tolist()
            value = float(observed[name][0])
            checks.append(Check(name, value, low, high, low <= value <= high))
    return tuple(checks)


def _statistics(errors: Ints, responses: Ints, items: Ints) -> dict[str, np.ndarray]:
    return {
        "errors": errors.sum(1),
        "examiners with an error": (errors > 0).sum(1),
        "most errors by one examiner": errors.max(1),
        "responses": responses.sum(1),
        "examiners who answered nothing": (responses == 0).sum(1),
        "examiners who answered everything": (responses == items).sum(1),
        "spread of response rates": (responses / items).std(1),
    }
