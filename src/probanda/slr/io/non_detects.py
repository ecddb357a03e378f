"""Reading values that lay below a limit of detection, such as ``<0.5`` and ``n.d.``"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from probanda.arrays import Bools, Floats
from probanda.errors import InputError, unknown
from probanda.options.kinds import finite
from probanda.slr.data.features import Features
from probanda.slr.io.features import read_features
from probanda.tables import Table
from probanda.tables.header import key

_BELOW = r"^(<=?|≤|＜)\s*"
_WITH_LIMIT = _BELOW + r"[-+−]?[\d.,]"
_WORDS = r"l\.?o\.?[dq]\.?|m?dl|loq|rl"
_WITHOUT_LIMIT = (
    rf"(?i)^((<=?|≤|below)\s*({_WORDS})|n\.?\s?d\.?|b\.?[dq]\.?l\.?|b(lod|loq|ld)|not detected)$"
)


@dataclass(frozen=True)
class Marked:
    """A table in which every non-detect has become a number, and where each of them stands.

    A cell in ``worded`` gave no limit, and holds a stand-in.
    """

    table: Table
    hidden: dict[str, Bools]
    worded: dict[str, Bools]

    @classmethod
    def of(cls, table: Table, ids: Collection[str]) -> Self:
        frame, hidden, worded = table.frame, {}, {}
        for cells in frame.select(c for c in table.columns if c not in ids).select(pl.col(str)):
            marks = cells.str.contains(f"{_WITH_LIMIT}|{_WITHOUT_LIMIT}").fill_null(False)
            if not marks.any():
                continue
            words = cells.str.contains(_WITHOUT_LIMIT).fill_null(False)
            bare = cells.str.replace(_BELOW, "")
            stand_in = next(iter(bare.filter(~words).drop_nulls()), "1")
            frame = frame.with_columns(bare.set(words, stand_in))
            hidden[cells.name], worded[cells.name] = marks.to_numpy(), words.to_numpy()
        return cls(replace(table, frame=frame), hidden, worded)

    def read(self, features: Features, original: Table) -> tuple[Floats, Floats | None]:
        """The values, with each non-detect at its limit; and 1 where there is one, if any is."""
        values = read_features(self.table, features)
        if not self.hidden:
            return values, None
        columns = {place: self.table.column(name) for place, name in enumerate(features.names)}
        if not (marked := {p: c for p, c in columns.items() if c in self.hidden}):
            return values, None
        values, hidden = values.copy(), np.zeros(values.shape)
        limits = dict(features.detection_limits)
        for place, column in marked.items():
            name, words = features.names[place], self.worded[column]
            hidden[:, place] = self.hidden[column]
            if name not in limits:
                mend = f"Write it as in <0.5, or state it with ⟦detection_limit={name}=0.5⟧"
                original.refuse(words, column, f"is a non-detect that gives no limit. {mend}")
            elif name in features.logged:
                values[words, place] = np.log10(limits[name])
            else:
                values[words, place] = limits[name]
        return values, hidden


def with_limits(features: Features, stated: Sequence[str]) -> Features:
    """``stated`` holds FEATURE=LIMIT, or a bare limit for every feature that has no other."""
    by_key = {key(name): name for name in features.names}
    limits = dict(features.detection_limits)
    for entry in sorted(stated, key=lambda entry: "=" in entry):
        name, _, limit = entry.rpartition("=")
        if name and key(name) not in by_key:
            raise unknown("feature in ⟦detection_limit⟧:", name, features.names)
        names = [by_key[key(name)]] if name else features.names
        limits |= dict.fromkeys(names, finite("detection_limit", limit))
    for name in features.logged:
        if limits.get(name, 1) <= 0:
            raise InputError(f"⟦detection_limit⟧ must be above 0 for {name}, whose log is taken.")
    return replace(features, detection_limits=tuple(limits.items()))
