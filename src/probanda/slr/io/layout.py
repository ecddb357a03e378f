"""What the user says about a table of scores or measurements, and what is read from it."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
import polars as pl

from probanda import tables
from probanda.arrays import Ints
from probanda.result import InputFile, given
from probanda.slr.io.features import Features
from probanda.slr.scorers import Dataset
from probanda.tables import Form, Table, labels, names_in

_NAMING = "score", "source_a", "source_b", "source", "item", "features", "log"


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Each list holds column names or patterns."""

    score: list[str] = field(default_factory=list)
    source_a: list[str] = field(default_factory=list)
    source_b: list[str] = field(default_factory=list)
    truth: str | None = None
    count: str | None = None
    diagonal: str | None = None
    source: list[str] = field(default_factory=list)
    item: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    log: list[str] = field(default_factory=list)
    map: list[str] = field(default_factory=list)
    where: tables.Conditions = None
    sheet: str | None = None
    layout: str | None = None
    key: tables.Data = None
    by: str | None = None
    # Set if the score is another tool's LR, which may be 0 or infinite.
    ratios: Literal["plain", "logged"] | None = None

    @classmethod
    def of(cls, **options: Any) -> Self:
        """From options as the public functions take them."""
        lists: dict[str, Any] = {name: names_in(options.get(name)) for name in _NAMING}
        lists["map"] = labels.parse_map(options.get("map"))
        return cls(**options | lists)

    @property
    def form(self) -> Form:
        return Form(self.sheet, self.layout, self.key, self.diagonal)

    @property
    def options(self) -> dict[str, Any]:
        """Those that were set, for the provenance. A key is among its inputs."""
        return given(**vars(self) | {"key": None, "ratios": None})

    def read(self, data: tables.Data) -> Table:
        named = self.score + self.source_a + self.source_b + self.source + self.features
        usual = ["score", "source", "source_a", "source_b", "item_a", "item_b"]
        headings = [*named, self.truth or "truth", *usual, *filter(None, [self.by])]
        roles = [["item_a"], ["item_b"], [*self.item, "item"]]
        return tables.where(tables.read(data, headings, self.form, roles), self.where)

    def by_column(self, table: Table) -> str:
        return table.column(self.by, option="--by") if self.by else ""

    def conditions(self, table: Table) -> tuple[Ints | None, tuple[str, ...]]:
        """Each row's value of the ``by`` column as a code, and the values."""
        if self.by is None:
            return None, ()
        names, rows = zip(*tables.groups(table, self.by_column(table)), strict=True)
        return np.argmax(rows, axis=0), names


@dataclass(frozen=True, kw_only=True)
class Loaded:
    """``source`` and ``item`` are the id columns of measurements; ``names`` those of the sources.

    ``conditions`` names the values of the ``by`` column.
    """

    data: Dataset
    features: Features
    inputs: tuple[InputFile, ...]
    notes: tuple[str, ...]
    names: pl.Series | None = None
    source: tuple[str, ...] = ()
    item: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
