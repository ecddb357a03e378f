"""The two models of Khan and Carriquiry (2023) in which skipping an item says nothing of it."""

from probanda.study.models import fits
from probanda.study.models.protocol import Evidence


class Naive:
    name = "naive"

    def fit(self, evidence: Evidence) -> dict[str, fits.ModelFit]:
        return {
            self.name: fits.naive(evidence.counts, evidence.posterior, evidence.study.examiners)
        }


class Ignorable:
    name = "ignorable"

    def fit(self, evidence: Evidence) -> dict[str, fits.ModelFit]:
        names, priors = evidence.study.examiners, evidence.priors
        return {self.name: fits.ignorable(evidence.counts, evidence.posterior, names, priors)}


MODELS = (Naive(), Ignorable())
