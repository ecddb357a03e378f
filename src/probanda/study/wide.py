"""Wide tables of a study, with a column for each item or for each conclusion, made long."""

from dataclasses import replace

import polars as pl

from probanda import capacity
from probanda.errors import InputError, listing
from probanda.study.layout import DECISION, EXAMINER, ITEM, Layout
from probanda.study.scale import known_conclusions
from probanda.tables import Table, labels
from probanda.tables.header import ROW, key
from probanda.tables.numbers import looks_numeric
from probanda.tables.table import FILE

# What the row that gives each item's truth has in place of an examiner.
TRUTH_ROWS = ("key", "answer", "answer key", *labels.TRUTH_COLUMNS)


def lengthen(layout: Layout, table: Table, keys: list[Table]) -> Table:
    if table.find(*filter(None, [layout.decision, *DECISION])):
        raise InputError(f"{table.name} has a column of decisions, so leave out --layout wide.")
    known = known_conclusions(layout.meanings, layout.levels)
    if table.find(*filter(None, [layout.truth, *labels.TRUTH_COLUMNS])):
        return _from_conclusions(table, [c for c in table.columns if key(c) in known])
    return _from_items(table, layout, keys, set(known) - {""})


def looks_wide(table: Table, layout: Layout) -> bool:
    """Whether conclusions stand in several headings, or fill several columns."""
    known = set(known_conclusions(layout.meanings, layout.levels)) - {""}
    headings = sum(key(column) in known for column in table.columns)
    filled = sum(_has_any(table, column, known) for column in table.columns[:20])
    return max(headings, filled) > 1 and not table.find(*DECISION, "errors")


def _from_conclusions(table: Table, conclusions: list[str]) -> Table:
    others = [column for column in table.columns if column not in conclusions]
    ids = {
        table.find(*EXAMINER),
        table.find(*labels.TRUTH_COLUMNS),
        table.find("total", "n", "sum"),
    }
    unknown = [c for c in others if c not in ids and looks_numeric(table.text(c)).all()]
    if unknown or not conclusions:
        raise InputError(
            f"{table.name}: the headings {listing(map(repr, unknown or others))} are no known "
            "conclusions. Give their meanings with --map, or remove those columns."
        )
    counts = table.frame.with_columns(pl.Series(c, table.counts(c)) for c in conclusions)
    index = [ROW, FILE, *(c for c in others if c != table.find("total", "n", "sum"))]
    long = counts.unpivot(conclusions, index=index, variable_name="decision", value_name="count")
    return replace(table, frame=long.sort(FILE, ROW, maintain_order=True))


def _from_items(table: Table, layout: Layout, keys: list[Table], known: set[str]) -> Table:
    """A blank cell is an item with no response, as a missing row is in a long table."""
    usual = table.find(*EXAMINER) or table.columns[0]
    examiner = table.column(layout.examiner or usual, option="--examiner")
    names = table.labels(examiner)
    is_truth = names.among({key(name) for name in TRUTH_ROWS})
    truths, table = table.rows(is_truth), table.rows(~is_truth)
    listed = {
        id_ for k in keys if (c := k.find(*filter(None, [layout.item, *ITEM]))) for id_ in k.text(c)
    }
    if not (len(truths) or listed):
        raise InputError(
            f"{table.name} does not give each item's truth. Add a row named KEY, or give a table "
            "with the columns item and truth as --key."
        )
    others = [column for column in table.columns if column != examiner]
    listed |= {c for c in others if truths.text(c).is_not_null().any()}
    items = [c for c in others if c in listed or _has_any(table, c, known)]
    facts = [column for column in others if column not in items]
    capacity.check(table.name, len(items) * len(table), capacity.ROWS, "responses")
    item = layout.item or "item"

    def long(rows: Table, index: list[str], value: str) -> pl.DataFrame:
        text = rows.frame.with_columns(rows.text(column) for column in items)
        return text.unpivot(items, index=index, variable_name=item, value_name=value)

    if not items or table.find(item):
        raise InputError(f"{table.name} needs one column for each item, and none named {item!r}.")
    rows = long(table, [ROW, FILE, examiner, *facts], "decision").drop_nulls("decision")
    if len(truths):
        stated = long(truths, [FILE], "truth").unique()
        if stated.select(FILE, item).is_duplicated().any():
            raise InputError(f"{table.name} has two rows of truths that differ. Keep one.")
        rows = rows.join(stated, [FILE, item], "left")
    if not (layout.examiner or table.find(*EXAMINER)):
        rows = rows.rename({examiner: "examiner"})
    notes = [f"Taken as facts about examiners, not as items: {listing(facts)}."] * bool(facts)
    return replace(
        table, frame=rows.sort(FILE, ROW, maintain_order=True), notes=(*table.notes, *notes)
    )


def _has_any(table: Table, column: str, known: set[str]) -> bool:
    cells = table.text(column).drop_nulls().unique().head(200)
    return any(key(cell) in known for cell in cells)
