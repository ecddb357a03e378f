"""Two long sums of the non-ignorable likelihood, each as a short weighted one."""

from functools import cache

import numpy as np
import scipy
from numpy.polynomial.chebyshev import chebpts1, chebvander

from probanda.arrays import Floats, Ints


def rising_rule(longest: int) -> tuple[Floats, Floats]:
    """Offsets, and weights whose row k turns log(x + offsets) into log x(x + 1)…(x + k − 1).

    Whatever x is, log(x + j) is smooth in log j, so a few values of it give all the others.
    """
    count = int(8 + 2.5 * np.log(longest + 1))
    if longest <= count + 1:
        return np.arange(longest, dtype=float), np.tri(longest + 1, longest, -1)
    half, nodes = np.log(longest) / 2, chebpts1(count)
    places = np.log(np.arange(1, longest)) / half - 1
    factors = np.zeros((longest + 1, count + 1))
    factors[1, 0] = 1
    factors[2:, 1:] = chebvander(places, count - 1) @ np.linalg.inv(chebvander(nodes, count - 1))
    return np.append(0, np.exp(half * (nodes + 1))), factors.cumsum(0)


@cache
def binomial_rule(trials: int) -> tuple[Ints, Floats]:
    """Counts and weights that sum any mixture of binomials of ``trials``, to 3 parts in 10,000.

    No such mixture has a peak narrower than a binomial's, so the counts are one standard deviation
    apart. The weights make every binomial sum to 1.
    """
    lower, step = [0], 1
    while trials - 2 * lower[-1] > 2 * step:
        lower.append(lower[-1] + step)
        step = max(int(np.sqrt(lower[-1] * (1 - lower[-1] / trials))), 1)
    middle = [trials // 2] if trials - 2 * lower[-1] > step else []
    counts = np.unique([*lower, *middle, *(trials - each for each in lower)])
    if len(counts) == trials + 1:
        return counts, np.ones(len(counts))
    chances = np.sin((np.arange(2 * len(counts)) + 0.5) * np.pi / (4 * len(counts)))[:, None] ** 2
    log_orders = -scipy.special.betaln(counts + 1, trials - counts + 1) - np.log(trials + 1)
    mass = np.exp(log_orders + counts * np.log(chances) + (trials - counts) * np.log1p(-chances))
    return counts, np.linalg.solve(mass.T @ mass, mass.sum(0))
