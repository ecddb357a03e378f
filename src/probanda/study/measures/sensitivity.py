"""The error rate if an unanswered item has k times the odds of error of an answered one."""

from dataclasses import dataclass

import numpy as np

from probanda.arrays import Floats

ODDS_RATIOS = np.array([0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000])


@dataclass(frozen=True)
class Sensitivity:
    """``tipping_point`` is the k at which the rate crosses ``tipping_rate``; None if none does.

    ``already_above`` says that the answered items' own rate is higher than that.
    """

    odds_ratios: tuple[float, ...]
    rates: tuple[float, ...]
    tipping_rate: float
    tipping_point: float | None
    already_above: bool


def rate_at(k: Floats, errors: int, responses: int, assigned: int) -> Floats:
    unseen = k * errors / (k * errors + (responses - errors))
    return (errors + (assigned - responses) * unseen) / assigned


def sensitivity(
    errors: int, responses: int, assigned: int, tipping_rate: float
) -> Sensitivity | None:
    """None when nothing is unanswered, or the observed odds are 0 or infinite."""
    if assigned == responses or not 0 < errors < responses:
        return None
    unseen = (tipping_rate * assigned - errors) / (assigned - responses)
    point = unseen / (1 - unseen) * (responses - errors) / errors if 0 < unseen < 1 else None
    rates = rate_at(ODDS_RATIOS, errors, responses, assigned)
    above = errors / responses > tipping_rate
    return Sensitivity(
        tuple(ODDS_RATIOS.tolist()), tuple(rates.tolist()), tipping_rate, point, above
    )
