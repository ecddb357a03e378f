"""``analyse``: from a file of responses to everything that is reported about a study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from probanda import tables
from probanda.errors import InputError, check_range, check_seed, choose
from probanda.result import Provenance, given
from probanda.stats.estimate import clopper_pearson
from probanda.study.data.design import Facts
from probanda.study.data.study import ERROR_TYPES, TREATMENTS, WRONG, Arm
from probanda.study.io.inputs import read_study
from probanda.study.io.layout import HEADINGS, Layout
from probanda.study.io.wide import lengthen
from probanda.study.measures.accuracy import accuracy, conclusion_rates
from probanda.study.measures.agreement import repeatability, reproducibility
from probanda.study.measures.conclusions import conclusion_lrs
from probanda.study.measures.inconclusives import inconclusives
from probanda.study.models.priors import Priors
from probanda.study.rates import DEFAULT_MODELS, MODELS, UNCONVERGED, Settings, error_rates
from probanda.study.results import NOT_RETURNED, Group, StudyResult
from probanda.tables import labels
from probanda.wording import percent


def analyse(
    data: tables.Data,
    *,
    examiner: str | None = None,
    item: str | None = None,
    truth: str | None = None,
    decision: str | None = None,
    count: str | None = None,
    order: str | None = None,
    map: labels.LabelMap = None,
    levels: tables.Names = None,
    error_type: str | None = None,
    assigned_same: int | None = None,
    assigned_different: int | None = None,
    enrolled: int | None = None,
    dropout: str = "separate",
    models: tables.Names = None,
    prior_mu: Sequence[float] = Priors.mu,
    prior_tau: Sequence[float] = Priors.tau,
    tipping_rate: float = 0.05,
    prevalence: float = 0.5,
    name: str | None = None,
    item_set: str | None = None,
    recruitment: str | None = None,
    blinding: str | None = None,
    diagnostics: bool = False,
    by: tables.Names = None,
    where: tables.Conditions = None,
    sheet: str | None = None,
    layout: str | None = None,
    key: tables.Data = None,
    seed: int = 0,
    jobs: int | None = None,
) -> StudyResult:
    """Error rates from a black-box study, with unanswered and inconclusive items accounted for.

    ``data`` is a path, a data frame or a list of them. It holds one row per response
    (``examiner, item, truth, decision``), per-examiner counts (``examiner, assigned, errors,
    correct, inconclusive``) or totals (``truth, decision, count``). The options are those of
    ``probanda study analyse``.
    """
    check_seed(seed)
    check_range("--tipping-rate", tipping_rate, 0, 1)
    check_range("--prevalence", prevalence, 1e-9, 1 - 1e-9)
    if len(prior_mu) != 2 or len(prior_tau) != 2:
        raise InputError("--prior-mu and --prior-tau each take two numbers.")
    settings = Settings(
        models=DEFAULT_MODELS if models is None else _chosen(models),
        priors=Priors((prior_mu[0], prior_mu[1]), (prior_tau[0], prior_tau[1])),
        pool_dropouts=choose("--dropout", dropout, ["separate", "pooled"]) == "pooled",
        tipping_rate=tipping_rate,
        diagnostics=diagnostics,
        seed=seed,
        jobs=jobs,
    )
    columns = examiner, item, truth, decision, count
    assigned = {"same": assigned_same, "different": assigned_different}
    stated = Layout(
        examiner=examiner,
        item=item,
        truth=truth,
        decision=decision,
        count=count,
        order=order,
        meanings=labels.parse_map(map),
        levels=tables.names_in(levels),
        by=tables.names_in(by),
        error_type=error_type,
        assigned=assigned,
        enrolled=enrolled,
    )
    facts = Facts(
        name, item_set and choose("--item-set", item_set, ["open", "closed"]), recruitment, blinding
    )
    headings = [*HEADINGS, *tables.names_in(filter(None, columns)), *stated.by]
    form = tables.Form(sheet, layout, key)
    table = tables.read(data, headings, form, stated.roles, partial(lengthen, stated))
    if examiner and not table.find(examiner) and len(parts := tables.names_in(examiner)) > 1:
        ids = table.id_text([table.column(part, option="--examiner") for part in parts])
        table = replace(table, frame=table.frame.with_columns(ids.alias(examiner)))
    table = tables.where(table, where)
    study = read_study(table, stated)
    firsts = table.rows(study.responses.turn == 0) if by and study.responses else table
    breakdown = tuple(g for each in tables.names_in(by) for g in _groups(firsts, stated, each))
    rates = error_rates(study, settings)

    options = given(
        **dict(zip(("examiner", "item", "truth", "decision", "count"), columns, strict=True)),
        order=order,
        map=stated.meanings,
        levels=stated.levels,
        **vars(facts),
        prevalence=prevalence,
        error_type=error_type,
        assigned_same=assigned_same,
        assigned_different=assigned_different,
        enrolled=enrolled,
        dropout=enrolled and dropout,
        models=settings.models,
        prior_mu=settings.priors.mu,
        prior_tau=settings.priors.tau,
        tipping_rate=tipping_rate,
        by=tables.names_in(by),
        where=table.conditions,
        sheet=sheet,
        layout=layout,
    )
    result = StudyResult(
        false_positive=rates.get("different"),
        false_negative=rates.get("same"),
        design=facts,
        examiners=len(study.examiners) or None,
        enrolled=enrolled,
        dropout_rate=clopper_pearson(study.dropouts, enrolled)
        if enrolled and study.dropouts is not None
        else None,
        table={truth: _destinations(arm) for truth, arm in study.arms.items()},
        conclusion_rates=conclusion_rates(study),
        accuracy=accuracy(study, prevalence),
        inconclusives=inconclusives(study),
        conclusion_lrs=conclusion_lrs(study),
        repeatability=repeatability(study),
        reproducibility=reproducibility(study),
        breakdown=breakdown,
        notes=(),
        provenance=Provenance(table.inputs, options, seed),
        data=study,
    )
    return replace(
        result, notes=tuple(dict.fromkeys([*table.notes, *study.notes, *_model_notes(result)]))
    )


def _chosen(models: tables.Names) -> tuple[str, ...]:
    names = {choose("model", name, MODELS) for name in tables.names_in(models)}
    return tuple(model for model in MODELS if model in names)


def _destinations(arm: Arm) -> dict[str, int]:
    found = dict(zip(arm.scale.names, arm.tally.sum(0).tolist(), strict=True))
    missing = int(arm.assigned.sum() - arm.tally.sum())
    return found | {NOT_RETURNED: missing} if arm.assigned_known else found


def _groups(table: tables.Table, layout: Layout, name: str) -> Iterator[Group]:
    column = table.column(name, option="--by")
    unassigned = replace(layout, assigned=dict.fromkeys(layout.assigned), enrolled=None)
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
        if (fit := analysis.nonignorable_eb) and analysis.placebo_eb:
            yield (
                f"{place}: empirical Bayes gives {percent(fit.estimate)}, and "
                f"{percent(analysis.placebo_eb.estimate)} with the errors dealt out at random. "
                "Both rest on the non-ignorable model's assumptions."
            )
            found = []
            if fit.rival_peaks:
                rivals = ", ".join(percent(peak.error_proportion) for peak in fit.rival_peaks)
                found.append(f"has rival peaks that fit almost as well, at {rivals}")
            if fit.boundary:
                found.append(f"lies on a boundary ({', '.join(fit.boundary)})")
            if found:
                yield f"{place}: the empirical Bayes fit {' and '.join(found)}."
