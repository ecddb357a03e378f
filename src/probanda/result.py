"""What all results share: their forms of output."""

from pathlib import Path
from typing import Any

lazy import polars as pl

from probanda import output
from probanda.errors import choose
from probanda.messages import Message
from probanda.paths import FORMS, StrPath, form_of
from probanda.plain import plain
from probanda.provenance import Provenance
lazy from probanda import procedure, report


class Result:
    """Base of the frozen results that the public functions return.

    ``print`` shows the command line's summary. Unless ``force`` is given, a file is replaced only
    if it is an earlier output of the same kind.
    """

    notes: tuple[str, ...]
    provenance: Provenance

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", tuple(dict.fromkeys(map(Message, self.notes))))

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data: the object that the command line prints as JSON."""
        return plain(self)

    def tables(self) -> dict[str, pl.DataFrame]:
        """The result's tables by name, the main one first."""
        return report.tables(self)

    def to_csv(self, path: StrPath, table: str | None = None, *, force: bool = False) -> None:
        """Write one of ``tables()``, by default the first, in a form safe for spreadsheets.

        Parameters
        ----------
        path
            The file to write.
        table
            The table's name.
        force
            Replace a file that is not Probanda's own earlier output of this kind.
        """
        text = report.as_csv(self.tables(), table)
        output.write(path, "table", text, self.provenance.hashes, force)

    def write_tables(self, folder: StrPath, *, force: bool = False) -> None:
        """Write all of ``tables()`` into a folder, and remove earlier ones that no longer apply.

        Parameters
        ----------
        folder
            The folder, which is made if need be.
        force
            Replace a file that is not Probanda's own earlier output of this kind.
        """
        made = report.tables(self, with_empty=True)
        texts = {name: report.as_csv(made, name) if made[name].height else None for name in made}
        output.write_tables(folder, texts, self.provenance.hashes, force)

    def render(self, form: str = "html") -> bytes:
        """The report, as the bytes of one self-contained file.

        Parameters
        ----------
        form
            One of: html, pdf, docx.
        """
        return report.as_document(self, choose("form", form, FORMS))

    def report(self, path: StrPath, *, force: bool = False) -> list[Path]:
        """Write the report, and return the paths written.

        It is written as PDF or Word if ``path`` ends in .pdf or .docx, or else as HTML.

        Parameters
        ----------
        path
            The file to write.
        force
            Replace a file that is not Probanda's own earlier output of this kind.
        """
        output.write(path, "report", self.render(form_of(path)), self.provenance.hashes, force)
        return [Path(path)]

    def save_procedure(self, path: StrPath, *, force: bool = False) -> None:
        """Write the job's inputs and options to ``path``, as TOML that ``probanda.run`` repeats.

        Parameters
        ----------
        path
            The file to write. Inputs are named by their paths from its folder.
        force
            Replace a file that is not Probanda's own earlier output of this kind.
        """
        procedure.save(self.provenance, path, force)

    def __str__(self) -> str:
        return report.as_text(self)

    def _repr_html_(self) -> str:
        return report.as_fragment(self)
