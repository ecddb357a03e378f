"""The steps round every job: check the outputs, do the work, write and print the result."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from probanda import output, parallel
from probanda.cli.terminal import progress, say
from probanda.errors import InputError, listing
from probanda.jobs import Job, Replay
from probanda.messages import Spelling
from probanda.options import kinds
from probanda.options.base import Options
from probanda.options.kinds import Text, Value, listed
from probanda.paths import form_of
lazy from probanda import procedure, report
lazy from probanda.provenance import Provenance
lazy from probanda.result import Result

# What ``out`` is, for the jobs that have one.
MAKES: dict[str, output.Kind] = {
    "slr fit": "model",
    "slr validate": "model",
    "study simulate": "data",
}


class Scheduler(Options):
    GROUP = "Running"
    scheduler: Text = kinds.text("The address of a Dask scheduler to send the work to.")


class Output(Scheduler):
    GROUP = "Output"
    out: Value[Path | None] = kinds.path("Write the model, or the simulated study, to this file.")
    json: Value[bool] = kinds.flag("Print one JSON object in place of the summary.")
    report: Value[Path | None] = kinds.path("Write a report, as .html, .pdf or .docx.")
    csv: Value[Path | None] = kinds.path("Write the main table as CSV.")
    tables: Value[Path | None] = kinds.path("Write every table as CSV, into this folder.")
    save_procedure: Value[Path | None] = kinds.path(
        "Write the inputs and options to a TOML file, which `probanda run` repeats."
    )
    force: Value[bool] = kinds.flag(
        "Replace files that are not Probanda's own earlier output of the same kind."
    )


def outputs_of(job: Job) -> list[str]:
    if MAKES.get(job.name) == "data":
        return ["out", "save_procedure", "force"]
    return [name for name in Output.described() if name != "out" or job.name in MAKES]


def perform(replay: Replay, out: Output, spelt: Spelling, procedure: Path | None = None) -> int:
    """Return the exit status. Errors and notes name options as ``spelt``."""
    try:
        return _perform(replay, out, spelt, procedure)
    except InputError as error:
        raise InputError(error.message.spelt(spelt)) from None


def _perform(replay: Replay, out: Output, spelt: Spelling, procedure: Path | None) -> int:
    job, values = replay.job, dict(replay.values)
    if out.report and "diagnostics" in job.options:
        values["diagnostics"] = True
    parts = job.checked(values)
    _check(job, values, out, procedure)
    with progress(), parallel.cluster(out.scheduler) if out.scheduler else nullcontext():
        result = Replay(job, values, replay.changes).run()
    if MAKES.get(job.name) == "data":
        _write_data(result, parts, out)
        return 0
    _print(result, out, spelt, _write(result, out))
    judged = values.get("require") or job.name == "slr check"
    return 1 if judged and not result.passed else 0


def _check(job: Job, values: dict[str, Any], out: Output, procedure: Path | None) -> None:
    """Refuse before the work what would otherwise fail after it."""
    if unused := [name for name in out.stated if name not in outputs_of(job)]:
        raise InputError(f"⟦{unused[0]}⟧ does not apply to {job.name}.")
    if out.out is None and MAKES.get(job.name) == "data":
        raise InputError("⟦out⟧ must be given.")
    if out.out and any(values.get(name) for name in ("lr", "log10_lr", "ln_lr")):
        raise InputError("Another tool's LRs give no model to save; leave out ⟦out⟧.")
    inputs = [
        each
        for name, value in values.items()
        for each in listed(value)
        if job.options[name].reads and isinstance(each, str)
    ]
    if out.save_procedure and "-" in inputs:
        raise InputError(
            "A procedure cannot repeat standard input. Save it as a file, and give that."
        )
    files: list[tuple[Path | None, output.Kind]] = [
        (out.out, MAKES.get(job.name, "model")),
        (out.report, "report"),
        (out.csv, "table"),
        (out.save_procedure, "procedure"),
    ]
    output.check_outputs(files, [*inputs, procedure], out.force)
    if out.report:
        form_of(out.report)
    if out.csv and out.csv.suffix.lower() in (".pdf", ".docx", ".xlsx", ".xls"):
        raise InputError(f"{out.csv} would hold CSV; end its name with .csv.")
    if out.tables:
        output.check_folder(out.tables)


def _write(result: Any, out: Output) -> list[Path]:
    """Return the paths written. Several cases have a report each."""
    written: list[Path] = []
    if out.out:
        if (model := getattr(result, "system", result)) is None:
            raise InputError("This validation gives no model to save; leave out ⟦out⟧.")
        model.save(out.out, force=out.force)
        written.append(out.out)
    writers = [
        (out.tables, result.write_tables),
        (out.report, result.report),
        (out.csv, result.to_csv),
        (out.save_procedure, result.save_procedure),
    ]
    for path, write in writers:
        if path:
            written += write(path, force=out.force) or [path]
    return written


def _print(result: Result, out: Output, spelt: Spelling, written: list[Path]) -> None:
    if out.json:
        say(json.dumps(result.to_dict(), allow_nan=False))
        return
    say(report.as_text(result, spelt))
    if written:
        say(f"\nWrote {listing(written)}")


def _write_data(responses: Any, parts: list[Options], out: Output) -> None:
    assert out.out is not None
    output.write(out.out, "data", responses.write_csv(), force=out.force)
    if out.save_procedure:
        procedure.save(Provenance.of(*parts), out.save_procedure, out.force)
    say(f"Wrote {responses.height:,} simulated responses to {out.out}")
