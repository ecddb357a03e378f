"""Tables in other shapes than one row for each record: transposed, a matrix, or with no header."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from probanda import capacity
from probanda.arrays import Bools
from probanda.errors import InputError
from probanda.tables.grid import Grid
from probanda.tables.header import ROW, filled_rows, key
from probanda.tables.margins import PERHAPS_SUMMARY, SUMMARY, footnotes
from probanda.tables.numbers import looks_numeric
from probanda.tables.truths import TRUTHS, by_key

# The heading of the samples' names, where a transposed table has none.
SAMPLE = "sample"


def headings_seen(grid: Grid, expected: Collection[str]) -> tuple[int, int]:
    """How many expected headings run along one row, and how many down the first column."""
    rows = _without_titles(replace(grid, cells=grid.cells.head(capacity.COLUMNS))).drop(ROW)
    wanted = set(map(key, expected))

    def hits(cells: Iterable[str | None]) -> int:
        return len(wanted.intersection(key(cell) for cell in cells if cell))

    if not rows.height:
        return 0, 0
    first = rows.to_series()
    along = max(hits(row[1:]) for row in rows.head(10).rows())
    return along, hits(first.filter(~looks_numeric(first)).unique())


def transposed(grid: Grid, name: str) -> Grid:
    rows = _without_titles(grid).drop(ROW)
    capacity.check(name, rows.height, capacity.COLUMNS, "rows to turn into columns")
    cells = rows.transpose(column_names=[str(index) for index in range(rows.height)])
    corner = pl.when(pl.int_range(pl.len()) == 0).then(pl.col("0").fill_null(SAMPLE)).otherwise("0")
    return Grid(cells.with_columns(corner.alias("0")))


def from_matrix(
    grid: Grid, name: str, of_items: bool, diagonal: str | None
) -> tuple[pl.DataFrame, list[str]]:
    """A row for each filled cell. Its two ids are of sources, or else ``of_items``."""
    rows = _without_titles(grid)
    if rows.height < 2 or rows.width < 3:
        raise InputError(
            f"{name} is no score matrix. It needs ids along its top and down its side."
        )
    top, body = list(rows.drop(ROW).row(0)), rows.slice(1)
    if top[-1] is None and top[0] and body.to_series(body.width - 1).is_not_null().any():
        top = [None, *top[:-1]]  # R leaves the corner out.
    if remarks := footnotes(body.drop(ROW), body[ROW]):
        body = body.head(-remarks)
    side, *columns = body.drop(ROW).get_columns()
    across_ids = pl.Series(top[1:], dtype=pl.String)
    last = pl.concat([side.tail(3).alias(""), across_ids.tail(3)])
    if len(summary := last.filter(last.str.contains(SUMMARY) | last.str.contains(PERHAPS_SUMMARY))):
        raise InputError(f"{name}: {summary[0]!r} looks like a summary. Remove it, or rename it.")
    capacity.check(name, len(side) * len(columns), capacity.ROWS, "cells of a matrix")
    across, down = np.divmod(np.arange(len(side) * len(columns)), len(side))
    ids = "item" if of_items else "source"
    scores = pl.concat([column.alias("score") for column in columns])
    frame = pl.DataFrame(
        {
            ROW: body[ROW].gather(down),
            f"{ids}_a": side.gather(down),
            f"{ids}_b": across_ids.gather(across),
            "score": scores,
        }
    )
    notes = [f"{name}: a footnote was left out."] * (remarks > 0)
    if side.to_list() == top[1:]:
        padding, itself = _not_scores(scores, side.is_duplicated().any(), diagonal)
        frame = frame.filter(~(padding | itself))
        notes += [f"{name}: one half holds only a filler, and was left out."] * bool(padding.any())
        if itself.any():
            notes.append(
                f"{name}: the diagonal was left out, as it compares each item with itself."
            )
    return frame.drop_nulls("score").sort(ROW, maintain_order=True), notes


def _not_scores(cells: pl.Series, ids_repeat: bool, diagonal: str | None) -> tuple[Bools, Bools]:
    """In a square matrix: the filler of an empty half, and items compared with themselves."""
    size = math.isqrt(len(cells))
    across, down = np.divmod(np.arange(len(cells)), size)
    kinds = [cells.filter(half).n_unique() for half in (down < across, down > across)]
    halved = min(kinds) == 1 and max(kinds) > 2
    empty = halved & ((down < across) if kinds[0] == 1 else (down > across))
    values = cells.str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy()
    square, own, rest = (
        values.reshape(size, size),
        values[down == across],
        values[(down != across) & ~empty],
    )
    constant = np.allclose(own, own[0], rtol=1e-6, atol=1e-6, equal_nan=True)
    symmetric = np.allclose(square, square.T, equal_nan=True)
    # Other items of its source are then in the matrix too, and come nowhere near.
    apart = ids_repeat and (halved or (own.min() > rest).all() or (own.max() < rest).all())
    itself = diagonal == "drop" or (diagonal is None and (constant or symmetric or apart))
    return empty & cells.is_not_null().to_numpy(), itself & (down == across)


def trial_headings(grid: Grid, name: str, expected: Collection[str]) -> list[str | None] | None:
    """Headings for a list of trials that has none: two ids, and a score or a truth or both."""
    rows = filled_rows(grid).drop(ROW).head(200)
    if not 2 <= rows.width <= 4 or rows.height < 2:
        return None
    truths = by_key(TRUTHS)
    kinds = [_kind_of(column, truths) for column in rows]
    if "score" not in kinds and kinds.count("whole") == 1:
        kinds[kinds.index("whole")] = "score"
    if "score" not in kinds and kinds.count("whole") == 3:
        raise InputError(
            f"{name} has no header, and its ids cannot be told from its scores. Head its columns "
            "item_a, item_b, score and truth."
        )
    ids = [index for index, kind in enumerate(kinds) if kind in ("id", "whole")]
    named = {key(cell) for cell in rows.row(0) if cell} & set(map(key, expected)) - set(truths)
    if (
        named
        or len(ids) not in (0, 2)
        or len(set(kinds) - {"id", "whole"}) != len(kinds) - len(ids)
        or len(ids) == len(kinds)
    ):
        return None
    if rows.row(0) == tuple(map(str, range(rows.width))):
        raise InputError(f"{name}: its first row may be data or column numbers. Give it headings.")
    headings: list[str | None] = list(kinds)
    for index, heading in zip(ids, ("item_a", "item_b"), strict=False):
        headings[index] = heading
    return headings


def _kind_of(column: pl.Series, truths: Collection[str]) -> str:
    if all(cell and key(cell) in truths for cell in column):
        return "truth"
    if not looks_numeric(column).all():
        return "id"
    return "whole" if column.str.contains(r"^\d+$").all() else "score"


def _without_titles(grid: Grid) -> pl.DataFrame:
    """The filled rows and columns, from the first row with several cells on."""
    rows = filled_rows(grid)
    several = rows.select(pl.sum_horizontal(pl.exclude(ROW).is_not_null()) > 1).to_series()
    rows = rows.slice(several.arg_max() or 0)
    return rows.select(
        column.name for column in rows if column.null_count() < len(column) or column.name == ROW
    )
