"""The non-ignorable model as Khan and Carriquiry (2023) fit it, by the highest likelihood."""

from dataclasses import dataclass

import numpy as np
import scipy

from probanda.arrays import Floats
from probanda.study.data.counts import Counts
from probanda.study.models.climb import Objective, climb
from probanda.study.models.collapsed import NAMES, Collapsed, on_ridge

# Past these edges of (logit μ, log τ) the likelihood no longer changes.
EDGES = np.tile([[-18.0, -12.0], [18.0, 15.0]], 3)
STARTS = 48
# A peak this close to the top in log-likelihood is not ruled out by the data.
RIVAL_GAP = 2.0
# A larger study is explored on this many of its examiners, and only then climbed whole.
SCOUTED_EXAMINERS = 250


@dataclass(frozen=True)
class Peaks:
    """Local maxima that differ in μp, highest first."""

    theta: Floats
    log_likelihood: Floats
    boundary: tuple[str, ...]
    settled: bool


def find_peaks(model: Collapsed) -> Peaks:
    theta, value, _ = climb(within_edges(model), _starting_points(model), 1e-4)
    best = _distinct(theta, value, RIVAL_GAP + 1)
    theta, value, settled = climb(within_edges(model), theta[best], 1e-9)
    best = _distinct(theta, value, RIVAL_GAP)
    top = best[0]
    boundary = _boundary(model, theta[top], value[top])
    return Peaks(theta[best], value[best], boundary, bool(settled[top]))


def _starting_points(model: Collapsed) -> Floats:
    """Points spread along what the data leave open. They depend on the data alone."""
    counts = model.counts
    starts = _spread(counts, STARTS)
    if len(counts.errors) <= 2 * SCOUTED_EXAMINERS:
        return starts
    order = np.lexsort((counts.errors, counts.responses))
    chosen = order[np.linspace(0, len(order) - 1, SCOUTED_EXAMINERS).astype(int)]
    theta, value, _ = climb(within_edges(Collapsed(counts.select(chosen))), starts, 1e-2)
    # Come back from the edges, where the whole study's likelihood would show no slope.
    return np.clip(theta[_distinct(theta, value, 10.0)[:6]], EDGES[0] / 2, EDGES[1] / 2)


def within_edges(model: Collapsed) -> Objective:
    def objective(theta: Floats) -> tuple[Floats, Floats]:
        inside = np.clip(theta, *EDGES)
        value, gradient = model.with_gradient(inside)
        outside = theta - inside
        return value - (outside**2).sum(1), np.where(outside, -2 * outside, gradient)

    return objective


def _distinct(theta: Floats, value: Floats, gap: float) -> list[int]:
    """The highest point for each clearly different μp, within ``gap`` of the top."""
    kept: list[int] = []
    for index in np.argsort(-value):
        if value[index] > value.max() - gap and (abs(theta[kept, 0] - theta[index, 0]) > 0.1).all():
            kept.append(int(index))
    return kept


def _spread(counts: Counts, count: int) -> Floats:
    rng = np.random.default_rng(0)
    # A Latin hypercube over the three log τ and the share of errors among the skipped items.
    cube = rng.permuted(np.tile((np.arange(count) + 0.5) / count, (4, 1)), axis=1)
    return on_ridge(counts, 1.5 * scipy.special.logit(cube[0]), -1.5 + 6.5 * cube[1:].T)


def _boundary(model: Collapsed, theta: Floats, value: float) -> tuple[str, ...]:
    """The hyperparameters that can go to an end of their range at no cost in likelihood."""
    found = []
    for edge, ends in zip(EDGES, (("0", "0"), ("1", "infinity")), strict=True):
        pushed = np.where(np.eye(6, dtype=bool), edge, theta)
        free = model.log_likelihood(pushed) > value - 1e-3
        found += [f"{NAMES[i]} at {ends[i % 2]}" for i in np.flatnonzero(free)]
    return tuple(found)
