"""The interval for a rate over new examiners and new items. Every rate of a study uses it.

With E events in N answers, the upper limit is a quantile of the Beta distribution with mean
(E + x)/N and variance (V + x²)/N², and the lower limit is its mirror image. V is the variance of
the total between examiners, plus what items add to the binomial variance. x allows for one unseen
examiner, or item, with the event a quarter of the time.
"""

from typing import NamedTuple

import numpy as np
import scipy

from probanda.arrays import Floats, Ints
from probanda.stats.estimate import TAIL, Estimate

UNSEEN_SHARE, WORSE_SHARE = 0.25, 0.35
FEW, MANY, COMMON = 15, 29, 0.035


class Tally(NamedTuple):
    """Events and answers for each examiner, or each item, along the last axis."""

    events: Floats
    answers: Floats

    @property
    def units(self) -> Ints:
        return np.count_nonzero(self.answers, axis=-1)

    @property
    def variance(self) -> Floats:
        """Of the total of events."""
        rate = self.events.sum(-1, keepdims=True) / self.answers.sum(-1, keepdims=True)
        squares = ((self.events - rate * self.answers) ** 2).sum(-1)
        return squares * self.units / np.maximum(self.units - 1, 1)

    @property
    def usual_size(self) -> Floats:
        """The answers of the unit that a random answer belongs to."""
        return (self.answers**2).sum(-1) / self.answers.sum(-1)


def limits(examiners: Tally, items: Tally | None, tail: float = TAIL) -> tuple[Floats, Floats]:
    events, total = examiners.events.sum(-1), examiners.answers.sum(-1)
    binomial = events * (1 - events / total)
    variance = np.maximum(examiners.variance, binomial)
    if items is not None:
        variance = variance + np.maximum(items.variance - binomial, 0)
    tallies = [examiners] if items is None else [examiners, items]
    size = np.max([each.usual_size for each in tallies], axis=0)
    fewest = np.min([each.units for each in tallies], axis=0)
    # A lone examiner or item shows nothing of how much others differ.
    variance = np.where(fewest < 2, binomial * total, variance)
    # Under MANY units often miss a bad one in ten, which where events are common is worse than the
    # usual allowance. Up to FEW, that allowance is a large enough part of the whole as it is.
    common = np.minimum(events, total - events) > COMMON * total
    share = np.where((fewest > FEW) & (fewest < MANY) & common, WORSE_SHARE, UNSEEN_SHARE)
    unseen = np.maximum(np.where(fewest < 2, 0.5, share) * size, 1)

    def upper(count: Floats) -> Floats:
        extra = unseen * (1 - count / total)
        mean, spread = (count + extra) / total, (variance + extra**2) / total**2
        tau = mean * (1 - mean) / np.maximum(spread, 1e-300) - 1
        shapes = (np.maximum(part * tau, 1e-9) for part in (mean, 1 - mean))
        quantile = np.where(tau > 1e-6, scipy.special.betaincinv(*shapes, 1 - tail), 1.0)
        return np.maximum(quantile, count / total)

    return 1 - upper(total - events), upper(events)


def estimate(examiners: Tally, items: Tally | None = None) -> Estimate:
    low, high = limits(examiners, items)
    rate = float(examiners.events.sum() / examiners.answers.sum())
    return Estimate(rate, min(float(low), rate), float(high))
