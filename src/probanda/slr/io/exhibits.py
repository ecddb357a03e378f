"""A case's known and questioned samples, read and checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from probanda import tables
from probanda.arrays import Bools, Floats, Ints
from probanda.errors import InputError, listing
from probanda.provenance import InputFile, given_as
from probanda.slr.data.features import Features
from probanda.slr.data.measurements import Measurements
from probanda.slr.io.non_detects import Marked
from probanda.slr.io.read_measurements import (
    averaged_items,
    in_order,
    item_columns,
    shared_ids,
)
from probanda.slr.weighing.non_detects import tightened
from probanda.tables import Coded, Form, Table


@dataclass(frozen=True)
class Exhibits:
    """``pooled`` says that the file named no source, so that all its rows were taken as one."""

    role: str
    data: Measurements
    names: pl.Series
    table: Table
    pooled: bool
    notes: tuple[str, ...]

    @classmethod
    def read(
        cls,
        data: tables.Data,
        role: str,
        features: Features,
        source: Sequence[str],
        item: Sequence[str],
        form: Form,
    ) -> Self:
        """A file without a column of sources holds one source."""
        table = tables.read(data, [*features.names, *source], form)
        table = table.with_numbers([*filter(None, map(table.find, features.names))])
        table.refuse_summary_rows(table.columns)
        notes = list(table.notes)
        found = [name for name in source if table.optional_role(None, [name], "source")]
        columns = [table.column(name) for name in (source if found else [])]
        if not columns and (usual := table.find("source")):
            columns = [usual]
        pooled = not columns
        if pooled and len(table.files) > 1:
            table, columns = table.with_file_names("source"), ["source"]
            notes.append(f"Each {role} file was taken as one source, as none has a column of them.")
        nested = item_columns(table, columns, list(item), used=list(features.names))
        values, hidden = Marked.of(table, [*columns, *nested]).read(features, table)
        if columns:
            (coded,) = table.ids(columns)
            notes += shared_ids(table, coded, values, columns)
        else:
            coded = Coded(np.zeros(len(table), np.int32), pl.Series([role]))
            if len(table) > 1:
                notes.append(
                    f"{table.name} has no column {listing(map(repr, source))}, so its "
                    f"{len(table):,} rows were taken as replicates of one {role} source."
                )
        if nested and not item:
            notes.append(f"{table.name}: the rows of each {nested[0]!r} were averaged.")
        rows = Measurements(values, coded.codes, hidden=hidden)
        items = in_order(averaged_items(table, rows, columns, nested), features, table.name, notes)
        return cls(role, tightened(items), coded.names, table, pooled, tuple(notes))

    def only(self, places: Ints) -> Self:
        """The sources at these places, in ascending order, coded afresh."""
        data = self.data.only(places)
        recoded = replace(data, source=np.searchsorted(places, data.source))
        return replace(self, data=recoded, names=self.names.gather(places))

    @property
    def inputs(self) -> tuple[InputFile, ...]:
        return given_as(self.role, self.table.inputs)


def rows_among(rows: Floats, others: Floats) -> Bools:
    """Whether each row is also one of the others."""
    hashes = [pl.DataFrame(each, orient="row").hash_rows() for each in (rows, others)]
    return hashes[0].is_in(hashes[1].implode()).to_numpy()


def notes_on(known: Exhibits, questioned: Exhibits, sheet: str | None) -> list[str]:
    if sheet and known.table.files == questioned.table.files:
        book = known.table.name
        raise InputError(
            f"⟦sheet⟧ would compare one sheet of {book} with itself. Give each side its own, as "
            f"{book}#SHEET."
        )
    return [*known.notes, *questioned.notes]


def copied_rows(known: Exhibits, questioned: Exhibits) -> list[str]:
    notes = []
    if copied := int(rows_among(questioned.data.values, known.data.values).sum()):
        notes.append(
            f"Questioned rows that are identical to a known row: {copied:,}. A measurement "
            "compared with itself overstates the evidence; check that the files are right."
        )
    return notes
