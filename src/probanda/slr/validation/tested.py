"""The tested comparisons by name, so that an assessor can recompute a validation."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from probanda.arrays import Ints
from probanda.slr.data.loaded import Loaded
from probanda.slr.validation.held_out import HeldOut

LISTED = 5


@dataclass(frozen=True)
class Misled:
    """A comparison whose LR pointed the wrong way."""

    truth: str
    name: str
    log10_lr: float


@dataclass(frozen=True)
class Tested:
    held: HeldOut
    names: pl.Series | None
    row_ids: pl.DataFrame | None

    @classmethod
    def of(cls, held: HeldOut, loaded: Loaded) -> Tested:
        return cls(held, loaded.names, loaded.row_ids)

    def table(self) -> pl.DataFrame:
        """Within each truth, a mean with these weights counts every pair of sources once."""
        pairs = self.held.pairs
        return self._ids(slice(None)).with_columns(
            truth=pl.Series(["different", "same"]).gather(pairs.same.astype(np.uint8)),
            score=self.held.score,
            log10_lr=self.held.log10_lr[:, 0],
            weight=np.ones(len(pairs)) if pairs.weights is None else pairs.weights,
        )

    def most_misleading(self) -> tuple[Misled, ...]:
        """The worst of each truth, with no name twice."""
        found = []
        log10_lr, same = self.held.log10_lr[:, 0], self.held.pairs.same
        for truth, rows, sign in ("different", ~same, 1), ("same", same, -1):
            wrong = np.flatnonzero(rows & (sign * log10_lr > 0))
            order = np.lexsort((-sign * self.held.uncapped[wrong], -sign * log10_lr[wrong]))
            wrong = wrong[order[: 100 * LISTED]]
            worst: dict[str, float] = {}
            for ids, value in zip(self._ids(wrong).rows(named=True), log10_lr[wrong], strict=True):
                worst.setdefault(_name(ids), float(value))
            found += [Misled(truth, *each) for each in list(worst.items())[:LISTED]]
        return tuple(found)

    def _ids(self, rows: Ints | slice) -> pl.DataFrame:
        pairs, columns = self.held.pairs, {}
        if self.names is not None:
            a, b = pairs.units
            columns = {
                "source_a": self.names.gather(a[rows]),
                "source_b": self.names.gather(b[rows]),
            }
        if self.row_ids is not None and pairs.origin is not None:
            columns |= self.row_ids[pairs.origin[rows]].to_dict()
        return pl.DataFrame(columns)


def _name(ids: dict[str, object]) -> str:
    for kind in "item", "source":
        if f"{kind}_a" in ids:
            return " v ".join(sorted({str(ids[f"{kind}_a"]), str(ids[f"{kind}_b"])}))
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in ids.items())
