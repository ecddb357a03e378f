"""Several scorers as one."""

from dataclasses import dataclass

import numpy as np

from probanda.arrays import Floats
from probanda.slr.data.measurements import ItemPairs
from probanda.slr.scorers.protocol import Scorer


@dataclass(frozen=True)
class Committee:
    """The mean score of several scorers, each fitted without some of the sources."""

    members: tuple[Scorer, ...]

    def __call__(self, inputs: ItemPairs | Floats) -> Floats:
        return np.mean([member(inputs) for member in self.members], axis=0)
