"""The logarithmic cost of reported LRs: Cllr and empirical cross-entropy."""

import numpy as np
from numpy.typing import ArrayLike

from probanda.arrays import LN10, Floats, blocks, vector
from probanda.errors import InputError
from probanda.stats.ranked import Ranked, both

LN2 = float(np.log(2))


def cllr(same: ArrayLike, different: ArrayLike) -> float:
    """The log-likelihood-ratio cost: 0 is perfect, and a system that always says LR = 1 costs 1.

    Cllr = ½ mean log2(1 + 1/LR | same) + ½ mean log2(1 + LR | different). It is infinite only if
    an infinite log10 LR points the wrong way.

    Parameters
    ----------
    same
        The log10 LRs of same-source comparisons.
    different
        The log10 LRs of different-source comparisons.

    References
    ----------
    Brümmer and du Preez (2006), "Application-independent evaluation of speaker detection".

    Examples
    --------
    >>> same, different = [-0.5, 0.5, 1, 1.5, 2], [-2, -1.5, -1, 0, 0.7]
    >>> round(slr.cllr(same, different), 3)
    0.644
    """
    a, b = both(same, different)
    return weighted_cllr(a, None, b, None)


def weighted_cllr(
    a: Floats, a_weights: Floats | None, b: Floats, b_weights: Floats | None
) -> float:
    """Cllr of same-source values ``a`` and different-source values ``b``, each with a weight."""
    return (_mean_softplus(a, -LN10, a_weights) + _mean_softplus(b, LN10, b_weights)) / (2 * LN2)


def ece(same: ArrayLike, different: ArrayLike, priors: ArrayLike) -> Floats:
    """Empirical cross-entropy in bits, at each prior probability of the same source.

    It equals Cllr at a prior of ½, and is accurate to 1e-6.

    Parameters
    ----------
    same
        The log10 LRs of same-source comparisons.
    different
        The log10 LRs of different-source comparisons.
    priors
        Prior probabilities of the same source.

    References
    ----------
    Meuwly, Ramos and Haraksim (2017), "A guideline for the validation of likelihood ratio methods
    used for forensic evidence evaluation".

    Examples
    --------
    >>> same, different = [-0.5, 0.5, 1, 1.5, 2], [-2, -1.5, -1, 0, 0.7]
    >>> slr.ece(same, different, [0.1, 0.5]).round(3).tolist()
    [0.311, 0.644]
    """
    prior = vector(priors, "priors")
    if ((prior <= 0) | (prior >= 1)).any():
        raise InputError("Priors are probabilities, and must lie strictly between 0 and 1.")
    return weighted_ece(*Ranked.pair(same, different), prior).reshape(np.shape(priors))


def weighted_ece(same: Ranked, different: Ranked, prior: Floats) -> Floats:
    log_odds = np.log(prior / (1 - prior))
    cost = prior * _shifted_cost(same.mirrored(), -log_odds)
    return (cost + (1 - prior) * _shifted_cost(different, log_odds)) / LN2


def softplus(x: Floats) -> Floats:
    """log(1 + exp(x)), without overflow."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def _mean_softplus(values: Floats, scale: float, weights: Floats | None) -> float:
    if weights is not None:
        held = weights > 0
        return float(softplus(scale * values[held]) @ weights[held] / weights.sum())
    # One logarithm serves the product of 32 terms, unless that overflows or loses digits.
    total = 0.0
    with np.errstate(over="ignore"):
        for block in blocks(len(values), 1 << 15):
            x = np.multiply(values[block], scale)
            part = 0.0
            if len(x) % 32 == 0:
                np.add(np.exp(x, out=x), 1, out=x)
                part = float(np.log(x.reshape(32, -1).prod(0)).sum())
            total += part if 1 < part < np.inf else float(softplus(values[block] * scale).sum())
    return float(total / len(values))


def _shifted_cost(sample: Ranked, shifts: Floats) -> Floats:
    """The mean of softplus(log LR + shift) for each shift.

    Values within 1/16 of each other are replaced by two points with their mean and variance.
    """
    if sample.values[-1] == np.inf:
        return np.full(len(shifts), np.inf)
    x = np.maximum(sample.values, -1e4) * (16 * LN10)
    cell = np.floor(x)
    starts = np.flatnonzero(np.concatenate([[True], cell[1:] != cell[:-1]]))
    sizes = np.diff(sample.first(np.append(starts, len(x))))
    x -= cell
    weighted = x if sample.weights is None else x * sample.weights
    mean = np.add.reduceat(weighted, starts) / sizes
    spread = np.sqrt(np.maximum(np.add.reduceat(weighted * x, starts) / sizes - mean**2, 0))
    centre = cell[starts] + mean
    points = np.concatenate([centre - spread, centre + spread]) / 16
    weights = np.tile(sizes, 2) / (2 * sample.total)
    parts = blocks(len(shifts), (1 << 15) // len(points))
    return np.concatenate([softplus(points + shifts[part, None]) @ weights for part in parts])
