"""Safeguards for ready-made comparisons: a score, or several comparison features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from probanda.arrays import Floats
from probanda.slr.calibration.calibration import Calibration, Ratios
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.safeguards.outcome import Guarded
from probanda.slr.safeguards.ranges import Ranges, named


@dataclass(frozen=True)
class RowSafeguards:
    """A row with a value far outside ``ranges`` gets no support for the same source.

    A single score can still support different sources, as its direction is known. What a learned
    scorer makes of such a row means nothing, so there the LR is withheld ``both_ways``.
    """

    ranges: Ranges
    both_ways: bool

    @classmethod
    def fit(cls, data: ScoreTable, calibration: Calibration) -> Self:
        if data.values.shape[1] == 1:
            return cls(Ranges.of_scores(calibration), both_ways=False)
        source = np.arange(len(data.values)) if data.rows.a is None else data.rows.a
        return cls(Ranges.fit(data.values, source), both_ways=True)

    def guard(
        self, reading: Ratios, limits: tuple[float, float], rows: Floats, names: Sequence[str]
    ) -> Guarded:
        beyond = self.ranges.beyond(rows)
        withheld = beyond.any(1) & (self.both_ways | (reading.log10_lr > 0))
        return Guarded.of(reading, limits, np.array(np.inf), withheld, (named(beyond, names),))
