"""The posterior of the examiners' and the items' effects, as a function of one vector."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from probanda.arrays import Floats
from probanda.study.effects.covariance import Covariance, redrawn, shape_of
from probanda.study.effects.outcomes import Outcomes

PRIOR_SD = 2.5


@dataclass(frozen=True)
class Parameters:
    """Views of a vector. Each array ends in (step, unit) or (step, covariate), examiners first.

    A unit's effects are its covariates times the ``coefficients``, plus its ``standard`` normal
    values times the root of the covariance. ``shapes`` has the two covariances.
    """

    coefficients: Floats
    standard: Floats
    shapes: Floats
    cuts: Floats


@dataclass(frozen=True)
class Factor:
    """The examiners, or the items. ``covariates`` has a row of ones, then a row for each."""

    covariates: Floats
    units: slice
    columns: slice

    @property
    def precisions(self) -> Floats:
        """Both factors have an intercept, so each has half of the prior variance."""
        return np.append(2, np.ones(len(self.covariates) - 1)) / PRIOR_SD**2


class Posterior:
    """``examiners`` and ``items`` have a row for each covariate and a column for each unit."""

    def __init__(self, outcomes: Outcomes, examiners: Floats, items: Floats, steps: int) -> None:
        first, second = (np.vstack([np.ones(each.shape[1]), each]) for each in (examiners, items))
        self.outcomes = outcomes
        self.factors = (
            Factor(first, slice(first.shape[1]), slice(len(first))),
            Factor(second, slice(first.shape[1], None), slice(len(first), None)),
        )
        self._precisions = np.concatenate([each.precisions for each in self.factors])
        self._dimensions = [
            (steps, len(first) + len(second)),
            (steps, first.shape[1] + second.shape[1]),
            (2, steps, steps),
            outcomes.first_cuts.shape,
        ]
        self._ends = np.cumsum([0, *map(np.prod, self._dimensions)]).tolist()

    def parts(self, state: Floats) -> Parameters:
        spans = zip(pairwise(self._ends), self._dimensions, strict=True)
        return Parameters(*(state[:, a:b].reshape(len(state), *each) for (a, b), each in spans))

    def start(self, intercepts: Floats, chains: int, rng: np.random.Generator) -> Floats:
        """Chains that are scattered, so that their agreement means something."""
        state = rng.normal(0, 0.3, (chains, self._ends[-1]))
        parts = self.parts(state)
        parts.coefficients[..., 0] += intercepts
        parts.shapes[...] -= 0.5 * np.eye(len(intercepts))
        parts.cuts[...] = self.outcomes.first_cuts
        return state

    def effects(self, parts: Parameters, roots: Floats) -> Floats:
        return np.concatenate([*self._effects_by_factor(parts, roots)], axis=-1)

    def _effects_by_factor(self, parts: Parameters, roots: Floats) -> Iterator[Floats]:
        for place, factor in enumerate(self.factors):
            expected = parts.coefficients[..., factor.columns] @ factor.covariates
            yield expected + roots[:, place] @ parts.standard[..., factor.units]

    def log_density(self, state: Floats) -> Floats:
        parts = self.parts(state)
        covariance = Covariance.of(parts.shapes)
        squares = (parts.standard**2).sum((1, 2)) + (parts.coefficients**2).sum(
            1
        ) @ self._precisions
        fit = self.outcomes.log_density(self.effects(parts, covariance.root), parts.cuts)
        return fit + covariance.log_prior().sum(1) - squares / 2

    def gradient(self, state: Floats) -> Floats:
        parts, gradient = self.parts(state), np.empty_like(state)
        by, covariance = self.parts(gradient), Covariance.of(parts.shapes)
        effects = self.effects(parts, covariance.root)
        by_effects, by.cuts[...] = self.outcomes.gradient(effects, parts.cuts)
        for place, factor in enumerate(self.factors):
            own, standard = by_effects[..., factor.units] * 1.0, parts.standard[..., factor.units]
            by.coefficients[..., factor.columns] = own @ factor.covariates.T
            by.standard[..., factor.units] = covariance.root[:, place].mT @ own - standard
            by.shapes[:, place] = own @ standard.mT
        by.coefficients[...] -= parts.coefficients * self._precisions
        by.shapes[...] = covariance.gradient(by.shapes)
        return gradient

    def recentred(self, state: Floats, rng: np.random.Generator) -> Floats:
        """New coefficients and covariances for the same effects, by Gibbs steps.

        Where the data pin the effects down, no other move can shift these far (Yu and Meng 2011).
        """
        state = state.copy()
        parts = self.parts(state)
        roots = Covariance.of(parts.shapes).root
        for place, effects in enumerate([*self._effects_by_factor(parts, roots)]):
            factor = self.factors[place]
            coefficients = _regressed(effects, factor, roots[:, place], rng)
            own = effects - coefficients @ factor.covariates
            root = redrawn(roots[:, place], own, rng)
            parts.coefficients[..., factor.columns] = coefficients
            parts.standard[..., factor.units] = np.linalg.inv(root) @ own
            parts.shapes[:, place] = shape_of(root)
        return state


def _regressed(effects: Floats, factor: Factor, root: Floats, rng: np.random.Generator) -> Floats:
    chains, steps, _ = effects.shape
    x, within = factor.covariates, np.linalg.inv(root @ root.mT)
    precision = np.kron(within, (x @ x.T)[None]) + np.diag(np.tile(factor.precisions, steps))
    pull = (within @ effects @ x.T).reshape(chains, -1, 1)
    noise = np.linalg.cholesky(precision) @ rng.normal(size=pull.shape)
    return np.linalg.solve(precision, pull + noise).reshape(chains, steps, -1)
