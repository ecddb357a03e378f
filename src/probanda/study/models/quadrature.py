"""The beta-binomial posterior behind the naive and ignorable models, by quadrature."""

from dataclasses import dataclass

import numpy as np
import scipy

from probanda.arrays import Floats, Ints
from probanda.stats.estimate import Estimate
from probanda.study.models.predictive import Rates, summarise
from probanda.study.models.priors import Priors, shapes

NODES = 40
# Nodes this far below the peak's log density carry no weight worth keeping.
DEPTH = 14.0


@dataclass(frozen=True)
class BetaPosterior:
    """Weighted values of the parameters of a Beta distribution of examiners' rates."""

    weights: Floats
    logit_mu: Floats
    log_tau: Floats

    def rates(self, hits: Ints, misses: Ints) -> Rates:
        """The posterior rates of examiners with these counts; zeros give a new examiner's."""
        a, b = shapes(self.logit_mu, self.log_tau)
        return Rates.of_beta(self.weights, a[:, None] + hits, b[:, None] + misses)

    def summary(self, name: str) -> dict[str, Estimate]:
        return {
            f"mu_{name}": summarise(scipy.special.expit(self.logit_mu), self.weights),
            f"tau_{name}": summarise(np.exp(self.log_tau), self.weights),
        }

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Beta parameters drawn from the posterior, as columns."""
        nodes = rng.choice(len(self.weights), (count, 1), p=self.weights)
        return shapes(self.logit_mu[nodes], self.log_tau[nodes])


def beta_binomial(hits: Ints, misses: Ints, priors: Priors) -> BetaPosterior:
    """The posterior when hits ~ Binomial(hits + misses, p) and p ~ Beta(μτ, (1 − μ)τ).

    A grid over (logit μ, log τ) closes in on the region that holds the mass.
    """
    tallies = [np.unique(counts, return_counts=True) for counts in (hits, misses, hits + misses)]
    low, high = np.array([-45.0, -30.0]), np.array([45.0, 22.0])
    while True:
        axes = np.linspace(low, high, NODES).T
        logit_mu, log_tau = (grid.ravel() for grid in np.meshgrid(*axes, indexing="ij"))
        a, b = shapes(logit_mu, log_tau)
        log_density = (
            priors.log_density(logit_mu, log_tau)
            + _log_rising(a, *tallies[0])
            + _log_rising(b, *tallies[1])
            - np.repeat(_log_rising(np.exp(axes[1]), *tallies[2])[None], NODES, 0).ravel()
        )
        kept = log_density > log_density.max() - DEPTH
        points = np.column_stack([logit_mu, log_tau])[kept]
        margin = 1.5 * (high - low) / (NODES - 1)
        inner = np.maximum(points.min(0) - margin, low), np.minimum(points.max(0) + margin, high)
        if (inner[1] - inner[0] > 0.8 * (high - low)).all():
            return BetaPosterior(scipy.special.softmax(log_density[kept]), *points.T)
        low, high = inner


def _log_rising(x: Floats, counts: Ints, times: Ints) -> Floats:
    """Σ times · log Γ(x + count) / Γ(x)."""
    gammaln = scipy.special.gammaln
    return (gammaln(x[:, None] + counts) - gammaln(x)[:, None]) @ times
