"""From a trial to its verdict: what ``validate`` and ``check`` both return."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from probanda import capacity
from probanda.errors import listing
from probanda.options.slr import Judging
from probanda.plain import NOT_IN_JSON
from probanda.provenance import Provenance
from probanda.result import Result
from probanda.slr.calibration.bins import Bins
from probanda.slr.calibration.misleading import MisleadingRates
from probanda.slr.data.measurements import Measurements, Sizes
from probanda.slr.data.pairings import FEWEST_UNITS
from probanda.slr.results.background import Drift
from probanda.slr.results.fitted import Shown
from probanda.slr.validation.assessment import Assessment, assess
from probanda.slr.validation.criteria import (
    BASELINE,
    Covered,
    Criterion,
    Record,
    Verdict,
    group_baseline,
)
from probanda.slr.validation.curves import Curves
from probanda.slr.validation.held_out import HeldOut
from probanda.slr.validation.operating import OperatingPoints, operating_points
from probanda.slr.validation.tested import Misled, Tested
from probanda.slr.validation.trial import Trial
from probanda.stats.estimate import Estimate
from probanda.verbal import VerbalScale

if TYPE_CHECKING:
    from probanda.slr.jobs.system import System


@dataclass(frozen=True)
class Summary:
    """The main measures of one system, or of one group; None where too few were held out."""

    name: str
    same_source_units: int
    different_source_units: int
    cllr: Estimate | None = None
    cllr_min: Estimate | None = None
    eer: Estimate | None = None


class _Group(NamedTuple):
    name: str
    held: HeldOut
    assessment: Assessment | None

    @classmethod
    def of(cls, name: str, held: HeldOut, scale: VerbalScale, calibrator: int = 0) -> _Group:
        if min(held.pairs.supported) < FEWEST_UNITS:
            return cls(name, held, None)
        return cls(
            name, held, assess(held.log10_lr[:, calibrator], held.pairs, scale, held.free)[0]
        )

    @property
    def summary(self) -> Summary:
        found = self.assessment
        measures = (found.cllr, found.cllr_min, found.eer) if found else ()
        return Summary(self.name, *self.held.pairs.supported, *measures)


@dataclass(frozen=True, kw_only=True)
class Validation(Assessment, Result):
    """The measures of the first scorer and calibrator; ``systems`` compares all that were named.

    ``system`` is that first one fitted to all the data. It takes its limits, its rates of
    misleading evidence and its verbal scale from this validation. A check of a saved model has
    none, and gives each feature's ``drift`` instead.
    """

    passed: bool
    criteria: tuple[Verdict, ...]
    method: str
    replicates: Sizes
    scorer: str | None
    calibrator: str | None
    method_name: str | None = None
    scope: str | None = None
    operating_points: OperatingPoints
    most_misleading: tuple[Misled, ...]
    by_replicates: tuple[Summary, ...]
    systems: tuple[Summary, ...]
    breakdown: tuple[Summary, ...]
    drift: tuple[Drift, ...] = ()
    scale: VerbalScale
    notes: tuple[str, ...]
    provenance: Provenance
    system: System | None = field(default=None, repr=False, compare=False, metadata=NOT_IN_JSON)
    curves: Curves = field(repr=False, compare=False, metadata=NOT_IN_JSON)
    tested: Tested = field(repr=False, compare=False, metadata=NOT_IN_JSON)


class Judged(NamedTuple):
    """A result, with what a system takes from it."""

    result: Validation
    record: Record
    shown: dict[Sizes, Shown]


def judge(
    trial: Trial, options: Judging, required: list[Criterion], scale: VerbalScale, made: Provenance
) -> Judged:
    held = trial.judged
    held.pairs.require(purpose="Among the held-out comparisons, validation")
    assessment, bins = assess(held.log10_lr[:, 0], held.pairs, scale, held.free)
    by_sizes = {
        sizes: _Group(_named(sizes), held, assessment)
        if sizes == trial.sizes
        else _Group.of(_named(sizes), each, scale)
        for sizes, each in trial.found[0].items()
    }
    others = [group for sizes, group in by_sizes.items() if sizes != trial.sizes]
    conditions, systems = [*_conditions(trial, scale)], [*_systems(trial, scale)]
    criteria = dict.fromkeys([Criterion.parse(text) for text in BASELINE] + required)
    verdicts = (
        *(each.judge(assessment) for each in criteria),
        *_judged(conditions, required),
        *(verdict for verdict in _judged(others, []) if not verdict.passed),
    )
    tested, samples = Tested.of(held, trial.tested), held.pairs.samples(held.log10_lr[:, 0])
    result = Validation(
        **vars(assessment),
        passed=all(verdict.passed for verdict in verdicts),
        criteria=verdicts,
        method=trial.method,
        replicates=trial.sizes,
        scorer=trial.recipes[0].learner.name if trial.recipes else None,
        calibrator=trial.recipes[0].calibrators[0] if trial.recipes else None,
        operating_points=operating_points(*samples, options.false_match_rate, options.target_prior),
        most_misleading=tested.most_misleading(),
        by_replicates=tuple(group.summary for group in by_sizes.values() if others),
        systems=tuple(group.summary for group in systems),
        breakdown=tuple(group.summary for group in conditions),
        scale=scale,
        notes=(*trial.notes, *_notes(conditions, systems)),
        provenance=made,
        curves=Curves.of(bins),
        tested=tested,
    )
    shown = {sizes: _shown(e.held, e.assessment) for sizes, e in by_sizes.items() if e.assessment}
    return Judged(result, _record(result, trial, by_sizes), shown)


def _named(sizes: Sizes) -> str:
    return "{} v {} replicates".format(*sizes)


def _record(result: Validation, trial: Trial, by_sizes: dict[Sizes, _Group]) -> Record:
    return Record(
        method=result.method,
        replicates=result.replicates,
        passed=result.passed,
        criteria=result.criteria,
        cllr=result.cllr,
        cllr_min=result.cllr_min,
        eer=result.eer,
        calibrated=result.lack_of_fit.calibrated,
        inputs=trial.tested.inputs,
        scale=result.scale,
        others=tuple(
            Covered(sizes, group.assessment.cllr)
            for sizes, group in by_sizes.items()
            if group.assessment and sizes != trial.sizes
        ),
    )


def _shown(held: HeldOut, assessment: Assessment) -> Shown:
    bins = Bins.of(*held.pairs.samples(held.uncapped))
    rates = MisleadingRates.of("validation", bins, np.asarray, held.pairs.independent)
    return Shown((assessment.elub.low, assessment.elub.high), rates)


def _conditions(trial: Trial, scale: VerbalScale) -> Iterator[_Group]:
    held, loaded = trial.judged, trial.tested
    condition = held.pairs.condition
    if condition is None:
        return
    for code in np.unique(condition).tolist():
        paired = isinstance(loaded.data, Measurements)
        parts = divmod(code, capacity.CONDITIONS) if paired else [code]
        name = " v ".join(loaded.conditions[part] for part in parts)
        yield _Group.of(name, held.select(condition == code), scale)


def _systems(trial: Trial, scale: VerbalScale) -> Iterator[_Group]:
    if sum(len(recipe.calibrators) for recipe in trial.recipes) < 2:
        return
    for recipe, found in zip(trial.recipes, trial.found, strict=True):
        for index, name in enumerate(recipe.calibrators):
            yield _Group.of(f"{recipe.learner.name} + {name}", found[trial.sizes], scale, index)


def _judged(groups: list[_Group], required: list[Criterion]) -> Iterator[Verdict]:
    """The user's criteria fail for a group too small to assess, unless its design is the cause:
    two conditions that no source shares have no same-source pairs."""
    for name, held, assessment in groups:
        if assessment or (held.pairs.same.any() and not held.pairs.same.all()):
            baseline = group_baseline(len(groups)) if assessment else []
            yield from (each.judge(assessment, name) for each in dict.fromkeys(baseline + required))


def _notes(conditions: list[_Group], systems: list[_Group]) -> Iterator[str]:
    untested = [e.name for e in conditions if e.assessment is None and e.held.pairs.same.any()]
    if untested:
        yield f"Too few comparisons to assess these conditions: {listing(untested)}."
    if systems:
        yield "Choosing the best of several systems on these folds flatters its figures."
