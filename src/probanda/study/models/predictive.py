"""From a posterior of examiners' error rates to the error proportion of a repeated study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from probanda.arrays import Floats, Ints, blocks
from probanda.stats.estimate import TAIL, Estimate

LEVELS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975, 0.99)


@dataclass(frozen=True)
class Rates:
    """The mean and variance of each group's error rate, at weighted values of the hyperparameters.

    ``mean`` and ``variance`` have a row for each weight and a column for each group.
    """

    weights: Floats
    mean: Floats
    variance: Floats

    @classmethod
    def of_beta(cls, weights: Floats, a: Floats, b: Floats) -> Self:
        mean = a / (a + b)
        return cls(weights, mean, mean * (1 - mean) / (a + b + 1))

    def by_group(self) -> list[Estimate]:
        """Each group's rate, with limits from the Beta of the same mean and variance."""
        mean = self.weights @ self.mean
        variance = self.weights @ (self.variance + (self.mean - mean) ** 2)
        tau = np.maximum(mean * (1 - mean) / np.maximum(variance, 1e-300) - 1, 1e-9)
        limits = scipy.special.betaincinv(mean * tau, (1 - mean) * tau, [[TAIL], [1 - TAIL]])
        return [Estimate(*row) for row in np.vstack([mean, limits]).T.tolist()]

    def predict(self, items: Ints, size: Floats) -> Predictive:
        """The total of errors when each of a group's ``size`` examiners takes ``items`` items."""
        binomial = (self.mean * (1 - self.mean)) @ (size * items)
        variance = binomial + self.variance @ (size * items * (items - 1))
        return Predictive(self.weights, self.mean @ (size * items), variance, int(size @ items))


@dataclass(frozen=True)
class Predictive:
    """A count out of ``total``: a mixture of beta-binomials with given means and variances."""

    weights: Floats
    mean: Floats
    variance: Floats
    total: int

    @classmethod
    def pooled(cls, parts: Sequence[Predictive]) -> Self:
        return cls(
            np.concatenate([part.weights for part in parts]) / len(parts),
            np.concatenate([part.mean for part in parts]),
            np.concatenate([part.variance for part in parts]),
            parts[0].total,
        )

    def proportion(self, known: int = 0, out_of: int | None = None) -> tuple[Estimate, Floats]:
        """(known + count) / out_of: its mean with 95% limits, and its quantiles at ``LEVELS``."""
        scale = out_of or self.total
        quantiles = (
            known + np.searchsorted(np.cumsum(self.merged().probabilities()), LEVELS)
        ) / scale
        mean = float(known + self.weights @ self.mean) / scale
        return Estimate(mean, float(quantiles[1]), float(quantiles[-2])), quantiles

    def merged(self) -> Self:
        """Nearly the same mixture from far fewer parts: those that are alike are pooled."""
        spread = np.round(np.log(self.variance + 1e-9) / 0.2)
        place = np.round(self.mean / np.exp(0.1 * spread) / 0.4)
        _, cell = np.unique(place * 1000 + spread, return_inverse=True)
        weights = np.bincount(cell, self.weights)
        share = self.weights / weights[cell]
        mean = np.bincount(cell, share * self.mean)
        variance = np.bincount(cell, share * (self.variance + (self.mean - mean[cell]) ** 2))
        return replace(self, weights=weights, mean=mean, variance=variance)

    def probabilities(self) -> Floats:
        n = self.total
        if n == 0:
            return np.ones(1)
        rate = np.clip(self.mean / n, 1e-12, 1 - 1e-12)
        excess = (self.variance / (n * rate * (1 - rate)) - 1) / max(n - 1, 1)
        tau = 1 / np.clip(excess, 1e-12, 1 - 1e-9) - 1
        a, b = (rate * tau)[:, None], ((1 - rate) * tau)[:, None]
        reach = 12 * np.sqrt(self.variance) + 10
        first = np.maximum(self.mean - reach, 0).astype(np.int64)
        width = np.minimum(self.mean + reach, n).astype(np.int64) - first
        mixture = np.zeros(n + 1)
        order = np.argsort(width)
        for block in blocks(len(order), (1 << 17) // int(width.max() + 1)):
            rows = order[block]
            span = int(width[rows].max())
            counts = np.minimum(first[rows], n - span)[:, None] + np.arange(span + 1)
            k = counts[:, :-1]
            log_mass = np.zeros(counts.shape)
            step = (n - k) * (a[rows] + k) / ((k + 1) * (b[rows] + (n - k - 1)))
            np.cumsum(np.log(step), axis=1, out=log_mass[:, 1:])
            mass = scipy.special.softmax(log_mass, axis=1) * self.weights[rows, None]
            start = counts.min()
            summed = np.bincount((counts - start).ravel(), mass.ravel())
            mixture[start : start + len(summed)] += summed
        return mixture


def summarise(values: Floats, weights: Floats) -> Estimate:
    """The mean and 95% limits of weighted values."""
    levels, index = np.unique(values, return_inverse=True)
    mass = np.bincount(index, weights)
    low, high = np.interp([TAIL, 1 - TAIL], np.cumsum(mass) - mass / 2, levels)
    return Estimate(float(weights @ values), float(low), float(high))
