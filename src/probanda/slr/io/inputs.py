"""From tables to the data that a system is fitted to."""

from dataclasses import replace

from probanda import tables
from probanda.errors import InputError
from probanda.options.slr import Training
from probanda.provenance import given_as
from probanda.slr.data.features import Features
from probanda.slr.data.loaded import Loaded
from probanda.slr.io.read_comparisons import load_comparisons, load_lists
from probanda.slr.io.read_measurements import load_measurements
from probanda.slr.io.table_options import TableOptions
from probanda.tables import labels

_OF_TABLES = {*TableOptions.described(), "lr", "log10_lr", "ln_lr"} - {"sheet", "diagonal"}


def load_training(chosen: Training, options: TableOptions) -> Loaded:
    """A job's table, or its two bare lists."""
    lists = [each for each in (chosen.same, chosen.different) if each is not None]
    if chosen.data and not lists:
        return load(chosen.data, "data", options)
    if chosen.data or len(lists) < 2:
        raise InputError("Give either one table, or both ⟦same⟧ and ⟦different⟧.")
    for name in chosen.stated:
        if name in _OF_TABLES:
            raise InputError(f"⟦{name}⟧ does not apply to two bare lists.")
    return load_lists(chosen.same, chosen.different, options)


def load(
    data: tables.Data, option: str, options: TableOptions, features: Features | None = None
) -> Loaded:
    """Read the measurements or comparisons of one ``option``.

    ``features`` are those of a file read before.
    """
    loaded = _either_kind(options.read(data), options, features)
    return replace(loaded, inputs=given_as(option, loaded.inputs))


def _either_kind(table: tables.Table, options: TableOptions, features: Features | None) -> Loaded:
    compares = options.score or options.source_a or options.source_b or options.truth
    if options.source and compares:
        raise InputError(
            "⟦source⟧ is for measurements, and ⟦score⟧, ⟦source_a⟧, ⟦source_b⟧ and ⟦truth⟧ are "
            "for comparisons. Give only one kind."
        )
    paired = table.find("source_a", "source_b", "item_a", *labels.TRUTH_COLUMNS)
    # Files that each hold one source, and samples in columns, need no column named source.
    sourced = table.nearest("source", 0.75) or len(table.files) > 1 or any(table.transposed)
    if options.source or (not compares and not paired and sourced):
        if options.count or options.diagonal:
            raise InputError("⟦count⟧ and ⟦diagonal⟧ are for comparisons, not for measurements.")
        return load_measurements(table, options, features)
    if options.detection_limit:
        raise InputError("⟦detection_limit⟧ is for measurements, not for comparisons.")
    return load_comparisons(table, options, features)
