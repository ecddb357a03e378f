"""The data that a system is fitted to or tested on, with what is known of where they came from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from probanda.provenance import InputFile
from probanda.slr.data.features import Features
from probanda.slr.data.measurements import Measurements
from probanda.slr.data.score_table import ScoreTable

if TYPE_CHECKING:
    import polars as pl

type Dataset = Measurements | ScoreTable


@dataclass(frozen=True, kw_only=True)
class Loaded:
    """``source`` and ``item`` are the id columns of measurements; ``names`` those of the sources.

    ``conditions`` names the values of the ``by`` column. ``row_ids`` tells the rows of a table of
    comparisons apart.
    """

    data: Dataset
    features: Features
    inputs: tuple[InputFile, ...]
    notes: tuple[str, ...]
    names: pl.Series | None = None
    source: tuple[str, ...] = ()
    item: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    row_ids: pl.DataFrame | None = None
