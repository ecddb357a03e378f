"""The non-ignorable model's posterior across all its peaks, by adaptive importance sampling.

The data say little about the share of errors among the skipped items, so the posterior is a long,
curved ridge. The first proposal is a mixture of Student distributions strung along that ridge, and
each round refits it to the weighted draws so far. A wide part always stays in.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from probanda.arrays import Floats
from probanda.study.models.climb import climb
from probanda.study.models.collapsed import Collapsed, on_ridge, reverse_conditioning
from probanda.study.models.priors import Priors

EFFECTIVE_DRAWS = 1000
ROUNDS = 12
HEAVIEST_SHARE = 0.01
DEGREES = 6
# Log-odds of error among the skipped items, and how far a point may stray from its station.
STATIONS, TETHER = np.linspace(-7.0, 7.0, 11), 0.8
WIDE_SHARE, WIDE_SPREAD = 0.1, 4.0


@dataclass(frozen=True)
class Draws:
    """Weighted draws of θ."""

    theta: Floats
    weights: Floats
    converged: bool

    @property
    def effective(self) -> float:
        return float(1 / (self.weights**2).sum())

    def standard_error(self, values: Floats) -> float:
        """The Monte Carlo error of the weighted mean of one value per draw."""
        return float(np.linalg.norm(self.weights * (values - self.weights @ values)))

    def thinned(self, count: int) -> Self:
        """About ``count`` evenly weighted draws, picked systematically in order of μp."""
        order = np.argsort(self.theta[:, 0])
        marks = (np.arange(count) + 0.5) / count
        picked, times = np.unique(
            np.searchsorted(np.cumsum(self.weights[order]), marks), return_counts=True
        )
        return type(self)(self.theta[order[picked]], times / count, self.converged)


def sample(
    model: Collapsed,
    priors: Priors,
    rng: np.random.Generator,
    effective: int = EFFECTIVE_DRAWS,
    start: Mixture | None = None,
) -> Draws:
    """Draw until ``effective`` draws are reached and no one draw weighs much, or give up.

    ``start`` is the first proposal, if one is at hand from data much like these.
    """
    proposals = [start or along_ridge(model, priors)]
    size = max(effective, 400)
    x, log_target, log_proposals = np.empty((0, 6)), np.empty(0), np.empty(0)
    for round_ in range(1, ROUNDS + 1):
        new = proposals[-1].draw(size, rng)
        # Every draw is weighted against the average of all proposals, which tames early ones.
        log_proposals = np.concatenate([
            np.logaddexp(log_proposals, proposals[-1].log_density(x)),
            np.logaddexp.reduce([proposal.log_density(new) for proposal in proposals]),
        ])  # fmt: skip
        x = np.vstack([x, new])
        log_target = np.concatenate([log_target, _log_posterior(model, priors, new)])
        weights = scipy.special.softmax(log_target - log_proposals)
        settled = (weights**2).sum() < 1 / effective and weights.max() < HEAVIEST_SHARE
        if converged := bool(settled and round_ > 1):
            break
        proposals.append(proposals[-1].refitted(x, weights))
    kept = weights > 1e-9
    return Draws(reverse_conditioning(x[kept]), weights[kept] / weights[kept].sum(), converged)


def _log_posterior(model: Collapsed, priors: Priors, x: Floats) -> Floats:
    """The density in the straightened coordinates."""
    x = np.clip(x, -60, 60)
    theta = reverse_conditioning(x)
    log_prior = priors.log_density(theta[:, ::2], theta[:, 1::2]).sum(1)
    # The Jacobian of `reverse_conditioning` is ±1: both sides are log-odds of one 2 × 2 table.
    return model.log_likelihood(theta) + log_prior


def along_ridge(model: Collapsed, priors: Priors) -> Mixture:
    """Laplace approximations to the posterior, each tethered to one station on the ridge."""

    def objective(points: Floats) -> tuple[Floats, Floats]:
        # A seventh column holds the station; its zero gradient keeps it fixed.
        theta, pairs = points[:, :6], (points[:, 0:6:2], points[:, 1:6:2])
        value, slope = model.with_gradient(theta)
        slope += np.stack(priors.gradient(*pairs), axis=2).reshape(theta.shape)
        stretch = (reverse_conditioning(theta)[:, 2] - points[:, 6]) / TETHER
        answers = scipy.special.expit(theta[:, [2, 4]])
        pull = np.column_stack([np.ones(len(theta)), answers[:, 0], -answers[:, 1]])
        slope[:, ::2] -= pull * stretch[:, None] / TETHER
        value += priors.log_density(*pairs).sum(1) - stretch**2 / 2
        return value, np.column_stack([slope, np.zeros(len(theta))])

    # Examiners may differ in response because they differ in p or in π₁: start from both.
    stations = np.repeat(STATIONS, 2)
    log_tau = np.tile([[3.0, 0.0, 1.0], [0.0, 3.0, 1.0]], (len(STATIONS), 1))
    starts = np.column_stack([on_ridge(model.counts, stations, log_tau), stations])
    # A climb that stops short only makes a worse proposal, which the weights correct.
    points, value, _ = climb(objective, starts, 1e-2)
    repeated = np.zeros(len(points), bool)
    repeated[1::2] = abs(points[1::2] - points[::2]).max(1) < 0.3
    kept = ~repeated & (value > value.max() - 12)
    points, value = points[kept], value[kept]

    def derivative(function: Callable[[Floats], Floats]) -> Floats:
        shifted = function((points[:, None] + 1e-5 * np.eye(6, 7)).reshape(-1, 7))
        return (shifted.reshape(-1, 6, 7) - function(points)[:, None])[:, :, :6] / 1e-5

    curvature, axes = np.linalg.eigh(-derivative(lambda point: objective(point)[1]))
    root = derivative(reverse_conditioning).mT @ axes / np.sqrt(np.maximum(curvature, 0.3))[:, None]
    share = scipy.special.softmax(0.6 * (value + np.linalg.slogdet(root)[1]))
    return Mixture(share, reverse_conditioning(points[:, :6]), root @ root.mT)


class Mixture:
    """Student distributions, each with a wide twin that takes a fixed part of its share."""

    def __init__(self, share: Floats, centre: Floats, scale: Floats) -> None:
        self.share, self.centre, self.scale = share / share.sum(), centre, scale
        self.root = np.linalg.cholesky(scale + 1e-12 * np.eye(6))

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        part = rng.choice(len(self.share), count, p=self.share)
        spread = np.where(rng.random(count) < WIDE_SHARE, WIDE_SPREAD, 1.0)
        radius = np.sqrt(spread * DEGREES / rng.chisquare(DEGREES, count))
        noise = rng.standard_normal((count, 6)) * radius[:, None]
        return self.centre[part] + np.einsum("nij,nj->ni", self.root[part], noise)

    def log_density(self, x: Floats) -> Floats:
        return np.log(self._parts(x).sum(0))

    def refitted(self, x: Floats, weights: Floats) -> Mixture:
        """A few steps of weighted expectation-maximisation."""
        weights = np.minimum(weights, np.sort(weights)[-int(np.sqrt(len(x)))])
        used = weights > weights.max() * 1e-3
        x, weights = x[used], weights[used] / weights[used].sum()
        effective = 1 / (weights**2).sum()
        fit = self
        for _ in range(3):
            parts = fit._parts(x)
            claim = parts / parts.sum(0) * weights + 1e-300
            share = claim.sum(1)
            centre = (claim @ x * effective + self.centre) / (share * effective + 1)[:, None]
            offsets = x - centre[:, None]
            scatter = (offsets * claim[:, :, None]).mT @ offsets * effective
            # Parts with few draws lean on their earlier shape.
            scale = (0.85 * scatter + 8 * self.scale) / (share * effective + 8)[:, None, None]
            fit = Mixture(share + 0.003, centre, scale)
        return fit

    def _parts(self, x: Floats) -> Floats:
        """Each part's density at each point, up to one constant."""
        whitened = (x - self.centre[:, None]) @ np.linalg.inv(self.root).mT
        distance = np.einsum("kni,kni->kn", whitened, whitened) / DEGREES
        power = -(DEGREES + 6) / 2
        narrow = (1 - WIDE_SHARE) * (1 + distance) ** power
        wide = WIDE_SHARE * WIDE_SPREAD**-3 * (1 + distance / WIDE_SPREAD) ** power
        volume = np.diagonal(self.root, axis1=1, axis2=2).prod(1)
        return (self.share / volume)[:, None] * (narrow + wide)
