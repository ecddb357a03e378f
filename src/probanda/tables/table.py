"""A table of text cells whose every value can be traced to its file and row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise
from pathlib import PurePath
from typing import Self

import numpy as np
import polars as pl

from probanda import capacity
from probanda.arrays import Bools, Floats, Ints
from probanda.errors import InputError, listing
from probanda.provenance import InputFile
from probanda.tables import numbers
from probanda.tables.coded import Coded, as_typed
from probanda.tables.header import ROW, key
from probanda.tables.margins import PERHAPS_SUMMARY, SUMMARY

FILE = " file"
MANY_COLUMNS = 100


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame
    files: tuple[InputFile, ...]
    separators: tuple[str, ...]
    transposed: tuple[bool, ...]
    keys: tuple[InputFile, ...] = ()
    notes: tuple[str, ...] = ()
    # The rows that did not meet the user's conditions.
    left_out: Table | None = None
    # For each file, whether the columns that ``with_numbers`` converted had decimal commas.
    had_commas: tuple[bool, ...] = ()

    def __len__(self) -> int:
        return self.frame.height

    @property
    def name(self) -> str:
        return listing(file.name for file in self.files)

    @property
    def inputs(self) -> tuple[InputFile, ...]:
        return self.files + self.keys

    @property
    def file_codes(self) -> Ints:
        return self.frame[FILE].to_numpy()

    def with_file_names(self, column: str) -> Self:
        """With a column that names each row's file, or its sheet."""
        names = [file.name.partition("#")[2] or PurePath(file.name).stem for file in self.files]
        if len(set(names)) < len(names):
            names = [f"{name} ({place})" for place, name in enumerate(names, 1)]
        return replace(
            self, frame=self.frame.with_columns(pl.Series(column, names).gather(self.file_codes))
        )

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key(column): column for column in self.columns}

    @cached_property
    def _by_number(self) -> dict[float | None, str]:
        """A spreadsheet writes the heading 4000.00 as 4000, and R as X4000.00."""
        numbered = {_number(column): column for column in self.columns}
        return {n: c for n, c in numbered.items() if n is not None and len(numbered) > MANY_COLUMNS}

    def with_numbers(self, columns: Sequence[str]) -> Self:
        """With those of the columns that hold only numbers converted as one, if they are many.

        Should they disagree on the decimal mark, each is left to be judged on its own.
        """
        if len(columns) < MANY_COLUMNS:
            return self
        text = self.frame[columns].select(pl.col(str))
        tried = text.select(pl.all().str.replace(",", ".").cast(pl.Float64, strict=False))
        # Only its own column can show whether 1.219, among whole numbers, has grouped digits.
        names = [c.name for c in tried if not (c.has_nulls() or numbers.may_be_grouped(c))]
        if not names:
            return self
        parts, commas = [], []
        for part in self._by_file:
            cells = pl.concat(part.frame[names].get_columns())
            point, comma = (cells.str.contains(mark, literal=True).any() for mark in ".,")
            if point and comma:
                return self
            try:
                parts.append(part._parsed(cells).reshape(len(names), -1))
            except numbers.BadCell:
                return self
            commas.append(comma and part._decimal_commas)
        converted = map(pl.Series, names, np.hstack(parts), strict=True)
        return replace(self, frame=self.frame.with_columns(converted), had_commas=(*commas,))

    @property
    def columns(self) -> list[str]:
        return [column for column in self.frame.columns if column not in (ROW, FILE)]

    def at(self, index: int, column: str | None = None) -> str:
        """Where a row, or one cell of it, stands in the user's file."""
        row, file = self.frame[ROW][int(index)], self.frame[FILE][int(index)]
        along, across = ("column", "row") if self.transposed[file] else ("row", "column")
        return f"{self.files[file].name}, {along} {row}" + f", {across} {column!r}" * bool(column)

    def rows_at(self, chosen: Bools) -> str:
        """Where the chosen rows stand, in the first file that has any."""
        rows = self.frame.select(ROW, FILE).filter(chosen)
        file = rows[FILE][0]
        numbered = rows.filter(pl.col(FILE) == file)[ROW]
        shown = listing(numbered.head(8)) + (", …" if len(numbered) > 8 else "")
        return f"{self.files[file].name}, row{'s' * (len(numbered) > 1)} {shown}"

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that the table has."""
        found = (self._by_key.get(key(n)) or self._by_number.get(_number(n)) for n in names)
        return next(filter(None, found), None)

    def column(self, *names: str, option: str | None = None) -> str:
        """Like ``find``, for a column that must be there."""
        if (found := self.find(*names)) is not None:
            return found
        sentences = [f"{self.name} has no column {names[0]!r}."]
        if nearest := self.nearest(names[0], 0.6):
            sentences.append(f"Did you mean {nearest!r}?")
        side = self.text(self.columns[0]).drop_nulls().head(capacity.COLUMNS)
        if key(names[0]) in map(key, side):
            sentences.append("If the samples are in columns, give ⟦layout=transposed⟧.")
        elif option:
            sentences.append(f"Name the right one with ⟦{option}⟧.")
        raise InputError(" ".join([*sentences, f"Its columns are: {listing(self.columns, 12)}."]))

    def role(self, chosen: str | None, usual: Sequence[str], option: str) -> str:
        """The column that the user chose, or else the one with a usual name."""
        return self.column(*([chosen] if chosen else usual), option=option)

    def optional_role(self, chosen: str | None, usual: Sequence[str], option: str) -> str | None:
        """Like ``role``, but None if the table has no such column and no misspelling of it."""
        if chosen or self.find(*usual) or self.nearest(usual[0], 0.75, as_typo=True):
            return self.role(chosen, usual, option)
        return None

    def nearest(self, name: str, cutoff: float, as_typo: bool = False) -> str | None:
        """A typo keeps the first letter and nearly the length: ``site`` is none for ``item``."""
        by_key, wanted = self._by_key, key(name)
        typos = [k for k in by_key if k[:1] == wanted[:1] and abs(len(k) - len(wanted)) < 2]
        close = get_close_matches(wanted, typos if as_typo else by_key, 1, cutoff)
        return by_key[close[0]] if close else None

    def matching(self, pattern: str, option: str) -> list[str]:
        """The columns that a name, or a pattern such as ``cluster*``, selects."""
        if self.find(pattern) or not set("*?[") & set(pattern):
            return [self.column(pattern, option=option)]
        found = [c for c in self.columns if fnmatchcase(c.casefold(), pattern.casefold())]
        return found or [self.column(pattern, option=option)]

    def text(self, column: str) -> pl.Series:
        """A column as text, null where blank."""
        cells = self.frame.get_column(column)
        if cells.dtype.is_float():
            return cells.cast(pl.String).str.strip_suffix(".0")
        return cells.cast(pl.String)

    def labels(self, column: str) -> Coded:
        """A column as coded text, with "" for a blank."""
        coded = Coded.of(self.text(column).fill_null(""))
        self._refuse_error_cells(coded, column)
        return coded

    def id_text(self, columns: Sequence[str]) -> pl.Series:
        """Ids made of one or more columns."""
        parts = [self.text(column) for column in columns]
        for part in parts:
            self._refuse_blanks(part, "Fill in the id")
        if len(parts) == 1:
            return parts[0].alias("id")
        # Escaping keeps ("a/b", "c") apart from ("a", "b/c").
        escaped = (pl.lit(part).str.replace_all("/", "//") for part in parts)
        return pl.select(id=pl.concat_str(escaped, separator=" / ")).to_series()

    def ids(self, *sides: Sequence[str]) -> list[Coded]:
        """Ids, each made of one or more columns, in one coding that all sides share."""
        texts = [self.id_text(columns) for columns in sides]
        self.refuse_summary_rows([column for columns in sides for column in columns])
        coded = Coded.of(pl.concat(texts))
        if coded.names.str.contains("#", literal=True).any():
            for column in (column for columns in sides for column in columns):
                self.labels(column)
        folded = as_typed(coded.names)
        if len(twins := folded.filter(folded.is_duplicated())):
            first, second = (folded == twins[0]).arg_true()[:2]
            side, row = divmod(int((coded.codes == first).argmax()), len(self))
            raise InputError(
                f"{self.at(row, sides[side][0])}: the ids {coded.names[first]!r} and "
                f"{coded.names[second]!r} differ only in letter case or how they are typed. "
                "Spell them alike if they are one, or rename one if they are two."
            )
        return [Coded(codes, coded.names) for codes in np.split(coded.codes, len(sides))]

    def mostly_numbers(self, column: str) -> bool:
        """Whether a column is meant as numbers, though some of its cells may be bad."""
        cells = self.frame.get_column(column)
        if not cells.count() or cells.dtype.is_numeric():
            return cells.count() > 0
        cells = cells.drop_nulls()
        cells = cells.gather_every(len(cells) // 10_000 + 1)
        numeric = numbers.looks_numeric(cells)
        meant = numeric | cells.str.contains(numbers.NO_NUMBER)
        return numeric.any() and int((~meant).sum()) <= max(len(cells) / 4, min(len(cells) / 2, 3))

    def nearly_numbers(self, column: str) -> Bools | None:
        """The cells that spoil a column which holds measurements, if it does."""
        cells = self.text(column)
        sample = cells.drop_nulls().gather_every(len(cells) // 10_000 + 1)
        decimal = numbers.looks_numeric(sample) & sample.str.contains(r"[.,]\d")
        if 4 * (decimal | sample.str.contains(numbers.WITH_UNIT)).sum() <= len(sample):
            return None
        return (~numbers.looks_numeric(cells) & cells.is_not_null()).to_numpy()

    def numbers(self, column: str, allow_infinite: bool = False) -> Floats:
        """A column in which every cell must be a number, and by default a finite one."""
        cells = self.frame.get_column(column)
        self._refuse_blanks(cells, "Put in a number")
        if allow_infinite:
            text = cells.cast(pl.String)
            infinite = text.str.contains(numbers.INFINITE).to_numpy()
            signed = np.where(text.str.contains("^[-−]").to_numpy(), -np.inf, np.inf)
            signed[~infinite] = self.rows(~infinite).numbers(column)
            return signed
        if cells.dtype.is_numeric():
            ready = (cells if cells.dtype == pl.Float64 else cells.cast(pl.Float64)).to_numpy()
            if np.isfinite(ready).all():
                return ready
        parts = []
        for part in self._by_file:
            text = part.frame.get_column(column).cast(pl.String)
            try:
                parts.append(part._parsed(text))
            except numbers.BadCell as bad:
                place = part.at(bad.index, column)
                raise InputError(f"{place}: {text[bad.index]!r} {bad.problem}.") from None
        return np.concatenate(parts)

    @cached_property
    def _by_file(self) -> list[Self]:
        """Each file has its own decimal mark."""
        edges = np.searchsorted(self.file_codes, range(len(self.files) + 1)).tolist()
        return [
            replace(
                self,
                frame=self.frame[start:stop],
                separators=self.separators[file : file + 1],
                had_commas=self.had_commas[file : file + 1],
            )
            for file, (start, stop) in enumerate(pairwise(edges))
        ]

    def _parsed(self, text: pl.Series) -> Floats:
        """For the table of one file."""
        return numbers.parse(text, lambda: self._decimal_commas, *self.separators).to_numpy()

    def counts(self, column: str) -> Ints:
        values = self.numbers(column)
        grouped = self.text(column).str.contains(r"^\d+\.\d{3}$").to_numpy()
        self.refuse(grouped, column, "may have a thousands separator. Write counts as plain digits")
        self.refuse(
            (values < 0) | (values % 1 != 0) | (values > 1e12),
            column,
            "is not a count. Use a whole number, 0 or more",
        )
        return values.astype(np.int64)

    def refuse(self, bad: Bools, column: str, problem: str) -> None:
        """Raise for the first bad cell, if there is one."""
        if bad.any():
            index = int(bad.argmax())
            raise InputError(f"{self.at(index, column)}: {self.text(column)[index]!r} {problem}.")

    def refuse_summary_rows(self, columns: Sequence[str], anywhere: bool = False) -> None:
        """A spreadsheet's total or mean would count the other rows twice.

        In a table of totals one may stand ``anywhere``, under any of its names.
        """
        for cells in self.frame[list(dict.fromkeys(columns))].select(pl.col(pl.String)):
            names = (
                cells.filter(cells.cast(pl.Float64, strict=False).is_null()).drop_nulls().unique()
            )
            sure = names.filter(names.str.contains(SUMMARY))
            perhaps = names.filter(names.str.contains(PERHAPS_SUMMARY))
            if len(sure) + len(perhaps) == 0 or cells.n_unique() == 1:
                continue
            found = cells.is_in(sure.implode()).fill_null(False).to_numpy()
            doubtful = cells.is_in(perhaps.implode()).fill_null(False).to_numpy()
            # Such a word is a summary among numbers or blanks, or only in the last rows.
            rest = cells.filter(~found & ~doubtful).drop_nulls()
            last = not doubtful[:-5].any() and doubtful.sum() == len(perhaps)
            if anywhere or last or numbers.looks_numeric(rest).all():
                found = found | doubtful
            problem = "looks like a summary of the other rows. Remove the row, or rename it"
            self.refuse(found, cells.name, problem)

    def rows(self, chosen: Bools) -> Self:
        return replace(self, frame=self.frame.filter(chosen), left_out=None)

    @cached_property
    def _decimal_commas(self) -> bool:
        texts = (column for column in self.frame if column.dtype == pl.String)
        return any(self.had_commas) or any(map(numbers.has_decimal_comma, texts))

    def _refuse_error_cells(self, coded: Coded, column: str) -> None:
        if (errors := coded.names.str.contains(numbers.ERROR_CELL)).any():
            problem = "is a spreadsheet's error, or a formula with no saved result. Mend the cell"
            self.refuse(errors.to_numpy()[coded.codes], column, problem)

    def _refuse_blanks(self, cells: pl.Series, mend: str) -> None:
        if cells.has_nulls():
            place = self.at(cells.is_null().arg_true()[0], cells.name)
            raise InputError(f"{place} is blank or NaN. {mend}, or remove the row.")


def _number(heading: str) -> float | None:
    found = re.fullmatch(r"X?(\d+(?:[.,]\d+)?)", heading)
    return float(found[1].replace(",", ".")) if found else None
