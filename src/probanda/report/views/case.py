"""The case statement. It speaks of the probability of the findings, never of the propositions."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from probanda import plot
from probanda.constructions import CONSTRUCTIONS
from probanda.report.blocks import (
    NOT_STATED,
    Block,
    Bullets,
    Figure,
    Heading,
    Lead,
    Page,
    TextTable,
)
from probanda.report.views.system import basis
from probanda.slr.results.evaluation import COLUMNS, Evaluation
from probanda.slr.results.finding import Finding
from probanda.wording import counted, percent, ratio

LISTED_IN_SUMMARY, LISTED_IN_PAGE, STATED_IN_FULL = 20, 200, 10
PRIOR_LOG10_ODDS = (-6, -4, -3, -2, -1, 0)


def summary(result: Evaluation) -> Iterator[Block]:
    yield from _banner(result)
    if len(result) == 1:
        (finding,) = result.findings()
        yield Lead(_sentence(result, finding))
        yield _statement(finding)
    else:
        yield _listing(result, LISTED_IN_SUMMARY)
        yield _cautions(result, LISTED_IN_SUMMARY)
    yield _search(result)
    yield f"Construction: {result.construction}. {CONSTRUCTIONS[result.construction].description}"


def page(result: Evaluation) -> Page:
    words = result.statement
    top = int(result.log10_lr.argmax())
    (finding,) = result.findings(np.array([top]))
    lead = _sentence(result, finding)
    if result.compared > 1:
        lead = f"This is the highest LR of {result.compared:,} comparisons. {lead}"
    stated = [
        ("Prosecution's proposition (same source)", words.prosecution or NOT_STATED),
        ("Defence's proposition (different sources)", words.defence or NOT_STATED),
        ("Relevant population", words.relevant_population or NOT_STATED),
    ]
    opening: list[Block] = [
        *_banner(result),
        Lead(lead),
        *filter(None, [_search(result)]),
        "The LR weighs the findings. It does not say how probable either proposition is: "
        "that depends on the other evidence too, and is for the court.",
        TextTable([], stated),
        Figure(
            [partial(plot.case_scores, result, index=top)],
            "Histograms of same-source and different-source scores, with this case's score marked.",
            "Where this case falls among comparisons whose truth is known. The LR reflects how "
            "much more often one kind of comparison gives such a score than the other.",
            height=2.6,
        ),
    ]
    limits = [
        "The LR is score-based: it weighs a summary of how alike the items are, and can differ "
        "much from the ideal LR, which would weigh every measurement.",
        "It holds only if the calibration data represent the relevant population, and were "
        "obtained under conditions like those of this case.",
        "The interval covers the uncertainty from having few sources. It does not cover mistakes "
        "in handling or measuring the items, nor how or when they came to be where they were.",
        "LRs are rounded towards 1, and intervals outwards.",
        "This statement is structured after the ENFSI guideline for evaluative reporting (2015).",
    ]
    return Page("Case statement", opening, _detail(result, top), limits)


def tables(result: Evaluation) -> dict[str, Any]:
    import polars as pl

    ids = {"known": result.known, "questioned": result.questioned}
    named = {k: pl.Series(v, dtype=pl.String) for k, v in ids.items() if v is not None}
    named = named or {"number": pl.Series(np.arange(len(result)) + 1)}
    rate, upper = result.misleading()
    verbal = pl.Series(result.scale.all_words).gather(result.scale.places(result.log10_lr))
    columns = {name: getattr(result, name) for name in COLUMNS}
    rest = {"verbal": verbal, "misleading_rate": rate, "misleading_upper": upper}
    causes = dict(
        zip((f"outlying_{side}" for side in result.sides), result.outlying.T, strict=True)
    )
    causes |= {} if result.differs_in is None else {"differs_in": result.differs_in}
    texts = {name: pl.Series(cells.tolist(), dtype=pl.String) for name, cells in causes.items()}
    return {"results": pl.DataFrame(named | columns | rest | texts)}


def _detail(result: Evaluation, top: int) -> Iterator[Block]:
    if len(result) > 1:
        yield Heading("All comparisons")
        yield _listing(result, LISTED_IN_PAGE)
        yield _cautions(result, LISTED_IN_PAGE)
    yield Heading("What the LR guarantees, and how often it misleads")
    rows = np.arange(len(result)) if len(result) <= STATED_IN_FULL else np.array([top])
    for each in result.findings(rows):
        if each.statement:
            yield (f"{_name(each)}: " if len(result) > 1 else "") + each.statement
    (finding,) = result.findings(np.array([top]))
    if not finding.atypical:
        yield Heading(
            f"How {'the highest' if len(result) > 1 else 'this'} LR would move prior odds"
        )
        yield _prior_odds(finding)
    yield Heading("The system")
    calibration = result.calibrations[result.calibration[top]]
    yield TextTable([], basis(calibration, result.construction, result.validation))
    yield Heading(f"Verbal scale: {result.scale.name}")
    scale = result.scale
    bands = zip(scale.labels, scale.edges, scale.inclusive, strict=True)
    yield TextTable(
        ["Support", "LR"],
        [(label, f"{'from' if at else 'above'} {edge:,.10g}") for label, edge, at in bands],
        "An LR below 1 is inverted, and supports different sources.",
    )


def _prior_odds(finding: Finding) -> TextTable:
    towards_prior = math.floor if finding.log10_lr > 0 else math.ceil
    return TextTable(
        ["If the odds on the same source were", "the findings would make them", "95% interval"],
        [
            (
                _odds(ratio(prior)),
                _odds(ratio(prior + finding.log10_lr, towards_prior)),
                _span(finding, prior, odds=True),
            )
            for prior in PRIOR_LOG10_ODDS
        ],
        "The LR multiplies the odds. These prior odds are only examples; the court has its own.",
    )


def _banner(result: Evaluation) -> Iterator[Lead]:
    if result.validation and not result.validation.passed:
        yield Lead("This system FAILED its validation. Do not rely on its LRs.")


def _search(result: Evaluation) -> str:
    """The chance of the highest LR among so many comparisons, if none is a true match."""
    (best,) = result.findings(np.array([result.log10_lr.argmax()]))
    if best.chance_among_all is None or best.chance_among_all_upper is None:
        return ""
    chance = "too small to have been seen"
    if best.chance_among_all:
        chance = f"about {percent(best.chance_among_all, math.ceil)}"
    bound = "the data cannot rule out that it is near certain"
    if best.chance_among_all_upper < 1:
        bound = f"it is at most {percent(best.chance_among_all_upper, math.ceil)}"
    return (
        f"Each LR is for its pair alone. If none of the {result.compared:,} pairs shared a source, "
        f"the chance of at least one LR of {ratio(best.log10_lr)} or more among them would be "
        f"{chance}; {bound}."
    )


def _cautions(result: Evaluation, most: int) -> Bullets:
    """Plain exclusions abound in a search, so only the other cautions are listed."""
    rows = np.flatnonzero(
        result.outlying.astype(bool).any(1) | (result.lowered & (result.log10_lr > 0))
    )
    items = [f"{_name(each)}: {each.caution}" for each in result.findings(rows[:most])]
    return Bullets("Cautions", items + [f"And {len(rows) - most:,} more."] * (len(rows) > most))


def _statement(finding: Finding) -> str:
    """The rest of a finding's paragraph, as its lead already gives the caution."""
    return "" if finding.atypical else finding.statement.removeprefix(finding.caution).strip()


