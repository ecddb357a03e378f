"""Finding the header in a grid, and checking the rows under it."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache
from statistics import median_low

import polars as pl

from probanda.errors import InputError, listing
from probanda.tables.grid import SAMPLE_ROWS, Grid, ragged
from probanda.tables.margins import PERHAPS_SUMMARY, SUMMARY, footnotes, is_units_row

# The column that holds each row's number in its file. No heading can clash with it.
ROW = " row"
ROW_NAME = "row name"
SAMPLE_CELLS = 100_000


@lru_cache(1 << 16)
def key(text: str) -> str:
    """What identifies a heading or label, whatever its letter case, spaces and hyphens."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # A mark such as "-" on its own is a label, not a blank.
    return re.sub(r"[\s_\u200b\ufeff]|[-.](?!\d)", "", folded) or folded.strip()


def filled_rows(grid: Grid) -> pl.DataFrame:
    """The rows that hold anything, numbered as in the file."""
    filled = pl.any_horizontal(pl.exclude(ROW).is_not_null())
    return grid.cells.with_row_index(ROW, grid.first_row).filter(filled)


def under_header(
    grid: Grid,
    name: str,
    expected: Collection[str],
    headings: list[str | None] | None = None,
    row_names: bool = False,
) -> tuple[pl.DataFrame, list[str]]:
    """The data rows with the header's names, or with ``headings`` if it has none; and notes.

    Titles above the header, a row of units under it and footnotes are passed over. So are unnamed
    columns on the left, unless the last of them is kept for its ``row_names``.
    """
    rows = filled_rows(grid)
    if rows.is_empty():
        raise InputError(f"{name} is empty.")
    sample = min(SAMPLE_ROWS, max(SAMPLE_CELLS // rows.width, 20))
    at = -1 if headings else _header_row(rows.drop(ROW).head(sample).rows(), expected)
    names: list[str | None] = headings or list(rows.drop(ROW).row(at))
    notes = [f"{name} has no header; its columns were read as {listing(names)}."] * (at < 0)
    body = rows.slice(at + 1)
    if body.is_empty():
        raise InputError(f"{name} has no rows of data under its header.")
    body = _without_margins(body, name, notes)
    used = [column.null_count() < body.height for column in body.drop(ROW)]
    width = max(index for index, heading in enumerate(names) if heading) + 1
    if any(used[width:]) and not any(used[width + 1 :]) and _is_row_name(body["0"]):
        names, width = [None, *names[:-1]], width + 1  # R leaves row names out of the header.

    first = next(index for index, heading in enumerate(names) if heading)
    _refuse_summaries(body, first, name)
    if row_names and first > 0 and used[first - 1]:
        names[first - 1] = ROW_NAME
    for index in range(first, len(names)):
        if used[index] and names[index] is None:
            row, value = body.select(ROW, str(index)).drop_nulls().row(0)
            raise InputError(
                f"{name}, row {row}: {value!r} is in column {index + 1}, which has no heading. "
                "Name that column, or remove the extra cell or separator from the row."
            )
    if grid.text and body[str(width - 1)].has_nulls():
        _check_short_rows(grid, body.filter(pl.col(str(width - 1)).is_null()), width, name)
    named = {str(index): heading for index, heading in enumerate(names) if heading}
    if first > 0 and names[0] is None and _heads_a_matrix(body["0"], named.values()):
        raise InputError(f"{name} looks like a score matrix. Give ⟦layout=matrix⟧.")
    check_headings(list(named.values()), f"{name}, row {rows[ROW][at]}")
    return body.select(ROW, *named).rename(named), notes


def _without_margins(body: pl.DataFrame, name: str, notes: list[str]) -> pl.DataFrame:
    if is_units_row(body.drop(ROW)):
        notes.append(f"{name}, row {body[ROW][0]} was left out, as a row of units.")
        body = body.slice(1)
    if remarks := footnotes(body.drop(ROW), body[ROW]):
        first = body[ROW][-remarks]
        notes.append(f"{name}: the text from row {first} on was left out, as a footnote.")
        body = body.head(-remarks)
    return body


def _refuse_summaries(body: pl.DataFrame, unnamed: int, name: str) -> None:
    """The unnamed columns on the left are dropped, but may label a row as a total or a mean."""
    for column in map(str, range(unnamed)):
        cells = body[column]
        if (summary := cells.str.contains(SUMMARY) | cells.str.contains(PERHAPS_SUMMARY)).any():
            row, value = body.filter(summary).select(ROW, column).row(0)
            raise InputError(f"{name}, row {row}: {value!r} looks like a summary. Remove the row.")


def check_headings(headings: Sequence[str], place: str) -> None:
    seen: dict[str, str] = {}
    for heading in headings:
        if key(heading) in seen:
            raise InputError(
                f"{place}: duplicate headings {seen[key(heading)]!r} and {heading!r}. The header "
                "must give each column a name of its own, unless ⟦layout⟧ is matrix or transposed."
            )
        seen[key(heading)] = heading


def _header_row(rows: list[tuple[str | None, ...]], expected: Collection[str]) -> int:
    """The wide row that holds most expected names; failing that, the first row of full width."""
    cells = [[cell for cell in row if cell] for row in rows]
    usual = median_low(map(len, cells[-max(2, len(cells) // 2) :]))
    wanted = {key(name) for name in expected}
    wide = [index for index, row in enumerate(cells[:50]) if len(row) >= usual - 1]
    hits = {index: len(wanted.intersection(map(key, cells[index]))) for index in wide}
    if any(hits.values()):
        return max(wide, key=lambda index: (hits[index], len(cells[index]) >= usual))
    # R's header is one short, as its row names have no heading.
    full = (i for i in wide if len(cells[i]) >= usual or len(cells[i]) > 2 or rows[i][0] is None)
    return next(full, 0)


def _heads_a_matrix(side: pl.Series, top: Collection[str]) -> bool:
    return len(top) > 1 and set(side.head(len(top))) == set(top)


def _is_row_name(column: pl.Series) -> bool:
    numbers = column.cast(pl.Int64, strict=False)
    ascending = not numbers.has_nulls() and bool((numbers.diff().drop_nulls() > 0).all())
    return ascending and len(numbers) > 2


def _check_short_rows(grid: Grid, suspects: pl.DataFrame, width: int, name: str) -> None:
    """A row that lacks a cell may have the rest in the wrong columns."""
    rows = set(suspects[ROW])
    for row, cells in enumerate(grid.widths(), grid.first_row):
        if cells < width and row in rows:
            raise InputError(ragged(name, row, cells, width))
