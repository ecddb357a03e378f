"""The strongest LRs that a validation set supports."""

import numpy as np
from numpy.typing import ArrayLike

from probanda.stats.ranked import Ranked

# Summed weights round differently from counts; an exact tie must not turn on that.
_ROUNDING = 1e-9


def elub(same: ArrayLike, different: ArrayLike) -> tuple[float, float]:
    """The empirical lower and upper bounds on log10 LR (Vergeer et al. 2016).

    Going out from 0, each is the first threshold at which deciding by the LRs, with one
    misleading LR added to each class, costs more than ignoring them.

    Parameters
    ----------
    same
        The log10 LRs of same-source comparisons.
    different
        The log10 LRs of different-source comparisons.

    References
    ----------
    Vergeer et al. (2016), "Numerical likelihood ratios outputted by LR systems are often based on
    extrapolation: when to stop extrapolating?".

    Examples
    --------
    >>> same, different = [-0.5, 0.5, 1, 1.5, 2], [-2, -1.5, -1, 0, 0.7]
    >>> [round(end, 2) for end in slr.elub(same, different)]
    [-0.18, 0.3]
    """
    return sample_elub(*Ranked.pair(same, different))


def sample_elub(same: Ranked, different: Ranked) -> tuple[float, float]:
    return _limits(same, different, 0.0, 1.0)


def iv_bounds(same: ArrayLike, different: ArrayLike) -> tuple[float, float]:
    """The invariance-verification bounds on log10 LR.

    Going out from 0, each is the first threshold that the LR of "beyond this threshold" fails
    to reach, with half a count added to each class.

    Parameters
    ----------
    same
        The log10 LRs of same-source comparisons.
    different
        The log10 LRs of different-source comparisons.

    References
    ----------
    Alberink et al. (2025), "A transparent method to determine limit values for likelihood ratio
    systems".

    Examples
    --------
    >>> same, different = [-0.5, 0.5, 1, 1.5, 2], [-2, -1.5, -1, 0, 0.7]
    >>> [round(end, 3) for end in slr.iv_bounds(same, different)]
    [-0.368, 0.477]
    """
    return sample_iv_bounds(*Ranked.pair(same, different))


def sample_iv_bounds(same: Ranked, different: Ranked) -> tuple[float, float]:
    return _limits(same, different, 0.5, 0.5)


def _limits(same: Ranked, different: Ranked, right: float, wrong: float) -> tuple[float, float]:
    """Neither limit lies beyond the data."""
    lower = -_first_failure(different.mirrored(), same.mirrored(), right, wrong)
    upper = _first_failure(same, different, right, wrong)
    lowest = min(same.values[0], different.values[0], 0)
    highest = max(same.values[-1], different.values[-1], 0)
    return float(max(lower, lowest)) + 0.0, float(min(upper, highest))


def _first_failure(a: Ranked, b: Ranked, a_extra: float, b_extra: float) -> float:
    """The first t ≥ 0 at which the ratio of a's to b's share above t falls below 10^t.

    Each share has an extra count added. The ratio rises only at b's values, so it is enough to
    find the first gap between them that ends in failure, and then to look inside that gap.
    """
    scale = (b.total + 1) / (a.total + 1)

    def log_ratio(a_below: np.ndarray, b_below: np.ndarray) -> np.ndarray:
        ratio = (a.total - a_below + a_extra) / (b.total - b_below + b_extra) * scale
        return np.log10(np.maximum(ratio, 1e-300))

    skipped = int(np.searchsorted(b.values, 0, "right"))
    ends = b.values[skipped:]
    # Among tied values the first has the true count below it, and is the first to fail.
    b_below = b.first(np.arange(skipped, len(b.values) + 1))
    fails = log_ratio(a.below(ends), b_below[:-1]) < ends - _ROUNDING
    gap = int(fails.argmax()) if fails.any() else len(ends)
    start = ends[gap - 1] if gap else 0.0
    end = ends[gap] if gap < len(ends) else np.inf

    low, high = np.searchsorted(a.values, start, "right"), np.searchsorted(a.values, end)
    high = max(low, high)
    steps = np.concatenate([[start], a.values[low:high], [end]])
    reach = log_ratio(a.first(np.arange(low, high + 1)), b_below[gap])
    step = int((reach < steps[1:] - _ROUNDING / 2).argmax())
    return float(max(reach[step], steps[step]))
