"""The column that says how many times each row stands, which must never be overlooked."""

from collections.abc import Collection

import numpy as np

from probanda.errors import InputError
from probanda.tables.table import Table

# The value of an option that says that no column has its role.
NONE = "none"
_NAMES = "counts", "n", "freq", "frequency", "number", "num", "total", "tally", "cases", "weight"


def count_column(
    table: Table, chosen: str | None, used: Collection[str | None], any_name: bool = False
) -> str | None:
    """The chosen column, or one named ``count``. Another that looks like counts is refused.

    With ``any_name``, as where no two rows are alike, every column of whole numbers looks so.
    """
    if chosen:
        return None if chosen == NONE else table.column(chosen, option="count")
    if (usual := table.find("count")) and usual not in used:
        return usual
    for column in table.columns if any_name else filter(None, map(table.find, _NAMES)):
        if column in used or not table.text(column).fill_null("").str.contains(r"^\d{1,12}$").all():
            continue
        values = table.numbers(column)
        if (values != 1).any() and not (len(values) > 2 and (np.diff(values) == 1).all()):
            raise InputError(
                f"{table.name}: the column {column!r} may count how often each row stands. Give "
                f"⟦count={column}⟧ if it does, and ⟦count={NONE}⟧ if it does not."
            )
    return None
