"""The options that both halves share."""

from typing import Any

from probanda.options import kinds
from probanda.options.base import Option, Options
from probanda.options.kinds import Assignments, Tables, Text, Value, whole
lazy from probanda.laboratory import Laboratory
lazy from probanda.verbal import SCALES, VerbalScale, scale_named


class Shape(Options):
    GROUP = "Input"
    sheet: Text = kinds.text(
        "The sheet to read, in a workbook that has several. BOOK.xlsx#SHEET does so for one input."
    )
    layout: Text = kinds.choice(
        "The table's shape, if it has a column for each item or conclusion, is a matrix of scores, "
        "or has its samples in columns.",
        ["wide", "matrix", "transposed"],
    )
    key: Tables = kinds.tables(
        "A table with the truth or other facts, joined on the ids that it shares with the data."
    )


class Rows(Shape):
    GROUP = "Input"
    where: Assignments = kinds.assignments(
        "Keep rows with COL=VALUE or COL!=VALUE. Give several to combine them."
    )


class Seeded(Options):
    GROUP = "Running"
    seed: Value[int] = kinds.value("The seed of every random choice.", 0, whole(0, 2**32 - 1))


class Cores(Options):
    GROUP = "Running"
    jobs: Value[int | None] = kinds.value(
        "How many cores to use; by default all, or one for small data. It never changes a result.",
        None,
        whole(1, 1024),
        recorded=False,
    )


def _laboratory(_name: str, given: Any) -> Laboratory:
    return given if isinstance(given, Laboratory) else Laboratory.read(given)


class Reported(Options):
    GROUP = "Output"
    # In quotes, as a dataclass would load the name at once.
    laboratory: Option[Any, "Laboratory | None"] = Option(  # noqa: UP037
        "A TOML file with the laboratory's letterhead, verbal scale and own wording.",
        None,
        _laboratory,
        placeholder="FILE",
        reads=True,
        recorded=False,
    )


class Scaled(Reported):
    scale: Text = kinds.text(
        "The verbal scale: evett, enfsi, marquis, nordgaard, or your own, as in "
        "`slight>1,strong>=100`. By default the laboratory's, then a model's, and then evett."
    )

    def verbal_scale(self, of_model: VerbalScale | None = None) -> VerbalScale:
        named = self.scale or (self.laboratory and self.laboratory.scale)
        return scale_named(named) if named else of_model or SCALES["evett"]
