"""Weighed comparisons, as arrays with one entry for each."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from probanda.arrays import Bools, Floats, Texts
from probanda.slr.calibration.calibration import Ratios
from probanda.slr.safeguards import Guarded


@dataclass(frozen=True)
class Weighed:
    """``calibration`` indexes the calibration used, and ``outlying`` has a column for each side.

    ``compared`` counts the comparisons that were made, if only the strongest were kept.
    """

    score: Floats
    reading: Ratios
    atypical: Bools
    lowered: Bools
    outlying: Texts
    differs_in: Texts | None
    non_detects: Texts
    calibration: np.ndarray
    known: np.ndarray | None = None
    questioned: np.ndarray | None = None
    compared: int | None = None

    @classmethod
    def of(cls, score: Floats, guarded: Guarded, calibration: int = 0) -> Self:
        return cls(
            score=score,
            reading=guarded.reading,
            atypical=guarded.atypical,
            lowered=guarded.lowered,
            outlying=np.column_stack(guarded.far),
            differs_in=guarded.differs_in,
            non_detects=np.empty(len(score), object)
            if guarded.non_detects is None
            else guarded.non_detects,
            calibration=np.full(len(score), calibration, np.int32),
        )

    def take(self, rows: np.ndarray) -> Self:
        columns: dict[str, Any] = {name: getattr(self, name)[rows] for name in self._columns}
        return replace(self, reading=Ratios._make(part[rows] for part in self.reading), **columns)

    @staticmethod
    def joined(parts: list[Weighed]) -> Weighed:
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in parts[0]._columns
        }
        readings = zip(*(part.reading for part in parts), strict=True)
        return replace(parts[0], reading=Ratios._make(map(np.concatenate, readings)), **columns)

    @property
    def _columns(self) -> list[str]:
        return [f.name for f in fields(self) if isinstance(getattr(self, f.name), np.ndarray)]
