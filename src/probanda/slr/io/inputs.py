"""From tables to the data that a system is fitted to."""

from probanda import tables
from probanda.errors import InputError
from probanda.slr.io.features import Features
from probanda.slr.io.layout import Layout, Loaded
from probanda.slr.io.read_comparisons import load_comparisons
from probanda.slr.io.read_measurements import load_measurements
from probanda.tables import labels


def load(data: tables.Data, layout: Layout, features: Features | None = None) -> Loaded:
    """Read measurements or comparisons. ``features`` are those of a file read before."""
    table = layout.read(data)
    compares = layout.score or layout.source_a or layout.source_b or layout.truth
    if layout.source and compares:
        raise InputError(
            "--source is for measurements, and --score, --source-a, --source-b and --truth are "
            "for comparisons. Give only one kind."
        )
    paired = table.find("source_a", "source_b", "item_a", *labels.TRUTH_COLUMNS)
    # Files that each hold one source, and samples in columns, need no column named source.
    sourced = table.nearest("source", 0.75) or len(table.files) > 1 or any(table.transposed)
    if layout.source or (not compares and not paired and sourced):
        if layout.count or layout.diagonal:
            raise InputError("--count and --diagonal are for comparisons, not for measurements.")
        return load_measurements(table, layout, features)
    return load_comparisons(table, layout, features)
