"""Rows that belong to a table's margins: units, footnotes and summaries."""

import polars as pl

from probanda.tables.numbers import NO_NUMBER, looks_numeric

MOST_FOOTNOTES, SAMPLE = 20, 50
_END = r"\.?:?( ?\(.*\))?$"
# Words that name a summary wherever they stand, and those that may also be a name or a grade.
SUMMARY = (
    r"(?i)(^(grand |sub)?totaa?l[es]?|(^|[ _-])(mean|avg|st(d|andard)?\.? ?dev(iation)?|%?rsd"
    r"|mittelwert))" + _END
)
PERHAPS_SUMMARY = (
    r"(?i)^(summ?[ea]?|somme|gesamt|average|median|mode|s\.?d|std|se|cv|min|max|lo[dq]|overall"
    r"|all( \w+)?|pooled|combined|consensus|majority|best( \w+)?)" + _END
)


def is_units_row(body: pl.DataFrame) -> bool:
    """Whether the first row has words over every column of numbers, and nothing else."""
    units = 0
    for column in body.head(SAMPLE) if body.height > 1 else ():
        top, below = column.head(1), column.slice(1).drop_nulls()
        if top.has_nulls() or top.str.contains(r"(?i)^[(\[]?(units?|-)[)\]]?:?$").all():
            continue
        numeric = len(below) > 0 and 2 * looks_numeric(below).sum() > len(below)
        if (
            not numeric
            or top.str.contains(r"^[-+−<>.]?\d($|[^/])").all()
            or top.str.contains(NO_NUMBER).all()
        ):
            return False
        units += 1
    return units > 0


def footnotes(body: pl.DataFrame, rows: pl.Series) -> int:
    """How many of the last rows are a remark in the first column, and no row of data.

    A remark stands apart from the table, starts with a mark, or has several words.
    """
    used = [
        column for column in body if column.head(SAMPLE).null_count() < min(SAMPLE, len(column))
    ]
    if len(used) < 2:
        return 0
    tail = pl.DataFrame(used).tail(min(MOST_FOOTNOTES, body.height - 1)).rows()
    count = 0
    for taken, (first, *rest) in enumerate(reversed(tail), 1):
        if first is None or any(rest):
            break
        apart = rows[-taken] - rows[-taken - 1] > 1 and " " in first
        if apart or first[0] in "*†‡" or len(first.split()) > 2 or first.endswith(":"):
            count = taken
        elif count < taken - 1 or " " not in first:
            break
    return count
