"""The case statement."""

import datetime
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
lazy import polars as pl

from probanda import plot
from probanda.constructions import CONSTRUCTIONS
from probanda.errors import InputError, listing
from probanda.plain import plain
from probanda.report.blocks import Block, Figure, Heading, Lead, Page, Signatures, TextTable
from probanda.report.views.case import conclusion, measurements
from probanda.report.views.case.conclusion import finding_at
from probanda.report.views.system import basis
from probanda.sentences import Sentences
from probanda.slr.results.evaluation import COLUMNS, Evaluation
from probanda.wording import number

LISTED_IN_SUMMARY, LISTED_IN_PAGE, STATED_IN_FULL = 20, 200, 10
_LIMITS = "score", "population", "interval", "rounding", "guideline"


def summary(result: Evaluation) -> Iterator[Block]:
    words = Sentences()
    yield from conclusion.banner(result, words)
    if len(result) == 1 and not result.cases:
        finding = finding_at(result, 0)
        yield Lead(conclusion.conclusion(result, finding, words))
        yield "" if finding.atypical else finding.assurance(words)
        if (found := result.evidence.get(0)) and not found.wide:
            yield measurements.table(found, words, LISTED_IN_SUMMARY)
            yield measurements.by_intervals(found, finding.log10_lr, words)
    else:
        yield conclusion.listing(result, LISTED_IN_SUMMARY, words)
        yield conclusion.cautions(result, LISTED_IN_SUMMARY, words)
    yield conclusion.search(result, words)
    yield f"Construction: {result.construction}. {CONSTRUCTIONS[result.construction].description}"


def page(result: Evaluation) -> Page:
    if result.cases:
        raise InputError("Each case has its own statement: take it from the result's `cases`.")
    laboratory, stated = result.provenance.laboratory, result.statement
    words = laboratory.sentences if laboratory else Sentences()
    rows = [*range(len(result))] if result.one_by_one else [int(result.log10_lr.argmax())]
    stamp = words("draft_failed" if result.validation else "draft") if result.draft else ""
    # The title tells one statement from another, so that neither replaces the other's file.
    which = ", ".join(filter(None, [stated.case, stated.questioned_exhibit]))
    date = None
    with suppress(ValueError):
        date = datetime.date.fromisoformat(stated.date or "")
    return Page(
        title=f"{words('title')}: {which}" if which else words("title"),
        finding=_finding(result, rows, words),
        detail=_detail(result, rows, words),
        limits=[words(f"limit_{each}") for each in _LIMITS],
        stamp=stamp,
        words=words,
        date=date,
    )


def tables(result: Evaluation) -> dict[str, Any]:
    def texts(columns: dict[str, Any]) -> dict[str, pl.Series]:
        return {name: pl.Series(cells.tolist(), dtype=pl.String) for name, cells in columns.items()}

    named = {"number": pl.Series(np.arange(len(result)) + 1)}
    if result.known is not None:
        named = texts({"known": result.known, "questioned": result.questioned})
    rate, upper = result.misleading()
    verbal = pl.Series(result.scale.all_words).gather(result.scale.places(result.log10_lr))
    figures = {name: getattr(result, name) for name in COLUMNS}
    figures |= {"verbal": verbal, "misleading_rate": rate, "misleading_upper": upper}
    causes: dict[str, Any] = {
        f"outlying_{side}": result.outlying[:, i] for i, side in enumerate(result.sides)
    }
    if result.known is not None:
        causes |= {"differs_in": result.differs_in, "non_detects": result.non_detects}
    ours = named | figures | causes
    own = {f"input_{name}" if name in ours else name: cells for name, cells in result.ids.items()}
    ids = {f"{side}_id": column for side, column in named.items()} | texts(
        {"case": result.ids["case"]} if result.cases else {}
    )
    evidence = [
        {name: column[row] for name, column in ids.items()} | plain(each)
        for row, found in result.evidence.items()
        for each in found.features
    ]
    results = pl.DataFrame(named | texts(own) | figures | texts(causes))
    return {"results": results, "evidence": evidence}


