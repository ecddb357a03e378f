"""Fitting the non-ignorable model and its placebo, which never appear without each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from probanda import parallel
from probanda.stats.estimate import Estimate
from probanda.study.data.counts import Counts
from probanda.study.models import fits
from probanda.study.models.predictive import Predictive
from probanda.study.models.priors import Priors
from probanda.study.models.protocol import UNCONVERGED, Evidence, NotApplicable


def envelope(
    ignorable: Estimate, nonignorable: Estimate | None, crossed: Estimate | None = None
) -> Estimate:
    """Limits that hold whether skipping was harmless or not, about the best estimate.

    No count can tell the models apart, and none's own interval covers when it is wrong.
    """
    every = [each for each in (ignorable, nonignorable, crossed) if each]
    best = (crossed or ignorable).estimate
    return Estimate(best, min(e.low for e in every), max(e.high for e in every))


@dataclass(frozen=True)
class NonIgnorable:
    """By full Bayes, or by the ``empirical`` Bayes of Khan and Carriquiry (2023)."""

    name: str
    empirical: bool

    def fit(self, evidence: Evidence) -> dict[str, Estimate]:
        counts, options = evidence.counts, evidence.options
        if obstacle := fits.nonignorable_obstacle(counts):
            raise NotApplicable(obstacle)
        names, priors = evidence.study.examiners, evidence.priors
        work = partial(self._fit_deal, names=names, priors=priors, seed=options.seed)
        deals = list(enumerate([counts, *counts.dealt(fits.PLACEBO_DEALS)]))
        fit, *rest = parallel.run(work, deals, options.jobs, "Fitting the non-ignorable model")
        placebos = [part for part in rest if isinstance(part, Predictive)]
        if not isinstance(fit, fits.ModelFit) or len(placebos) < len(rest):
            raise NotApplicable(UNCONVERGED)
        placebo, _ = Predictive.pooled(placebos).proportion()
        suffix = "_eb" if self.empirical else ""
        return {f"nonignorable{suffix}": fit, f"placebo{suffix}": placebo}

    def _fit_deal(
        self, task: tuple[int, Counts], names: Sequence[str], priors: Priors, seed: int
    ) -> fits.ModelFit | Predictive | None:
        """Deal 0 is the data as they are. A placebo does not depend on the seed."""
        deal, counts = task
        if self.empirical:
            return (
                fits.empirical_bayes_prediction(counts)
                if deal
                else fits.empirical_bayes(counts, names)
            )
        rng = np.random.default_rng([0 if deal else seed, deal])
        return (
            fits.full_prediction(counts, priors, rng)
            if deal
            else fits.full(counts, names, priors, rng)
        )


MODELS = (NonIgnorable("nonignorable", False), NonIgnorable("nonignorable-eb", True))
