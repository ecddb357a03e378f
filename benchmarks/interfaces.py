"""Jobs from input to PDF, through the library, the command line and the page, at two sizes."""

import contextlib
import io
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import inputs
from benchmarks.measure import command, seconds
from probanda import slr, study
from probanda.app.pages import Pages
from probanda.app.tasks import TASKS
from probanda.jobs import JOBS

HEADER = "Job", "Usual size", "Library", "Command", "Page", "Library at 10×", "Command", "Page"
DESIGN = {"assigned_same": "20", "assigned_different": "30"}
CASE = {"model": "model.json", "known": "known.csv", "questioned": "traces.csv"}
# Each job's usual size, its task on the page, and its options.
WORK = {
    "A study with the crossed model and a covariate": (
        "60 examiners × 50 items",
        "study",
        {"data": "study.csv", "covariate": "lab", "by": "lab", **DESIGN},
    ),
    "The ordered model": (
        "60 examiners × 50 items",
        "study",
        {"data": "study.csv", "models": "ordered"},
    ),
    "Pooling studies": ("10 studies", "study", {"data": "totals.csv"}),
    "Validating with non-detects": ("200 sources × 3", "method", {"data": "hidden.xlsx"}),
    "Validating spectra": ("60 sources × 3 × 2,000 points", "method", {"data": "spectra.csv"}),
    "Checking a method": ("100 sources × 3", "check", {"model": "model.json", "data": "new.csv"}),
    "A statement for each case": ("3 cases", "case", {**CASE, "cases": "cases.csv"}),
}


def write_inputs(folder, scale):
    responses = study.simulate(
        examiners=60 * scale, items_same=20, items_different=30, unanswered=0.25, seed=3
    )
    lab = pl.col("examiner").str.slice(-1).cast(int) % 2
    responses.with_columns(lab=pl.format("L{}", lab)).write_csv(folder / "study.csv")
    errors = np.random.default_rng(3).negative_binomial(2, 0.2, 10 * scale)
    totals = [
        (f"S{number}", "different", *each)
        for number, count in enumerate(errors)
        for each in (("identification", count), ("exclusion", 900), ("inconclusive", 100))
    ]
    columns = "study", "truth", "decision", "count"
    pl.DataFrame(totals, columns, orient="row").write_csv(folder / "totals.csv")
    hidden = pl.when(pl.col("x0") < -1).then(pl.lit("<1")).otherwise((pl.col("x0") + 2).round(4))
    measured = inputs.measurements(200 * scale, 3, seed=3)
    measured.with_columns(x0=hidden).write_excel(folder / "hidden.xlsx")
    inputs.spectra(60, 3, 2000 * scale, seed=3).write_csv(folder / "spectra.csv")
    slr.validate(inputs.measurements(300, 3, seed=4)).system.save(folder / "model.json")
    inputs.measurements(100 * scale, 3, seed=5).write_csv(folder / "new.csv")
    cases = inputs.measurements(3 * scale, 2, seed=6)
    cases.gather_every(2).write_csv(folder / "known.csv")
    cases.gather_every(2, 1).write_csv(folder / "traces.csv")
    ids = range(3 * scale)
    pl.DataFrame({"case": ids, "known": ids, "questioned": ids}).write_csv(folder / "cases.csv")


def library(job, options):
    start = time.perf_counter()
    result = job.run(options)
    for each in (getattr(result, "cases", None) or {"": result}).values():
        each.render("pdf")
    return time.perf_counter() - start


def terminal(job, options):
    words = [
        value if job.options[name].argument else f"{job.options[name].flags[0]} {value}"
        for name, value in options.items()
    ]
    return command(f"{job.name} {' '.join(words)} --report report.pdf --force", ".")[0]


def page(task, options):
    """From sending the form, which took a person some seconds to fill in, to holding the PDF."""
    browser = Pages(stop=print).flask.test_client()
    draft, job = browser.post(f"/new/{task}").location, JOBS[TASKS[task].job]
    form = {"action": "run"}
    for name, value in options.items():
        upload = (io.BytesIO(Path(value).read_bytes()), value) if job.options[name].reads else None
        form |= {f"files:{name}": upload} if upload else {name: value}
    time.sleep(2)
    start = time.perf_counter()
    run = browser.post(draft, data=form).location
    while browser.get(f"{run}/progress").json["working"]:
        pass
    file = "statements-pdf.zip" if "cases" in options else "report.pdf"
    if browser.get(f"{run}/download/{file}").status_code != 200:
        raise SystemExit(f"The page gave no PDF for {options}")
    took = time.perf_counter() - start
    browser.get(f"{run}/download/procedure.toml")
    return took


def rows():
    with tempfile.TemporaryDirectory() as root:
        folders = {scale: Path(root, str(scale)) for scale in (1, 10)}
        for scale, folder in folders.items():
            folder.mkdir()
            write_inputs(folder, scale)
        for name, (size, task, options) in WORK.items():
            job, times = JOBS[TASKS[task].job], []
            for folder in folders.values():
                with contextlib.chdir(folder):
                    times += library(job, options), terminal(job, options), page(task, options)
            yield name, size, *map(seconds, times)
