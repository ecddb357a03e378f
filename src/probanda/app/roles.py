"""Which column has which role, and which labels need a meaning."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from probanda.app.draft import Draft
from probanda.app.preview import COLUMNS, main_tables
from probanda.errors import InputError
from probanda.study.io import headings
from probanda.study.io.conclusions import known_conclusions
from probanda.tables import Table, labels
from probanda.tables.header import key

MOST_LABELS, FEWEST_UNITS = 30, 15
# The names by which the jobs find a column when none is chosen.
USUAL = {
    "examiner": headings.EXAMINER,
    "item": headings.ITEM,
    "decision": headings.DECISION,
    "truth": labels.TRUTH_COLUMNS,
    **{name: (name,) for name in ("source", "score", "source_a", "source_b")},
}

# Each role, with the columns that could have it, likeliest first.
_Guesses = Iterator[tuple[str, list[str]]]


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
    for role, column in draft.guessed.items():
        if draft.texts.get(role) == column:
            del draft.texts[role]
    draft.guessed, every = {}, main_tables(draft)
    if not every or draft.texts.get("layout") or draft.files.get("model"):
        return
    table = every[0]
    sizes = {column: table.frame[column].n_unique() for column in table.columns[:COLUMNS]}
    ids = [c for c in sizes if FEWEST_UNITS <= sizes[c] <= len(table) / 2 and _holds_ids(table, c)]
    guesses = _of_a_study if draft.kind == "study" else _of_a_method
    for role, columns in guesses(draft, table, sizes, ids):
        if role in draft.options and not _chosen(draft, role) and columns:
            draft.texts[role] = draft.guessed[role] = columns[0]


def _chosen(draft: Draft, role: str) -> str | None:
    return draft.texts.get(role) or found(draft, role)


def _of_a_method(draft: Draft, table: Table, sizes: dict[str, int], ids: list[str]) -> _Guesses:
    if any(_chosen(draft, role) for role in ("source", "source_a", "truth")):
        return
    if pair := next((each for each in combinations(ids, 2) if _are_compared(table, *each)), None):
        scores = [c for c in sizes if c not in pair and table.mostly_numbers(c)]
        yield from (("source_a", [pair[0]]), ("source_b", [pair[1]]))
        yield "score", scores * (len(scores) == 1)
    elif not _chosen(draft, "score"):
        yield "source", [c for c in ids if _is_grouped(table, c)]


def _of_a_study(draft: Draft, table: Table, sizes: dict[str, int], ids: list[str]) -> _Guesses:
    for role in "truth", "decision":
        known = _known(draft, role) - {"0", "1"}
        fits = [c for c in sizes if sizes[c] > 1 and {*map(key, _values(draft, c) or "?")} <= known]
        # Many such columns make a wide table, and none of them is the one.
        yield role, sorted(fits, key=lambda column: -sizes[column]) * (len(fits) < 3)
    if (
        (truth := table.find(_chosen(draft, "truth") or ""))
        and sizes.get(truth) == 2
        and _chosen(draft, "examiner")
    ):
        # An item has one truth. Of two such ids, the coarser one is that which shows repeats.
        fits = [c for c in ids if c != truth and table.frame.n_unique([c, truth]) == sizes[c]]
        yield "item", sorted(set(fits) - {_chosen(draft, "examiner")}, key=lambda c: (sizes[c], c))


def _holds_ids(table: Table, column: str) -> bool:
    text = table.text(column)
    return not text.has_nulls() and not text.str.contains(r"^-?\d*[.,]\d+$").any()


def _are_compared(table: Table, first: str, second: str) -> bool:
    """Whether two columns name the same sources, and mostly not in the same row."""
    a, b = table.text(first), table.text(second)
    return bool(a.is_in(b.implode()).sum() > len(a) / 2 and (a == b).sum() < 0.9 * len(a))


def _is_grouped(table: Table, column: str) -> bool:
    """Whether equal values mostly stand together, as a source's replicates do."""
    return len(table.frame[column].rle()) <= len(table) * 0.6
