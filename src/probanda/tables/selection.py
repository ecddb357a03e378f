"""Choosing and grouping a table's rows by the values in a column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from probanda import capacity
from probanda.arrays import Bools
from probanda.errors import InputError, listing
from probanda.tables.coded import Coded, as_typed
from probanda.tables.table import Table
from probanda.wording import counted

BLANK = "(blank)"


def where(table: Table, wanted: Sequence[str]) -> Table:
    """Keep the rows that meet each ``COL=VALUE`` or ``COL!=VALUE``.

    Several values for one column with ``=`` are alternatives.
    """
    if not wanted:
        return table
    tests: dict[tuple[str, bool], Bools] = {}
    for condition in wanted:
        name, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"⟦where⟧ {condition!r} must be COL=VALUE or COL!=VALUE.")
        column = table.column(name.removesuffix("!").strip(), option="where")
        group = column, name.endswith("!")
        tests[group] = _equal(table, column, value) | tests.get(group, False)
    keep = np.all([met != negated for (_, negated), met in tests.items()], axis=0)
    if not keep.any():
        raise InputError(f"{table.name}: no row has {' and '.join(wanted)}.")
    note = (
        f"{table.name}: {counted(int((~keep).sum()), 'row')} of {len(table):,} left out by "
        f"the condition {' and '.join(wanted)}."
    )
    rest = None if keep.all() else table.rows(~keep)
    notes = (*table.notes, note)
    return replace(table.rows(keep), notes=notes, left_out=rest)


def groups(table: Table, column: str) -> list[tuple[str, Bools]]:
    """Each value of a column, however it is typed, with the rows that have it. Blanks come last."""
    text = table.text(column).fill_null(BLANK)
    coded = Coded.of(as_typed(text))
    place = f"{table.name}, column {column!r}"
    capacity.check(place, len(coded.names), capacity.CONDITIONS, "values to break down by")
    rows = [coded.codes == code for code in range(len(coded.names))]
    found = [(text[int(chosen.argmax())], chosen) for chosen in rows]
    return sorted(found, key=lambda each: each[0] == BLANK)


def _equal(table: Table, column: str, value: str) -> Bools:
    coded = table.labels(column)
    equal = (as_typed(coded.names) == as_typed(pl.Series([value.strip()]))[0]).to_numpy()
    if not equal.any():
        raise InputError(
            f"{table.name}: no row has {value!r} in column {column!r}. Mend ⟦where⟧; the values "
            f"are: {listing(map(repr, coded.names))}."
        )
    return equal[coded.codes]
