"""``validate``: how a system performs on sources that it has never seen."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from probanda import capacity, tables
from probanda.errors import InputError, check_count, check_seed, choose, listing
from probanda.result import NOT_IN_JSON, Provenance, Result, given
from probanda.slr.calibration.bins import Bins
from probanda.slr.calibration.methods import CALIBRATORS
from probanda.slr.calibration.misleading import MisleadingRates
from probanda.slr.data.folds import FOLDS
from probanda.slr.data.measurements import Measurements, Sizes
from probanda.slr.data.pairings import FEWEST_UNITS, Pairings
from probanda.slr.io.layout import Layout, Loaded
from probanda.slr.jobs.fit import build, construction_of, load_input
from probanda.slr.jobs.system import System
from probanda.slr.validation.assessment import Assessment, assess
from probanda.slr.validation.criteria import BASELINE, Criterion, Record, Verdict, group_baseline
from probanda.slr.validation.held_out import HeldOut
from probanda.slr.validation.trial import (
    Trial,
    by_folds,
    of_another_tool,
    on_a_test_file,
    recipes_for,
    sizes_for,
)
from probanda.stats.estimate import Estimate
from probanda.tables import Names, labels, names_in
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
    held_out: Bins = field(repr=False, compare=False, metadata=NOT_IN_JSON)


def validate(
    data: tables.Data = None,
    *,
    same: Any = None,
    different: Any = None,
    test: tables.Data = None,
    score: Names = None,
    source_a: Names = None,
    source_b: Names = None,
    truth: str | None = None,
    count: str | None = None,
    diagonal: str | None = None,
    source: Names = None,
    item: Names = None,
    features: Names = None,
    log: Names = None,
    map: labels.LabelMap = None,
    where: tables.Conditions = None,
    sheet: str | None = None,
    layout: str | None = None,
    key: tables.Data = None,
    scorer: Any = None,
    calibrator: Names = "spline",
    construction: str | None = None,
    lr: str | None = None,
    log10_lr: str | None = None,
    ln_lr: str | None = None,
    folds: int = FOLDS,
    replicates: Sizes | int = (1, 1),
    by: str | None = None,
    require: Names = None,
    scale: str = "evett",
    seed: int = 0,
    jobs: int | None = None,
) -> Validation:
    """Validate by folds that hold out whole sources, or on a separate ``test`` table.

    It takes the options of ``fit``. Several scorers or calibrators are compared on the same
    folds. ``lr``, ``log10_lr`` or ``ln_lr`` names a column of another tool's LRs, which are judged
    as they are. ``require`` lists criteria such as ``"cllr<=0.2"``.
    """
    check_seed(seed)
    check_count("--folds", folds, 2, 100)
    verbal = scale_named(scale)
    required = [Criterion.parse(text) for text in names_in(require)]
    methods = [choose("calibrator", name, CALIBRATORS) for name in names_in(calibrator or "spline")]
    columns = Layout.of(
        score=score,
        source_a=source_a,
        source_b=source_b,
        truth=truth,
        count=count,
        diagonal=diagonal,
        source=source,
        item=item,
        features=features,
        log=log,
        map=map,
        where=where,
        sheet=sheet,
        layout=layout,
        key=key,
        by=by,
    )
    external = {k: v for k, v in (("lr", lr), ("log10_lr", log10_lr), ("ln_lr", ln_lr)) if v}
    scored = columns.score or columns.features or columns.log or scorer is not None
    if external and (scored or test is not None or len(external) > 1):
        raise InputError(
            "--lr, --log10-lr and --ln-lr judge one column as it is; give no other score."
        )
    as_lrs = replace(columns, score=[*external.values()], ratios="plain" if lr else "logged")
    loaded = load_input(data, same, different, as_lrs if external else columns)
    construction_of(loaded, construction)
    sizes = sizes_for(loaded, replicates)
    recipes = [] if external else recipes_for(loaded, scorer, methods)
    if external:
        trial = of_another_tool(loaded, natural_logs=bool(ln_lr))
    elif test is None:
        trial = by_folds(loaded, recipes, sizes, folds, seed, jobs)
    else:
        trial = on_a_test_file(loaded, recipes, sizes, test, columns, seed, jobs)
    options = given(
        **columns.options,
        **external,
        scorer=[recipe.learner.name for recipe in recipes],
        calibrator=None if external else methods,
        construction=construction,
        folds=None if external or test is not None else folds,
        replicates=sizes if isinstance(loaded.data, Measurements) else None,
        require=names_in(require),
        scale=scale,
    )
    inputs = tuple(dict.fromkeys(loaded.inputs + trial.tested.inputs))
    result = _judge(trial, sizes, required, verbal, Provenance(inputs, options, seed))
    system = None
    if recipes:
        fitted = build(loaded, columns, recipes[0].learner, methods[0], construction, seed, jobs)
        system = _held_to(result, trial, fitted)
    notes = (*(system or loaded).notes, *result.notes)
    return replace(result, system=system, notes=tuple(dict.fromkeys(notes)))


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
        held_out=bins,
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
