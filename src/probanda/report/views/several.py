"""The report on several studies."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from probanda import plot
from probanda.report.blocks import Block, Figure, Heading, Lead, Page, TextTable
from probanda.report.views.study.finding import DEFINITIONS
from probanda.report.views.study.measures import BOTH_TREATMENTS, plural
from probanda.study.data.study import TREATMENTS
from probanda.study.several import Pooled, PooledStudies
from probanda.wording import percent, percent_span, rate

LIMITS = (
    "Studies differ in their items, examiners and design. The typical rate is that of the median "
    "study, and need not be that of any laboratory, nor of casework.",
    "The studies are taken as a random sample of such studies, with rates that are normal on the "
    "logit scale. A few studies can show little of that.",
    "Unanswered items are left out. Analyse a study alone to see what they could change.",
)
FEW_STUDIES = 6
_TREATED = dict(zip(TREATMENTS, BOTH_TREATMENTS, strict=True))


def _main(result: PooledStudies) -> list[Pooled]:
    return [each for each in result.pooled if each.treatment == TREATMENTS[0]]


def _named(pooled: Pooled) -> str:
    return plural(pooled.error_type) + (f", where {pooled.group}" if pooled.group else "")


def _answer(pooled: Pooled) -> str:
    if not (pooled.rate and pooled.new_study):
        return (
            f"{_named(pooled)}: only {pooled.studies[0].study} bears on them, so none are pooled."
        )
    seen = [each.rate.estimate for each in pooled.studies]
    spread = f"from {percent(min(seen))} to {percent(max(seen))} of answers"
    return (
        f"{_named(pooled)}: the {len(seen)} studies found {spread if max(seen) else 'none'}. "
        f"A typical study's rate is {percent(pooled.rate.estimate)}, and lies from "
        f"{percent_span(pooled.rate.low, pooled.rate.high)} with 95% confidence. In a new study it "
        f"could be from {percent_span(pooled.new_study.low, pooled.new_study.high)}."
        + " So few studies can hardly show how much studies differ, hence the wide ranges."
        * (len(seen) < FEW_STUDIES)
    )


def _table(pooled: Pooled) -> TextTable:
    rows = [(e.study, f"{e.errors:,} / {e.responses:,}", rate(e.rate)) for e in pooled.studies]
    if pooled.rate and pooled.new_study:
        new = percent_span(pooled.new_study.low, pooled.new_study.high)
        rows += [("Typical study", "", rate(pooled.rate)), ("A new study", "", new)]
    caption = f"{_named(pooled)}, with {_TREATED[pooled.treatment].lower()}."
    if any(each.from_totals for each in pooled.studies):
        caption += " A study's own limits take its answers as independent, and so are too narrow."
    return TextTable(["Study", "Errors / answers", "Rate"], rows, caption)


def _forest(pooled: Pooled) -> Figure:
    return Figure(
        [partial(plot.forest, pooled)],
        f"{_named(pooled)}: each study's rate with its limits, on a logarithmic scale.",
        f"{_named(pooled)} by study. A study whose line has no mark found no error.",
        height=min(1.0 + 0.17 * len(pooled.studies), 8),
    )


def summary(result: PooledStudies) -> Iterator[Block]:
    for pooled in _main(result):
        yield Lead(_answer(pooled))
        yield _table(pooled)


def _finding(result: PooledStudies) -> Iterator[Block]:
    overall = [each for each in _main(result) if each.group is None]
    yield " ".join(DEFINITIONS[each.error_type] for each in overall)
    yield from (Lead(_answer(each)) for each in overall)
    yield "Inconclusives count as answers here. These are rates under test conditions."
    yield from map(_forest, overall[:1])


def _detail(result: PooledStudies) -> Iterator[Block]:
    for place, pooled in enumerate(result.pooled):
        if pooled.treatment == TREATMENTS[0]:
            yield Heading(_named(pooled))
            yield from [_answer(pooled)] * bool(pooled.group) + [_forest(pooled)] * bool(place)
        yield _table(pooled)


def page(result: PooledStudies) -> Page:
    return Page("Report on several studies", _finding(result), _detail(result), LIMITS, True)


def tables(result: PooledStudies) -> dict[str, Any]:
    together, studies = [], []
    for pooled in result.pooled:
        key = {name: getattr(pooled, name) for name in ("error_type", "treatment", "group")}
        for name in "rate", "new_study":
            if value := getattr(pooled, name):
                together.append(key | {"figure": name} | vars(value))
        for each in pooled.studies:
            counts = {"study": each.study, "errors": each.errors, "responses": each.responses}
            studies.append(key | counts | vars(each.rate))
    return {"pooled": together, "studies": studies}
