"""Data frames, dicts of columns and Parquet files, in the form of a file's rows."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from probanda import capacity
from probanda.errors import InputError
from probanda.tables.grid import Grid, blank_as_null
from probanda.tables.header import ROW, check_headings, filled_rows


def from_parquet(content: bytes, name: str) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        capacity.check(name, scan.select(pl.len()).collect().item(), capacity.ROWS, "rows")
        return scan.collect()
    except pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError:
        raise InputError(f"{name} is not a readable Parquet file. Save it again.") from None


def from_frame(data: Any) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame):
        return data
    try:
        if isinstance(data, Mapping):
            return pl.DataFrame({str(k): _series(values) for k, values in data.items()})
        import narwhals

        # pandas keeps named ids in its index, as after `groupby`.
        index = getattr(getattr(data, "index", None), "names", ())
        if named := [name for name in index if name and name not in getattr(data, "columns", ())]:
            data = data.reset_index(named)
        frame = narwhals.from_native(data, eager_only=True)
        columns = {}
        for column in frame.iter_columns():
            whole = column.dtype.is_numeric() and not column.null_count()
            cells = zip(column, column.is_null(), strict=True)
            values = column.to_numpy() if whole else [None if gap else v for v, gap in cells]
            columns[str(column.name)] = _series(values)
        return pl.DataFrame(columns)
    except TypeError, ValueError, pl.exceptions.PolarsError:
        raise InputError(
            f"Expected a path, a file, a data frame or a dict of equally long columns, not this "
            f"{type(data).__name__}."
        ) from None


def _series(values: Any) -> pl.Series:
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if isinstance(values, np.ndarray) and values.dtype != object:
        return pl.Series(values)
    # A NumPy integer in front would make integers of the rest.
    cells = (value.item() if isinstance(value, np.number) else value for value in values)
    return pl.Series([None if cell != cell else cell for cell in cells], strict=False)


def numbered(frame: pl.DataFrame, name: str, every_row: bool = False) -> pl.DataFrame:
    """Numbers or stripped text, null if blank, and each row with its number."""
    capacity.check(name, frame.width, capacity.COLUMNS, "columns")
    capacity.check(name, frame.height, capacity.ROWS, "rows")
    check_headings(frame.columns, name)
    cleaned = {}
    for index, (column, dtype) in enumerate(frame.schema.items()):
        cell = pl.nth(index)
        if not column.strip() or dtype.is_nested() or dtype in (pl.Object, pl.Binary):
            continue
        if dtype.is_float():
            cell = cell.fill_nan(None)
        if dtype == pl.Duration:
            cell = cell.dt.to_string()
        cleaned[column.strip()] = cell if dtype.is_numeric() else blank_as_null(cell.cast(str))
    rows = filled_rows(Grid(frame.select(**cleaned))) if cleaned else frame.clear()
    if rows.is_empty():
        raise InputError(f"{name} has no rows of data.")
    if every_row and rows.height < frame.height:
        row = np.setdiff1d(np.arange(frame.height) + 1, rows[ROW])[0]
        raise InputError(f"{name}, row {row} is blank or NaN. Put in that case, or remove the row.")
    return rows


def as_grid(frame: pl.DataFrame) -> Grid:
    """A numbered frame as the cells that a file of it would hold."""
    text = frame.drop(ROW).cast(pl.String)
    cells = pl.concat([pl.DataFrame([text.columns], text.schema, orient="row"), text])
    return Grid(cells.rename({name: str(i) for i, name in enumerate(text.columns)}), first_row=0)
