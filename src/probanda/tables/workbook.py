"""One sheet of a workbook as a grid of text cells."""

import io
import posixpath
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from xml.etree import ElementTree

import polars as pl
lazy import fastexcel

from probanda import capacity
from probanda.errors import InputError, listing
from probanda.paths import InMemory
from probanda.tables.grid import Grid, stripped

STARTS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Stands in a cell whose formula was never computed.
UNCOMPUTED = "#UNCOMPUTED"
# A sheet whose furthest value leaves it this empty has a stray cell.
SPARSEST, FEW_CELLS = 100, 1_000_000

_CELL = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"'
_FILLED = re.compile(_CELL + rb"[^>/]*><(?!/)")
_ERROR = re.compile(_CELL + rb'[^>]* t="e"[^>]*>.*?<(?:\w+:)?v>([^<]*)', re.DOTALL)
# A formula that gives empty text is computed, and is marked as text.
_FORMULA = re.compile(
    _CELL + rb'(?![^>]*t="str")[^>/]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')


def sheet_grid(data: bytes, name: str, sheet: str | None) -> Grid:
    """Only the wanted sheet is loaded, so no other can spoil it."""
    sheets = _unpacked_sheets(data, name)
    try:
        book = fastexcel.read_excel(data)
        chosen = _choose(book, sheets, name, sheet)
        xml = sheets[chosen][0] if chosen in sheets else b""
        _check_extent(xml, name)
        cells = _cells(book, chosen, name)
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{name} is not a readable workbook ({cause}). Save it again.") from None
    return Grid(stripped(_mended(cells, xml)))


def sheets_in(file: InMemory) -> list[str]:
    """The visible sheets that hold something. A file that is no sound workbook has none."""
    with suppress(InputError, fastexcel.FastExcelError):
        if file.content.startswith(STARTS):
            sheets = _unpacked_sheets(file.content, file.name)
            book = fastexcel.read_excel(file.content)
            return [each for each in book.sheet_names if _offered(book, sheets, each)]
    return []


def _offered(
    book: fastexcel.ExcelReader, sheets: dict[str, tuple[bytes, bool]], sheet: str
) -> bool:
    if sheet in sheets:
        xml, visible = sheets[sheet]
        return visible and bool(re.search(rb"<(\w+:)?(v|is|f)[ >]", xml))
    loaded = book.load_sheet(sheet, header_row=None, dtypes="string")
    return loaded.visible == "visible" and loaded.width > 0


def _unpacked_sheets(data: bytes, name: str) -> dict[str, tuple[bytes, bool]]:
    """The XML of each sheet of an xlsx file, and whether it is visible. Other formats give none."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        unpacked = sum(member.file_size for member in archive.infolist())
        capacity.check(name, unpacked, capacity.FILE_BYTES, "unpacked bytes")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {e.get("Id"): posixpath.join("/xl", e.get("Target", ""))[1:] for e in links}
        sheets = {}
        for entry in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(
            ".//{*}sheet"
        ):
            link = next((v for k, v in entry.items() if k.endswith("}id")), None)
            visible = entry.get("state", "visible") == "visible"
            sheets[entry.get("name", "")] = archive.read(paths[link]), visible
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        EOFError,
        LookupError,
        RuntimeError,
        ValueError,
    ):
        return {}  # The reader reports a damaged file.
    return sheets


def _choose(
    book: fastexcel.ExcelReader,
    sheets: dict[str, tuple[bytes, bool]],
    name: str,
    wanted: str | None,
) -> str:
    offered = partial(_offered, book, sheets)
    if wanted:
        found = [s for s in book.sheet_names if s.strip().casefold() == wanted.strip().casefold()]
    else:
        found = list(filter(offered, book.sheet_names))
        if not found:
            raise InputError(f"{name} is empty.")
    if len(found) != 1:
        file, choice = name.partition("#")[0], listing(s for s in book.sheet_names if offered(s))
        raise InputError(
            f"{file}: choose a sheet with ⟦sheet⟧, or with #SHEET after its path, from: {choice}."
        )
    return found[0]


def _check_extent(xml: bytes, name: str) -> None:
    """A small sheet can take much memory, as it is held out to its furthest value."""
    filled, last_row, last_column = 0, 0, b""
    for found in _FILLED.finditer(xml):
        filled, last_row = filled + 1, max(last_row, int(found[2]))
        last_column = max(last_column, found[1].rjust(3))
    cells = (_column(last_column.strip()) + 1) * last_row
    place = f"{name}, out to cell {last_column.decode().strip()}{last_row}"
    capacity.check(place, cells, capacity.SHEET_CELLS, "cells")
    if cells > max(FEW_CELLS, SPARSEST * filled):
        raise InputError(f"{place}: a stray value lies far from the table. Delete it.")


def _cells(book: fastexcel.ExcelReader, sheet: str, name: str) -> pl.DataFrame:
    """Every cell from A1 on, as text."""
    text = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
    capacity.check(name, text.width, capacity.COLUMNS, "columns")
    exact = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="float")
    columns = zip(text.selected_columns, text.to_polars(), exact.to_polars(), strict=True)
    # As text, numbers come rounded to nine decimals; restore those that lost digits.
    found = {
        about.absolute_index: number.cast(pl.String).zip_with(
            (shown.cast(pl.Float64, strict=False) != number).fill_null(False), shown
        )
        for about, shown, number in columns
    }
    blank = pl.Series([None] * text.height, dtype=pl.String)
    return pl.DataFrame({str(i): found.get(i, blank) for i in range(max(found, default=0) + 1)})


def _mended(cells: pl.DataFrame, xml: bytes) -> pl.DataFrame:
    """The reader gives blanks for errors, uncomputed formulas and the rest of a merged cell."""
    changes: dict[str, dict[int, str]] = defaultdict(dict)
    for column, row, text in _hidden_values(cells, xml):
        changes[str(column)][row] = text
    rows = max((row + 1 for each in changes.values() for row in each), default=0)
    cells = pl.concat([cells, cells.clear(max(rows - cells.height, 0))])
    width = max(map(int, changes), default=-1) + 1
    cells = cells.with_columns(
        pl.lit(None, pl.String).alias(str(i)) for i in range(cells.width, width)
    )
    return cells.with_columns(
        cells[column].scatter(sorted(each), [each[row] for row in sorted(each)])
        for column, each in changes.items()
    )


def _hidden_values(cells: pl.DataFrame, xml: bytes) -> Iterator[tuple[int, int, str]]:
    for letters, row, error in _ERROR.findall(xml) if b't="e"' in xml else ():
        yield _column(letters), int(row) - 1, error.decode(errors="replace")
    for letters, row in _FORMULA.findall(xml) if b"<f" in xml else ():
        yield _column(letters), int(row) - 1, UNCOMPUTED
    for letters, first, last in _MERGED.findall(xml):
        column, top = _column(letters), int(first) - 1
        if column < cells.width and 0 <= top < cells.height and (text := cells[top, column]):
            yield from ((column, row, text) for row in range(top + 1, min(int(last), cells.height)))


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1
