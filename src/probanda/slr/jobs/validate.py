"""``validate``: how a system performs on sources that it has never seen."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from probanda import capacity
from probanda.errors import listing
from probanda.options.base import takes
from probanda.options.slr import ValidateOptions
from probanda.plain import NOT_IN_JSON
from probanda.provenance import Provenance
from probanda.result import Result
from probanda.slr.calibration.bins import Bins
from probanda.slr.calibration.misleading import MisleadingRates
from probanda.slr.data.loaded import Loaded
from probanda.slr.data.measurements import Measurements, Sizes
from probanda.slr.data.pairings import FEWEST_UNITS, Pairings
from probanda.slr.io.inputs import load, load_training
from probanda.slr.io.table_options import TableOptions
from probanda.slr.jobs.fit import build, construction_of
from probanda.slr.jobs.system import System
from probanda.slr.scorers import learner_for
from probanda.slr.validation.assessment import Assessment, assess
from probanda.slr.validation.criteria import BASELINE, Criterion, Record, Verdict, group_baseline
from probanda.slr.validation.curves import Curves
from probanda.slr.validation.held_out import HeldOut
from probanda.slr.validation.trial import (
    Trial,
    by_folds,
    of_another_tool,
    on_a_test_file,
    sizes_for,
)
from probanda.slr.weighing.fitting import Recipe
from probanda.stats.estimate import Estimate
from probanda.verbal import VerbalScale, scale_named


@dataclass(frozen=True)
class Summary:
    """The main measures of one system, or of one condition; None where too few were held out."""

    name: str
    same_source_units: int
    different_source_units: int
    cllr: Estimate | None = None
    cllr_min: Estimate | None = None
    eer: Estimate | None = None

    @classmethod
    def of(cls, name: str, pairs: Pairings, found: Assessment | None) -> "Summary":
        measures = (found.cllr, found.cllr_min, found.eer) if found else ()
        return cls(name, *pairs.supported, *measures)


@dataclass(frozen=True)
class Validation(Assessment, Result):
    """The measures of the first scorer and calibrator; ``systems`` compares all that were named.

    ``system`` is that first one fitted to all the data. It takes its limits, its rates of
    misleading evidence and its verbal scale from this validation.
    """

    passed: bool
    criteria: tuple[Verdict, ...]
    method: str
    replicates: Sizes
    scorer: str | None
    calibrator: str | None
    systems: tuple[Summary, ...]
    breakdown: tuple[Summary, ...]
    scale: VerbalScale
    notes: tuple[str, ...]
    provenance: Provenance
    system: System | None = field(repr=False, compare=False, metadata=NOT_IN_JSON)
    curves: Curves = field(repr=False, compare=False, metadata=NOT_IN_JSON)


@takes(ValidateOptions)
def validate(options: ValidateOptions) -> Validation:
    """Validate by folds that hold out whole sources, or on a separate ``test`` table.

    Several scorers or calibrators are compared on the same folds.

    References
    ----------
    Meuwly, Ramos and Haraksim (2017), "A guideline for the validation of likelihood ratio methods
    used for forensic evidence evaluation".

    Examples
    --------
    >>> slr.validate("simulated-scores.csv", require="cllr<=0.5").passed
    True
    """
    scale = scale_named(options.scale)
    required = [Criterion.parse(text) for text in options.require]
    columns = TableOptions.among(options.values)
    if options.column_of_lrs:
        ratios: Literal["plain", "logged"] = "plain" if options.lr else "logged"
        columns = replace(columns, score=options.column_of_lrs, ratios=ratios)
    loaded = load_training(options, columns)
    construction_of(loaded, options.construction)
    sizes = sizes_for(loaded, options.replicates)
    trial = _tried(loaded, sizes, options, columns)
    if not options.scorer:
        options = replace(options, scorer=[recipe.learner.name for recipe in trial.recipes])
    provenance = Provenance.of(options, inputs=loaded.inputs + trial.tested.inputs)
    result = _judge(trial, sizes, required, scale, provenance)
    if not trial.recipes:
        return replace(result, notes=(*loaded.notes, *result.notes))
    system = _held_to(result, trial, build(loaded, trial.recipes[0], options, provenance))
    return replace(result, system=system, notes=(*system.notes, *result.notes))


def _tried(loaded: Loaded, sizes: Sizes, options: ValidateOptions, columns: TableOptions) -> Trial:
    if options.column_of_lrs:
        return of_another_tool(loaded, natural_logs=bool(options.ln_lr))
    learners = [learner_for(each, loaded.data) for each in options.scorer or [None]]
    calibrators = options.calibrator or ("spline",)
    recipes = [Recipe(loaded.features.names, each, calibrators) for each in learners]
    if not options.test:
        return by_folds(loaded, recipes, sizes, options.folds, options.seed, options.jobs)
    tested = load(options.test, "test", columns, loaded.features)
    return on_a_test_file(loaded, recipes, sizes, tested, options.seed, options.jobs)


def _judge(
    trial: Trial,
    sizes: Sizes,
    required: list[Criterion],
    scale: VerbalScale,
    provenance: Provenance,
) -> Validation:
    """The result, but for the system that is fitted to all the data."""
    first, notes = trial.found[0], list(trial.notes)
    first.pairs.require(purpose="Among the held-out comparisons, validation")
    assessment, bins = assess(first.log10_lr[:, 0], first.pairs, scale, first.free)
    criteria = dict.fromkeys([Criterion.parse(text) for text in BASELINE] + required)
    groups = list(_groups(first, trial.tested, scale))
    verdicts = (*(each.judge(assessment) for each in criteria), *_judged(groups, required))
    if untested := [name for name, pairs, each in groups if each is None and pairs.same.any()]:
        notes.append(f"Too few comparisons to assess these conditions: {listing(untested)}.")
    systems = tuple(
        Summary.of(f"{recipe.learner.name} + {name}", held.pairs, _assessed(held, index, scale))
        for recipe, held in zip(trial.recipes, trial.found, strict=False)
        for index, name in enumerate(recipe.calibrators)
        if len(trial.recipes) * len(recipe.calibrators) > 1
    )
    if systems:
        notes.append("Choosing the best of several systems on these folds flatters its figures.")
    return Validation(
        **vars(assessment),
        passed=all(verdict.passed for verdict in verdicts),
        criteria=verdicts,
        method=trial.method,
        replicates=sizes,
        scorer=trial.recipes[0].learner.name if trial.recipes else None,
        calibrator=trial.recipes[0].calibrators[0] if trial.recipes else None,
        systems=systems,
        breakdown=tuple(Summary.of(*group) for group in groups),
        scale=scale,
        notes=tuple(notes),
        provenance=provenance,
        system=None,
        curves=Curves.of(bins),
    )


def _held_to(result: Validation, trial: Trial, system: System) -> System:
    """The system, with the record, the limits and the rates of its validation."""
    record = Record(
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
    )
    return system.validated(record, (result.elub.low, result.elub.high), _rates(trial.found[0]))


def _assessed(held: HeldOut, calibrator: int, scale: VerbalScale) -> Assessment | None:
    if min(held.pairs.supported) < FEWEST_UNITS:
        return None
    return assess(held.log10_lr[:, calibrator], held.pairs, scale, held.free)[0]


_Group = tuple[str, Pairings, Assessment | None]


def _groups(held: HeldOut, loaded: Loaded, scale: VerbalScale) -> Iterator[_Group]:
    condition = held.pairs.condition
    for code in [] if condition is None else np.unique(condition).tolist():
        parts = (
            divmod(code, capacity.CONDITIONS) if isinstance(loaded.data, Measurements) else [code]
        )
        name = " v ".join(loaded.conditions[part] for part in parts)
        rows = condition == code
        own = replace(held, log10_lr=held.log10_lr[rows], pairs=held.pairs.select(rows))
        yield name, own.pairs, _assessed(own, 0, scale)


def _judged(groups: list[_Group], required: list[Criterion]) -> Iterator[Verdict]:
    """The user's criteria fail for a condition too small to assess, unless its design is the cause:
    two conditions that no source shares have no same-source pairs."""
    for name, pairs, assessment in groups:
        if assessment or (pairs.same.any() and not pairs.same.all()):
            baseline = group_baseline(len(groups)) if assessment else []
            yield from (each.judge(assessment, name) for each in dict.fromkeys(baseline + required))


def _rates(held: HeldOut) -> MisleadingRates:
    bins = Bins.of(*held.pairs.samples(held.uncapped))
    return MisleadingRates.of("validation", bins, np.asarray, held.pairs.independent)
