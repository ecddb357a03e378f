"""The nine inequalities of Garton et al. (2020), measured on simulated cases.

One is called violated only if it fails by more than ``TOLERANCE`` Monte Carlo errors.
"""

from dataclasses import dataclass

import numpy as np

from probanda.arrays import LN10, Floats
from probanda.slr.simulation.sums import SLR_EDGES, CaseSums

TOLERANCE = 4.5
# A conditional expectation is trusted only on this many cases, none of which weighs too much.
FEWEST_CASES, HEAVIEST_SHARE = 200, 0.02


@dataclass(frozen=True)
class ConditionalBound:
    """Bound 2 or 4 within one bin of log10 SLR, for each α.

    ``expectation`` is E[SLR/LR | Hd] for bound 2 and E[LR/SLR | Hp] for bound 4. Inequalities 6
    and 5 say that it is at least 1. Where the bound is vacuous, ``vacuous`` says why.
    """

    inequality: int
    log10_slr_from: float
    log10_slr_to: float
    vacuous: str | None
    expectation: float | None
    monte_carlo_error: float | None
    bound: dict[str, float] | None
    observed: dict[str, float] | None


@dataclass(frozen=True)
class Divergence:
    """Kullback–Leibler divergences in nats, of the data and of the score (inequalities 7 and 8)."""

    of_data: float
    of_score: float
    share_kept: float | None
    monte_carlo_error: dict[str, float | None]


@dataclass(frozen=True)
class Overstatement:
    """Inequality 9 under Hd: P(LR < SLR/α and SLR > β) for each α, and its bound P(SLR > β)."""

    beta: float
    misleading: float
    monte_carlo_error: float
    overstated: dict[str, float]


def by_alpha(alphas: Floats, values: Floats) -> dict[str, float]:
    return {f"{alpha:g}": float(value) for alpha, value in zip(alphas, values, strict=True)}


def binomial_error(rate: Floats | float, count: Floats | float) -> Floats:
    return np.sqrt(np.asarray(rate) * (1 - rate) / count)


def verdict(failed: bool | np.bool_) -> str:
    return "violated" if failed else "holds"


def _falls_short(hits: Floats, count: Floats | float, bound: Floats) -> bool:
    return bool((hits + 2 < count * bound - TOLERANCE * np.sqrt(count * bound * (1 - bound))).any())


def markov_verdict(hits: Floats, in_bin: Floats, alphas: Floats) -> str:
    """Inequality 1 or 3, within each bin of the SLR and over all of them."""
    hits, in_bin = np.vstack([hits, hits.sum(0)]), np.append(in_bin, in_bin.sum())
    return verdict(_falls_short(hits, in_bin[:, None], 1 - 1 / alphas))


def conditional_bounds(
    inequality: int, averaged: CaseSums, tested: CaseSums, alphas: Floats, infinite: bool
) -> tuple[list[ConditionalBound], str, str]:
    """The bins, then the verdicts on the bound and on its expectation.

    The expectation is taken under one hypothesis, and the bound is tested under the other.
    """
    hits = tested.at_most if inequality == 2 else tested.at_least
    edges = np.concatenate([[-np.inf], SLR_EDGES, [np.inf]])
    found, short, low = [], [], []
    for index in np.flatnonzero(averaged.in_bin + tested.in_bin):
        span = float(edges[index]), float(edges[index + 1])
        count, cases = averaged.in_bin[index], tested.in_bin[index]
        total, squares = averaged.ratio[:, index]
        if (
            infinite
            or count < FEWEST_CASES
            or averaged.largest_ratio[index] > HEAVIEST_SHARE * total
        ):
            why = "the expectation is infinite" if infinite else "its estimate is unstable"
            found.append(ConditionalBound(inequality, *span, why, None, None, None, None))
            continue
        mean = float(total / count)
        error = float(np.sqrt(max(squares / count - mean**2, 0) / count))
        bound = (1 - 1 / alphas) ** 2 / max(mean, 1)
        observed = by_alpha(alphas, hits[index] / cases) if cases else None
        found.append(
            ConditionalBound(
                inequality, *span, None, mean, error, by_alpha(alphas, bound), observed
            )
        )
        short.append(_falls_short(hits[index], cases, bound * mean / (mean + TOLERANCE * error)))
        low.append(mean + TOLERANCE * error < 1 - 1e-9)
    if not short:
        return found, "vacuous", "vacuous"
    return found, verdict(any(short)), verdict(any(low))


def divergence(tally: CaseSums, sign: int) -> tuple[Divergence, str]:
    """The means of log LR and of log SLR, with their signs turned under Hd."""
    n = tally.count
    means = sign * LN10 * tally.moments[:2] / n
    if not np.isfinite(means).all():
        return Divergence(np.inf, float(means[1]), None, {}), "vacuous"
    covariance = (LN10**2 * tally.moments[2:].reshape(2, 2) / n - np.outer(means, means)) / n

    def error(*weights: float) -> float:
        return float(np.sqrt(max(np.array(weights) @ covariance @ np.array(weights), 0)))

    data, score = means.tolist()
    share = score / data if data > TOLERANCE * error(1, 0) else None
    errors = {
        "of_data": error(1, 0),
        "of_score": error(0, 1),
        "share_kept": None if share is None else error(-share / data, 1 / data),
    }
    return Divergence(data, score, share, errors), verdict(
        score - data > TOLERANCE * error(1, -1) + 1e-9
    )


def overstatements(under_hd: CaseSums, alphas: Floats) -> tuple[list[Overstatement], str]:
    """Inequality 9 is true of any numbers, so the verdict is on what makes it useful: an SLR
    exceeds β under Hd with probability at most 1/β."""
    found, n = [], under_hd.count
    for index in np.flatnonzero((SLR_EDGES >= 0) & (SLR_EDGES % 1 == 0)):
        above = under_hd.in_bin[index + 1 :].sum()
        joint = (above - under_hd.at_least[index + 1 :].sum(0)) / n
        rate, beta = float(above / n), float(10 ** SLR_EDGES[index])
        found.append(
            Overstatement(beta, rate, float(binomial_error(rate, n)), by_alpha(alphas, joint))
        )
    rates, betas = np.array([(each.misleading, each.beta) for each in found]).T
    return found, verdict(_falls_short(n * (1 - rates), n, 1 - 1 / betas))
