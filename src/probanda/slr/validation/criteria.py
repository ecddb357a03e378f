"""Criteria for a validation, set in advance, such as ``cllr<=0.2`` or ``eer.high<0.05``."""

import operator
import re
from dataclasses import dataclass

from probanda.errors import InputError, listing
from probanda.provenance import InputFile
from probanda.slr.validation.assessment import Assessment
from probanda.stats.estimate import Estimate
from probanda.verbal import VerbalScale

# A system must be shown to beat one that always says LR = 1, and not be shown to overstate.
OVERSTATED_LEVEL = 0.01
BASELINE = ("cllr.high<1", f"lack_of_fit.p_overstated>={OVERSTATED_LEVEL}")

_ESTIMATES = ("cllr", "cllr_min", "cllr_cal", "eer", "auc", "accuracy")
_MEASURES = (
    *_ESTIMATES,
    *(f"{name}.{end}" for name in (*_ESTIMATES, "elub", "iv") for end in ("low", "high")),
    "dev_pav",
    "lack_of_fit.p_value",
    "lack_of_fit.p_overstated",
)
_RELATIONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


@dataclass(frozen=True)
class Verdict:
    """A criterion whose measure could not be assessed has no value, and fails.

    ``group`` is the condition that was judged, or None for all the comparisons.
    """

    criterion: str
    value: float | None
    passed: bool
    group: str | None = None


@dataclass(frozen=True)
class Covered:
    """Replicate counts that were tested besides those that were judged."""

    replicates: tuple[int, int]
    cllr: Estimate


@dataclass(frozen=True)
class Record:
    """What a saved system says of its validation. ``calibrated`` is the lack-of-fit verdict."""

    method: str
    replicates: tuple[int, int]
    passed: bool
    criteria: tuple[Verdict, ...]
    cllr: Estimate
    cllr_min: Estimate
    eer: Estimate
    calibrated: bool | None
    inputs: tuple[InputFile, ...]
    scale: VerbalScale | None
    name: str | None = None
    scope: str | None = None
    others: tuple[Covered, ...] = ()

    def cllr_at(self, sizes: tuple[int, int]) -> Estimate | None:
        """None if those replicate counts were not tested."""
        tested = {each.replicates: each.cllr for each in self.others} | {self.replicates: self.cllr}
        return tested.get(sizes)

    @property
    def failures(self) -> str:
        failed = (each for each in self.criteria if not each.passed)
        return listing(e.criterion + (f" for {e.group!r}" if e.group else "") for e in failed)


@dataclass(frozen=True)
class Criterion:
    measure: str
    relation: str
    threshold: float

    @classmethod
    def parse(cls, text: str) -> Criterion:
        found = re.fullmatch(
            r"([a-z_.]+)([<>]=?)(-?\d*\.?\d+(?:e-?\d+)?)(%?)", text.lower().replace(" ", "")
        )
        if not found or found[1] not in _MEASURES:
            raise InputError(
                f"⟦require⟧ {text!r} must be a measure, one of < <= > >=, and a number, as in "
                f"'cllr<=0.2'. The measures are: {', '.join(_MEASURES)}."
            )
        threshold = float(found[3]) / (100 if found[4] else 1)
        if found[1].startswith(("eer", "auc", "accuracy", "lack")) and not 0 <= threshold <= 1:
            raise InputError(f"⟦require⟧ {text!r}: give a rate as a fraction, or with %.")
        return cls(found[1], found[2], threshold)

    def judge(self, assessment: Assessment | None, group: str | None = None) -> Verdict:
        path = f"{self.measure}.estimate" if self.measure in _ESTIMATES else self.measure
        value = operator.attrgetter(path)(assessment) if assessment else None
        passed = value is not None and _RELATIONS[self.relation](value, self.threshold)
        text = f"{self.measure} {self.relation} {self.threshold:g}"
        return Verdict(text, value, bool(passed), group)


def group_baseline(groups: int) -> list[Criterion]:
    """A condition has few sources, so it fails only if it is no better than LR 1 or overstates."""
    overstated = Criterion(
        "lack_of_fit.p_overstated", ">=", float(f"{OVERSTATED_LEVEL / groups:.2g}")
    )
    return [Criterion("cllr", "<", 1), overstated]
