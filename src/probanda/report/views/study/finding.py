"""Page one: the error rates in words that a judge can read. It names no model and no option."""

from collections.abc import Iterator
from functools import partial

from probanda import plot
from probanda.errors import listing
from probanda.report.blocks import NOT_STATED, Block, Figure, Lead, TextTable
from probanda.report.views.study import effects
from probanda.report.views.study.measures import plural
from probanda.study.data.study import ERROR_TYPES
from probanda.study.results import Analysis, ErrorType, StudyResult
from probanda.wording import counted, figure, one_in, percent, percent_span

_TRUTHS = {name: truth for truth, name in ERROR_TYPES.items()}
DEFINITIONS = {
    "false_positive": "A false positive is an identification when the sources in fact differ.",
    "false_negative": "A false negative is an exclusion when the source is in fact the same.",
}
_SETS = {
    "open": "open: the source might not be among the items",
    "closed": "closed: the source was always among the items",
}


def page_one(result: StudyResult) -> Iterator[Block]:
    yield scope(result)
    yield from rates(result)
    if any(both.inconclusive_correct.responses for _, both in result.error_types()):
        lines = "the range for other examiners and items"
        yield Figure(
            [partial(plot.headline, result)],
            "Each error rate as a dot, with a line for its uncertainty.",
            "Each dot is the rate seen in the study, and its line is "
            f"{lines if result.examiners else 'the least uncertainty that it can have'}.",
            height=1.35,
        )
    facts = result.design
    yield TextTable(
        [],
        [
            ("Set of items", _SETS.get(facts.item_set or "", NOT_STATED)),
            ("Recruitment", facts.recruitment or NOT_STATED),
            ("Blinding", facts.blinding or NOT_STATED),
        ],
    )
    yield "These are rates under test conditions. Casework may be easier or harder."


def scope(result: StudyResult) -> str:
    """Which study this is, its size, and what its errors are."""
    name = result.design.name or listing(
        file.name for file in result.provenance.inputs if file.option != "laboratory"
    )
    items = [both.items for _, both in result.error_types()]
    size = "The data are totals, and do not say how many examiners or items there were."
    if result.examiners:
        compared = "; the data do not say on how many items"
        if None not in items:
            compared = f" on {counted(sum(filter(None, items)), 'item')} whose truth was known"
        size = f"{counted(result.examiners, 'examiner')} gave conclusions{compared}."
    sentences = [f"Study: {name}.", size]
    if result.data.dropouts:
        sentences.append(f"Another {result.data.dropouts:,} enrolled and returned nothing.")
    if conditions := result.provenance.options.get("where"):
        sentences.append(f"Only the rows with {' and '.join(conditions)} are counted.")
    return " ".join(sentences + [DEFINITIONS[each] for each, _ in result.error_types()])


def rates(result: StudyResult) -> Iterator[Block]:
    for name, both in result.error_types():
        yield Lead(_rate(name, both))
        sentences = [
            *_concentration(both),
            *_inconclusives(both),
            _unanswered(both.inconclusive_correct),
            *_from_the_items(both),
        ]
        yield " ".join(sentences)


def _rate(name: str, both: ErrorType) -> str:
    """Inconclusives count as answers here, which is how studies publish their rates."""
    found = both.inconclusive_correct
    if found.observed is None:
        return f"{plural(name)}: no item was answered."
    errors = f"{found.errors:,}" if found.errors else "none"
    seen = f"{errors} of {counted(found.responses, 'answer')} on {_TRUTHS[name]}-source items"
    if found.errors:
        times = figure(1 / found.observed.estimate, 2).removesuffix(".0")
        seen += f", which is {percent(found.observed.estimate)}, or about 1 in {times}"
    if (value := found.clustered) is None:
        spread = (
            "Totals cannot show how much examiners and items differ, so the rate is uncertain at "
            f"least from {percent_span(found.observed.low, found.observed.high)}."
        )
    else:
        others = "examiners and items like these" if both.items else "examiners, on these items"
        worst = f" (at worst {one_in(value.high)})" if value.high < 0.5 else ""
        spread = (
            f"For other {others}, the rate lies from {percent_span(value.low, value.high)}{worst}, "
            "with 95% confidence."
        )
    return f"{plural(name)}: {seen}. {spread}"


def _concentration(both: ErrorType) -> Iterator[str]:
    found = both.inconclusive_correct
    if 2 * found.errors > found.responses:
        yield "Most answers were errors: check that the truth is not reversed."
    for top in both.examiners_with_most_errors[:1]:
        if top.dominant:
            yield f"One examiner made {top.errors:,} of the {found.errors:,} errors."
    for top in both.items_with_most_errors[:1]:
        if top.dominant:
            yield f"One item drew {top.errors:,} of the {found.errors:,} errors."


def _inconclusives(both: ErrorType) -> Iterator[str]:
    answers, decided = (each.responses for each in both.treatments)
    if answers == decided:
        yield from ["No answer was inconclusive."] * (answers > 0)
        return
    verb = "was" if answers - decided == 1 else "were"
    rest = "no decision is left without them"
    if without := both.inconclusive_missing.observed:
        rest = f"without them the rate is {percent(without.estimate)}"
    yield f"{answers - decided:,} of the answers {verb} inconclusive; {rest}."
    if both.with_wrong_leanings:
        yield (
            f"Among them, {both.wrong_leanings:,} called the wrong conclusion probable; if those "
            f"count as errors too, the rate is {percent(both.with_wrong_leanings.estimate)}."
        )


def _unanswered(found: Analysis) -> str:
    unanswered = found.assigned - found.responses
    if not found.assigned_known:
        text = "How many items went unanswered is not known, as the number assigned was not stated."
        return f"{text} The file shows {unanswered:,} of no value or blank." if unanswered else text
    if not unanswered:
        return "Every assigned item was answered."
    text = (
        f"Of {found.assigned:,} assigned items, {percent(found.unanswered_share)} went unanswered, "
        "and how they would have gone is not known. With no assumption, errors would be from "
        f"{percent_span(found.range.low, found.range.high)} of all the items."
    )
    if (envelope := found.if_answered) is None:
        return text
    span = percent_span(envelope.low, envelope.high)
    repeat = f"{text} A repeat with every item answered should give from {span}"
    if found.nonignorable:
        return f"{repeat}; the high end supposes that examiners skipped what they would get wrong."
    return f"{repeat}, if those who returned nothing are like the rest."


def _from_the_items(both: ErrorType) -> Iterator[str]:
    """The best estimate is never given without the limits about it."""
    found = both.inconclusive_correct
    if both.crossed and found.assigned_known and found.if_answered:
        yield f"The best estimate is {percent(found.if_answered.estimate)}."
    if both.crossed:
        yield from effects.skipped(both.crossed)
