"""What a scorer is, and how one is made.

To add one, write a module in this package whose ``LEARNERS`` lists how to fit it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from probanda import parallel
from probanda.arrays import Floats
from probanda.slr.data.loaded import Dataset
from probanda.slr.data.measurements import Measurements

SLOW, QUICK, INSTANT = 150, 1000, 10_000
# With fewer values, a quick learner is slower on two cores than on one.
FEW_VALUES = 10_000


class Scorer(Protocol):
    def __call__(self, inputs: Any, /) -> Floats:
        """A score for each of the ``ItemPairs``, or for each row of comparison features."""


@dataclass(frozen=True)
class Learner:
    """How to fit a scorer to the kind of data that it ``takes``.

    A ``learned`` one must be calibrated on sources that it never saw. One that ``needs_sources``
    learns from a population's replicates, not just from labelled pairs. ``effort`` says how often
    a split may be repeated, as in ``folds.deal``: less for a slow one.
    """

    name: str
    fit: Callable[[Any, np.random.Generator], Scorer]
    takes: type[Dataset] = Measurements
    learned: bool = True
    needs_sources: bool = False
    effort: int = SLOW
    own_code: bool = False

    def cores(self, data: Dataset, jobs: int | None) -> int | None:
        quick = self.effort >= QUICK and not self.own_code
        return parallel.suited(jobs, small=quick and data.values.size < FEW_VALUES)


def without_chance(make: Callable[..., Scorer], **settings: Any) -> Callable[..., Scorer]:
    """A ``fit`` for a scorer that makes no random choice."""
    return lambda data, _rng: make(data, **settings)
