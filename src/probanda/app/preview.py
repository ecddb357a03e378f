"""A draft's tables as they were read."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from probanda import slr, tables
from probanda.app.draft import Draft
from probanda.errors import InputError
from probanda.paths import InMemory
from probanda.study.io import headings
from probanda.tables import Table
from probanda.tables.header import ROW
from probanda.wording import counted

ROWS, COLUMNS = 5, 60
NO_TABLES = "model", "laboratory", "procedure", "inputs", "same", "different"


@dataclass(frozen=True)
class Preview:
    """``rows`` has the cells of the first few rows, and of any with a problem, by row number."""

    size: str
    columns: list[str]
    rows: dict[int, list[str]]


@lru_cache(maxsize=8)
def _read(file: InMemory, layout: str | None, expected: tuple[str, ...]) -> Table | InputError:
    try:
        form = tables.Form(layout=layout)
        return tables.read(file, expected, form, lengthen=lambda wide, _keys: wide)
    except InputError as error:
        return error


@lru_cache(maxsize=4)
def _method(file: InMemory) -> slr.System | InputError:
    try:
        return slr.load(file)
    except InputError as error:
        return error


def method_of(draft: Draft) -> slr.System | InputError | None:
    return _method(draft.files["model"][0]) if draft.files.get("model") else None


def table_of(draft: Draft, name: str, file: InMemory) -> Table | InputError | None:
    if name in NO_TABLES:
        return None
    expected = [*headings.HEADINGS]
    if not draft.task.job.startswith("study"):
        expected = ["source", "score", "source_a", "source_b", "item_a", "item_b", "truth"]
    if isinstance(method := method_of(draft), slr.System):
        expected += method.features.names
    layout = None if name in ("key", "cases") else draft.texts.get("layout") or None
    return _read(file, layout, tuple(expected))


def preview(table: Table, with_row: int | None) -> Preview:
    chosen = np.arange(len(table)) < ROWS
    chosen[table.frame[ROW].eq_missing(with_row).arg_true().head(1)] = True
    shown = table.rows(chosen)
    columns = table.columns[:COLUMNS]
    cells = zip(*(shown.text(each).fill_null("") for each in columns), strict=True)
    size = f"{counted(len(table), 'row')}, {counted(len(table.columns), 'column')}"
    return Preview(size, columns, dict(zip(shown.frame[ROW], map(list, cells), strict=True)))


def main_tables(draft: Draft) -> list[Table]:
    """The table whose columns the options name, then its keys."""
    main = next((n for n in ("data", "population", "known") if draft.files.get(n)), None)
    files = [(n, file) for n in (main, "key") if main and n for file in draft.files.get(n, ())]
    return [each for pair in files if isinstance(each := table_of(draft, *pair), Table)]
