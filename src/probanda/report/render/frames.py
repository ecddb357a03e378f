"""A result's tables as data frames and as CSV."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from probanda.errors import choose
from probanda.plain import plain

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def of(tables: dict[str, Any], with_empty: bool) -> dict[str, pl.DataFrame]:
    """A view gives each table as a frame or as records, whose nested fields become columns."""
    frames = {}
    for name, table in tables.items():
        if not isinstance(table, pl.DataFrame):
            records = [dict(_flat(record)) for record in plain(list(table))]
            table = pl.DataFrame(records, infer_schema_length=None)
        if table.height or with_empty:
            frames[name] = table
    return frames


def csv(frames: dict[str, pl.DataFrame], name: str | None = None) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    frame = frames[choose("table", name or next(iter(frames)), frames)]
    safe = frame.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
    safe.columns = [re.sub(_FORMULA, r"'\1", heading) for heading in safe.columns]
    # Without the byte-order mark, Excel misreads UTF-8.
    return safe.write_csv(include_bom=True)


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}_")
        elif value is not None:
            yield prefix + key, value
