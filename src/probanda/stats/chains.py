"""Whether Markov chains have converged, after Vehtari et al. (2021). Arrays are (draw, chain)."""

import numpy as np
import scipy

from probanda.arrays import Floats

MOST_R_HAT = 1.05


def _halves(draws: Floats) -> Floats:
    half = len(draws) // 2
    return np.hstack([draws[:half], draws[-half:]])


def _normal_scores(draws: Floats) -> Floats:
    ordered = np.sort(draws, axis=None)
    ranks = ordered.searchsorted(draws) + ordered.searchsorted(draws, "right")
    return scipy.special.ndtri(ranks / (2 * draws.size))


def r_hat(draws: Floats) -> float:
    """1 if the chains agree, with each other and from their first halves to their second."""
    scores = _halves(_normal_scores(draws))
    within = max(scores.var(0).mean(), 1e-300)
    return float(np.sqrt(1 + scores.mean(0).var(ddof=1) / within))


def effective_draws(draws: Floats) -> float:
    """As many independent draws would be as precise."""
    scores = _halves(_normal_scores(draws))
    length = len(scores)
    power = abs(np.fft.rfft(scores - scores.mean(0), 2 * length, axis=0)) ** 2
    covariances = np.fft.irfft(power, axis=0)[: length // 2 * 2].mean(1) / length
    if not (variance := covariances[0] + scores.mean(0).var(ddof=1)):
        return float(draws.size)
    correlations = 1 - (covariances[0] - covariances) / variance
    pairs = np.minimum.accumulate(correlations.reshape(-1, 2).sum(1))
    return float(scores.size / max(2 * pairs[pairs > 0].sum() - 1, 1))


def converged(draws: Floats, enough: float) -> bool:
    finite = bool(np.isfinite(draws).all())
    return finite and r_hat(draws) < MOST_R_HAT and effective_draws(draws) >= enough
