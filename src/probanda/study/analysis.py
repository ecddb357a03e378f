"""``analyse``: from a file of responses to everything that is reported about a study."""

from collections.abc import Iterator
from dataclasses import replace

from probanda import tables
from probanda.options.base import takes
from probanda.options.study import AnalyseOptions, Facts
from probanda.provenance import Provenance, given_as
from probanda.stats.estimate import clopper_pearson
from probanda.study.data.study import ERROR_TYPES, TREATMENTS, WRONG, Arm
from probanda.study.io.inputs import read_study, read_table
from probanda.study.measures.accuracy import accuracy, conclusion_rates
from probanda.study.measures.agreement import repeatability, reproducibility
from probanda.study.measures.conclusions import conclusion_lrs
from probanda.study.measures.inconclusives import inconclusives
from probanda.study.models.protocol import UNCONVERGED, models_named
from probanda.study.rates import error_rates
from probanda.study.results import NOT_RETURNED, Group, StudyResult
from probanda.wording import percent


@takes(AnalyseOptions)
def analyse(options: AnalyseOptions) -> StudyResult:
    """Error rates from a black-box study, with unanswered and inconclusive items accounted for.

    The data hold one row per response (``examiner, item, truth, decision``), per-examiner counts
    (``examiner, assigned, errors, correct, inconclusive``) or totals (``truth, decision, count``).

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
    models = models_named(options.models)
    table = read_table(options)
    study = read_study(table, options)
    firsts = table.rows(study.responses.turn == 0) if options.by and study.responses else table
    breakdown = tuple(group for name in options.by for group in _groups(firsts, options, name))
    rates = error_rates(study, models, options)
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
        breakdown=breakdown,
        notes=(),
        provenance=Provenance.of(options, inputs=given_as("data", table.inputs)),
        data=study,
    )
    return replace(result, notes=(*table.notes, *study.notes, *_model_notes(result)))


def _destinations(arm: Arm) -> dict[str, int]:
    found = dict(zip(arm.scale.names, arm.tally.sum(0).tolist(), strict=True))
    missing = int(arm.assigned.sum() - arm.tally.sum())
    return found | {NOT_RETURNED: missing} if arm.assigned_known else found


def _groups(table: tables.Table, options: AnalyseOptions, name: str) -> Iterator[Group]:
    column = table.column(name, option="by")
    unassigned = replace(options, assigned_same=None, assigned_different=None, enrolled=None)
    for value, chosen in tables.groups(table, column):
        study = read_study(table.rows(chosen), unassigned)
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


def _model_notes(result: StudyResult) -> Iterator[str]:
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
