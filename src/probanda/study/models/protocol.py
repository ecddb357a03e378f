"""What a model of the error rate is given, and what it gives.

To add one, write a module in this package whose ``MODELS`` lists it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from probanda.discovery import offered
from probanda.errors import choose
from probanda.options.study import AnalyseOptions
from probanda.stats.estimate import Estimate
from probanda.study.data.counts import Counts
from probanda.study.data.study import Study
from probanda.study.models.priors import Priors
from probanda.study.models.quadrature import BetaPosterior, beta_binomial

UNCONVERGED = "its sampler did not converge"


class NotApplicable(Exception):
    """A model gives no figure. Its text says why, and follows the word "as"."""


@dataclass(frozen=True)
class Evidence:
    """The items of one ground truth, under one treatment of inconclusives."""

    study: Study
    truth: str
    treatment: str
    options: AnalyseOptions

    @cached_property
    def counts(self) -> Counts:
        return self.study.arms[self.truth].counts(self.treatment, self.options.dropout == "pooled")

    @property
    def priors(self) -> Priors:
        return Priors(self.options.prior_mu, self.options.prior_tau)

    @cached_property
    def posterior(self) -> BetaPosterior:
        """Of how the examiners' error rates are spread, from their answers alone."""
        return beta_binomial(self.counts.errors, self.counts.correct, self.priors)


class Model(Protocol):
    @property
    def name(self) -> str:
        """As users give it."""

    def fit(self, evidence: Evidence, /) -> Mapping[str, Estimate]:
        """Its figures by their keys in a result. It may raise ``NotApplicable``."""


def models_named(names: Iterable[str]) -> tuple[list[Model], set[str]]:
    """The models of this package among them, and all the names as they are rightly spelt."""
    known = {model.name: model for model in offered(__package__, "MODELS")}
    chosen = {choose("model", name, [*known, "crossed", "ordered"]) for name in names}
    return [model for name, model in known.items() if name in chosen], chosen
