"""Reading measured items, and what can be wrong with their rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from probanda.arrays import Floats, scale_of
from probanda.errors import InputError, listing
from probanda.slr.data.features import Features
from probanda.slr.data.loaded import Loaded
from probanda.slr.data.measurements import Measurements
from probanda.slr.data.reduction import WIDE
from probanda.slr.io.features import choose_features
from probanda.slr.io.non_detects import Marked, with_limits
from probanda.slr.io.table_options import TableOptions
from probanda.tables import Coded, Table
from probanda.tables.counts import NONE
from probanda.tables.table import FILE
from probanda.wording import counted, percent

_ITEMS = "item", "fragment", "piece", "specimen"
# Two files' means for one id are of different sources if this many times as far apart as usual.
COLLIDING = 3


def load_measurements(
    table: Table, options: TableOptions, features: Features | None = None
) -> Loaded:
    table, columns = _source_columns(table, options)
    (source,) = table.ids(columns)
    ids = {*columns, options.by_column(table), *map(table.find, [*options.item, *_ITEMS])}
    table = table.with_numbers([column for column in table.columns if column not in ids])
    table.refuse_summary_rows(table.columns)
    item = item_columns(
        table, columns, options.item, [options.by_column(table)], features is not None
    )
    notes = list(table.notes)
    taken = [*columns, *item, options.by_column(table)]
    marked, chosen = Marked.of(table, taken), features is None
    if features is None:
        features, found = choose_features(
            marked.table, options.features, options.log, taken, source.codes
        )
        notes += found
    features = with_limits(features, options.detection_limit)
    condition, conditions = options.conditions(table)
    values, hidden = marked.read(features, table)
    rows = Measurements(values, source.codes, condition, hidden)
    if chosen:
        features, rows = _informative(features, rows, table.name, notes)
    notes += shared_ids(table, source, rows.values, columns)
    items = averaged_items(table, rows, columns, item)
    if item:
        notes.append(
            f"{counted(len(table), 'row')} were averaged into {len(items.values):,} items."
        )
    data = in_order(items, features, table.name, notes)
    return Loaded(
        data=data,
        features=features,
        inputs=table.inputs,
        notes=(*notes, *_twins(data, source)),
        names=source.names,
        source=tuple(column for column in columns if column != "file" or len(columns) == 1),
        item=(*item,),
        conditions=conditions,
    )


def _informative(
    features: Features, rows: Measurements, name: str, notes: list[str]
) -> tuple[Features, Measurements]:
    """Without the features that show nothing of how sources differ."""
    names = np.array(features.names)
    hidden = np.zeros(len(names)) if rows.hidden is None else rows.hidden.mean(0)
    useless = {"mostly non-detects": hidden > 0.5}
    constant = (np.ptp(rows.values, axis=0) == 0) & (hidden <= 0.5)
    # Where every spectrum is flat, a case may still have a peak.
    useless["constant"] = constant & (constant.all() or len(names) <= WIDE)
    kept = ~np.any([*useless.values()], axis=0)
    if not kept.any():
        raise InputError(f"{name}: every feature is constant or undetected. Check ⟦features⟧.")
    for what, columns in useless.items():
        if columns.any():
            notes.append(f"Not used as a feature, being {what}: {listing(names[columns])}.")
    if (shown := kept & (hidden > 0)).any():
        shares = (f"{n} ({percent(h)})" for n, h in zip(names[shown], hidden[shown], strict=True))
        notes.append(f"Features with non-detects: {listing(shares)}.")
    if kept.all():
        return features, rows
    rest = None if rows.hidden is None else rows.hidden[:, kept]
    features = replace(features, names=(*names[kept].tolist(),))
    return features, replace(rows, values=rows.values[:, kept], hidden=rest)


def _source_columns(table: Table, options: TableOptions) -> tuple[Table, list[str]]:
    if not options.source and not table.nearest("source", 0.75):
        if len(table.files) > 1:
            note = "There is no column of sources, so each file was taken as one source."
            table = replace(table.with_file_names("source"), notes=(*table.notes, note))
        elif any(table.transposed):
            return table, table.columns[:1]
    return table, [table.column(name, option="source") for name in options.source or ["source"]]


def item_columns(
    table: Table, source: list[str], named: Sequence[str], used: list[str], tests: bool = False
) -> list[str]:
    """The columns whose rows are readings of one item. Unsaid, they would pass as items.

    Files that only hold ``tests`` may each number their own pieces, as rounds of measuring do.
    """
    if named:
        return [] if NONE in named else [table.column(name, option="item") for name in named]
    for column in filter(None, map(table.find, _ITEMS)):
        if column in (*source, *used) or table.text(column).has_nulls():
            continue
        items = table.id_text([*source, column]).n_unique()
        if (table.id_text(source).n_unique() if source else 1) < items < 0.9 * len(table):
            if column == table.find("item"):
                return [column]
            pieces = pl.DataFrame([table.id_text([*source, column]), table.frame[FILE]])
            if tests and not pieces.is_duplicated().any():
                continue
            raise InputError(
                f"{table.name}: several rows share a value of {column!r}. Give ⟦item={column}⟧ if "
                f"they are readings of one item, and ⟦item={NONE}⟧ if each row is an item."
            )
    return []


def shared_ids(table: Table, source: Coded, values: Floats, columns: list[str]) -> list[str]:
    """Refuse ids that several files use, if they plainly use them for different sources."""
    if len(table.files) < 2:
        return []
    part = source.codes.astype(np.int64) * len(table.files) + table.file_codes
    parts = Measurements.of(values / scale_of(values), part)
    again = np.flatnonzero(np.diff(parts.sources // len(table.files)) == 0)
    if not len(again):
        return []
    gaps = np.linalg.norm(parts.means[again] - parts.means[again + 1], axis=1)
    # Without replicates within a file, only the spread of the sources tells what is far.
    replicated = np.repeat(parts.counts > 1, parts.counts)
    usual = np.sqrt(values.shape[1]) / 4
    if replicated.any():
        usual = 2 * np.median(np.linalg.norm(parts.residuals[replicated], axis=1))
    far = parts.sources[again[gaps > min(COLLIDING * usual, np.sqrt(values.shape[1]))]]
    if len(far) > len(again) / 4:
        raise InputError(
            f"{table.name} share source ids whose measurements differ as other sources' do: "
            f"{listing(source.names.gather(far // len(table.files)))}. Give "
            f"⟦source=file,{','.join(columns)}⟧ to keep the files' sources apart, or put "
            "those that belong together in one file."
        )
    return [f"Source ids in more than one file were taken as one source each: {len(again):,}."]


def averaged_items(
    table: Table, rows: Measurements, source: list[str], item: Sequence[str]
) -> Measurements:
    """The mean of each item's rows, which are still in the table's order."""
    if not item:
        return rows
    (coded,) = table.ids([*source, *item])
    order = np.argsort(coded.codes, kind="stable")
    readings = replace(rows.rows(order), source=coded.codes[order])
    hidden = None if rows.hidden is None else readings.hidden_means
    return replace(rows.rows(order[readings.starts]), values=readings.means, hidden=hidden)


def in_order(items: Measurements, features: Features, name: str, notes: list[str]) -> Measurements:
    """Sorted. Rounding makes some replicates equal, but if every row has copies, those go."""
    data = Measurements.of(
        items.values, items.source, items.condition, features.sorting, items.hidden
    )
    fresh = (np.diff(data.source) != 0) | np.diff(data.values, axis=0).any(1)
    copies = int(np.gcd.reduce(np.diff(np.flatnonzero(np.concatenate([[True], fresh, [True]])))))
    if copies == 1:
        return data
    notes.append(f"{name}: every row stands {copies} times; the copies were left out.")
    return data.rows(slice(None, None, copies))


def _twins(data: Measurements, source: Coded) -> list[str]:
    order = np.lexsort(data.means.T)
    alike = np.flatnonzero(~np.diff(data.means[order], axis=0).any(1))
    twins = []
    for one, other in zip(order[alike[:1000]], order[alike[:1000] + 1], strict=True):
        first, second = (data.values[data.starts[i] :][: data.counts[i]] for i in (one, other))
        if np.array_equal(first, second):
            twins.append(" and ".join(source.names[int(data.sources[i])] for i in (one, other)))
    if not twins:
        return []
    return [f"Sources with identical measurements, which may be one source: {listing(twins)}."]
