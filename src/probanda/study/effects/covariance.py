"""The covariance of one unit's effects, under the prior of Huang and Wand (2013).

Each standard deviation is half-t with NU degrees and scale 1, and each correlation is uniform. The
covariance is held as a ``shape``: on the diagonal, the log standard deviations; below it, the rows
of the Cholesky root, each divided by its last entry.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from probanda.arrays import Floats

NU = 2


class _Masks(NamedTuple):
    diagonal: Floats
    below: Floats


@cache
def _masks(size: int) -> _Masks:
    return _Masks(np.identity(size), np.tri(size, size, -1))


def _diagonal(matrices: Floats) -> Floats:
    return matrices.diagonal(0, -2, -1)


@dataclass(frozen=True)
class Covariance:
    """``root`` is lower triangular, and ``directions`` is it with rows of length 1."""

    root: Floats
    directions: Floats

    @classmethod
    def of(cls, shape: Floats) -> Self:
        size = shape.shape[-1]
        rows = shape * _masks(size).below + _masks(size).diagonal
        directions = rows / np.sqrt((rows * rows).sum(-1, keepdims=True))
        return cls(directions * np.exp(_diagonal(shape).clip(-30, 30))[..., None], directions)

    def log_prior(self) -> Floats:
        """The density of the shape, up to a constant."""
        size = self.root.shape[-1]
        precisions = (np.linalg.inv(self.root) ** 2).sum(-2)
        volume = np.log(_diagonal(self.root)).sum(-1)
        return -(NU + size - 1) * volume - (NU + size) / 2 * np.log1p(NU * precisions).sum(-1)

    def gradient(self, by_root: Floats) -> Floats:
        """By the shape, of the log prior plus a function whose gradient by the root is given."""
        size = self.root.shape[-1]
        inverse, last = np.linalg.inv(self.root).mT, _diagonal(self.root)[..., None]
        precision = inverse @ inverse.mT
        weights = (NU + size) * NU / (1 + NU * _diagonal(precision))
        by_root = by_root + precision * weights[..., None, :] @ inverse
        by_root = by_root - _masks(size).diagonal * (NU + size - 1) / last
        along = (by_root * self.directions).sum(-1, keepdims=True)
        across = last * (by_root - along * self.directions)
        by_scale = (by_root * self.root).sum(-1, keepdims=True)
        return across * _masks(size).below + by_scale * _masks(size).diagonal


def shape_of(root: Floats) -> Floats:
    size = root.shape[-1]
    scales = np.log(np.linalg.norm(root, axis=-1, keepdims=True))
    return root / _diagonal(root)[..., None] * _masks(size).below + scales * _masks(size).diagonal


def redrawn(root: Floats, effects: Floats, rng: np.random.Generator) -> Floats:
    """A Gibbs step for each chain's root, given its effects, which have a column for each unit."""
    chains, size, units = effects.shape
    precisions = (np.linalg.inv(root) ** 2).sum(-2)
    prior = 2 * NU * rng.gamma((NU + size) / 2, 1 / (1 + NU * precisions))
    scatter = effects @ effects.mT + prior[..., None] * _masks(size).diagonal
    # Bartlett's construction of a Wishart matrix, whose inverse is wanted.
    degrees = NU + size - 1 + units - np.arange(size)
    lengths = np.sqrt(rng.chisquare(degrees, (chains, size)))[..., None] * _masks(size).diagonal
    bartlett = lengths + np.tril(rng.normal(size=root.shape), -1)
    half = np.linalg.cholesky(scatter) @ np.linalg.inv(bartlett).mT
    return np.linalg.cholesky(half @ half.mT)
