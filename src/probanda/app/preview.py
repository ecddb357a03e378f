"""A draft's tables as they were read, with guesses at their columns' roles."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from probanda import slr, tables
from probanda.app.draft import Draft
from probanda.errors import InputError
from probanda.paths import InMemory
from probanda.study.io import headings
from probanda.study.io.conclusions import known_conclusions
from probanda.tables import Table, labels
from probanda.tables.header import ROW, key
from probanda.wording import counted

ROWS, COLUMNS, MOST_LABELS, FEWEST_UNITS = 5, 60, 30, 15
NO_TABLES = "model", "laboratory", "procedure", "inputs", "same", "different"
# The names by which the jobs find a column when none is chosen.
USUAL = {
    "examiner": headings.EXAMINER,
    "item": headings.ITEM,
    "decision": headings.DECISION,
    "truth": labels.TRUTH_COLUMNS,
    **{name: (name,) for name in ("source", "score", "source_a", "source_b")},
}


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
def _method(file: InMemory) -> "slr.System | InputError":
    try:
        return slr.load(file)
    except InputError as error:
        return error


def method_of(draft: Draft) -> "slr.System | InputError | None":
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


def found(draft: Draft, role: str) -> str | None:
    """The column that the job takes for a role by its name."""
    usual = USUAL.get(role, ()) if role != "item" or draft.kind == "study" else ()
    return next(filter(None, (table.find(*usual) for table in main_tables(draft))), None)


def _values(draft: Draft, column: str | None) -> list[str]:
    """A column's labels, if they are few."""
    for table in main_tables(draft):
        if column and (own := table.find(column)):
            values = table.text(own).fill_null("").unique().sort()
            return values.to_list() if len(values) <= MOST_LABELS else []
    return []


def _known(draft: Draft, role: str) -> set[str]:
    with suppress(InputError):
        levels = [each.strip() for each in draft.texts.get("levels", "").split(",") if each.strip()]
        typed = draft.texts.get("map", "").strip().splitlines()
        return {
            *(labels.known_truths(typed) if role == "truth" else known_conclusions(typed, levels))
        }
    return set()


def unknown_labels(draft: Draft) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each label that needs a meaning, with its column and the meanings that it may have."""
    for role, meanings in ("truth", ("same", "different")), ("decision", labels.DECISIONS):
        if role in draft.options:
            column, known = draft.texts.get(role) or found(draft, role), _known(draft, role)
            unknown = {key(v): v for v in _values(draft, column) if v and key(v) not in known}
            yield from ((label, column or "", meanings) for label in unknown.values())


def guess_roles(draft: Draft) -> None:
    """Fill in, from what a column holds, the roles that no column's name gives."""
    every = main_tables(draft)
    if not every or draft.texts.get("layout") or draft.files.get("model"):
        return
    table = every[0]

    def chosen(role: str) -> str | None:
        return draft.texts.get(role) or found(draft, role)

    def guess(role: str, columns: list[str]) -> None:
        if role in draft.options and not chosen(role) and columns:
            draft.texts[role] = columns[0]

    sizes = {column: table.frame[column].n_unique() for column in table.columns[:COLUMNS]}
    ids = [c for c in sizes if FEWEST_UNITS <= sizes[c] <= len(table) / 2 and _holds_ids(table, c)]
    if draft.kind != "study":
        if not any(map(chosen, ("score", "source_a", "truth"))):
            guess("source", [c for c in ids if _is_grouped(table, c)][:1])
        return
    for role in "truth", "decision":
        known = _known(draft, role) - {"0", "1"}
        fits = [c for c in sizes if sizes[c] > 1 and {*map(key, _values(draft, c) or "?")} <= known]
        guess(role, sorted(fits, key=lambda column: -sizes[column]))
    if (
        (truth := table.find(chosen("truth") or ""))
        and sizes.get(truth) == 2
        and chosen("examiner")
    ):
        # An item has one truth. Of two such ids, the coarser one is that which shows repeats.
        fits = [c for c in ids if c != truth and table.frame.n_unique([c, truth]) == sizes[c]]
        guess("item", sorted(set(fits) - {chosen("examiner")}, key=lambda c: (sizes[c], c)))


def _holds_ids(table: Table, column: str) -> bool:
    text = table.text(column)
    return not text.has_nulls() and not text.str.contains(r"^-?\d*[.,]\d+$").any()


def _is_grouped(table: Table, column: str) -> bool:
    """Whether equal values mostly stand together, as a source's replicates do."""
    return len(table.frame[column].rle()) <= len(table) * 0.6
