"""The models of error rate, each as a prediction of the error proportion of a repeated study."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from probanda.arrays import Floats
from probanda.plain import NOT_IN_JSON
from probanda.stats.estimate import Estimate
from probanda.study.data.counts import Counts
from probanda.study.models import full_bayes
from probanda.study.models.collapsed import NAMES, Collapsed, natural
from probanda.study.models.empirical_bayes import find_peaks
from probanda.study.models.predictive import LEVELS, Predictive, Rates, summarise
from probanda.study.models.priors import Priors
from probanda.study.models.quadrature import BetaPosterior, beta_binomial

PLACEBO_DEALS = 5
# Effective draws of the full Bayes fit, and of each deal of its placebo.
DRAWS, PLACEBO_DRAWS = 2000, 400
FEWEST_EXAMINERS = 6
# The default prior expects examiners to differ widely, which inflates a rare error's prediction.
NEW_EXAMINER_PRIORS = Priors(mu=(0.5, 0.5), tau=(0.5, 0.005))


@dataclass(frozen=True)
class ModelFit(Estimate):
    """The predictive mean and limits of the error proportion, with what lies behind them."""

    quantiles: dict[float, float]
    hyperparameters: dict[str, Any]
    examiners: dict[str, Estimate] = field(repr=False)


@dataclass(frozen=True)
class Peak:
    error_proportion: float
    log_likelihood: float
    hyperparameters: dict[str, float]


@dataclass(frozen=True)
class EmpiricalBayesFit(ModelFit):
    """``fill_in`` keeps the observed errors and predicts only the unanswered items.

    Unless ``settled``, the search ran out of steps before it reached the top.
    """

    fill_in: Estimate
    log_likelihood: float
    rival_peaks: tuple[Peak, ...]
    boundary: tuple[str, ...]
    settled: bool


@dataclass(frozen=True)
class FullBayesFit(ModelFit):
    """``draws`` maps each hyperparameter to an array of shape (chain, draw), as ArviZ reads."""

    fill_in: Estimate
    monte_carlo_error: float
    effective_draws: float
    draws: dict[str, Floats] = field(repr=False, compare=False, metadata=NOT_IN_JSON)


def naive(counts: Counts, posterior: BetaPosterior, names: Sequence[str]) -> ModelFit:
    each = counts.groups.counts
    rates = posterior.rates(each.errors, each.correct)
    prediction = rates.predict(each.responses, counts.groups.size)
    return ModelFit(**_common(counts, rates, prediction, names, posterior.summary("p")))


def ignorable(
    counts: Counts, posterior: BetaPosterior, names: Sequence[str], priors: Priors
) -> ModelFit:
    each = counts.groups.counts
    rates = posterior.rates(each.errors, each.correct)
    responding = beta_binomial(counts.responses, counts.skipped, priors)
    hyperparameters = posterior.summary("p") | responding.summary("pi")
    return ModelFit(**_common(counts, rates, _repeat(counts, rates), names, hyperparameters))


def new_examiners(counts: Counts) -> Estimate:
    """The error proportion if as many examiners were drawn afresh and answered everything."""
    posterior = beta_binomial(counts.errors, counts.correct, NEW_EXAMINER_PRIORS)
    items, size = np.unique(counts.assigned, return_counts=True)
    rates = posterior.rates(0 * items, 0 * items)
    return rates.predict(items, size.astype(float)).proportion()[0]


def nonignorable_obstacle(counts: Counts) -> str | None:
    """Why the non-ignorable model does not apply, if it does not."""
    if not counts.skipped.any():
        return "no examiner who took part left an item unanswered"
    if not counts.errors.any():
        return "no error was seen, so its figure would come from the response counts alone"
    if np.count_nonzero(counts.responses) < FEWEST_EXAMINERS:
        return f"its six hyperparameters need at least {FEWEST_EXAMINERS} examiners who responded"
    return None


def empirical_bayes(counts: Counts, names: Sequence[str]) -> EmpiricalBayesFit:
    model = Collapsed(counts)
    found = find_peaks(model)
    rates = [model.rates(theta[None], np.ones(1)) for theta in found.theta]
    predictions = [_repeat(counts, each) for each in rates]
    top, *rivals = (
        Peak(
            float(prediction.mean[0]) / prediction.total,
            float(value),
            dict(zip(NAMES, natural(theta).tolist(), strict=True)),
        )
        for prediction, value, theta in zip(
            predictions, found.log_likelihood, found.theta, strict=True
        )
    )
    return EmpiricalBayesFit(
        **_common(counts, rates[0], predictions[0], names, top.hyperparameters),
        fill_in=_fill_in(counts, rates[0]),
        log_likelihood=top.log_likelihood,
        rival_peaks=tuple(rivals),
        boundary=found.boundary,
        settled=found.settled,
    )


def full(
    counts: Counts, names: Sequence[str], priors: Priors, rng: np.random.Generator
) -> FullBayesFit | None:
    """The full Bayes fit, or None if its sampler did not converge."""
    model = Collapsed(counts)
    draws = full_bayes.sample(model, priors, rng, DRAWS)
    if not draws.converged:
        return None
    thinned = draws.thinned(DRAWS // 4)
    rates = model.rates(thinned.theta, thinned.weights)
    values = natural(draws.theta).T
    summary = {n: summarise(v, draws.weights) for n, v in zip(NAMES, values, strict=True)}
    even = draws.thinned(DRAWS)
    chain = rng.permutation(np.repeat(even.theta, np.rint(even.weights * DRAWS).astype(int), 0))
    return FullBayesFit(
        **_common(counts, rates, _repeat(counts, rates), names, summary),
        fill_in=_fill_in(counts, rates),
        monte_carlo_error=draws.standard_error(values[0]),
        effective_draws=draws.effective,
        draws=dict(zip(NAMES, natural(chain).T[:, None], strict=True)),
    )


def empirical_bayes_placebo(counts: Counts) -> Estimate:
    parts = [empirical_bayes_prediction(dealt) for dealt in counts.dealt(PLACEBO_DEALS)]
    return Predictive.pooled(parts).proportion()[0]


def empirical_bayes_prediction(counts: Counts) -> Predictive:
    model = Collapsed(counts)
    return _repeat(counts, model.rates(find_peaks(model).theta[:1], np.ones(1)))


def full_placebo(counts: Counts, priors: Priors) -> Estimate | None:
    """It takes no seed. The deals are alike, so one ridge nearly always starts them all."""
    deals = counts.dealt(PLACEBO_DEALS)
    start = full_bayes.along_ridge(Collapsed(deals[len(deals) // 2]), priors)
    parts = []
    for number, dealt in enumerate(deals, 1):
        rng = np.random.default_rng([0, number])
        part = full_prediction(dealt, priors, rng, start) or full_prediction(dealt, priors, rng)
        if not part:
            return None
        parts.append(part)
    return Predictive.pooled(parts).proportion()[0]


def full_prediction(
    counts: Counts,
    priors: Priors,
    rng: np.random.Generator,
    start: full_bayes.Mixture | None = None,
) -> Predictive | None:
    """Only the prediction of the full Bayes fit, from fewer draws."""
    model = Collapsed(counts)
    draws = full_bayes.sample(model, priors, rng, PLACEBO_DRAWS, start).thinned(PLACEBO_DRAWS // 2)
    return _repeat(counts, model.rates(draws.theta, draws.weights)) if draws.converged else None


def _repeat(counts: Counts, rates: Rates) -> Predictive:
    return rates.predict(counts.groups.counts.assigned, counts.groups.size)


def _fill_in(counts: Counts, rates: Rates) -> Estimate:
    unseen = rates.predict(counts.groups.counts.unanswered, counts.groups.size)
    return unseen.proportion(int(counts.errors.sum()), int(counts.assigned.sum()))[0]


def _common(
    counts: Counts,
    rates: Rates,
    prediction: Predictive,
    names: Sequence[str],
    hyperparameters: dict[str, Any],
) -> dict[str, Any]:
    estimate, quantiles = prediction.proportion()
    by_group = rates.by_group()
    # Those who dropped out come last, and have no names.
    members = zip(names, counts.groups.member.tolist(), strict=False)
    return vars(estimate) | {
        "quantiles": dict(zip(LEVELS, quantiles.tolist(), strict=True)),
        "hyperparameters": hyperparameters,
        "examiners": {name: by_group[group] for name, group in members},
    }
