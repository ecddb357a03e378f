"""The sections of the study report that go beyond the error rates."""

import math
from collections.abc import Iterator
from functools import partial

from probanda import plot
from probanda.report.blocks import NOT_ASSESSED, Block, Figure, Heading, TextTable
from probanda.stats.estimate import Estimate
from probanda.study.data.study import TREATMENTS
from probanda.study.measures.conclusions import ConclusionLR
from probanda.study.results import NOT_RETURNED, ErrorType, StudyResult
from probanda.wording import counted, figure, number, percent, rate, ratio

BOTH_TREATMENTS = "Inconclusives as correct", "Inconclusives as missing"
NOT_KNOWN = "not known"
TRUTHS = {"different": "Different sources", "same": "Same source", "pooled": "Both"}


def plural(error_type: str) -> str:
    return f"{error_type.replace('_', ' ').capitalize()}s"


def rate_or_not(value: Estimate | None) -> str:
    return rate(value) if value else NOT_ASSESSED


def _intervals(result: StudyResult) -> str:
    """What the limits in brackets are."""
    if result.examiners:
        return "95% interval"
    return "limits if answers were independent"


def conclusion_rates(result: StudyResult) -> Iterator[Block]:
    yield Heading("Each conclusion under each truth")
    for truth in result.table:
        rows = [
            (
                each.conclusion,
                f"{each.count:,}",
                rate(each.of_answers) if each.of_answers else "",
                rate_or_not(each.of_returned),
            )
            for each in result.conclusion_rates
            if each.truth == truth
        ]
        header = [TRUTHS[truth], "Count", "Share, without no-value", "Share, with no-value"]
        yield TextTable(header, rows)
    found = result.accuracy
    measures = [
        ("Sensitivity: same-source answers that identify", found.sensitivity),
        ("Specificity: different-source answers that exclude", found.specificity),
        (
            "Positive predictive value: identifications that are right",
            found.positive_predictive_value,
        ),
        ("Negative predictive value: exclusions that are right", found.negative_predictive_value),
    ]
    yield TextTable(
        ["Measure", f"Value ({_intervals(result)})"],
        [(label, rate_or_not(value)) for label, value in measures],
        f"The predictive values suppose that {100 * found.prevalence:g}% of comparisons are of the "
        "same source. They say nothing of a case with other evidence.",
    )


def destinations(result: StudyResult) -> Iterator[Block]:
    yield Heading("Where the items went")
    counts = list(result.table.values())
    rows = [
        (name, *(f"{each[name]:,}" if name in each else NOT_KNOWN for each in counts))
        for name in (*result.data.scale.names, NOT_RETURNED)
    ]
    total = (f"{sum(each.values()):,}" if NOT_RETURNED in each else NOT_KNOWN for each in counts)
    header = ["Conclusion", *map(TRUTHS.__getitem__, result.table)]
    yield TextTable(header, [*rows, ("all assigned", *total)])
    if result.dropout_rate:
        yield f"Of {result.enrolled:,} who enrolled, {rate(result.dropout_rate)} returned nothing."
    yield Figure(
        [partial(plot.destinations, result)],
        "Stacked bars of what became of the items, for each ground truth.",
        "The share of the items that ended in each way.",
        height=1.9,
    )


def breakdown(result: StudyResult) -> TextTable:
    rows = [
        (
            f"{group.column} = {group.value}",
            f"{counted(group.errors, group.error_type.replace('_', ' '))} / {group.responses:,}",
            rate_or_not(group.inconclusive_correct),
            rate_or_not(group.inconclusive_missing),
        )
        for group in sorted(result.breakdown, key=lambda g: g.error_type, reverse=True)
    ]
    return TextTable(["Group", "Errors / answers", *BOTH_TREATMENTS], rows)


def association(both: ErrorType) -> Iterator[str]:
    """One sentence, or one for each treatment where the two differ."""
    sentences = [each.association.sentence for each in both.treatments if each.association]
    if len(set(sentences)) == 1:
        yield sentences[0]
    else:
        yield from (f"{t}: {s}" for t, s in zip(BOTH_TREATMENTS, sentences, strict=False))


