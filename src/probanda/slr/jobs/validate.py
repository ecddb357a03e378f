"""``validate``: how a system performs on sources that it has never seen."""

from dataclasses import replace
from typing import Literal

from probanda.constructions import CONSTRUCTIONS
from probanda.errors import InputError
from probanda.options.base import takes
from probanda.options.slr import ValidateOptions
from probanda.provenance import Provenance
from probanda.slr.data.loaded import Loaded
from probanda.slr.data.measurements import Measurements
from probanda.slr.io.inputs import load, load_training
from probanda.slr.io.table_options import TableOptions
from probanda.slr.jobs.fit import build, construction_of
from probanda.slr.jobs.judging import Validation, judge
from probanda.slr.scorers import learner_for
from probanda.slr.validation import trial as trials
from probanda.slr.validation.criteria import Criterion
from probanda.slr.weighing.fitting import Recipe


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
    scale = options.verbal_scale()
    required = [Criterion.parse(text) for text in options.require]
    columns = TableOptions.among(options.values)
    if options.column_of_lrs:
        ratios: Literal["plain", "logged"] = "plain" if options.lr else "logged"
        columns = replace(columns, score=options.column_of_lrs, ratios=ratios)
    loaded = load_training(options, columns)
    trial = _tried(loaded, options, columns)
    if not options.scorer:
        options = replace(options, scorer=[recipe.learner.name for recipe in trial.recipes])
    made = Provenance.of(options, inputs=loaded.inputs + trial.tested.inputs)
    result, record, shown = judge(trial, options, required, scale, made)
    result = replace(result, method_name=options.method_name, scope=options.scope)
    if not trial.recipes or _is_for_one_source(loaded, options):
        return replace(result, notes=(*loaded.notes, *result.notes))
    record = replace(record, name=options.method_name, scope=options.scope)
    system = build(loaded, trial.recipes[0], options, made).validated(record, shown)
    return replace(result, system=system, notes=(*system.notes, *result.notes))


def _is_for_one_source(loaded: Loaded, options: ValidateOptions) -> bool:
    construction = CONSTRUCTIONS[options.construction or "unknown"]
    return construction.for_one_source and isinstance(loaded.data, Measurements)


def _tried(loaded: Loaded, options: ValidateOptions, columns: TableOptions) -> trials.Trial:
    seed, jobs = options.seed, options.jobs
    if _is_for_one_source(loaded, options):
        recipe, *more = _recipes(loaded, options)
        if more or recipe.calibrators[1:] or {"test", "by", "replicates"} & {*options.stated}:
            raise InputError(
                "A construction for one specific source is validated with one scorer and one "
                "calibrator, and without ⟦test⟧, ⟦by⟧ and ⟦replicates⟧."
            )
        construction = options.construction or ""
        return trials.for_specific_sources(loaded, recipe, construction, options.folds, seed, jobs)
    construction_of(loaded, options.construction)
    sizes = trials.sizes_for(loaded, options.replicates)
    if options.column_of_lrs:
        return trials.of_another_tool(loaded, natural_logs=bool(options.ln_lr))
    recipes = _recipes(loaded, options)
    if not options.test:
        return trials.by_folds(loaded, recipes, sizes, options.folds, seed, jobs)
    tested = load(options.test, "test", columns, loaded.features)
    return trials.on_a_test_file(loaded, recipes, sizes, tested, seed, jobs)


def _recipes(loaded: Loaded, options: ValidateOptions) -> list[Recipe]:
    learners = [learner_for(each, loaded.data) for each in options.scorer or [None]]
    calibrators = options.calibrator or ("spline",)
    return [Recipe(loaded.features.names, each, calibrators) for each in learners]
