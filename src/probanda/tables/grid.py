"""Delimited text as a grid of text cells, with one row for each row of the file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from probanda import capacity, paths
from probanda.errors import InputError

SAMPLE_ROWS, SAMPLE_BYTES = 200, 1_000_000
SPACE = " \t\r\n\u00a0\u202f\u200b\ufeff"
_ONE_COLUMN = "\x1f"


@dataclass(frozen=True)
class Grid:
    """Stripped text cells, null where blank. Row ``i`` is row ``i + first_row`` of the file."""

    cells: pl.DataFrame
    first_row: int = 1
    separator: str = ""
    text: bytes = b""

    def widths(self) -> Iterator[int]:
        """How many cells each row really has, which ``cells`` hides by padding."""
        return map(len, _records(self.text, self.separator))


def text_grid(data: bytes, name: str) -> Grid:
    capacity.check(name, data.count(b"\n") or data.count(b"\r"), capacity.ROWS, "rows")
    if not data:
        raise InputError(f"{name} is empty.")
    decoded = paths.decoded(data)
    if decoded is None or "\0" in decoded:
        raise InputError(f"{name} is not a text table. Save it as CSV (UTF-8), xlsx or Parquet.")
    text = decoded.replace("\r\n", "\n").replace("\r", "\n").encode()
    del decoded, data
    try:
        return _split(text, name)
    except csv.Error as error:
        raise InputError(
            f"{name}: {error}. Look for an open quotation mark or a long row."
        ) from None


def _split(text: bytes, name: str) -> Grid:
    first_row = 1
    if declared := re.match(rb'"?sep=([ -~\t])"?[,;\t]*\n', text, re.IGNORECASE):
        separator, text, first_row = declared[1].decode(), text[declared.end() :], 2
    else:
        separator = _separator(_sample(text))
    if separator == " ":
        text = re.sub(rb"(?m)^[ \t]+|[ \t]+$", b"", text)
        text = re.sub(rb'("[^"\n]*")|[ \t]+', lambda found: found[1] or b"\t", text)
        separator = "\t"
    text = _requoted(text, separator)
    width = max(map(len, islice(_records(text, separator), SAMPLE_ROWS)), default=0)
    capacity.check(name, width, capacity.COLUMNS, "columns")
    if not width:
        raise InputError(f"{name} is empty.")
    try:
        cells = pl.read_csv(
            # Text that starts like a compressed file, as x^2 does, would be taken for one.
            b"-\n" + text,
            has_header=False,
            separator=separator,
            schema={str(index): pl.String for index in range(width)},
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        raise InputError(_broken_row(text, separator, width, first_row, name)) from None
    return Grid(stripped(cells.slice(1)), first_row, separator, text)


def _requoted(text: bytes, separator: str) -> bytes:
    """A quotation mark inside a bare cell, as in 1/4", is text. Polars needs that cell quoted."""
    mark = re.escape(separator.encode())
    if b'"' not in text or not re.search(rb"(?m)(^|" + mark + rb')[^"\n' + mark + rb']+"', text):
        return text
    rows = csv.reader(
        io.StringIO(text.decode()), delimiter=separator, skipinitialspace=True, strict=True
    )
    again = io.StringIO()
    csv.writer(again, delimiter=separator, lineterminator="\n").writerows(rows)
    return again.getvalue().encode()


def _records(text: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator)


def _sample(text: bytes) -> bytes:
    """Enough whole lines to tell the separator, which a wide table has in its first few."""
    return text[: text.find(b"\n", SAMPLE_BYTES) + 1 or None]


def _separator(text: bytes) -> str:
    """The separator that splits most of the first rows into the same number of cells."""

    def regular_rows(separator: str) -> list[list[str]]:
        if separator.encode() not in text:
            return []
        rows = [row for row in islice(_records(text, separator), SAMPLE_ROWS) if len(row) > 1]
        usual = Counter(map(len, rows)).most_common(1)
        return [row for row in rows if len(row) == usual[0][0]]

    found = {separator: regular_rows(separator) for separator in "\t;|,"}
    # Commas that stand only between digits are decimal commas, unless points stand on both sides.
    if not any(re.search(r"\D,|,\D|\.\d+,\d+\.", ",".join(row)) for row in found[","]):
        del found[","]
    best = max(found, key=lambda separator: len(found[separator]))
    lines = [line for line in islice(io.BytesIO(text), SAMPLE_ROWS) if line.strip()]
    words = {len(re.findall(rb'(?:"[^"]*"|[^\s"])+', line)) for line in lines}
    if len(words) == 1 and words != {1} and len(found[best]) < len(lines) - 1:
        return " "
    if len(found[best]) > 1 or any(best.encode() in line for line in lines[-2:]):
        return best
    return " " if lines and all(len(line.split()) > 1 for line in lines[-2:]) else _ONE_COLUMN


def _broken_row(text: bytes, separator: str, width: int, first_row: int, name: str) -> str:
    for row, record in enumerate(_records(text, separator), first_row):
        if len(record) > width:
            return ragged(name, row, len(record), width)
    for row, line in enumerate(io.BytesIO(text), first_row):
        if line.count(b'"') % 2:
            return f"{name}, row {row}: a quotation mark is left open. Close or remove it."
    return f"{name}: quotation marks stand inside a cell. Save the file again as CSV."


def ragged(name: str, row: int, cells: int, expected: int) -> str:
    return (
        f"{name}, row {row}: found {cells} cells where {expected} were expected. Give every row "
        "one cell for each heading, and put quotation marks round text that holds the separator."
    )


def blank_as_null(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars(SPACE).replace("", None)


def stripped(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.select(blank_as_null(pl.all()))
