"""Operating points: the errors of calling a match at or above a threshold on the log10 LR."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from probanda.arrays import Floats
from probanda.stats.ranked import Ranked


@dataclass(frozen=True)
class Point:
    """``threshold`` is infinite if nothing may be called a match."""

    threshold: float
    false_match_rate: float
    miss_rate: float


@dataclass(frozen=True)
class AtRate:
    """The fewest misses with at most this share of false matches; None if too few were tested."""

    at_most: float
    point: Point | None


@dataclass(frozen=True)
class OperatingPoints:
    """``equal_errors`` is where the two rates are nearest.

    ``min_dcf`` is the least expected cost at any threshold, with the same source at
    ``target_prior`` and equal costs, over that of deciding without the evidence.
    """

    equal_errors: Point
    at_false_match_rates: tuple[AtRate, ...]
    min_dcf: float
    min_dcf_point: Point
    target_prior: float


def _thresholds(same: Ranked, different: Ranked) -> Floats:
    """Only a same-source value can be the best, as raising a threshold to the next loses nothing.

    The two rates may be nearest at any value, so all those about their crossing are added.
    """
    own = np.concatenate([[-np.inf], np.unique(same.values), [np.inf]])
    past = same.below(own) / same.total + different.below(own) / different.total >= 1 - 1e-12
    crossing = int(past.argmax()) if past.any() else len(own) - 1
    start, stop = different.values.searchsorted(own[[max(crossing - 1, 0), crossing]])
    return np.union1d(own[1:], different.values[start:stop])


def operating_points(
    same: Ranked, different: Ranked, rates: Sequence[float], prior: float
) -> OperatingPoints:
    thresholds = _thresholds(same, different)
    misses = same.below(thresholds) / same.total
    alarms = np.maximum(1 - different.below(thresholds) / different.total, 0)
    misses[-1], alarms[-1] = 1, 0

    def point(index: int | np.integer) -> Point:
        return Point(float(thresholds[index]), float(alarms[index]), float(misses[index]))

    def at(rate: float) -> AtRate:
        enough = rate == 0 or rate * different.total >= 1 - 1e-9
        return AtRate(rate, point(np.argmax(alarms <= rate + 1e-12)) if enough else None)

    costs = (prior * misses + (1 - prior) * alarms) / min(prior, 1 - prior)
    return OperatingPoints(
        equal_errors=point(np.argmin(abs(misses - alarms))),
        at_false_match_rates=tuple(map(at, rates)),
        min_dcf=float(costs.min()),
        min_dcf_point=point(costs.argmin()),
        target_prior=prior,
    )
