"""Fitting the non-ignorable model and its placebo, which never appear without each other."""

from dataclasses import dataclass

import numpy as np

from probanda.stats.estimate import Estimate
from probanda.study.models import fits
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
        counts, names, priors = evidence.counts, evidence.study.examiners, evidence.priors
        if obstacle := fits.nonignorable_obstacle(counts):
            raise NotApplicable(obstacle)
        if self.empirical:
            return {
                "nonignorable_eb": fits.empirical_bayes(counts, names),
                "placebo_eb": fits.empirical_bayes_placebo(counts),
            }
        fit = fits.full(counts, names, priors, np.random.default_rng([evidence.options.seed, 0]))
        if not (fit and (placebo := fits.full_placebo(counts, priors))):
            raise NotApplicable(UNCONVERGED)
        return {"nonignorable": fit, "placebo": placebo}


MODELS = (NonIgnorable("nonignorable", False), NonIgnorable("nonignorable-eb", True))
