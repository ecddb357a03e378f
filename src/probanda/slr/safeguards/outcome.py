"""What the safeguards make of a set of LRs."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from probanda.arrays import Bools, Floats, Texts
from probanda.slr.calibration.calibration import Ratios, at_limit


@dataclass(frozen=True)
class Guarded:
    """The final LRs.

    ``atypical`` ones were withheld and stand at 1; ``lowered`` ones are less than the score gave.
    Neither has an interval. ``far`` lists, for each side, the features that are unlike the
    system's data, and ``differs_in`` names a feature in which the two items are too far apart.
    ``non_detects`` lists the features that have one; such an LR has no interval either.
    """

    reading: Ratios
    atypical: Bools
    lowered: Bools
    far: tuple[Texts, ...]
    differs_in: Texts | None
    non_detects: Texts | None = None

    def where(self, chosen: Bools, other: Guarded) -> Guarded:
        """With the other's results in the chosen rows."""

        def either(own: Any, theirs: Any) -> Any:
            return None if own is None else np.where(chosen, theirs, own)

        return Guarded(
            reading=Ratios._make(map(either, self.reading, other.reading, strict=True)),
            atypical=either(self.atypical, other.atypical),
            lowered=either(self.lowered, other.lowered),
            far=tuple(map(either, self.far, other.far, strict=True)),
            differs_in=either(self.differs_in, other.differs_in),
        )

    @classmethod
    def of(
        cls,
        reading: Ratios,
        limits: tuple[float, float],
        ceiling: Floats,
        withheld: Bools,
        far: tuple[Texts, ...],
        differs_in: Texts | None = None,
    ) -> Self:
        lowered = ~withheld & (ceiling < reading.log10_lr)
        if (changed := withheld | lowered).any():
            value = np.where(withheld, 0.0, np.minimum(reading.log10_lr, ceiling))
            reading = Ratios(
                log10_lr=value,
                low=np.where(changed, limits[0], reading.low),
                high=np.where(withheld, limits[1], np.where(lowered, value, reading.high)),
                limited=at_limit(value, limits) & ~withheld,
                open_ended=reading.open_ended | changed,
                outside=reading.outside & ~withheld,
            )
        return cls(reading, withheld, lowered, far, differs_in)
