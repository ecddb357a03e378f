"""A case's known and questioned samples: reading them, checking them and comparing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from probanda import capacity, tables
from probanda.arrays import Bools, Floats
from probanda.errors import InputError, check_count, listing
from probanda.slr.data.measurements import Measurements
from probanda.slr.io.features import Features
from probanda.slr.io.read_measurements import (
    averaged_items,
    item_columns,
    shared_ids,
    without_copies,
)
from probanda.slr.weighing.matching import Matcher
from probanda.slr.weighing.weighed import Weighed
from probanda.tables import Coded, Form, Table
from probanda.wording import counted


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
        table.refuse_summary_rows(table.columns)
        notes = list(table.notes)
        found = [name for name in source if table.optional_role(None, [name], "--source")]
        columns = [table.column(name) for name in (source if found else [])]
        if not columns and (usual := table.find("source")):
            columns = [usual]
        pooled = not columns
        if pooled and len(table.files) > 1:
            table, columns = table.with_file_names("source"), ["source"]
            notes.append(f"Each {role} file was taken as one source, as none has a column of them.")
        values = features.read(table)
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
        nested = item_columns(table, columns, list(item), used=list(features.names))
        if nested and not item:
            notes.append(f"{table.name}: the rows of each {nested[0]!r} were averaged.")
        values, rows = averaged_items(table, values, columns, nested)
        items = Measurements.of(values, coded.codes[rows], sort_by=features.sorting)
        items = without_copies(items, table.name, notes)
        return cls(role, items, coded.names, table, pooled, tuple(notes))


def rows_among(rows: Floats, others: Floats) -> Bools:
    """Whether each row is also one of the others."""
    hashes = [pl.DataFrame(each, orient="row").hash_rows() for each in (rows, others)]
    return hashes[0].is_in(hashes[1].implode()).to_numpy()


def notes_on(known: Exhibits, questioned: Exhibits, sheet: str | None) -> list[str]:
    if sheet and known.table.files == questioned.table.files:
        book = known.table.name
        raise InputError(
            f"--sheet would compare one sheet of {book} with itself. Give each side its own, as "
            f"{book}#SHEET."
        )
    notes = [*known.notes, *questioned.notes]
    if copied := int(rows_among(questioned.data.values, known.data.values).sum()):
        notes.append(
            f"Questioned rows that are identical to a known row: {copied:,}. A measurement "
            "compared with itself overstates the evidence; check that the files are right."
        )
    return notes


def compare(
    matcher: Matcher, known: Exhibits, questioned: Exhibits, top: int | None, jobs: int | None
) -> tuple[Weighed, list[str]]:
    """Every known source against every questioned one, with what the user should know."""
    notes: list[str] = []
    pairs = len(known.names) * len(questioned.names)
    if top is None:
        where = "Every known against every questioned source, without --top"
        capacity.check(where, pairs, capacity.ROWS, "results")
    else:
        check_count("--top", top, 1, capacity.ROWS)
    notes += [note for side in (known, questioned) for note in _discord(matcher, side)]
    a, b = (np.unique(side.data.counts).tolist() for side in (known, questioned))
    if past := [f"{k} v {q}" for k in a for q in b if matcher.sizes_for(k, q) != (k, q)]:
        notes.append(
            f"Replicate counts of {listing(past)} are past those calibrated, so those LRs are "
            "conservative: no stronger than subsets of a calibrated size give."
        )
    cases = matcher.compare(known.data, questioned.data, top, jobs)
    return replace(
        cases,
        known=known.names.gather(np.asarray(cases.known)).to_numpy(),
        questioned=questioned.names.gather(np.asarray(cases.questioned)).to_numpy(),
        compared=pairs,
    ), notes


def _discord(matcher: Matcher, samples: Exhibits) -> Iterator[str]:
    mixed, wild = matcher.discordant(samples.data)
    if not len(mixed):
        return
    if samples.pooled:
        raise InputError(
            f"{samples.table.name} names no source, and its rows differ as much as different "
            "sources do. Name the column of source ids with --source, or add one."
        )
    if wild and len(samples.names) == 1:
        raise InputError(
            f"{samples.table.name}: the rows of {samples.names[0]!r} differ far more than one "
            "source's items do, so their mean stands for none of them. Mend the values, or give "
            "each item its own id."
        )
    yield (
        f"The replicates of {counted(len(mixed), f'{samples.role} source')} differ as much as "
        f"different sources do: {listing(samples.names.gather(mixed))}. If they are of several "
        "sources, give each its own id, as their mean stands for none of them."
    )
