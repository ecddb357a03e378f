"""From tables to the data that a system is fitted to, or applied to."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import polars as pl

from probanda import tables
from probanda.arrays import Floats, Ints, is_table, vector
from probanda.errors import InputError, listing
from probanda.result import InputFile
from probanda.slr.compared import Compared
from probanda.slr.comparisons import INDEPENDENT, Pairs
from probanda.slr.features import Features
from probanda.slr.measurements import Measurements
from probanda.slr.scorers import Dataset
from probanda.tables import Coded, Names, Table, labels, names_in
from probanda.wording import counted


@dataclass(frozen=True)
class Layout:
    """What the user says about a table. Each list holds column names or patterns."""

    score: list[str]
    source_a: list[str]
    source_b: list[str]
    truth: str | None
    source: list[str]
    item: list[str]
    features: list[str]
    log: list[str]
    map: list[str]
    where: tables.Conditions
    sheet: str | None
    by: str | None = None
    # Set if the score is another tool's LR, which may be 0 or infinite.
    ratios: Literal["plain", "logged"] | None = None

    @classmethod
    def of(
        cls,
        score: Names = None,
        source_a: Names = None,
        source_b: Names = None,
        truth: str | None = None,
        source: Names = None,
        item: Names = None,
        features: Names = None,
        log: Names = None,
        map: labels.LabelMap = None,
        where: tables.Conditions = None,
        sheet: str | None = None,
    ) -> Self:
        return cls(
            score=names_in(score),
            source_a=names_in(source_a),
            source_b=names_in(source_b),
            truth=truth,
            source=names_in(source),
            item=names_in(item),
            features=names_in(features),
            log=names_in(log),
            map=labels.parse_map(map),
            where=where,
            sheet=sheet,
        )

    @property
    def headings(self) -> list[str]:
        named = self.score + self.source_a + self.source_b + self.source + self.features
        return [*named, self.truth or "truth", "score", "source", "source_a", "source_b"]


@dataclass(frozen=True)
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


def load(data: tables.Data, layout: Layout, features: Features | None = None) -> Loaded:
    """Read measurements or comparisons. ``features`` are those of a file read before."""
    table = tables.read(data, layout.headings, layout.sheet).where(layout.where)
    compares = layout.score or layout.source_a or layout.source_b or layout.truth
    if layout.source and compares:
        raise InputError(
            "--source is for measurements, and --score, --source-a, --source-b and --truth are "
            "for comparisons. Give only one kind."
        )
    paired = table.find("source_a", "source_b", *labels.TRUTH_COLUMNS)
    if layout.source or (not compares and not paired and table.nearest("source", 0.75)):
        return load_measurements(table, layout, features)
    return _comparisons(table, layout, features)


def load_lists(same: tables.Data, different: tables.Data, sheet: str | None) -> Loaded:
    (a, table_a), (b, table_b) = (
        _scores(data, sheet, f"{name}-source scores")
        for data, name in ((same, "same"), (different, "different"))
    )
    read = [table for table in (table_a, table_b) if table]
    rows = Pairs(np.arange(len(a) + len(b)) < len(a))
    return Loaded(
        Compared.of(np.concatenate([a, b])[:, None], rows, [0]),
        Features(("score",)),
        tuple(table.inputs[0] for table in read),
        (*(note for table in read for note in table.notes), INDEPENDENT),
    )


def _scores(data: tables.Data, sheet: str | None, what: str) -> tuple[Floats, Table | None]:
    """Scores from a file or a frame, or else from an array."""
    if is_table(data):
        return tables.read_list(data, sheet)
    return vector(data, what), None


def _comparisons(table: Table, layout: Layout, features: Features | None) -> Loaded:
    truth = table.optional_role(layout.truth, labels.TRUTH_COLUMNS, "--truth")
    sides = []
    if layout.source_a or layout.source_b or table.optional_role(None, ["source_a"], "--source-a"):
        sides = [
            [table.column(name, option=f"--source-{side}") for name in names or [f"source_{side}"]]
            for side, names in (("a", layout.source_a), ("b", layout.source_b))
        ]
        if len(sides[0]) != len(sides[1]) or sides[0] == sides[1]:
            raise InputError("--source-a and --source-b must name equally many, other, columns.")
    elif table.find("source_b"):
        table.column("source_a", option="--source-a")
    elif truth is None:
        raise InputError(
            f"{table.name} has no column that tells the sources. Comparisons need source_a and "
            "source_b, or truth; measurements need source. Name them with --source-a and "
            f"--source-b, --truth or --source. Its columns are: {listing(table.columns, 12)}."
        )
    table = _without_self_comparisons(table, sides)
    stated = labels.truths(table, truth, layout.map) if truth else None
    notes, names = list(table.notes), None
    condition, conditions = _conditions(table, layout.by)
    if sides:
        a, b = table.ids(*sides)
        rows, names = Pairs(a.codes == b.codes, a.codes, b.codes, condition=condition), a.names
        if stated is not None and (clash := stated != rows.same).any():
            raise InputError(
                f"{table.rows_at(clash)}: column {truth!r} contradicts the source ids. Mend the "
                "truth or the ids; a source that takes several columns needs all of them named."
            )
    else:
        assert stated is not None
        rows = Pairs(stated, condition=condition)
        notes.append(INDEPENDENT)
    if layout.ratios:
        column = table.column(layout.score[0])
        lrs = _log_ratios(table, column, layout.ratios == "plain")
        data = Compared.of(lrs[:, None], rows, [0])
        return Loaded(
            data, Features((column,)), table.inputs, tuple(notes), names, (), (), conditions
        )
    if features is None:
        patterns = layout.score + layout.features
        if not patterns and (not sides or table.optional_role(None, ["score"], "--score")):
            patterns = [table.role(None, ["score"], "--score")]
        taken = [*(name for side in sides for name in side), truth or "", _by(table, layout)]
        features, found = Features.choose(table, patterns, layout.log, taken, None)
        notes += found
    data = Compared.of(features.read(table), rows, features.sorting)
    if not (sides and table.find("item_a") and table.find("item_b")):
        notes += _diagonal(data, table.name)
    return Loaded(data, features, table.inputs, tuple(notes), names, conditions=conditions)


def _log_ratios(table: Table, column: str, plain: bool) -> Floats:
    values = table.numbers(column, allow_infinite=True)
    if not plain:
        return values
    table.refuse(values < 0, column, "is no LR, being below 0. For logs, use --log10-lr or --ln-lr")
    with np.errstate(divide="ignore"):
        return np.log10(values)


def _without_self_comparisons(table: Table, sides: list[list[str]]) -> Table:
    """The diagonal of a score matrix compares each item with itself, which no case does."""
    first, second = table.find("item_a"), table.find("item_b")
    if not (sides and first and second) or first in sides[0]:
        return table
    a, b = table.ids([*sides[0], first], [*sides[1], second])
    if not (itself := a.codes == b.codes).any():
        return table
    note = f"{counted(int(itself.sum()), 'row')} left out, for comparing an item with itself."
    return replace(table.rows(~itself), notes=(*table.notes, note))


def _diagonal(data: Compared, name: str) -> list[str]:
    """Without item ids, a diagonal shows as a spike of perfect scores among continuous ones.

    It is refused if every source has a part in the spike, as it would in a matrix.
    """
    scores, rows = data.values[:, 0], data.rows
    for perfect in {0, 1, 100} & {scores.min(), scores.max()}:
        spike = scores == perfect
        rest = scores[rows.same & ~spike][:1000]
        if spike.sum() >= 5 and rows.same[spike].all() and len(set(rest)) > 0.8 * len(rest) > 0:
            message = (
                f"{spike.sum():,} same-source scores are exactly {perfect}. If they compare an "
                "item with itself, they overstate every LR: remove them, or add the columns item_a "
                "and item_b."
            )
            if rows.a is not None and np.isin(data.replicated, rows.a[spike]).all():
                raise InputError(f"{name}: {message}")
            return [message]
    return []


def load_measurements(table: Table, layout: Layout, features: Features | None = None) -> Loaded:
    columns = [table.column(name, option="--source") for name in layout.source or ["source"]]
    item = [table.column(name, option="--item") for name in layout.item]
    (source,) = table.ids(columns)
    table.refuse_summary_rows(table.columns)
    notes = list(table.notes)
    if len(table.inputs) > 1 and (shared := table.in_several_files(source)):
        notes.append(f"Source ids in more than one file were taken as one source each: {shared:,}.")
    chosen = features is None
    if features is None:
        taken = [*columns, *item, _by(table, layout)]
        features, found = Features.choose(table, layout.features, layout.log, taken, source.codes)
        notes += found
    values = features.read(table)
    if chosen and not (varying := np.ptp(values, axis=0) > 0).all():
        if not varying.any():
            raise InputError(f"{table.name}: every feature is constant. Check --features.")
        names = np.array(features.names)
        notes.append(f"Not used as a feature, being constant: {listing(names[~varying])}.")
        features, values = replace(features, names=(*names[varying].tolist(),)), values[:, varying]
    condition, conditions = _conditions(table, layout.by)
    values, rows = averaged_items(table, values, columns, item)
    if item:
        notes.append(f"{counted(len(table), 'row')} were averaged into {len(rows):,} items.")
    condition = None if condition is None else condition[rows]
    data = Measurements.of(values, source.codes[rows], condition, features.sorting)
    data = without_copies(data, table.name, notes)
    notes += _twins(data, source)
    ids = (*columns,), (*item,)
    return Loaded(data, features, table.inputs, tuple(notes), source.names, *ids, conditions)


def averaged_items(
    table: Table, values: Floats, source: list[str], item: list[str]
) -> tuple[Floats, Ints]:
    """Average the rows of each item; return the means and the first row of each."""
    if not item:
        return values, np.arange(len(values))
    (coded,) = table.ids(source + item)
    order = np.argsort(coded.codes, kind="stable")
    items = Measurements(values[order], coded.codes[order])
    return items.means, order[items.starts]


def without_copies(data: Measurements, name: str, notes: list[str]) -> Measurements:
    """Rounding makes some replicates equal, but if every row has copies they are not replicates."""
    fresh = (np.diff(data.source) != 0) | np.diff(data.values, axis=0).any(1)
    copies = int(np.gcd.reduce(np.diff(np.flatnonzero(np.concatenate([[True], fresh, [True]])))))
    if copies == 1:
        return data
    notes.append(f"{name}: every row stands {copies} times; the copies were left out.")
    condition = None if data.condition is None else data.condition[::copies]
    return Measurements(data.values[::copies], data.source[::copies], condition)


def _twins(data: Measurements, source: Coded) -> list[str]:
    order = np.lexsort(data.means.T)
    alike = np.flatnonzero(~np.diff(data.means[order], axis=0).any(1))
    twins = []
    for one, other in zip(order[alike[:1000]], order[alike[:1000] + 1], strict=True):
        rows = (data.values[data.starts[i] :][: data.counts[i]] for i in (one, other))
        if np.array_equal(next(rows), next(rows)):
            twins.append(" and ".join(source.names[int(data.sources[i])] for i in (one, other)))
    if not twins:
        return []
    return [f"Sources with identical measurements, which may be one source: {listing(twins)}."]


def _by(table: Table, layout: Layout) -> str:
    return table.column(layout.by, option="--by") if layout.by else ""


def _conditions(table: Table, by: str | None) -> tuple[Ints | None, tuple[str, ...]]:
    if by is None:
        return None, ()
    names, rows = zip(*table.conditions_in(table.column(by, option="--by")), strict=True)
    return np.argmax(rows, axis=0), names
