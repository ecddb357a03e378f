"""Fitting the non-ignorable model and its placebo, which never appear without each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from probanda import parallel
from probanda.stats.estimate import Estimate
from probanda.study.data.counts import Counts
from probanda.study.models import fits
from probanda.study.models.predictive import Predictive
from probanda.study.models.priors import Priors


@dataclass(frozen=True)
class Scenario:
    fit: fits.ModelFit
    placebo: Estimate


def envelope(ignorable: Estimate, nonignorable: Estimate | None) -> Estimate:
    """Limits that hold whether skipping was harmless or not, about the estimate if it was.

    No count can tell the two models apart, and neither's own interval covers when it is wrong.
    """
    both = ignorable, nonignorable or ignorable
    return Estimate(ignorable.estimate, min(e.low for e in both), max(e.high for e in both))


def fit_scenarios(
    wanted: Sequence[tuple[Counts, str]],
    names: Sequence[str],
    priors: Priors,
    seed: int,
    jobs: int | None,
) -> list[Scenario | None]:
    """Fit each (counts, model name) with its placebo; None where a fit did not converge."""
    deals = range(fits.PLACEBO_DEALS + 1)
    tasks = [
        (each, model, deal)
        for counts, model in wanted
        for deal, each in enumerate([counts, *counts.dealt(fits.PLACEBO_DEALS)])
    ]
    work = partial(_fit, names=names, priors=priors, seed=seed)
    results = iter(list(parallel.run(work, tasks, jobs, "Fitting the non-ignorable model")))
    scenarios: list[Scenario | None] = []
    for _ in wanted:
        fit, *rest = islice(results, len(deals))
        placebos = [part for part in rest if isinstance(part, Predictive)]
        if isinstance(fit, fits.ModelFit) and len(placebos) == len(rest):
            scenarios.append(Scenario(fit, Predictive.pooled(placebos).proportion()[0]))
        else:
            scenarios.append(None)
    return scenarios


def _fit(
    task: tuple[Counts, str, int], names: Sequence[str], priors: Priors, seed: int
) -> fits.ModelFit | Predictive | None:
    """Deal 0 is the data as they are. A placebo does not depend on the seed."""
    counts, model, deal = task
    rng = np.random.default_rng([0 if deal else seed, deal])
    if model == "nonignorable-eb":
        if deal:
            return fits.empirical_bayes_prediction(counts)
        return fits.empirical_bayes(counts, names)
    if deal:
        return fits.full_prediction(counts, priors, rng)
    return fits.full(counts, names, priors, rng)
