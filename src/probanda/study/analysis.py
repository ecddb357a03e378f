"""``analyse``: from a file of responses to everything that is reported about a study."""

from collections.abc import Iterator
from dataclasses import replace

from probanda import tables
from probanda.errors import listing
from probanda.options.base import takes
from probanda.options.study import AnalyseOptions, Facts
from probanda.provenance import Provenance, given_as
from probanda.stats.estimate import clopper_pearson
from probanda.study.data.study import ERROR_TYPES, TREATMENTS, WRONG, Arm, Study
from probanda.study.effects import ordered
from probanda.study.io.covariates import read_covariate
from probanda.study.io.inputs import read_study, read_table
from probanda.study.measures.accuracy import accuracy, conclusion_rates
from probanda.study.measures.agreement import repeatability, reproducibility
from probanda.study.measures.conclusions import conclusion_lrs
from probanda.study.measures.contrasts import Contrast, difference
from probanda.study.measures.inconclusives import inconclusives
from probanda.study.models.protocol import UNCONVERGED, Model, NotApplicable, models_named
from probanda.study.rates import error_rates
from probanda.study.results import NOT_RETURNED, Group, StudyResult
from probanda.study.several import PooledStudies, advice_to_pool, analyse_several, with_studies
from probanda.wording import percent


@takes(AnalyseOptions)
def analyse(options: AnalyseOptions) -> StudyResult | PooledStudies:
    """Error rates from a black-box study, with unanswered and inconclusive items accounted for.

    The data hold one row per response (``examiner, item, truth, decision``), per-examiner counts
    (``examiner, assigned, errors, correct, inconclusive``) or totals (``truth, decision, count``).
    Several studies, named by ``study`` or plain from their totals, give ``PooledStudies``.

    References
    ----------
    Khan and Carriquiry (2023), "Hierarchical Bayesian non-response models for error rates in
    forensic black-box studies".

    Examples
    --------
    >>> result = study.analyse("simulated-study.csv", assigned_different=40, models="ignorable")
    >>> round(result.false_positive.inconclusive_correct.clustered.estimate, 4)
    0.0074
    """
    models, names = models_named(options.models)
    table = read_table(options)
    if several := with_studies(table, options):
        return analyse_several(*several, options)
    return _one_study(table, models, names, options)


def _one_study(
    table: tables.Table, models: list[Model], names: set[str], options: AnalyseOptions
) -> StudyResult:
    study = read_study(table, options)
    covariates = (read_covariate(table, study.responses, name) for name in options.covariate)
    study = replace(study, covariates=(*{each.name: each for each in covariates}.values(),))
    firsts = table.rows(study.responses.turn == 0) if options.by and study.responses else table
    columns = (table.column(name, option="by") for name in options.by)
    groups = {column: _groups(firsts, options, column) for column in columns}
    rates = error_rates(study, models, "crossed" in names or bool(options.covariate), options)
    scale, notes = None, [*study.notes, *advice_to_pool(table)]
    if "ordered" in names:
        try:
            scale = ordered.fit(study, options.seed)
        except NotApplicable as reason:
            notes.append(f"The ordered model is left out, as {reason}.")
    dropouts = None
    if options.enrolled and study.dropouts is not None:
        dropouts = clopper_pearson(study.dropouts, options.enrolled)
    result = StudyResult(
        false_positive=rates.get("different"),
        false_negative=rates.get("same"),
        design=Facts.among(options.values),
        examiners=len(study.examiners) or None,
        enrolled=options.enrolled,
        dropout_rate=dropouts,
        table={truth: _destinations(arm) for truth, arm in study.arms.items()},
        conclusion_rates=conclusion_rates(study),
        accuracy=accuracy(study, options.prevalence),
        inconclusives=inconclusives(study),
        conclusion_lrs=conclusion_lrs(study),
        repeatability=repeatability(study),
        reproducibility=reproducibility(study),
        breakdown=tuple(each for part in groups.items() for each in _breakdown(*part)),
        contrasts=tuple(each for part in groups.items() for each in _contrasts(*part)),
        ordered=scale,
        notes=(),
        provenance=Provenance.of(options, inputs=given_as("data", table.inputs)),
        data=study,
    )
    return replace(result, notes=(*table.notes, *notes, *_model_notes(result, options)))


