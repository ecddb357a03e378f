"""Columns of text as codes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from probanda.arrays import Bools, Ints
from probanda.tables.header import key


@dataclass(frozen=True)
class Coded:
    """Text values as codes into their sorted names, so that row order changes nothing."""

    codes: Ints
    names: pl.Series

    @classmethod
    def of(cls, text: pl.Series) -> Self:
        names = text.unique().sort()
        # An accented letter can be written as one character or as two.
        if (names != names.str.normalize("NFC")).any():
            return cls.of(text.str.normalize("NFC"))
        return cls(text.cast(pl.Enum(names)).to_physical().cast(pl.Int32).to_numpy(), names)

    def among(self, keys: Collection[str]) -> Bools:
        """Whether each value is one of these, whatever its letter case and spaces."""
        return np.array([key(name) in keys for name in self.names], bool)[self.codes]


def as_typed(text: pl.Series) -> pl.Series:
    """Text without the differences of typing: letter case and width, spaces, a final full stop."""
    folded = text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    return folded.str.replace(r"(.)\.$", "$1")
