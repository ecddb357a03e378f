"""From paths, standard input or data frames to one table."""

import hashlib
import os
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import polars as pl

from probanda import capacity
from probanda.errors import InputError, listing
from probanda.options.common import Shape
from probanda.paths import InMemory, file_and_sheet, is_file, name_of, place_of, read_bytes
from probanda.provenance import InputFile
from probanda.tables import frames, shapes, workbook
from probanda.tables.grid import Grid, text_grid
from probanda.tables.header import ROW, key, under_header
from probanda.tables.keys import Role, joined
from probanda.tables.table import FILE, Table

# One input or several, as ``options.kinds.Tables`` describes.
type Data = Any

_PARQUET = b"PAR1"
_MODEL = b'{"format": "probanda-'


@dataclass(frozen=True)
class Form:
    """Where a table stands in its file, its shape, and the keys that go with it."""

    sheet: str | None = None
    layout: str | None = None
    keys: tuple[Data, ...] = ()
    diagonal: str | None = None

    @classmethod
    def of(cls, shape: Shape, diagonal: str | None = None) -> Self:
        return cls(shape.sheet, shape.layout, shape.key, diagonal)


@dataclass(frozen=True)
class Part:
    """One input's rows. A ``transposed`` one's are the file's columns."""

    frame: pl.DataFrame
    file: InputFile
    separator: str = ""
    notes: tuple[str, ...] = ()
    transposed: bool = False


def read(
    data: Data,
    expected: Collection[str] = (),
    form: Form | None = None,
    roles: Sequence[Role] = (),
    lengthen: Callable[[Table, list[Table]], Table] | None = None,
    every_row: bool = False,
) -> Table:
    """Read one table, or stack several that have the same columns, and join its keys.

    ``expected`` are names that the header may hold; they tell it from a title above it. Keys are
    joined on ``roles``. ``lengthen`` makes a long table of a wide one and its keys. With
    ``every_row``, a frame's blank row is refused.
    """
    form = form or Form()
    if form.layout == "wide" and lengthen is None:
        raise InputError(
            "⟦layout=wide⟧ is for studies. Here the layouts are matrix and transposed."
        )
    table = stacked([_part(each, expected, form, every_row) for each in _listed(data)])
    if "file" in map(key, expected) and not table.find("file"):
        table = table.with_file_names("file")
    headings = [*expected, *(name for role in roles for name in role)]
    keys = [stacked([_part(each, headings, Form(), False)]) for each in form.keys]
    if form.layout == "wide" and lengthen:
        table = lengthen(table, keys)
    for facts in keys:
        table = joined(table, facts, roles)
    return table


def stacked(parts: list[Part]) -> Table:
    if not parts:
        raise InputError("No input was given. Name a file.")
    seen: dict[tuple[str, str], str] = {}
    for file in (part.file for part in parts):
        if file.content in seen:
            raise InputError(
                f"{file.name} has the same content as {seen[file.content]}; give it once."
            )
        seen[file.content] = file.name
    first = {key(column): column for column in parts[0].frame.columns if column != ROW}
    stack = []
    for index, part in enumerate(parts):
        own = {key(column): column for column in part.frame.columns if column != ROW}
        if odd := [(first | own)[name] for name in sorted(first.keys() ^ own.keys())]:
            raise InputError(
                f"{part.file.name} and {parts[0].file.name} must have the same columns, but only "
                f"one has: {listing(odd)}."
            )
        renamed = part.frame.rename({own[name]: first[name] for name in own})
        stack.append(
            renamed[parts[0].frame.columns].with_columns(pl.lit(index, pl.UInt16).alias(FILE))
        )
    table = Table(
        frame=pl.concat(stack, how="vertical_relaxed"),
        files=tuple(part.file for part in parts),
        separators=tuple(part.separator for part in parts),
        transposed=tuple(part.transposed for part in parts),
        notes=tuple(note for part in parts for note in part.notes),
    )
    capacity.check(table.name, len(table), capacity.ROWS, "rows")
    return table


def _part(data: Data, expected: Collection[str], form: Form, every_row: bool) -> Part:
    content, file = opened(data, form.sheet, every_row)
    if isinstance(content, pl.DataFrame):
        if form.layout in (None, "wide"):
            return Part(content, file)
        content = frames.as_grid(content)
    part = Part(pl.DataFrame(), file, content.separator)
    headings = None
    if form.layout == "matrix":
        frame, notes = shapes.from_matrix(content, file.name, bool(form.keys), form.diagonal)
        return replace(part, frame=frame, notes=tuple(notes))
    # Of a case's files, some may be transposed and others not.
    along, down = shapes.headings_seen(content, expected)
    if form.layout is None and down > 2 and not along:
        raise InputError(f"{file.name} has its headings down its side. Give ⟦layout=transposed⟧.")
    if form.layout == "transposed" and (down > along + 1 or not along):
        content, part = shapes.transposed(content, file.name), replace(part, transposed=True)
    elif "item_a" in expected:
        headings = shapes.trial_headings(content, file.name, expected)
    frame, notes = under_header(content, file.name, expected, headings, form.layout == "wide")
    return replace(part, frame=frame, notes=tuple(notes))


def opened(data: Data, sheet: str | None, every_row: bool) -> tuple[Grid | pl.DataFrame, InputFile]:
    """A file's cells, or the numbered rows of a frame or of a Parquet file."""
    if not is_file(data):
        frame = frames.numbered(frames.from_frame(data), "the data frame", every_row)
        digest = hashlib.sha256()
        for part in frame.iter_slices(1 << 18):
            digest.update(part.write_csv().encode())
        return frame, InputFile("the data frame", digest.hexdigest())
    content, file, own_sheet = _fetched(data)
    name = file.name.removesuffix(f"#{own_sheet}")
    if content.startswith(workbook.STARTS):
        return workbook.sheet_grid(content, file.name, own_sheet or sheet), file
    if own_sheet:
        raise InputError(f"{name} is no workbook, so it has no sheet {own_sheet!r}.")
    if content.startswith(_MODEL):
        raise InputError(f"{name} is a Probanda model, not a table of data. Check the order.")
    if content.startswith(_PARQUET):
        return frames.numbered(frames.from_parquet(content, name), name, every_row), file
    return text_grid(content, name), file


def _fetched(data: Data) -> tuple[bytes, InputFile, str | None]:
    """A file's bytes, its record, and the sheet that is named after its path."""
    name, place, sheet = name_of(data), None, data.sheet if isinstance(data, InMemory) else None
    if isinstance(data, str | os.PathLike):
        data, sheet = file_and_sheet(data)
        suffix = "" if sheet is None else f"#{sheet}"
        name, place = data.name + suffix, f"{place_of(data)}{suffix}"
        if str(data) == "-":
            data, name, place = sys.stdin.buffer, "standard input", None
    content = read_bytes(data, capacity.FILE_BYTES)
    return content, InputFile(name, hashlib.sha256(content).hexdigest(), path=place), sheet


def _listed(data: Data) -> list[Data]:
    return list(data) if isinstance(data, list | tuple) else [data]
