"""What each label of a conclusion means, and their order."""

from collections.abc import Sequence

import numpy as np

from probanda.arrays import Ints
from probanda.errors import InputError, listing
from probanda.study.data.scale import ConclusionScale, Level
from probanda.tables import Table, labels
from probanda.tables.header import key

_PLAIN = {
    "exclusion": "exclusion, elimination, Excl, A_EX, source exclusion",
    "inconclusive": "inconclusive, Inc, B_INC",
    "identification": (
        "identification, individualization, individualisation, ID, C_ID, source identification"
    ),
    "no-value": "no-value, NV, not suitable, unsuitable, NA, N/A, ",
}
# Conclusions that keep their own names in tables, in order: two five-level scales, and AFTE's.
_NAMED = {
    "NotWritten": ("exclusion", ""),
    "ProbNot": ("probable-exclusion", ""),
    "Support for different sources": ("probable-exclusion", "support for different source"),
    "Probable exclusion": ("probable-exclusion", "probable elimination"),
    "Inconclusive-C": ("inconclusive", "Inc-C"),
    "Inconclusive-B": ("inconclusive", "Inc-B"),
    "NoConc": ("inconclusive", ""),
    "inconclusive": ("inconclusive", ""),
    "Inconclusive-A": ("inconclusive", "Inc-A"),
    "Probable identification": ("probable-identification", "probable ID"),
    "Support for same source": ("probable-identification", "support for common source"),
    "ProbWritten": ("probable-identification", ""),
    "Written": ("identification", ""),
}


def read_conclusions(
    table: Table, column: str, mapping: Sequence[str], order: Sequence[str]
) -> tuple[Ints, ConclusionScale]:
    """Each row's conclusion as a code into the scale. ``order`` runs from lowest to highest."""
    known = known_conclusions(mapping, order)
    codes, keys = labels.looked_up(table, column, known, labels.DECISIONS)
    found = {known[each] for each in keys}
    names = [*_NAMED, *(level.name for level in known.values())]
    levels = sorted(found, key=lambda level: (_rank(level), names.index(level.name)))
    if order:
        levels = _in_stated_order([known[key(label)] for label in order], levels, column)
    return np.array([levels.index(known[each]) for each in keys])[codes], ConclusionScale(
        tuple(levels)
    )


def known_conclusions(mapping: Sequence[str], order: Sequence[str]) -> dict[str, Level]:
    """Each label that has a meaning, by its key."""
    known = {label: Level(meaning, meaning) for label, meaning in labels.by_key(_PLAIN).items()}
    for name, (meaning, other) in _NAMED.items():
        known |= {key(label): Level(name, meaning) for label in (name, other) if label}
    for label, meaning in labels.meanings(mapping, labels.DECISIONS).items():
        usual = known.get(key(label))
        # To call a known leaning conclusion inconclusive is to say what it already is.
        if usual and usual.name in _NAMED and meaning == "inconclusive" and 0 < _rank(usual) < 4:
            continue
        known[key(label)] = Level(meaning if meaning == "no-value" or not label else label, meaning)
    for place, label in enumerate(order):
        known.setdefault(key(label), Level(label, _by_place(place, len(order))))
    return known


def _rank(level: Level) -> int:
    return labels.DECISIONS.index(level.meaning)


def _by_place(place: int, count: int) -> str:
    """The ends of a scale decide, its middle does not, and the rest lean."""
    middle = (count - 1) / 2
    if place == middle:
        return "inconclusive"
    side = "exclusion" if place < middle else "identification"
    return side if place in (0, count - 1) else f"probable-{side}"


def _in_stated_order(stated: list[Level], found: list[Level], column: str) -> list[Level]:
    unanswered = [level for level in [*stated, *found] if level.meaning == "no-value"][:1]
    stated = [level for level in stated if level.meaning != "no-value"]
    if missing := [level.name for level in found if level not in stated + unanswered]:
        raise InputError(f"⟦levels⟧ leaves out {listing(map(repr, missing))} of column {column!r}.")
    sides = [{"exclusion": 0, "identification": 2}.get(level.meaning, 1) for level in stated]
    if len(set(stated)) < max(len(stated), 2) or sides != sorted(sides):
        raise InputError(
            "⟦levels⟧ must name each conclusion once, from the strongest exclusion to the "
            f"strongest identification. It reads as: {listing(level.meaning for level in stated)}."
        )
    return stated + unanswered
