"""What the user says about a table of scores or measurements."""

from typing import Literal

import numpy as np

from probanda import tables
from probanda.arrays import Ints
from probanda.options import kinds
from probanda.options.common import Rows
from probanda.options.kinds import Text
from probanda.options.slr import Comparisons, Measured
from probanda.tables import Form, Table

_USUAL = "score", "source", "source_a", "source_b", "item_a", "item_b"


class TableOptions(Comparisons, Measured, Rows):
    by: Text = kinds.text("The column of conditions to break the results down by.")
    # Set if the score is another tool's LR, which may be 0 or infinite.
    ratios: Literal["plain", "logged"] | None = None

    def read(self, data: tables.Data) -> Table:
        named = self.score + self.source_a + self.source_b + self.source + self.features
        headings = [*named, self.truth or "truth", *_USUAL, *filter(None, [self.by])]
        roles = [["item_a"], ["item_b"], [*self.item, "item"]]
        table = tables.read(data, headings, Form.of(self, self.diagonal), roles)
        return tables.where(table, self.where)

    def by_column(self, table: Table) -> str:
        return table.column(self.by, option="by") if self.by else ""

    def conditions(self, table: Table) -> tuple[Ints | None, tuple[str, ...]]:
        """Each row's value of the ``by`` column as a code, and the values."""
        if self.by is None:
            return None, ()
        names, rows = zip(*tables.groups(table, self.by_column(table)), strict=True)
        return np.argmax(rows, axis=0), names
