"""The three assumptions of Garton et al. (2020). A sample can only show one broken."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from probanda.arrays import Floats
from probanda.slr.simulation.models import Model

DRAWS = 4000
LEVEL = 1e-4


@dataclass(frozen=True)
class Assumption:
    number: int
    statement: str
    broken: bool
    p_value: float | None


def check_assumptions(
    model: Model, score: Callable[[Floats, Floats], Floats], rng: np.random.Generator
) -> tuple[Assumption, ...]:
    (x, y), (other_x, other_y) = model.draw(True, DRAWS, rng), model.draw(False, DRAWS, rng)
    dependence = min(2 * min(_independence(x, y), _independence(other_x, other_y)), 1)
    shift = _same_distribution(x, other_x)
    # Hold each of 20 questioned items fixed, and vary the known one.
    scores = score(x[:1000], np.repeat(y[:20], 50, axis=0)).reshape(20, 50)
    constant = bool(np.ptp(scores, axis=1).max() <= 1e-12 * np.ptp(scores))
    return (
        Assumption(1, "The two items are independent", dependence < LEVEL, dependence),
        Assumption(2, "The known item is alike under both hypotheses", shift < LEVEL, shift),
        Assumption(3, "The score depends on the known item", constant, None),
    )


def _independence(x: Floats, y: Floats) -> float:
    """Rank correlations of the coordinates and of their distances from the middle."""

    def columns(values: Floats) -> Floats:
        ranks = np.column_stack([np.sort(v).searchsorted(v) for v in values.T]) / len(values)
        both = np.hstack([ranks, abs(ranks - 0.5)])
        return (both - both.mean(0)) / np.maximum(both.std(0), 1e-12)

    z = columns(x).T @ columns(y) / np.sqrt(len(x))
    return float(2 * scipy.special.ndtr(-abs(z).max()) * z.size)


def _same_distribution(a: Floats, b: Floats) -> float:
    """Kolmogorov–Smirnov tests of the coordinates, with Bonferroni's rule."""
    gap = 0.0
    for one, other in zip(np.sort(a.T), np.sort(b.T), strict=True):
        points = np.concatenate([one, other])
        gap = max(
            gap, abs(one.searchsorted(points, "right") - other.searchsorted(points, "right")).max()
        )
    return min(float(scipy.special.kolmogorov(gap / np.sqrt(2 * len(a)))) * a.shape[1], 1.0)
