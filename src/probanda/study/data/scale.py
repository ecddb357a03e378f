"""A study's scale of conclusions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from probanda.arrays import Bools

# Those that lean one way are inconclusive in every error rate, and are counted apart as well.
LEANING = {"probable-exclusion": "exclusion", "probable-identification": "identification"}


class Level(NamedTuple):
    name: str
    meaning: str


@dataclass(frozen=True)
class ConclusionScale:
    """The study's conclusions, from exclusion to identification, then no-value."""

    levels: tuple[Level, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(level.name for level in self.levels)

    def meaning(self, *wanted: str) -> Bools:
        """Which conclusions mean one of these. Those that lean are inconclusive too."""
        meanings = [*wanted, *(LEANING if "inconclusive" in wanted else ())]
        return np.isin([level.meaning for level in self.levels], meanings)

    @property
    def answers(self) -> Bools:
        return ~self.meaning("no-value")


THREE_LEVELS = ConclusionScale(
    tuple(Level(n, n) for n in ("exclusion", "inconclusive", "identification"))
)
