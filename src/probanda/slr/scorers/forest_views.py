"""The views that the fusion scorer of a format 1 model blends. Nothing fits them any more."""

from dataclasses import dataclass, replace

import numpy as np

from probanda.arrays import Floats
from probanda.slr.data.measurements import ItemPairs
from probanda.slr.scorers.stabiliser import Stabiliser
from probanda.slr.scorers.trees import Trees
from probanda.slr.scorers.two_level import TwoLevel


@dataclass(frozen=True)
class ForestViews:
    """The normal two-level LR, two distances, the rarity of the items' midpoint, and a forest."""

    stabiliser: Stabiliser
    normal: TwoLevel
    kernel: TwoLevel
    white: Floats
    trees: Trees

    def __call__(self, contrast: ItemPairs) -> Floats:
        stable = replace(contrast, x=self.stabiliser(contrast.x), y=self.stabiliser(contrast.y))
        x, y = stable.sides()
        gap, middle = (x - y) / stable.noise, (x + y) / 2
        two_level = np.arcsinh(self.normal(stable) / 10)
        distance = np.log1p(np.linalg.norm(gap @ self.white, axis=1))
        heavy_tailed = np.log1p(gap**2 / 3).mean(1)
        rarity = np.arcsinh(-self.kernel.log_density(self.kernel.project(middle), 2) / 10)
        rows = np.column_stack([two_level, distance, np.log1p(np.abs(gap)), middle])
        forest = self.trees.log_odds(rows)
        return np.column_stack([two_level, distance, heavy_tailed, rarity, forest])
