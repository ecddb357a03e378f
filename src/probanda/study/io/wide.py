"""Wide tables of a study, with a column for each item, examiner or conclusion, made long."""

from dataclasses import replace

import numpy as np
import polars as pl

from probanda import capacity
from probanda.errors import InputError, listing
from probanda.options.study import AnalyseOptions
from probanda.study.io.conclusions import known_conclusions
from probanda.study.io.headings import DECISION, EXAMINER, ITEM
from probanda.tables import Table, labels
from probanda.tables.header import ROW, ROW_NAME, key
from probanda.tables.numbers import looks_numeric
from probanda.tables.table import FILE

# What the row that gives each item's truth has in place of an examiner.
TRUTH_ROWS = (
    "key",
    "answer",
    "answer key",
    "correct",
    "correct answer",
    "expected",
    *labels.TRUTH_COLUMNS,
)


def lengthen(options: AnalyseOptions, table: Table, keys: list[Table]) -> Table:
    if table.find(*filter(None, [options.decision, *DECISION])):
        raise InputError(f"{table.name} has a column of decisions, so leave out ⟦layout=wide⟧.")
    known = known_conclusions(options.map, options.levels)
    answers = {label for label, level in known.items() if level.meaning != "no-value"}
    filled = [column for column in table.columns if _has_any(table, column, answers)]
    truth = table.find(*filter(None, [options.truth, *labels.TRUTH_COLUMNS]))
    if (
        not truth
        and table.find(ROW_NAME)
        and table.labels(ROW_NAME).among(labels.known_truths(options.map)).all()
    ):
        truth, table = "truth", replace(table, frame=table.frame.rename({ROW_NAME: "truth"}))
    headed = [column for column in table.columns if key(column) in known]
    if truth and (headed or filled in ([], [truth])):
        return _from_conclusions(table, headed, options)
    table.refuse_summary_rows([column for column in table.columns if column not in filled])
    if truth:
        return _from_examiners(table, [column for column in filled if column != truth], options)
    return _from_items(table, options, keys, filled)


def looks_wide(table: Table, options: AnalyseOptions) -> bool:
    """Whether conclusions stand in several headings, or fill several columns."""
    known = set(known_conclusions(options.map, options.levels)) - {""}
    headings = sum(key(column) in known for column in table.columns)
    filled = sum(_has_any(table, column, known) for column in table.columns[:20])
    return max(headings, filled) > 1 and not table.find(*DECISION, "errors")


def _from_conclusions(table: Table, conclusions: list[str], options: AnalyseOptions) -> Table:
    total = table.find("total", "n", "sum")
    others = [column for column in table.columns if column not in (*conclusions, total)]
    chosen = filter(None, [options.examiner, options.truth, *options.by])
    ids = {
        table.find(*EXAMINER),
        table.find(*labels.TRUTH_COLUMNS),
        ROW_NAME,
        *map(table.find, chosen),
    }
    unknown = [c for c in others if c not in ids and looks_numeric(table.text(c)).any()]
    if unknown or not conclusions:
        raise InputError(
            f"{table.name}: the headings {listing(map(repr, unknown or others))} are no known "
            "conclusions. Give their meanings with ⟦map⟧, or remove those columns."
        )
    counts = [pl.Series(column, table.counts(column)) for column in conclusions]
    if total:
        wrong = table.counts(total) != np.sum(counts, axis=0)
        table.refuse(wrong, total, "is not the sum of the conclusions. Mend the row")
    long = table.frame.with_columns(counts).unpivot(
        conclusions, index=[ROW, FILE, *others], variable_name="decision", value_name="count"
    )
    return replace(table, frame=long.sort(FILE, ROW, maintain_order=True))


def _from_examiners(table: Table, examiners: list[str], options: AnalyseOptions) -> Table:
    """A row for each item, with its truth, and a column for each examiner."""
    if table.find(*EXAMINER):
        raise InputError(
            f"{table.name} has columns for both the examiner and the truth. Make it long."
        )
    facts = [column for column in table.columns if column not in examiners]
    rows = _long(table, examiners, [ROW, FILE, *facts], "examiner", "decision").drop_nulls(
        "decision"
    )
    if not table.find(*filter(None, [options.item, *ITEM])):
        rows = rows.rename({_id_column(table, facts, "item"): "item"})
    note = f"Taken as facts about items, not as examiners: {listing(facts)}."
    return replace(
        table, frame=rows.sort(FILE, ROW, maintain_order=True), notes=(*table.notes, note)
    )


def _from_items(
    table: Table, options: AnalyseOptions, keys: list[Table], filled: list[str]
) -> Table:
    """A blank cell is an item with no response, as a missing row is in a long table."""
    listed = {
        id_
        for k in keys
        if (c := k.find(*filter(None, [options.item, *ITEM])))
        for id_ in k.text(c)
    }
    named = options.examiner or table.find(*EXAMINER)
    unlisted = [column for column in table.columns if column not in (*filled, *listed)]
    examiner = table.column(named or _id_column(table, unlisted, "examiner"), option="examiner")
    is_truth = table.labels(examiner).among({key(name) for name in TRUTH_ROWS})
    truths, table = table.rows(is_truth), table.rows(~is_truth)
    if not (len(truths) or listed):
        raise InputError(
            f"{table.name} does not give each item's truth. Add a row named KEY under the header, "
            "or give a table with the columns item and truth as ⟦key⟧."
        )
    others = [column for column in table.columns if column != examiner]
    items = [c for c in others if c not in unlisted or truths.text(c).is_not_null().any()]
    facts = [column for column in others if column not in items]
    item = options.item or "item"
    if not items or table.find(item):
        raise InputError(f"{table.name} needs one column for each item, and none named {item!r}.")
    rows = _long(table, items, [ROW, FILE, examiner, *facts], item, "decision").drop_nulls(
        "decision"
    )
    if len(truths):
        stated = _long(truths, items, [FILE], item, "truth").unique()
        if stated.select(FILE, item).is_duplicated().any():
            raise InputError(f"{table.name} has two rows of truths that differ. Keep one.")
        rows = rows.join(stated, [FILE, item], "left")
    notes = [f"Taken as facts about examiners, not as items: {listing(facts)}."] * bool(facts)
    if not named:
        rows = rows.rename({examiner: "examiner"})
        notes.append(f"The examiners' ids were taken from the column {examiner!r}.")
    return replace(
        table, frame=rows.sort(FILE, ROW, maintain_order=True), notes=(*table.notes, *notes)
    )


def _id_column(table: Table, candidates: list[str], option: str) -> str:
    """The first in which every row of a file has a value of its own."""
    for column in candidates:
        cells = table.frame.select(FILE, column)
        if not cells[column].has_nulls() and not cells.is_duplicated().any():
            return column
    raise InputError(f"{table.name} has no column with an id for each row. Name one with {option}.")


def _long(
    table: Table, columns: list[str], index: list[str], heading: str, value: str
) -> pl.DataFrame:
    capacity.check(table.name, len(columns) * len(table), capacity.ROWS, "responses")
    text = table.frame.with_columns(table.text(column) for column in columns)
    return text.unpivot(columns, index=index, variable_name=heading, value_name=value)


def _has_any(table: Table, column: str, known: set[str]) -> bool:
    cells = table.text(column).drop_nulls().unique().head(200)
    return any(key(cell) in known for cell in cells)
