"""All that a fitted system holds, and a model file keeps."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from probanda.provenance import InputFile, Provenance
from probanda.slr.calibration.calibration import Calibration
from probanda.slr.calibration.misleading import MisleadingRates
from probanda.slr.data.features import Features
from probanda.slr.data.measurements import Sizes
from probanda.slr.data.reduction import Reduction
from probanda.slr.results.background import Background
from probanda.slr.safeguards import Safeguards
from probanda.slr.scorers import Scorer
from probanda.slr.validation.criteria import Record
from probanda.slr.weighing.weigher import Weigher

FORMAT_VERSION = 2

Takes = Literal["scores", "comparison features", "measurements"]


class Shown(NamedTuple):
    """The limits and the rates of misleading evidence that held-out LRs showed."""

    limits: tuple[float, float]
    rates: MisleadingRates


@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted:
    """A scorer, and a calibration for each supported pair of replicate counts.

    ``first_format`` is that of its first file, and ``origin`` the file that it was loaded from.
    ``non_detects`` names their treatment, if its data had any.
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
    background: Background | None = field(default=None, repr=False)
    non_detects: str | None = None
    reduction: Reduction | None = field(default=None, repr=False)
    first_format: int = FORMAT_VERSION
    origin: InputFile | None = None

    @property
    def weigher(self) -> Weigher:
        names = self.features.names
        names = self.reduction.names(names) if self.reduction else names
        return Weigher(
            self.scorer, self.safeguards, names, self.sizes, self.calibrations, self.reduction
        )

    @property
    def as_input(self) -> InputFile:
        return self.origin or InputFile("the model in memory", "", "model")

    def validated(self, record: Record, shown: dict[Sizes, Shown]) -> Self:
        """This system, claiming no more than its validation showed.

        Replicate counts that could not be tested take the limits of those that were judged, and
        keep their own rates too, where those are higher.
        """
        judged = shown[record.replicates]
        calibrations = tuple(
            each.within(*shown[sizes]) if sizes in shown else each.within(*judged, *each.rates)
            for sizes, each in zip(self.sizes, self.calibrations, strict=True)
        )
        return replace(self, calibrations=calibrations, validation=record)
