"""Reading ready-made comparisons: scores, comparison features or another tool's LRs."""

from dataclasses import replace

import numpy as np
import polars as pl
import scipy

from probanda import capacity, tables
from probanda.arrays import Bools, Floats, Ints, vector
from probanda.errors import InputError, listing
from probanda.paths import is_table
from probanda.provenance import InputFile, given_as
from probanda.slr.data.features import Features
from probanda.slr.data.loaded import Loaded
from probanda.slr.data.pairings import INDEPENDENT, Pairings
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.io.features import choose_features, read_features
from probanda.slr.io.table_options import TableOptions
from probanda.tables import Table, labels
from probanda.tables.counts import count_column
from probanda.tables.header import ROW
from probanda.wording import counted

Sides = list[list[str]]


def load_lists(same: tables.Data, different: tables.Data, options: TableOptions) -> Loaded:
    scores, read = [], []
    inputs: list[InputFile] = []
    for data, name in (same, "same"), (different, "different"):
        if is_table(data):
            values, table = tables.read_list(data, options.sheet)
            read.append(table)
            inputs += given_as(name, table.inputs)
        else:
            values = vector(data, f"{name}-source scores")
        scores.append(values)
    if len(read) == 2 and read[0].inputs == read[1].inputs:
        raise InputError(
            f"{read[0].name} is given as both lists. For two sheets, use BOOK.xlsx#SHEET."
        )
    notes = [note for table in read for note in table.notes]
    rows = Pairings(np.repeat([True, False], [len(each) for each in scores]))
    values = np.concatenate(scores)[:, None]
    rows = replace(rows, origin=np.arange(len(values), dtype=np.int32))
    places = np.concatenate([np.arange(len(each), dtype=np.int32) + 1 for each in scores])
    kept = _off_the_diagonal(values[:, 0], rows, options, "The same-source list", notes)
    return Loaded(
        data=ScoreTable.of(values[kept], rows.select(kept), [0]),
        features=Features(("score",)),
        inputs=tuple(inputs),
        notes=(*notes, INDEPENDENT),
        row_ids=pl.DataFrame({"number_in_list": places}),
    )


def load_comparisons(table: Table, options: TableOptions, features: Features | None) -> Loaded:
    truth = table.optional_role(options.truth, labels.TRUTH_COLUMNS, "truth")
    sides, items = _source_columns(table, options, truth), _item_columns(table, options)
    table = _without_self_comparisons(table, sides, items, truth, options)
    notes = list(table.notes)
    rows, names = _pairs(table, sides, items, truth, options, notes)
    condition, conditions = options.conditions(table)
    rows = replace(rows, condition=condition, origin=np.arange(len(table), dtype=np.int32))
    taken = [
        *(name for side in sides for name in side),
        *items,
        truth or "",
        options.by_column(table),
    ]
    if options.count and (chosen := count_column(table, options.count, taken)):
        taken.append(chosen)
    if options.ratios:
        features = Features((table.column(options.score[0]),))
        values = _log_ratios(table, features.names[0], options.ratios == "plain")[:, None]
    else:
        if features is None:
            patterns = _score_columns(table, options, bool(sides))
            features, found = choose_features(table, patterns, options.log, taken, rows.same)
            notes += found
        values = read_features(table, features)
    # With ids, a row is one comparison of known sources, and a column n counts something else.
    tallied = options.count or names is None
    if tallied and (count := count_column(table, options.count, [*taken, *features.names])):
        each = _repeated_rows(table, count)
        notes.append(f"Each row stands as often as the column {count!r} says.")
        values, rows = values[each], rows.select(each)
    if not (items or options.ratios) and len(values):
        kept = _off_the_diagonal(values[:, 0], rows, options, table.name, notes)
        if not kept.all():
            values, rows = values[kept], rows.select(kept)
    return Loaded(
        data=ScoreTable.of(values, rows, features.sorting),
        features=features,
        inputs=table.inputs,
        notes=tuple(notes),
        names=names,
        conditions=conditions,
        row_ids=_row_ids(table, items),
    )


def _score_columns(table: Table, options: TableOptions, has_sources: bool) -> tuple[str, ...]:
    """The patterns of the columns to use; none means every column."""
    for pattern in options.score:
        table.matching(pattern, "score")
    if options.score or options.features:
        return options.score + options.features
    if not has_sources or table.optional_role(None, ["score"], "score"):
        return (table.role(None, ["score"], "score"),)
    return ()


def _row_ids(table: Table, items: list[str]) -> pl.DataFrame:
    ids = {
        name: table.text(column) for name, column in zip(("item_a", "item_b"), items, strict=False)
    }
    if len(table.files) > 1:
        ids["file"] = table.with_file_names("file").text("file")
    return pl.DataFrame(ids | {"row": table.frame[ROW]})


def _repeated_rows(table: Table, count: str) -> Ints:
    times = table.counts(count)
    capacity.check(table.name, int(times.sum()), capacity.ROWS, "comparisons")
    return np.repeat(np.arange(len(times)), times)