def by_examiner(result: StudyResult, name: str, both: ErrorType) -> Iterator[Block]:
    if not result.examiners:
        return
    yield from association(both)
    yield Figure(
        [partial(plot.responses, result, error_type=name, treatment=t) for t in TREATMENTS],
        f"{plural(name)} against the share of items answered, by examiner.",
        "Response rate against errors. A larger circle stands for more examiners.",
        height=2.6,
        columns=2,
    )
    for unit, most in (
        ("Examiner", both.examiners_with_most_errors),
        ("Item", both.items_with_most_errors),
    ):
        rows = [
            (
                each.name,
                f"{each.errors:,} / {each.responses:,}",
                percent(each.rate),
                f"{each.errors:,} of {both.inconclusive_correct.errors:,}",
                "yes" if each.beyond_chance else "no",
            )
            for each in most[:5]
        ]
        header = [
            f"{unit}s with most errors",
            "Errors / answers",
            "Error rate",
            "Part of all errors",
            "Beyond chance",
        ]
        yield TextTable(header, rows)
    models = both.inconclusive_correct.models()
    if both.examiners_with_most_errors and models:
        yield Figure(
            [partial(plot.examiners, both)],
            f"{plural(name)}: the error rates of the examiners with most errors, under each model.",
            "The examiners with most errors: each one's own rate under each model, with its "
            "limits and inconclusives as correct. A non-ignorable figure is a scenario that "
            "reads skipped items as errors; it is no evidence about one person.",
            height=2.8,
        )


def inconclusives(result: StudyResult) -> Iterator[Block]:
    yield Heading("Inconclusives")
    found = {TRUTHS[t]: each for t in TRUTHS if (each := getattr(result.inconclusives, t))}
    labels = {
        "inconclusive_rate": "Share inconclusive",
        "dropped": "Error rate if they are dropped",
        "as_correct": "if they count as correct",
        "as_half_error": "if they count as half an error",
        "as_error": "if they count as errors",
    }
    rows = [
        (text, *(rate_or_not(getattr(e, f)) for e in found.values())) for f, text in labels.items()
    ]
    yield TextTable(["Among answers", *found], rows)
    if missed := result.inconclusives.same_source_as_error:
        yield f"With only same-source inconclusives as errors, the pooled rate is {rate(missed)}."
    for truth, each in found.items():
        if shares := each.variation:
            yield (
                f"{truth}: {shares.items:.0%} of the variation in being inconclusive is due to the "
                f"item, and {shares.examiners:.0%} to the examiner."
            )
    if result.data.responses:
        names = [name for name, _ in result.error_types()]
        yield Figure(
            [partial(plot.items, result, error_type=name) for name in names],
            "The share of inconclusive answers for each item, with those that drew an error "
            "marked.",
            "Inconclusives by item, from the least to the most often inconclusive.",
            height=2.6,
            columns=len(names),
        )


def agreement(result: StudyResult) -> Iterator[Block]:
    yield Heading("Repeatability and reproducibility")
    found = result.repeatability, result.reproducibility
    cells = [
        [
            f"{each.agreeing:,} / {each.pairs:,}",
            rate(each.agreement),
            *(number(k) if k else NOT_ASSESSED for k in (each.kappa_same, each.kappa_different)),
            rate_or_not(each.false_positives_reproduced),
            rate_or_not(each.false_negatives_reproduced),
        ]
        if each
        else [NOT_ASSESSED] * 6
        for each in found
    ]
    labels = (
        "Pairs that agree",
        "Agreement",
        "Kappa, same-source items",
        "Kappa, different-source items",
        "False positives reproduced",
        "False negatives reproduced",
    )
    header = ["On the same item", "The same examiner again", "Another examiner"]
    yield TextTable(header, list(zip(labels, *cells, strict=True)))


def conclusions(result: StudyResult) -> Iterator[Block]:
    yield Heading("The likelihood ratio of each conclusion")
    if result.conclusion_lrs is None:
        yield f"This is {NOT_ASSESSED}, as it needs answers to items of both ground truths."
        return

    def span(each: ConclusionLR) -> str:
        low, high = ratio(each.low, math.floor), ratio(each.high, math.ceil)
        if each.limited:
            return f"{low} or more" if each.high == each.log10_lr >= 0 else f"{high} or less"
        return f"{low} to {high}"

    known = all(NOT_RETURNED in counts for counts in result.table.values())
    rows = [
        (
            each.conclusion,
            ratio(each.log10_lr),
            span(each),
            ratio(each.worst_case) if known else NOT_KNOWN,
        )
        for each in result.conclusion_lrs.conclusions
    ]
    yield TextTable(
        ["Conclusion", "LR", _intervals(result).capitalize(), "Worst case"],
        rows,
        "How many times as often each conclusion was given for the same source as for different "
        "sources. The worst case is the LR nearest to 1 that the unanswered items could bring. "
        f"Cllr is {figure(result.conclusion_lrs.cllr, 2)}.",
    )
