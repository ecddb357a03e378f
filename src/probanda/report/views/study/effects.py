"""What is said of the crossed and ordered models, and of contrasts."""

import math
from collections.abc import Iterator

from probanda.report.blocks import NOT_ASSESSED, Block, Heading, TextTable
from probanda.report.views.study.measures import plural
from probanda.stats.estimate import Estimate
from probanda.study.effects.crossed import Crossed
from probanda.study.results import StudyResult
from probanda.wording import figure, number, rate, ratio

SHOWN = 5


def points(value: Estimate | None) -> str:
    """A difference of two rates, in percentage points."""
    if value is None:
        return NOT_ASSESSED
    ends = (value.estimate, round), (value.low, math.floor), (value.high, math.ceil)
    return "{} ({} to {})".format(*("+" * (v > 0) + figure(100 * v, 2, how) for v, how in ends))


def skipped(crossed: Crossed) -> Iterator[str]:
    if (hardness := crossed.skipped_hardness) is None:
        return
    if hardness.low > 1:
        yield "The skipped items were the harder ones."
    elif hardness.high < 1:
        yield "The skipped items were the easier ones."
    else:
        yield "The data do not show whether the skipped items were harder."


def alone(name: str, found: Crossed) -> str:
    """For a summary whose finding has no envelope to put the estimate in."""
    return (
        f"{plural(name)}, had every item been answered: {rate(found.if_answered)}, if the crossed "
        "model holds."
    )


def crossed(name: str, found: Crossed | None) -> Iterator[Block]:
    if found is None:
        return
    yield Heading(f"{plural(name)}, by item and examiner")
    sentences = [*skipped(found)]
    if hardness := found.skipped_hardness:
        sentences.append(
            f"If made to decide, examiners would err on those whose ids are known "
            f"{number(hardness)} times as often as on the answered ones."
        )
    sentences.append(
        "Had every item been decided, inconclusives included, the rate would be "
        f"{rate(found.if_decided)}. That is an extrapolation, to items on which "
        "examiners declined to decide. All limits here hold only if the crossed model does."
    )
    yield " ".join(sentences)
    for heading, units, over in (
        ("Items most prone to error", found.items, "every examiner had answered each item"),
        ("Examiners most prone to error", found.examiners, "each examiner had answered every item"),
    ):
        erring = [(unit, each) for unit, each in units.items() if each.errors]
        rows = [
            (unit, f"{e.errors:,} / {e.answers:,}", rate(e.error_rate), rate(e.correct_rate))
            for unit, e in sorted(erring, key=lambda pair: -pair[1].error_rate.estimate)[:SHOWN]
        ]
        caption = f"Of those with an error: the shares of answers to expect if {over}."
        yield TextTable([heading, "Errors / answers", "Wrong", "Right decisions"], rows, caption)
    yield covariates(name, found)


def covariates(name: str, found: Crossed | None) -> TextTable:
    rows = [
        (
            f"{each.covariate}: {each.level}, against {each.reference}",
            *map(points, (each.error, each.inconclusive, each.unanswered)),
        )
        for each in (found.covariates if found else ())
    ]
    return TextTable(
        ["Covariate", plural(name), "Inconclusive", "Unanswered"],
        rows,
        "Changes in percentage points, with all else as it was. The limits hold if the crossed "
        "model does. A covariate need not be the cause.",
    )


def contrasts(result: StudyResult) -> TextTable:
    rows = [
        (
            f"{each.column}: {each.level} less {each.reference}",
            plural(each.error_type),
            points(each.difference),
            points(each.among_decisions),
        )
        for each in result.contrasts
    ]
    limits = "limits that take answers as independent, and so are too narrow"
    if result.examiners:
        limits = "95% intervals. One that holds 0 shows no difference, nor that there is none"
    header = ["Difference", "Errors", "Among answers", "Among decisions"]
    return TextTable(header, rows, f"Differences in percentage points, with {limits}.")


def ordered(result: StudyResult) -> Iterator[Block]:
    if (found := result.ordered) is None:
        return
    yield Heading("The whole scale of conclusions")
    rows = [
        ("Separation of same-source from different-source items", found.separation),
        ("Standard deviation between items", found.item_sd),
        ("Standard deviation between examiners", found.examiner_sd),
        *((f"Upper end of {name}", cut) for name, cut in found.cuts.items()),
    ]
    yield TextTable(
        ["Ordered probit model", "Value (limits, if the model holds)"],
        [(name, number(value)) for name, value in rows],
        "On a scale on which one examiner's view of one item has a standard deviation of 1.",
    )
    spans = []
    for name in result.data.scale.names:
        if lrs := [each.log10_lr for each in found.items if each.usual_conclusion == name]:
            spans.append((name, f"{len(lrs):,}", ratio(min(lrs)), ratio(max(lrs))))
    low, high = map(ratio, found.limits)
    yield TextTable(
        ["Most common conclusion", "Items", "Lowest LR", "Highest LR"],
        spans,
        "The LRs of single items, from all the answers that each was given. This many items "
        f"support LRs only from {low} to {high}.",
    )