def _finding(result: Evaluation, rows: list[int], words: Sentences) -> Iterator[Block]:
    yield from conclusion.banner(result, words)
    for row in rows:
        lead = conclusion.conclusion(result, finding_at(result, row), words)
        if result.compared > len(rows):
            lead = f"{words('highest', comparisons=words.number(f'{result.compared:,}'))} {lead}"
        yield Lead(lead)
    if len(rows) > 1:
        yield words("one_by_one")
    yield from filter(None, [conclusion.search(result, words)])
    yield words("not_odds")
    yield _particulars(result, rows, words)
    for row in rows:
        if blocks := list(measurements.section(result, row, words)):
            which = conclusion.name(finding_at(result, row), words)
            yield Heading(
                f"{words('measurements')}: {which}" if len(result) > 1 else words("measurements")
            )
            yield from blocks
    stated = result.statement
    people = [(words("author"), stated.author or ""), (words("reviewer"), stated.reviewer or "")]
    yield Signatures(people, (words("signature"), words("date")))


def _particulars(result: Evaluation, rows: list[int], words: Sentences) -> TextTable:
    def ids(names: np.ndarray | None) -> str | None:
        return None if names is None else listing(dict.fromkeys(names[rows]), len(rows))

    stated, laboratory = result.statement, result.provenance.laboratory
    values = {
        "prosecution": stated.prosecution,
        "defence": stated.defence,
        "population": stated.relevant_population,
        "case": stated.case,
        "known_exhibit": stated.known_exhibit or ids(result.known),
        "questioned_exhibit": stated.questioned_exhibit or ids(result.questioned),
        "laboratory": laboratory and laboratory.name,
        "date": stated.date,
    }
    return TextTable(
        [], [(words(key), text or words("not_stated")) for key, text in values.items()]
    )


def _detail(result: Evaluation, rows: list[int], words: Sentences) -> Iterator[Block]:
    top = int(result.log10_lr.argmax())
    if len(result) > 1:
        yield Heading("All comparisons")
        yield conclusion.listing(result, LISTED_IN_PAGE, words)
        yield conclusion.cautions(result, LISTED_IN_PAGE, words)
    yield Heading(words("guarantee"))
    for each in result.findings(
        np.arange(len(result)) if len(result) <= STATED_IN_FULL else np.array(rows)
    ):
        if assurance := each.assurance(words):
            yield f"{conclusion.name(each, words)}: {assurance}" if len(result) > 1 else assurance
    finding = finding_at(result, top)
    yield Figure(
        [partial(plot.case_scores, result, index=top)],
        "Histograms of same-source and different-source scores, with this case's score marked.",
        words("figure_of_scores") + f" {words('figure_lowered')}" * finding.lowered,
        height=2.6,
    )
    if not finding.atypical:
        yield Heading(
            f"How {'the highest' if len(result) > 1 else 'this'} LR would move prior odds"
        )
        yield conclusion.prior_odds(finding, words)
    yield Heading("The method")
    yield TextTable([], list(_method(result, top, words)))
    scale = result.scale
    bands = zip(scale.labels, scale.edges, scale.inclusive, strict=True)
    yield Heading(f"Verbal scale: {scale.name}")
    yield TextTable(
        ["Support", "LR"],
        [
            (label, f"{'from' if at else 'above'} {words.number(f'{edge:,.10g}')}")
            for label, edge, at in bands
        ],
        "An LR below 1 is inverted, and supports different sources.",
    )


def _method(result: Evaluation, row: int, words: Sentences) -> Iterator[tuple[str, str]]:
    method, record, index = result.method, result.validation, result.calibration[row]
    features = method.features
    yield "Name", (record and record.name) or words("not_stated")
    yield "Scope", (record and record.scope) or words("not_stated")
    yield "Scorer", "the score as given" if method.scorer == "given" else method.scorer
    named = [f"log10 {name}" if name in features.logged else name for name in features.names]
    yield "Features", method.reduction or ", ".join(named)
    if method.non_detects or result.non_detects.any():
        yield (
            "Non-detects",
            "weighed close to the other item's value and apart from it; the weaker LR counts",
        )
    yield "Model (SHA-256)", method.fingerprint() or "no model file; see the inputs below"
    yield from basis(result.calibrations[index], result.construction, record, words)
    if record and method.sizes and (sizes := method.sizes[index]) != record.replicates:
        cllr = record.cllr_at(sizes)
        tested = f"Cllr {words.number(number(cllr))}" if cllr else "not assessed"
        yield "Validation at {} v {} replicates, as used here".format(*sizes), tested
    if record:
        criteria = (each.criterion for each in record.criteria if each.group is None)
        yield "Criteria", "; ".join(criteria)
