"""Columns that describe the items, or the examiners."""

import numpy as np

from probanda import capacity, tables
from probanda.arrays import Ints
from probanda.errors import InputError
from probanda.study.data.covariate import Covariate
from probanda.study.data.study import Responses
from probanda.tables import Table


def read_covariate(table: Table, responses: Responses | None, name: str) -> Covariate:
    """Numbers with more than two values are taken as a scale, and all else as levels."""
    if responses is None:
        raise InputError(
            f"⟦covariate⟧ needs a row for each response, with its item; {table.name} has none."
        )
    column, first = table.column(name, option="covariate"), responses.turn == 0
    table = table.rows(first)
    values: np.ndarray
    if table.mostly_numbers(column) and table.text(column).drop_nulls().n_unique() > 2:
        values, levels = table.numbers(column), ()
    else:
        table.labels(column)
        levels, rows = zip(*tables.groups(table, column), strict=True)
        capacity.check(f"The covariate {column!r}", len(levels), capacity.LEVELS, "levels")
        values = np.argmax(rows, axis=0)
    if not np.ptp(values):
        raise InputError(f"The covariate {column!r} has only one value. Leave it out.")
    odd = []
    for of_items, units in (True, responses.item[first]), (False, responses.examiner[first]):
        own = _by_unit(units, values)
        odd.append(own[units] != values)
        if not odd[-1].any():
            return Covariate(column, of_items, own, levels)
    raise InputError(
        f"The covariate {column!r} must have one value for each item, or one for each examiner. It "
        f"differs within both, as in {table.at(min(odd, key=np.sum).argmax())}. Mend it, or "
        "compare its values with ⟦by⟧."
    )


def _by_unit(units: Ints, values: np.ndarray) -> np.ndarray:
    """Each unit's first value. Every unit has a first response."""
    return values[np.unique(units, return_index=True)[1]]
