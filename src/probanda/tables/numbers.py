"""Text cells as numbers, with decimal points or decimal commas, and never by a guess."""

from collections.abc import Callable

import numpy as np
import polars as pl

_EXPONENT = r"([eE][-+]?\d+)?"
_GAP = r"[ \u00a0\u202f'’]"


def _written_with(mark: str, group: str) -> str:
    whole = rf"(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d{{0,2}}({_GAP}\d{{3}})+)"
    return rf"^[-+−]?{whole}({mark}\d*)?{_EXPONENT}$"


_POINT = _written_with(r"\.", ",")
_COMMA = _written_with(",", r"\.")
INFINITE = r"(?i)^[-+−]?(inf|infinity|∞)$"
# A number with its unit, or its uncertainty, such as 1.4%, 12 ppm or 2.1 ± 0.3.
WITH_UNIT = (
    r"^[-+−<>~]?(\d+([.,]\d+)? ?([%‰°]$|±|\+/?-|\([\d.,]+\)$)"
    r"|(\d*[.,]\d+ ?|\d+ )([\p{L}/]{2,6}|[gmsl])$)"
)
ERROR_CELL = r"^#([A-Z/0_]{3,}[!?]|N/A|UNCOMPUTED)$"
# What instruments and spreadsheets write in place of a number.
NO_NUMBER = (
    r"(?i)^([-+]?(nan|inf|infinity)|n\.?[/ ]?[ad]\.?|null|none|b?[ld]o?[dql]"
    r"|[<>#].*[a-z\d!?]|-+|\?)$"
)


class BadCell(Exception):
    def __init__(self, cells: pl.Series, problem: str) -> None:
        self.index = int(cells.arg_true()[0])
        self.problem = problem


def looks_numeric(cells: pl.Series) -> pl.Series:
    fits = cells.str.contains(_POINT) | cells.str.contains(_COMMA)
    return (fits & cells.str.contains(r"^[^eE]*\d")).fill_null(False)


def has_decimal_comma(cells: pl.Series) -> bool:
    """Whether any cell is a number only if its comma is a decimal mark."""
    with_comma = cells.filter(cells.str.contains(",", literal=True))
    return (looks_numeric(with_comma) & ~with_comma.str.contains(_POINT)).any()


def may_be_grouped(values: pl.Series) -> bool:
    """Whether whole numbers under 1000 stand among others such as 1.219, and no others do."""
    sizes = abs(values.to_numpy())
    parts = sizes[sizes % 1 != 0] if np.isfinite(sizes).all() else sizes[:0]
    mixed = 0 < len(parts) < len(sizes) and sizes.max() < 1000
    return bool(mixed and parts.min() > 1 and (parts.round(3) == parts).all())


def parse(cells: pl.Series, comma_elsewhere: Callable[[], bool], separator: str) -> pl.Series:
    """Convert a column without blanks. ``comma_elsewhere`` says if its file has decimal commas."""
    plain = cells.cast(pl.Float64, strict=False)
    if not plain.has_nulls() and plain.is_finite().all():
        either = cells.str.contains(r"^[-+]?[1-9]\d{0,2}\.\d{3}$")
        dotted = cells.str.contains(".", literal=True)
        if (
            either.any()
            and (either == dotted).all()
            and (_grouped(plain, dotted, separator) or comma_elsewhere())
        ):
            raise BadCell(either, _ambiguous("point"))
        return plain
    if not (numeric := looks_numeric(cells)).all():
        raise BadCell(~numeric, "is not a number. Put in a value, or remove the row")

    point, comma = cells.str.contains(_POINT), cells.str.contains(_COMMA)
    with_comma = cells.str.contains(",", literal=True)
    if comma.all() and not point.all():
        decimal_comma = True
    elif not with_comma.any() or (point.all() and (with_comma & ~comma).any()):
        decimal_comma = False
    elif not comma.all():
        rarer = with_comma if with_comma.sum() <= (~comma).sum() else ~comma
        raise BadCell(rarer, "has another decimal mark than the rest. Use one mark throughout")
    elif comma_elsewhere() or (separator == ";" and with_comma.all()):
        decimal_comma = True
    else:
        raise BadCell(with_comma, _ambiguous("comma"))
    digits = cells.str.replace_all(_GAP + (r"|\." if decimal_comma else "|,"), "")
    values = digits.str.replace(",", ".").str.replace("−", "-").cast(pl.Float64, strict=False)
    if decimal_comma and (dotted := ~with_comma & cells.str.contains(".", literal=True)).any():
        # A sheet's numbers have decimal points, whatever is typed as text beside them.
        largest = np.max(values.filter(with_comma).abs().to_numpy(), initial=0)
        if not separator or (values.filter(dotted).abs() > 50 * largest).all():
            raise BadCell(dotted, _ambiguous("point"))
    if not (finite := values.is_finite().fill_null(False)).all():
        raise BadCell(~finite, "is not a finite number. Put in a value, or remove the row")
    return values


def _grouped(values: pl.Series, dotted: pl.Series, separator: str) -> bool:
    """Among whole numbers under 1000, 1.339 is how much of the world groups thousands."""
    if not separator or dotted.all() or (values.abs() >= 1000).any():
        return False
    whole, rest = (np.median(values.abs().filter(each)) for each in (~dotted, dotted))
    return bool(separator == ";" or whole > 10 * rest)


def _ambiguous(mark: str) -> str:
    return (
        f"is ambiguous: its {mark} may mark decimals or thousands. Save the file with one "
        "decimal mark and without thousands separators"
    )
