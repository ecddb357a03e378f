"""Scores in a bare list, or in one column of a table."""

from dataclasses import replace

import numpy as np
import polars as pl

from probanda.arrays import Floats
from probanda.errors import InputError
from probanda.paths import is_file
from probanda.tables.grid import SAMPLE_ROWS, Grid
from probanda.tables.header import ROW, filled_rows, key, under_header
from probanda.tables.numbers import NO_NUMBER, looks_numeric
from probanda.tables.read import Data, Form, Part, opened, read, stacked
from probanda.tables.shapes import trial_headings
from probanda.tables.table import Table
from probanda.wording import counted


def read_list(
    data: Data, sheet: str | None = None, column: str = "score", every_row: bool = False
) -> tuple[Floats, Table]:
    """Scores in one column or one row, or a table's column ``score`` or else ``column``.

    With ``every_row``, as for cases, a blank among the scores is refused and not passed over.
    """
    paths = list(data) if isinstance(data, list | tuple) else [data]
    if not all(is_file(path) for path in paths):
        table = read(data, ["score", column], Form(sheet), every_row=every_row)
    else:
        table = stacked([_list(path, sheet, column, every_row) for path in paths])
    name = table.columns[0] if len(table.columns) == 1 else table.column("score", column)
    return table.numbers(name), table


def _list(path: Data, sheet: str | None, column: str, every_row: bool) -> Part:
    content, file = opened(path, sheet, every_row)
    if isinstance(content, pl.DataFrame):
        return Part(content, file)
    rows = filled_rows(content)
    if rows.is_empty():
        raise InputError(f"{file.name} is empty.")
    rows = rows.select(c.name for c in rows if c.null_count() < rows.height or c.name == ROW)
    if rows.width > 2 and rows.height == 1:
        scores = rows.unpivot(index=ROW, value_name="score").select(ROW, "score")
        return Part(scores, file, content.separator)
    if _has_columns(rows.drop(ROW).head(SAMPLE_ROWS), column):
        return Part(_table(content, file.name, column), file, content.separator)
    text = pl.concat_str(pl.exclude(ROW), separator=" ", ignore_nulls=True)
    cells = rows.select(ROW, score=text)
    start = _first_score(cells["score"], file.name)
    part = Part(cells.slice(start), file, content.separator)
    # A heading right above the list leaves no room for a blank either.
    above = start > 0 and key(cells["score"][start - 1]) in (key(column), "score")
    numbers = cells[ROW].slice(start - above)
    if content.text.rstrip().endswith(b'\n""'):
        numbers = numbers.append(pl.Series([numbers[-1] + 2], dtype=numbers.dtype))
    if not (gaps := numbers.diff().fill_null(1) > 1).any():
        return part
    if every_row:
        row = numbers[gaps.arg_true()[0] - 1] + 1
        raise InputError(
            f"{file.name}, row {row} is blank. Put in that case's score, or remove the row."
        )
    blanks = numbers[-1] - numbers[0] + 1 - len(numbers)
    return replace(part, notes=(f"{file.name}: {counted(blanks, 'blank row')} left out.",))


def _has_columns(rows: pl.DataFrame, column: str) -> bool:
    """A title may be split into cells, but only a table has a heading or numbers among them."""
    several = rows.filter(pl.sum_horizontal(pl.all().is_not_null()) > 1)
    headed = {key(cell) for row in several.rows() for cell in row if cell} & {key(column), "score"}
    with_numbers = np.any([looks_numeric(each) for each in several], axis=0).sum()
    return (
        bool(with_numbers > 1) or bool(headed and with_numbers) or several.height == rows.height > 0
    )


def _table(grid: Grid, name: str, column: str) -> pl.DataFrame:
    first = filled_rows(grid).drop(ROW).head(1).transpose().to_series().drop_nulls()
    if len(first) > 1 and looks_numeric(first).all():
        raise InputError(
            f"{name} has several columns and no header. Put one score on each row, or head the "
            "column of scores 'score'."
        )
    expected = ["score", column]
    return under_header(grid, name, expected, trial_headings(grid, name, expected))[0]


def _first_score(cells: pl.Series, name: str) -> int:
    """Words above the first number are a title or a heading, unless they stand for a lost score."""
    top = cells.head(50)
    begun = looks_numeric(top) | top.str.contains(NO_NUMBER) | top.str.contains(r"^[-+.\d]\S*$")
    begun &= ~top.str.contains(r"^# ")
    if not begun.any():
        raise InputError(f"{name} holds no numbers. Put one score on each row.")
    if top[0] == "0" and len(top) > 2 and top.slice(1).str.contains(r"[.,]").all():
        raise InputError(
            f"{name}: its first row, 0, may be a score or the heading that pandas writes. Put the "
            "heading 'score' above the scores."
        )
    return begun.arg_true()[0]