def _source_columns(table: Table, options: TableOptions, truth: str | None) -> Sides:
    if not (options.source_b or table.find("source_b") or truth) and _looks_like_a_matrix(table):
        raise InputError(
            f"{table.name} has no column 'source_b'. If it is a score matrix, give ⟦layout=matrix⟧."
        )
    if options.source_a or options.source_b or table.optional_role(None, ["source_a"], "source_a"):
        sides = [
            [table.column(name, option=f"source_{side}") for name in names or [f"source_{side}"]]
            for side, names in (("a", options.source_a), ("b", options.source_b))
        ]
        if len(sides[0]) != len(sides[1]) or sides[0] == sides[1]:
            raise InputError("⟦source_a⟧ and ⟦source_b⟧ must name equally many, other, columns.")
        return sides
    if table.find("source_b"):
        table.column("source_a", option="source_a")
    if truth is None:
        raise InputError(
            f"{table.name} has no column that tells the sources. Comparisons need source_a and "
            "source_b, or truth; measurements need source. Name them with ⟦source_a⟧ and "
            "⟦source_b⟧, ⟦truth⟧ or ⟦source⟧, or join them with ⟦key⟧. If the samples are in "
            f"columns, give ⟦layout=transposed⟧. Its columns are: {listing(table.columns, 12)}."
        )
    return []


def _looks_like_a_matrix(table: Table) -> bool:
    first, *rest = table.columns
    side = set(table.text(first).head(capacity.COLUMNS))
    return len(rest) > 1 and 2 * sum(heading in side for heading in rest) >= len(rest)


def _item_columns(table: Table, options: TableOptions) -> list[str]:
    if options.item and len(options.item) != 2:
        raise InputError("For comparisons, ⟦item⟧ names the two columns of item ids.")
    found = [table.column(name, option="item") for name in options.item]
    found = found or [column for name in ("item_a", "item_b") if (column := table.find(name))]
    return found if len(found) == 2 else []


def _without_self_comparisons(
    table: Table, sides: Sides, items: list[str], truth: str | None, options: TableOptions
) -> Table:
    """The diagonal of a score matrix compares each item with itself, which no case does."""
    if not items or (sides and items[0] in sides[0]):
        return table
    a, b = table.ids(*([*side, item] for side, item in zip(sides or [[], []], items, strict=True)))
    itself = a.codes == b.codes
    # If no other rows are of the same source, the two sides number their items apart.
    if not itself.any() or (
        not sides and truth and not (labels.truths(table, truth, options.map) & ~itself).any()
    ):
        return table
    note = f"{counted(int(itself.sum()), 'row')} left out, for comparing an item with itself."
    return replace(table.rows(~itself), notes=(*table.notes, note))


def _pairs(
    table: Table,
    sides: Sides,
    items: list[str],
    truth: str | None,
    options: TableOptions,
    notes: list[str],
) -> tuple[Pairings, pl.Series | None]:
    """Who is compared in each row, and the names of the sources."""
    stated = labels.truths(table, truth, options.map) if truth else None
    if sides:
        a, b = table.ids(*sides)
        first, second, names = a.codes, b.codes, a.names
        mend = "Mend the truth or the ids; a source that takes several columns needs all named."
    elif items and stated is not None:
        a, b = table.ids(*([item] for item in items))
        source = _connected(a.codes[stated], b.codes[stated], len(a.names))
        first, second = source[a.codes], source[b.codes]
        names = a.names.gather(np.unique(source, return_index=True)[1])
        mend = "Other rows link these two items as one source. Mend the truth."
        notes.append(
            f"Items linked by same-source rows were taken as one source: {len(names):,} in all."
        )
    else:
        assert stated is not None
        notes.append(INDEPENDENT)
        return Pairings(stated), None
    if stated is not None and (clash := stated != (first == second)).any():
        raise InputError(
            f"{table.rows_at(clash)}: column {truth!r} contradicts the source ids. {mend}"
        )
    return Pairings(first == second, first, second), names


def _connected(a: Ints, b: Ints, items: int) -> Ints:
    links = scipy.sparse.coo_array((np.ones(len(a), bool), (a, b)), shape=(items, items))
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1]


def _log_ratios(table: Table, column: str, plain: bool) -> Floats:
    values = table.numbers(column, allow_infinite=True)
    if not plain:
        return values
    table.refuse(values < 0, column, "is no LR, being below 0. For logs, use ⟦log10_lr⟧ or ⟦ln_lr⟧")
    with np.errstate(divide="ignore"):
        return np.log10(values)


def _off_the_diagonal(
    scores: Floats, rows: Pairings, options: TableOptions, name: str, notes: list[str]
) -> Bools:
    """Without item ids, a diagonal shows as a spike of perfect scores among continuous ones."""
    choice = options.diagonal
    for end in () if choice == "keep" else (scores.min(), scores.max()):
        perfect = next((p for p in (0, 1, 100) if abs(end - p) < 1e-6), None)
        if perfect is None:
            continue
        spike = abs(scores - perfect) < 1e-6
        rest = np.sort(scores[rows.same & ~spike])
        rest = rest[:: len(rest) // 1000 + 1]
        if (
            spike.sum() < 5
            or not rows.same[spike].all()
            or not len(set(rest)) > 0.8 * len(rest) > 0
        ):
            continue
        found = f"{spike.sum():,} same-source scores are exactly {perfect}"
        if choice == "drop":
            notes.append(f"{found}, and were left out.")
            return ~spike
        raise InputError(
            f"{name}: {found}. If they compare an item with itself, they overstate every LR. Give "
            "⟦diagonal=drop⟧ if they do, and ⟦diagonal=keep⟧ if they do not."
        )
    return np.ones(len(scores), bool)
