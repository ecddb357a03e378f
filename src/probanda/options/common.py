"""The options that both halves share."""

from probanda.options import kinds
from probanda.options.base import Options
from probanda.options.kinds import Assignments, Tables, Text, Value, whole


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
        "How many cores to use; by default, all. It never changes a result.",
        None,
        whole(1, 1024),
        recorded=False,
    )
