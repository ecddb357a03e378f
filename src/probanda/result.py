"""What all results share: their forms of output, and a record of how they were made."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from probanda import output
from probanda.version import __version__

if TYPE_CHECKING:
    import polars as pl

# Field metadata for bulky data that figures need and JSON does not.
NOT_IN_JSON = {"json": False}


def plain(value: Any) -> Any:
    """Turn results into dicts, lists, text and finite numbers; NaN and infinity become None."""
    if is_dataclass(value):
        shown = (f.name for f in fields(value) if f.metadata.get("json", True))
        return {name: plain(getattr(value, name)) for name in shown}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


@dataclass(frozen=True)
class InputFile:
    name: str
    sha256: str

    @property
    def content(self) -> tuple[str, str]:
        """What tells this input from another: its bytes, and the sheet named after a #."""
        return self.sha256, self.name.partition("#")[2].casefold()


@dataclass(frozen=True)
class Provenance:
    """What is needed to reproduce a result."""

    inputs: tuple[InputFile, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    version: str = __version__

    @property
    def hashes(self) -> list[str]:
        return [file.sha256 for file in self.inputs]


def given(**options: Any) -> dict[str, Any]:
    """The options that were set, as plain data."""
    return {k: v for k, v in plain(options).items() if v is not None and v not in ([], {})}


class Result:
    """Base of the frozen results that the public functions return.

    ``print`` shows the command line's summary. The presentation code is loaded on first use.
    Unless ``force`` is given, a file is replaced only if it is an earlier output of the same kind.
    """

    notes: tuple[str, ...]
    provenance: Provenance

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data: the object that ``--json`` prints."""
        return plain(self)

    def tables(self) -> "dict[str, pl.DataFrame]":
        """The result's tables by name, the main one first."""
        from probanda.report.render import frames

        return frames.of(self)

    def to_csv(
        self, path: output.StrPath, table: str | None = None, *, force: bool = False
    ) -> None:
        """Write one of ``tables()``, by default the first, in a form safe for spreadsheets."""
        from probanda.report.render import frames

        output.write(path, "table", frames.csv(self.tables(), table), self.provenance.hashes, force)

    def write_tables(self, folder: output.StrPath, *, force: bool = False) -> None:
        """Write all of ``tables()`` into a folder, and remove earlier ones that no longer apply."""
        from probanda.report.render import frames

        made = frames.of(self, with_empty=True)
        texts = {name: frames.csv(made, name) if made[name].height else None for name in made}
        output.write_tables(folder, texts, self.provenance.hashes, force)

    def report(self, path: output.StrPath, *, force: bool = False) -> None:
        """Write one self-contained HTML page."""
        from probanda.report import view_of
        from probanda.report.render import html

        page = html.page(view_of(self).page(self), self)
        output.write(path, "report", page, self.provenance.hashes, force)

    def __str__(self) -> str:
        from probanda.report import summary
        from probanda.report.render import text

        return text.render(summary(self))

    def _repr_html_(self) -> str:
        from probanda.report import summary
        from probanda.report.render import html

        return html.fragment(summary(self))