def _name(finding: Finding) -> str:
    if finding.known is None:
        return f"Score {finding.score:g}"
    return f"Known {finding.known!r} against questioned {finding.questioned!r}"


def _sentence(result: Evaluation, finding: Finding) -> str:
    name, strength = _name(finding), ratio(abs(finding.log10_lr))
    if finding.atypical:
        return f"{name}: no LR can be given. {finding.caution}"
    sides = ["the same source", "different sources"][:: 1 if finding.log10_lr >= 0 else -1]
    meaning = (
        f"The findings are about {strength} times as probable if the items have {sides[0]} as if "
        f"they have {sides[1]}."
    )
    if strength == "1":
        meaning = "The findings are about equally probable under the two propositions."
    value = f"likelihood ratio (LR) {ratio(finding.log10_lr)}"
    if not finding.lowered:
        value += f", 95% interval {_span(finding)}"
    sentences = [f"{name}: {value}."]
    if finding.limited:
        sentences.append("It is capped at what the system's data can support.")
    sentences += [meaning, f"On {result.scale.title}, this is {finding.verbal}."]
    if finding.low < 0 < finding.high and not finding.lowered:
        sentences.append("As the interval includes 1, even its direction is uncertain.")
    return " ".join(filter(None, [*sentences, finding.caution]))


def _span(finding: Finding, prior: float = 0, odds: bool = False) -> str:
    if finding.atypical or finding.lowered:
        return "none"
    low, high = ratio(prior + finding.low, math.floor), ratio(prior + finding.high, math.ceil)
    if odds:
        low, high = _odds(low), _odds(high)
    if finding.open_ended and finding.log10_lr == 0:
        return "open at both ends"
    if finding.open_ended:
        return f"{low} or more" if finding.log10_lr > 0 else f"{high} or less"
    return f"{low} to {high}"


def _odds(ratio_text: str) -> str:
    return ratio_text.replace("/", ":") if "/" in ratio_text else f"{ratio_text}:1"


def _listing(result: Evaluation, most: int) -> TextTable:
    rows, caption = np.arange(len(result)), f"{counted(len(result), 'comparison')}."
    if len(result) > most:
        rows = np.argsort(-result.log10_lr, kind="stable")[:most]
        caption = f"The {most} highest LRs of {len(result):,}; the table of results has them all."
    named = result.known is not None
    return TextTable(
        [
            *(["Known", "Questioned"] if named else ["No.", "Score"]),
            "LR",
            "95% interval",
            "Support",
        ],
        [
            (
                *(
                    [str(each.known), str(each.questioned)]
                    if named
                    else [f"{row + 1:,}", f"{each.score:g}"]
                ),
                "no LR" if each.atypical else ratio(each.log10_lr),
                _span(each),
                each.verbal,
            )
            for row, each in zip(rows, result.findings(rows), strict=True)
        ],
        f"{caption} Verbal scale: {result.scale.name}.",
    )
