"""The appendix of the study report: every rate, the models, and the terms."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from probanda import plot
from probanda.report.blocks import NOT_ASSESSED, Block, Figure, Heading, TextTable
from probanda.report.views.study import effects, measures
from probanda.report.views.study.measures import BOTH_TREATMENTS, plural
from probanda.study.data.study import TREATMENTS
from probanda.study.measures.sensitivity import Sensitivity
from probanda.study.results import ESTIMATES, ErrorType, StudyResult, title
from probanda.wording import figure, one_in, percent, percent_span, rate

LIMITS = (
    "Examiners in such studies are mostly volunteers who know that they are tested. Their error "
    "rate need not be that of casework, nor that of examiners who did not take part.",
    "The rates are averages over this study's items. A harder or easier comparison has its own.",
    "No study can rule out a rare examiner who is far worse than any that it saw. With N "
    "examiners, up to about 3 in N of all examiners could be.",
    "The report is structured after the measures that PCAST (2016) asks of a black-box study.",
)
TERMS = {
    "Answer": "An identification, an exclusion or an inconclusive. No value, a blank and an item "
    "that was not returned are unanswered.",
    "Headline": "The rate with a 95% interval that takes both examiners and items as samples. It "
    "allows for one unseen examiner, or item, that is wrong a quarter of the time.",
    "PCAST bound": "The one-sided 95% upper bound on the rate among conclusive decisions that the "
    "President's Council of Advisors on Science and Technology (2016) asks for. It takes answers "
    "as independent, which they are not.",
    "Naive, ignorable, non-ignorable": "The three models of Khan and Carriquiry (2023). The first "
    "leaves unanswered items out, the second takes them to be like answered ones, and the third "
    "lets examiners skip what they would get wrong. No count can show which is right.",
    "Crossed model": "It learns which items, and which examiners, go with skipping, with being "
    "inconclusive and with erring. It cannot see what only the examiner knew.",
    "If all had been answered": "From the lowest lower limit of the ignorable, non-ignorable and "
    "crossed models to their highest upper limit. The estimate is the crossed model's, or without "
    "it the ignorable model's.",
    "Placebo": "The non-ignorable fit with the errors dealt out at random. If the two match, the "
    "figure rests on the model's assumptions; that does not show it to be false.",
    "Fill-in rate": "It keeps the observed errors and predicts only the unanswered items, where "
    "the models otherwise predict a whole repeat of the study.",
    "Kappa": "Agreement beyond chance: 0 is chance, and 1 is perfect.",
    "LR, Cllr": "A likelihood ratio, and the cost of a set of them: 0 is perfect, and 1 useless.",
}
_MODELS = (
    "crossed",
    "naive",
    "ignorable",
    "nonignorable",
    "placebo",
    "nonignorable_eb",
    "placebo_eb",
)

_Row = tuple[str, str, Callable[[Any], str]]


def sections(result: StudyResult) -> Iterator[Block]:
    yield from measures.conclusion_rates(result)
    yield from measures.destinations(result)
    for name, both in result.error_types():
        yield Heading(plural(name))
        yield _observed(name, both)
        yield from measures.by_examiner(result, name, both)
        yield Heading(f"{plural(name)}, had every item been answered")
        yield from _unanswered(name, both)
        yield from effects.crossed(name, both.crossed)
    yield from measures.inconclusives(result)
    yield from measures.agreement(result)
    yield from measures.conclusions(result)
    yield from effects.ordered(result)
    if result.breakdown:
        yield Heading("Breakdown")
        yield measures.breakdown(result)
        yield effects.contrasts(result)
    yield Heading("Terms")
    yield TextTable([], list(TERMS.items()))


def _rows(both: ErrorType, wanted: list[_Row]) -> Iterator[tuple[str, ...]]:
    for label, field, show in wanted:
        values = [getattr(analysis, field) for analysis in both.treatments]
        if any(value is not None for value in values):
            yield label, *("not applicable" if value is None else show(value) for value in values)


def _observed(name: str, both: ErrorType) -> TextTable:
    wanted: list[_Row] = [
        (f"{ESTIMATES['clustered']} (95% interval)", "clustered", rate),
        ("Its one-sided 95% bound", "clustered_bound", lambda bound: one_in(bound.upper)),
        (ESTIMATES["new_examiners"], "new_examiners", rate),
        (ESTIMATES["observed"], "observed", rate),
    ]
    counts = "Errors / answers", *(f"{a.errors:,} / {a.responses:,}" for a in both.treatments)
    rows = [counts, *_rows(both, wanted)]
    if bound := both.inconclusive_missing.pcast:
        rows.append(("PCAST bound", "", one_in(bound.upper)))
    return TextTable([plural(name), *BOTH_TREATMENTS], rows)


def _unanswered(name: str, both: ErrorType) -> Iterator[Block]:
    known = both.inconclusive_correct.assigned_known
    if not known:
        yield "The number assigned was not stated, so this speaks only of the items in the file."
    wanted: list[_Row] = [
        ("Unanswered" if known else "No value or blank", "unanswered_share", percent),
        ("  examiners with no answer", "unit_nonresponse", percent),
        ("  items, among the rest", "item_nonresponse", percent),
        ("Range without assumptions", "range", lambda span: percent_span(span.low, span.high)),
        (ESTIMATES["if_answered"], "if_answered", rate),
    ]
    yield TextTable(
        ["Assigned items" if known else "Items in the file", *BOTH_TREATMENTS],
        [*_rows(both, wanted)],
    )
    yield _models(both)
    for treatment, analysis in zip(BOTH_TREATMENTS, both.treatments, strict=True):
        for reason in dict.fromkeys(analysis.not_applicable.values()):
            names = [title(n) for n, why in analysis.not_applicable.items() if why == reason]
            yield f"{treatment}: not applicable, as {reason}: {'; '.join(names)}."
    if both.inconclusive_correct.models():
        rows = max(len(list(each.estimates())) for each in both.treatments) + 1
        yield Figure(
            [partial(plot.estimates, both)],
            f"{plural(name)}: every estimate of the rate with its limits, on a logarithmic scale.",
            f"{plural(name)}, from what was observed to what cannot be ruled out. Each model's "
            "limits hold only if that model does.",
            height=1.0 + 0.27 * rows,
        )
    yield from _sensitivity(name, both)
    yield from _diagnostics(name, both)


def _models(both: ErrorType) -> TextTable:
    wanted: list[_Row] = []
    for model in _MODELS:
        wanted.append((ESTIMATES[model], model, rate))
        if model.startswith("nonignorable"):
            wanted.append(("  its fill-in rate", model, lambda fit: rate(fit.fill_in)))
        if model == "nonignorable":
            wanted.append(
                (
                    "  its Monte Carlo error",
                    model,
                    lambda fit: percent(fit.monte_carlo_error, math.ceil),
                )
            )
    caption = "Each model's estimate and limits are conditional on its assumptions."
    if both.crossed:
        caption += " With inconclusives as missing, the crossed model's is an extrapolation."
    if any(each.nonignorable_eb for each in both.treatments):
        caption += (
            " The empirical Bayes limits are those of Khan and Carriquiry's method. They take the "
            "fitted model as known, and are far too narrow to be a confidence interval."
        )
    others = [each.other_models for each in both.treatments]
    rows = [
        (title(name), *(measures.rate_or_not(each.get(name)) for each in others))
        for name in others[0] | others[1]
    ]
    return TextTable(["Model", *BOTH_TREATMENTS], [*_rows(both, wanted), *rows], caption)


def _tipping(curve: Sensitivity) -> str:
    level = f"{100 * curve.tipping_rate:g}%"
    if curve.already_above:
        return f"Already above {level}"
    if curve.tipping_point is None:
        return f"It stays below {level} at any multiple"
    return f"It crosses {level} at a multiple of {figure(curve.tipping_point, 2)}"


def _sensitivity(name: str, both: ErrorType) -> Iterator[Block]:
    curves = zip(BOTH_TREATMENTS, (each.sensitivity for each in both.treatments), strict=True)
    if tipping := [f"{_tipping(curve)}, with {how.lower()}." for how, curve in curves if curve]:
        yield Figure(
            [partial(plot.sensitivity, both)],
            f"{plural(name)}: the rate against the odds of error on unanswered items.",
            "The rate if unanswered items had some multiple of the answered ones' odds of error. "
            + " ".join(tipping),
            height=2.6,
        )


def _diagnostics(name: str, both: ErrorType) -> Iterator[Block]:
    found = [each.diagnostics for each in both.treatments if each.diagnostics]
    if len(found) < len(TREATMENTS):
        yield f"Model checks: {NOT_ASSESSED}."
        return
    if any(each.profile for each in found):
        yield Figure(
            [partial(plot.profile, both)],
            f"{plural(name)}: the profile likelihood of the non-ignorable model's error rate.",
            "Profile likelihood of the non-ignorable model. The model does not rule out any rate "
            "at which its curve is above the dotted line.",
            height=2.4,
        )
    if any(each.profile and not each.profile.settled for each in found):
        yield "The search for the profile ran out of steps, so parts of its curve may be too low."
    wider = [
        (ESTIMATES[model], *(measures.rate_or_not(each.wider_prior.get(model)) for each in found))
        for model in found[0].wider_prior | found[1].wider_prior
    ]
    yield TextTable(["Under a wider prior", *BOTH_TREATMENTS], wider)
    yield misfits(name, both)


def misfits(name: str, both: ErrorType) -> TextTable:
    found = [
        each.diagnostics.predictive_checks if each.diagnostics else {} for each in both.treatments
    ]
    rows = []
    for model in found[0] | found[1]:
        cells = []
        for checks in (each.get(model) for each in found):
            missed = [check.statistic for check in checks or () if not check.consistent]
            cells.append("; ".join(missed) or ("nothing" if checks else NOT_ASSESSED))
        rows.append((ESTIMATES[model], *cells))
    caption = f"{plural(name)}: the counts that each model's simulations rarely reproduce."
    return TextTable(["Model", *BOTH_TREATMENTS], rows, caption)
