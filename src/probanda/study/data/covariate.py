"""A fact about each item, or about each examiner."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from probanda.arrays import Floats, Ints
from probanda.wording import figure


@dataclass(frozen=True)
class Covariate:
    """``values`` has a number for each unit or, with ``levels``, its place among them."""

    name: str
    of_items: bool
    values: np.ndarray
    levels: tuple[str, ...]

    def among(self, units: Ints) -> Self:
        """Only these units, and the levels that they have."""
        if not self.levels:
            return replace(self, values=self.values[units])
        present, values = np.unique(self.values[units], return_inverse=True)
        return replace(self, values=values, levels=tuple(self.levels[each] for each in present))

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.values))

    @property
    def rows(self) -> Floats:
        """For a regression: the standardised value, or a row for each level but the first."""
        if self.levels:
            return np.eye(len(self.levels))[1:, self.values]
        return (self.values[None] - self.values.mean()) / self.values.std()

    def comparisons(self) -> Iterator[tuple[str, str, Floats, Floats]]:
        """Each level and its reference, and ``rows`` as they would be if all units had those."""
        rows = self.rows
        if not self.levels:
            yield f"{figure(self.values.std())} more", "each one's own", rows + 1, rows
        for level, alone in zip(self.levels[1:], np.eye(len(rows)), strict=False):
            yield level, self.levels[0], 0 * rows + alone[:, None], 0 * rows
