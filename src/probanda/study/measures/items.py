"""How much of an outcome is due to the item, and how much to the examiner."""

from dataclasses import dataclass

import numpy as np

from probanda.arrays import Bools, Floats, Ints
from probanda.study.data.study import Responses


@dataclass(frozen=True)
class Variation:
    """Shares of an outcome's variance: between examiners, between items, and the rest."""

    examiners: float
    items: float
    residual: float


def tally(units: Ints, event: Bools) -> tuple[Ints, Ints]:
    """Events and responses for each unit."""
    trials = np.bincount(units)
    return np.bincount(units[event], minlength=len(trials)), trials


def variation(rows: Responses, event: Bools) -> Variation | None:
    """Crossed variance components by the method of moments. None if they cannot be told apart."""
    count = len(event)
    if count < 3 or event.all() or not event.any():
        return None
    hits = int(event.sum())
    # The mean squared difference of two responses leaves out the component that they share.
    squares, pairs = np.empty(2), np.empty(2)
    for index, units in enumerate((rows.examiner, rows.item)):
        events, trials = tally(units, event)
        squares[index], pairs[index] = events @ (trials - events), trials @ (trials - 1.0)
    apart = count * (count - 1.0) - pairs.sum()
    if not pairs.all() or apart <= 0:
        return None
    total = (hits * (count - hits) - squares.sum()) / apart
    if total <= 0:
        return None
    shares: Floats = np.clip(1 - squares / pairs / total, 0, 1)
    shares /= max(float(shares.sum()), 1)
    return Variation(float(shares[0]), float(shares[1]), float(1 - shares.sum()))
