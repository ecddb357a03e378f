"""Choosing a table's feature columns, and reading them."""

import re
from collections.abc import Collection, Sequence
from typing import cast

import numpy as np

from probanda import capacity
from probanda.arrays import Bools, Floats, Ints
from probanda.errors import InputError, listing
from probanda.slr.data.features import Features
from probanda.tables import Table

_BOOKKEEPING = re.compile(
    r"^(unnamed.*|\.\.\.\d+|#|n[or]\.?|row|index|idx|item|piece|sample|measurement|fold|split\d*"
    r"|rep|replicate|repeat|run|seq|sequence|order|session|batch|case)([\W_]*(no|nr|num|number))?\.?$"
    r"|(^|[\W_])(id|number|nr|date|day|timestamp)$|^date[\W_]"
)
_NUMBERING = "an id, a date, or a number that follows the rows or the replicates"
_TEXT = "text or empty"
_NO_PLAIN_NUMBER = "is no plain number. Mend the column, or leave it out with ⟦features⟧"
_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?$"
# A pattern that holds over this many rows is no chance.
LONG_RUN = 12
MANY_MISSING = 50


def choose_features(
    table: Table,
    patterns: Sequence[str],
    log: Sequence[str],
    taken: Collection[str],
    design: Ints | Bools,
) -> tuple[Features, list[str]]:
    """The features and notes on them. A column that is named outright is always used.

    Patterns, and the default of every column, pass over text and bookkeeping numbers.
    ``design`` is each item's source, or whether each comparison is of the same source.
    """
    names, passed = _sorted_out(table, patterns or ["*"], taken, design)
    notes = [
        f"Not used as a feature, being {what}: {listing(columns, 20)}."
        for what, columns in passed.items()
        if columns
    ]
    if not names:
        cause = f"{table.name} has no numeric column to use. Name one with ⟦score⟧ or ⟦features⟧."
        raise InputError(" ".join([cause, *notes]))
    most = capacity.FEATURES if design.dtype == bool else capacity.MEASURED_FEATURES
    capacity.check(table.name, len(names), most, "features")
    logged = [c for p in log for c in table.matching(p, "log") if table.find(p) or c in names]
    if stray := [column for column in logged if column not in names]:
        raise InputError(f"⟦log⟧ names {listing(stray)}, which is not among the features.")
    if not patterns:
        notes.insert(0, f"Features: {listing(names, 12)}. Choose others with ⟦features⟧.")
    return Features(tuple(names), tuple(filter(set(logged).__contains__, names))), notes


def read_features(table: Table, features: Features) -> Floats:
    missing = [name for name in features.names if not table.find(name)]
    if len(missing) > MANY_MISSING:
        raise InputError(
            f"{table.name} lacks {len(missing):,} of the {len(features.names):,} features: "
            f"{listing(missing, 3)}. Its columns are: {listing(table.columns, 4)}. Spectra must "
            "all be on one grid, so resample any that are not. If each runs down a column, give "
            "⟦layout=transposed⟧."
        )
    columns = []
    for name in features.names:
        column = table.column(name)
        values = table.numbers(column)
        table.refuse(abs(values) > 1e150, column, "is too large. Rescale it, or use its log")
        if name in features.logged:
            table.refuse(values <= 0, column, "has no logarithm. It must be above 0 for ⟦log⟧")
            values = np.log10(values)
        columns.append(values)
    return columns[0][:, None] if len(columns) == 1 else np.column_stack(columns)


def _sorted_out(
    table: Table, patterns: Sequence[str], taken: Collection[str], design: Ints | Bools
) -> tuple[list[str], dict[str, list[str]]]:
    """The columns to use, and those that are passed over, by what they hold."""
    source = None if design.dtype == bool else cast(Ints, design)
    names: list[str] = []
    suspect: list[str] = []
    seen = set(taken)
    passed: dict[str, list[str]] = {_TEXT: [], _NUMBERING: []}
    for pattern in patterns:
        outright = table.find(pattern)
        if outright in taken:
            raise InputError(f"{outright!r} holds ids or the truth; it cannot be a feature.")
        if outright and outright not in names:
            seen.discard(outright)
        for column in table.matching(pattern, "features"):
            if column in seen:
                continue
            seen.add(column)
            if outright:
                names.append(column)
            elif not table.mostly_numbers(column):
                if (spoilt := table.nearly_numbers(column)) is not None:
                    table.refuse(spoilt, column, _NO_PLAIN_NUMBER)
                passed[_TEXT].append(column)
            elif _is_bookkeeping(table, column, source):
                passed[_NUMBERING].append(column)
            else:
                _refuse_giveaway(table, column, design)
                names.append(column)
                if _follows_the_rows(table.numbers(column), source):
                    suspect.append(column)
    # If every column follows the rows, the file was simply written in order.
    if len(suspect) < len(names):
        names = [name for name in names if name not in suspect]
        passed[_NUMBERING] += suspect
    return names, passed


def _is_bookkeeping(table: Table, column: str, source: Ints | None) -> bool:
    """Row, id and replicate numbers tell sources apart without measuring anything."""
    first = str(table.frame[column][0]).removesuffix(".0")
    if re.match(_DATE, first) and table.text(column).str.contains(_DATE).all():
        return True
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).casefold()
    if _BOOKKEEPING.search(words):
        cells = table.text(column).drop_nulls()
        return not cells.str.contains(r"^[-+]?\d*[.,]\d*[1-9]").any()
    try:
        values = table.numbers(column)
    except InputError as error:
        raise InputError(
            f"{error.message.marked} To leave the column out, use ⟦features⟧."
        ) from None
    if (values % 1).any() or len(values) < 4 or np.ptp(values) == 0:
        return False
    if len(np.unique(values)) == len(values) == np.ptp(values) + 1 or not np.ptp(np.diff(values)):
        return True
    within = np.empty(0) if source is None else _steps_within(values, source)
    return bool(len(within) and (within == 1).all())


def _refuse_giveaway(table: Table, column: str, design: Ints | Bools) -> None:
    """Such a column makes any system look perfect. It may also be real, so the user must say."""
    values = table.numbers(column)
    if len(values) < LONG_RUN or np.ptp(values) == 0:
        return
    if design.dtype == bool:
        sides = values[design], values[~design]
        gives_away = any(
            len(one) >= 3
            and not np.ptp(one)
            and one[0] not in other
            and len(set(other[:1000])) <= 2
            for one, other in (sides, sides[::-1])
        )
        cause = "gives the truth away"
    elif np.diff(values)[np.diff(design) == 0].any():
        return
    else:
        within = _steps_within(values, cast(Ints, design))
        gives_away, cause = (
            len(within) >= LONG_RUN and not within.any(),
            "never varies within a source",
        )
    if gives_away:
        raise InputError(
            f"{table.name}: the column {column!r} {cause}. Name the features with ⟦features⟧, and "
            "include it only if it is measured as it would be in a case."
        )


def _follows_the_rows(values: Floats, source: Ints | None) -> bool:
    """Whether a column rises with the rows, like a time."""
    if len(values) < LONG_RUN:
        return False
    steps = np.diff(values)
    in_order = bool((steps > 0).all() or (steps < 0).all())
    # Comparisons may have been sorted by a real feature.
    return in_order and (source is not None or not (values % 1).any())


def _steps_within(values: Floats, source: Ints) -> Floats:
    order = np.lexsort((values, source))
    return np.diff(values[order])[np.diff(source[order]) == 0]