def _destinations(arm: Arm) -> dict[str, int]:
    found = dict(zip(arm.scale.names, arm.tally.sum(0).tolist(), strict=True))
    missing = int(arm.assigned.sum() - arm.tally.sum())
    return found | {NOT_RETURNED: missing} if arm.assigned_known else found


def _groups(table: tables.Table, options: AnalyseOptions, column: str) -> dict[str, Study]:
    unassigned = replace(options, assigned_same=None, assigned_different=None, enrolled=None)
    groups = tables.groups(table, column)
    return {value: read_study(table.rows(chosen), unassigned) for value, chosen in groups}


def _contrasts(column: str, groups: dict[str, Study]) -> Iterator[Contrast]:
    """The reference is the first group that has answers under that truth."""
    for truth, error_type in ERROR_TYPES.items():
        arms = {value: study.arms.get(truth) for value, study in groups.items()}
        values = [value for value, arm in arms.items() if arm and arm.answered.any()]
        for level in values[1:]:
            both = (difference(groups[level], groups[values[0]], truth, t) for t in TREATMENTS)
            yield Contrast(column, level, values[0], error_type, *both)


def _breakdown(column: str, groups: dict[str, Study]) -> Iterator[Group]:
    for value, study in groups.items():
        for truth, arm in study.arms.items():
            correct, missing = (study.rate(*study.errors(truth, each)) for each in TREATMENTS)
            yield Group(
                column=column,
                value=value,
                error_type=ERROR_TYPES[truth],
                errors=int(arm.given(WRONG[truth]).sum()),
                responses=int(arm.answered.sum()),
                inconclusive=int(arm.given("inconclusive").sum()),
                inconclusive_correct=correct,
                inconclusive_missing=missing,
            )


def _model_notes(result: StudyResult, options: AnalyseOptions) -> Iterator[str]:
    for error_type, both in result.error_types():
        errors = f"{error_type.replace('_', ' ').capitalize()}s"
        reason = both.inconclusive_correct.not_applicable.get("crossed")
        if reason == UNCONVERGED or (reason and options.asks_for_crossed):
            yield f"{errors}: the crossed model is left out, as {reason}."
        if both.crossed:
            used = {each.covariate for each in both.crossed.covariates}
            if level := [each.name for each in result.data.covariates if each.name not in used]:
                yield f"{errors}: these covariates have only one value here: {listing(level)}."
    for error_type, treatment, analysis in result.analyses():
        errors = f"{error_type.replace('_', ' ').capitalize()}s"
        place = f"{errors}, inconclusives as {treatment.removeprefix('inconclusive_')}"
        if analysis.not_applicable.get("nonignorable") == UNCONVERGED:
            yield f"{place}: the non-ignorable model is left out, as {UNCONVERGED}."
        if not ((fit := analysis.nonignorable_eb) and analysis.placebo_eb):
            continue
        yield (
            f"{place}: empirical Bayes gives {percent(fit.estimate)}, and "
            f"{percent(analysis.placebo_eb.estimate)} with the errors dealt out at random. "
            "Both rest on the non-ignorable model's assumptions."
        )
        if fit.rival_peaks:
            rivals = ", ".join(percent(peak.error_proportion) for peak in fit.rival_peaks)
            yield f"{place}: empirical Bayes has rival peaks that fit almost as well, at {rivals}."
        if fit.boundary:
            yield f"{place}: empirical Bayes lies on a boundary ({', '.join(fit.boundary)})."
        if not fit.settled:
            yield f"{place}: the empirical Bayes search ran out of steps, and may miss the peak."
