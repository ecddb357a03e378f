"""The options that commands share, and the steps around every command's work."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from probanda import output, parallel
from probanda.errors import InputError

if TYPE_CHECKING:
    from probanda.result import Result

Files = list[Path]
# Labels may start with a minus sign.
Texts = Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group=Group("Input", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class Rows:
    where: Texts = None
    """Keep rows with COL=VALUE or COL!=VALUE. Repeat it to combine conditions."""
    sheet: str | None = None
    """The sheet to read, in a workbook that has several. BOOK.xlsx#SHEET does so for one input."""
    layout: str | None = None
    """wide (a column for each item or conclusion), matrix (of scores) or transposed."""
    key: Files | None = None
    """A table with the truth or other facts, joined on the ids that it shares with the data."""


@Parameter(name="*", group=Group("Running", sort_key=8))
@dataclass(frozen=True, kw_only=True)
class Cores:
    jobs: int | None = None
    """How many cores to use; by default, all. It never changes a result."""
    scheduler: str | None = None
    """The address of a Dask scheduler to send the work to."""


@Parameter(name="*", group=Group("Output", sort_key=7))
@dataclass(frozen=True, kw_only=True)
class Output:
    json: bool = False
    """Print one JSON object in place of the summary."""
    report: Path | None = None
    """Write a self-contained HTML report."""
    csv: Path | None = None
    """Write the main table as CSV."""
    tables: Path | None = None
    """Write every table as CSV, into this folder."""
    force: bool = False
    """Replace files that are not Probanda's own earlier output of the same kind."""

    @contextmanager
    def working(self, cores: Cores, *inputs: Any, model: Path | None = None) -> Iterator[None]:
        """Check the output paths first, then work with progress and on the chosen cores."""
        paths = [path for each in inputs for path in (each if isinstance(each, list) else [each])]
        outputs: list[tuple[Path | None, output.Kind]] = [
            (model, "model"),
            (self.report, "report"),
            (self.csv, "table"),
        ]
        output.check_outputs(outputs, paths, self.force)
        for path, kind in (self.report, "HTML"), (self.csv, "CSV"):
            if path and path.suffix.lower() in (".pdf", ".docx", ".xlsx", ".xls"):
                raise InputError(f"{path} would hold {kind}; end its name with .{kind.lower()}.")
        if self.tables:
            output.check_folder(self.tables)
        with ExitStack() as stack:
            if cores.scheduler is not None:
                stack.enter_context(parallel.cluster(cores.scheduler))
            if sys.stderr.isatty():
                stack.callback(parallel.watcher.reset, parallel.watcher.set(_progress))
            yield

    def show(self, result: "Result", **statement: str | None) -> None:
        if self.tables:
            result.write_tables(self.tables, force=self.force)
        if self.report:
            result.report(self.report, force=self.force, **statement)
        if self.csv:
            result.to_csv(self.csv, force=self.force)
        if self.json:
            say(json.dumps(result.to_dict(), allow_nan=False))
            return
        say(str(result))
        if written := [str(path) for path in (self.report, self.csv, self.tables) if path]:
            say(f"\nWrote {', '.join(written)}")


def say(text: str) -> None:
    """Print. A reader that has had enough, such as `head`, changes no exit status."""
    try:
        print(text, flush=True)
    except OSError as error:
        # What is still buffered must not fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the output: {error.strerror}.") from None


def _progress(results: Iterator[Any], total: int, label: str) -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import track

    yield from track(results, label, total, console=Console(stderr=True), transient=True)
