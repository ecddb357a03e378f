"""Hamiltonian Monte Carlo, with Gibbs steps for the covariances after each trajectory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from probanda.arrays import Floats
from probanda.stats import chains
from probanda.stats.estimate import TAIL, Estimate
from probanda.study.effects.covariance import Covariance
from probanda.study.effects.posterior import Posterior
from probanda.study.models.protocol import UNCONVERGED, NotApplicable

CHAINS, LEAPS, ACCEPTANCE = 4, 16, 0.76
# Moves of each chain: to tune the sampler, and between two checks of convergence.
WARM_UP, BATCH, MOST_BATCHES = 55, 50, 22
MOST_WARM_UPS, TOO_HEAVY = 5, 12
EFFECTIVE_DRAWS = 200


@dataclass(frozen=True)
class Draws:
    """The first axis of each array runs over the chains in turn."""

    effects: Floats
    coefficients: Floats
    covariances: Floats
    cuts: Floats

    @property
    def sds(self) -> Floats:
        """(draw, examiners or items, step)"""
        return np.sqrt(np.diagonal(self.covariances, axis1=-2, axis2=-1))


def by_chain(values: Floats) -> Floats:
    return values.reshape(-1, CHAINS)


def summaries(values: Floats) -> list[Estimate]:
    """The mean and 95% limits of each column of draws."""
    mean, (low, high) = values.mean(0), np.quantile(values, [TAIL, 1 - TAIL], axis=0)
    columns = mean, np.minimum(low, mean), np.maximum(high, mean)
    return [Estimate(*each) for each in np.column_stack(columns).tolist()]


def summary(values: Floats) -> Estimate:
    return summaries(values[:, None])[0]


def sample(
    posterior: Posterior,
    intercepts: Floats,
    figures: Callable[[Draws], Floats],
    rng: np.random.Generator,
    enough: int = EFFECTIVE_DRAWS,
) -> tuple[Draws, Floats]:
    """Draw until each column of ``figures`` has converged, and give those too."""
    # Once one large block has been freed, the C library stops handing the memory of each gradient
    # back to the system, which took most of a large study's time.
    bytes(30_000_000)
    moves = states(posterior, intercepts, rng)
    batches, found = [], []
    for _ in range(MOST_BATCHES):
        parts = posterior.parts(np.vstack([*islice(moves, BATCH)]))
        roots = Covariance.of(parts.shapes).root
        effects = posterior.effects(parts, roots)
        batches.append(Draws(effects, parts.coefficients, roots @ roots.mT, parts.cuts))
        found.append(figures(batches[-1]))
        values = np.vstack(found)
        if len(batches) > 1 and all(chains.converged(by_chain(e), enough) for e in values.T):
            joined = {n: np.concatenate([vars(b)[n] for b in batches]) for n in vars(batches[0])}
            return Draws(**joined), values
    raise NotApplicable(UNCONVERGED)


def states(posterior: Posterior, intercepts: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """The chains after each move, once they have warmed up.

    A parameter's mean squared gradient is its precision given the rest, and so serves as its mass.
    In a large study the chains may still be on their way by then, so that the mass is far too
    great. The warm-up is then made again, from where they are.
    """
    state = posterior.start(intercepts, CHAINS, rng)
    step, mass = 0.1, np.zeros(state.shape[1])

    def moved(gradient: Floats, leaps: int) -> tuple[Floats, float]:
        # A chain that meets a narrow place gets out of it by a short stride.
        strides = step * rng.uniform(0.55, 1.4, (CHAINS, 1)) / np.sqrt(mass)
        with np.errstate(all="ignore"):
            proposal, chance = _trajectory(posterior, state, gradient, strides, leaps, rng)
        taken = np.where((rng.random(CHAINS) < chance)[:, None], proposal, state)
        return posterior.recentred(taken, rng), float(chance.mean())

    for _ in range(MOST_WARM_UPS):
        gradients = []
        for move in range(WARM_UP):
            gradients.append(gradient := posterior.gradient(state))
            # The first moves are far from the posterior, and are soon forgotten.
            weight = 1 / (3 + max(move - WARM_UP // 3, 0)) if move else 1
            mass += weight * (np.maximum((gradient**2).mean(0), 1) - mass)
            state, chance = moved(gradient, LEAPS // 3 if move < WARM_UP // 5 else LEAPS)
            step *= np.exp(2 * (chance - ACCEPTANCE) / np.sqrt(move + 4))
        lately = np.maximum(np.var(gradients[-WARM_UP // 3 :], axis=(0, 1)), 1)
        if (mass < TOO_HEAVY * lately).all():
            break
    while True:
        state, _ = moved(posterior.gradient(state), LEAPS)
        yield state


def _trajectory(
    posterior: Posterior,
    state: Floats,
    gradient: Floats,
    strides: Floats,
    leaps: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Its end, and the chance of moving there."""
    momentum = rng.normal(size=state.shape)
    before = posterior.log_density(state) - (momentum**2).sum(1) / 2
    momentum += strides / 2 * gradient
    for _ in range(leaps):
        state = state + strides * momentum
        gradient = posterior.gradient(state)
        momentum += strides * gradient
    momentum -= strides / 2 * gradient
    after = posterior.log_density(state) - (momentum**2).sum(1) / 2
    return state, np.where(np.isfinite(after), np.exp(np.minimum(after - before, 0)), 0)
