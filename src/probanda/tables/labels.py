"""The field's usual labels for ground truth, and the user's own. No other label is guessed at."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from probanda.arrays import Bools, Ints
from probanda.errors import InputError, choose, listing
from probanda.tables.header import key
from probanda.tables.table import Table
from probanda.tables.truths import TRUTH_COLUMNS, TRUTHS, by_key

__all__ = ["TRUTH_COLUMNS", "by_key"]

DECISIONS = (
    "exclusion",
    "probable-exclusion",
    "inconclusive",
    "probable-identification",
    "identification",
    "no-value",
)


def parse_map(mapping: Sequence[str]) -> list[str]:
    """Checked ``LABEL=MEANING`` entries. A label may have one truth and one decision."""
    entries: list[str] = []
    chosen: dict[tuple[str, bool], str] = {}
    for entry in mapping:
        label, equals, spelt = entry.rpartition("=")
        if not equals:
            raise InputError(f"⟦map⟧ {entry!r} must be LABEL=MEANING.")
        meaning = choose("meaning for ⟦map⟧", spelt, [*TRUTHS, *DECISIONS])
        if (other := chosen.setdefault((key(label), meaning in TRUTHS), meaning)) != meaning:
            raise InputError(f"⟦map⟧ gives {label!r} two meanings, {other} and {meaning}.")
        entries.append(f"{label.strip()}={meaning}")
    return entries


def meanings(entries: Sequence[str], kinds: Collection[str]) -> dict[str, str]:
    """The meanings by label, of those entries that belong to one column."""
    parts = (entry.rpartition("=") for entry in parse_map(entries))
    return {label: meaning for label, _, meaning in parts if meaning in kinds}


def known_truths(entries: Sequence[str]) -> dict[str, str]:
    return by_key(TRUTHS) | {key(k): meaning for k, meaning in meanings(entries, TRUTHS).items()}


def truths(table: Table, column: str, entries: Sequence[str]) -> Bools:
    """Whether each row is a same-source comparison."""
    known = known_truths(entries)
    codes, keys = looked_up(table, column, known, TRUTHS)
    return np.array([known[label] == "same" for label in keys])[codes]


def looked_up(
    table: Table, column: str, known: Mapping[str, object], kinds: Iterable[str]
) -> tuple[Ints, list[str]]:
    coded = table.labels(column)
    # Without a cap, a column of ids given by mistake would be looked up one by one.
    labels = coded.names.head(10_000).to_list()
    keys = [key(label) for label in labels]
    unknown = [index for index, label in enumerate(keys) if label not in known]
    if unknown:
        place = table.at(int(np.isin(coded.codes, unknown).argmax()), column)
        if [labels[index] for index in unknown] == [""]:
            raise InputError(f"{place} is blank. Fill it in, or remove the row.")
        raise InputError(
            f"{place}: unknown labels {listing(repr(labels[index]) for index in unknown)}. Say "
            f"what each means, as in ⟦map={labels[unknown[-1]]}=MEANING⟧, where MEANING is one "
            f"of: {', '.join(kinds)}."
        )
    return coded.codes, keys
