"""Priors on the mean μ and the concentration τ of each Beta distribution of examiners."""

from dataclasses import dataclass

import numpy as np
import scipy

from probanda.arrays import Floats
from probanda.options.study import PRIOR_MU, PRIOR_TAU
from probanda.stats.cost import softplus


@dataclass(frozen=True)
class Priors:
    """μ ~ Beta(a, b) and τ ~ Gamma(shape, rate). The defaults are Khan and Carriquiry's."""

    mu: tuple[float, float] = PRIOR_MU
    tau: tuple[float, float] = PRIOR_TAU

    def log_density(self, logit_mu: Floats, log_tau: Floats) -> Floats:
        """The density of (logit μ, log τ), up to a constant."""
        (a, b), (shape, rate) = self.mu, self.tau
        of_mu = -a * softplus(-logit_mu) - b * softplus(logit_mu)
        return of_mu + shape * log_tau - rate * np.exp(log_tau)

    def gradient(self, logit_mu: Floats, log_tau: Floats) -> tuple[Floats, Floats]:
        (a, b), (shape, rate) = self.mu, self.tau
        return a - (a + b) * scipy.special.expit(logit_mu), shape - rate * np.exp(log_tau)


def shapes(logit_mu: Floats, log_tau: Floats) -> tuple[Floats, Floats]:
    """The Beta parameters (μτ, (1 − μ)τ)."""
    tau = np.exp(log_tau)
    return scipy.special.expit(logit_mu) * tau, scipy.special.expit(-logit_mu) * tau
