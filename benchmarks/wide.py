"""Validating simulated spectra from a file, as they are and after binning."""

import json
import tempfile
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import command, seconds

HEADER = "200 sources × 7 replicates", "Cllr", "Time", "Peak MB"


def rows():
    spectra = inputs.spectra(200, 7, 10_000, seed=10)
    tables = {"10,000 points": spectra, "Binned to 200": inputs.binned(spectra, 200)}
    for name, table in tables.items():
        with tempfile.TemporaryDirectory() as folder:
            table.write_csv(Path(folder, "spectra.csv"))
            took, peak = command("slr validate spectra.csv --out model.json", folder)
            record = json.loads(Path(folder, "model.json").read_text())["model"]["validation"]
            yield name, f"{record['cllr']['estimate']:.4f}", seconds(took), f"{peak:,.0f}"
