"""Whole commands with default settings, against 0.1.0 in the same run."""

import compileall
import os
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from benchmarks import inputs
from benchmarks.measure import DATA, command, seconds, times
from probanda import study

HEADER = "Job", "0.1.0", "Now", "Ratio", "Target"
BASELINE = "6517492"
# The best time counts, of as many runs as start within so many seconds.
BUDGET = 4
LATENT = f"{DATA}/studies/latent-2025.csv --decision LPIP-04_CONC"
JOBS = {
    "All pairs of 3,000 items": (
        "slr evaluate {model} --known all.csv --questioned all.csv --top 20",
        10,
    ),
    "100 traces against 50,000 items": (
        "slr evaluate {model} --known database.csv --questioned traces.csv --top 20",
        10,
    ),
    "`slr validate`, 500 sources": ("slr validate 500.csv", 2),
    "`slr validate`, 5,000 sources": ("slr validate 5000.csv", 2),
    "`slr validate`, 500 sources with 150 features": ("slr validate wide.csv", 3),
    "`slr validate`, 166 sources × 7 with 143 features": ("slr validate deep.csv", 1),
    "A study of 100 examiners with 1,200 items each": (
        "study analyse 1200.csv --assigned-same 400 --assigned-different 800",
        5,
    ),
    "The same with 5,000 items each": (
        "study analyse long.csv --assigned-same 1667 --assigned-different 3333",
        5,
    ),
    "latent-2025, where now the crossed model runs too": (
        f"study analyse {LATENT} --assigned-same 20 --assigned-different 80",
        1 / 3,
    ),
    "`--help`": ("--help", 1),
}


def write_inputs(folder):
    sizes = {"500": (500, 3), "5000": (5000, 3), "all": (3000, 1)}
    sizes |= {"database": (50_000, 1), "traces": (100, 1)}
    for seed, (name, size) in enumerate(sizes.items()):
        inputs.measurements(*size, seed).write_csv(folder / f"{name}.csv")
    inputs.measurements(500, 3, features=150).write_csv(folder / "wide.csv")
    inputs.binned(inputs.spectra(166, 7, 1430), 143).write_csv(folder / "deep.csv")
    study.simulate(items_same=1667, items_different=3333).write_csv(folder / "long.csv")
    study.simulate(items_same=400, items_different=800).write_csv(folder / "1200.csv")


def rows():
    with tempfile.TemporaryDirectory() as folder:
        source = subprocess.run(
            ["git", "archive", BASELINE, "src"], capture_output=True, check=True
        )
        subprocess.run(["tar", "x", "-C", folder], input=source.stdout, check=True)
        compileall.compile_dir(folder, quiet=1)
        write_inputs(Path(folder))
        versions = {"old.json": {"PYTHONPATH": f"{folder}/src"}, "new.json": {}}

        def timed(line):
            for model, environment in versions.items():
                with mock.patch.dict(os.environ, environment):
                    runs = [command(line.format(model=model), folder)[0]]
                    while sum(runs) < BUDGET:
                        runs.append(command(line.format(model=model), folder)[0])
                    yield min(runs)

        [*timed("slr fit 500.csv --out {model}")]
        for job, (line, target) in JOBS.items():
            old, new = timed(line)
            yield job, seconds(old), seconds(new), times(old / new, target), f"{target:.2g}×"
