"""All that a fitted system holds, and a model file keeps."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from probanda.provenance import InputFile, Provenance
from probanda.slr.calibration.calibration import Calibration
from probanda.slr.calibration.misleading import MisleadingRates
from probanda.slr.data.features import Features
from probanda.slr.data.measurements import Sizes
from probanda.slr.safeguards import Safeguards
from probanda.slr.scorers import Scorer
from probanda.slr.validation.criteria import Record
from probanda.slr.weighing.weigher import Weigher

FORMAT_VERSION = 2

Takes = Literal["scores", "comparison features", "measurements"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted:
    """A scorer, and a calibration for each supported pair of replicate counts.

    ``first_format`` is that of its first file, and ``origin`` the file that it was loaded from.
    """

    takes: Takes
    features: Features
    source_columns: tuple[str, ...]
    item_columns: tuple[str, ...]
    scorer_name: str
    scorer: Scorer = field(repr=False)
    safeguards: Safeguards = field(repr=False)
    sizes: tuple[Sizes, ...]
    calibrations: tuple[Calibration, ...] = field(repr=False)
    construction: str
    sources: int | None
    validation: Record | None
    notes: tuple[str, ...]
    provenance: Provenance
    first_format: int = FORMAT_VERSION
    origin: InputFile | None = None

    @property
    def weigher(self) -> Weigher:
        names = self.features.names
        return Weigher(self.scorer, self.safeguards, names, self.sizes, self.calibrations)

    def validated(
        self, record: Record, limits: tuple[float, float], rates: MisleadingRates
    ) -> Self:
        """This system, claiming no more than its validation showed.

        Replicate counts that were not tested also keep their own rates, where those are higher.
        """
        calibrations = []
        for sizes, each in zip(self.sizes, self.calibrations, strict=True):
            lower, upper = each.calibrator.limits
            held = replace(each.calibrator, limits=(max(lower, limits[0]), min(upper, limits[1])))
            own = () if sizes == record.replicates else each.rates
            calibrations.append(replace(each, calibrator=held, rates=(rates, *own)))
        return replace(self, calibrations=tuple(calibrations), validation=record)
