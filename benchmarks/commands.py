"""Every command, whole, at a usual size and at ten times that."""

import os
import tempfile
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import command, process, seconds
from probanda import study

HEADER = "Command", "Usual size", "Time", "MB", "Time at 10×", "MB at 10×"
COMMANDS = [
    (
        "study analyse study.csv --assigned-same 20 --assigned-different 80",
        "150 examiners × 100 items",
    ),
    ("study plan --bound {bound}", "a bound of 1%"),
    ("slr fit scores.csv --out scores.json", "20,000 scores"),
    ("slr validate scores.csv", "20,000 scores"),
    ("slr validate scores.csv --report validation.html", "20,000 scores"),
    ("slr evaluate scores.json --scores scores.csv --csv results.csv", "20,000 scores"),
    ("slr fit items.csv --out items.json", "500 sources × 3, 10 features"),
    ("slr validate items.csv", "500 sources × 3, 10 features"),
    ("slr evaluate items.json --known items.csv --questioned trace.csv", "500 known sources"),
    ("slr case --known known.csv --questioned trace.csv --population items.csv", "500 sources"),
    ("slr simulate normal -n {draws}", "100,000 draws"),
    ("slr simulate mvn -n {few}", "10,000 draws"),
]


def write_inputs(folder, scale):
    folder.mkdir()
    responses = study.simulate(examiners=150 * scale, items_different=80, unanswered=0.2)
    responses.write_csv(folder / "study.csv")
    inputs.scores(20_000 * scale).write_csv(folder / "scores.csv")
    inputs.measurements(500 * scale, 3).write_csv(folder / "items.csv")
    case = inputs.measurements(1, 13, seed=1)
    case.head(12).write_csv(folder / "known.csv")
    case.tail(1).write_csv(folder / "trace.csv")


def rows():
    with tempfile.TemporaryDirectory() as root:
        folders = {scale: Path(root, str(scale)) for scale in (1, 10)}
        for scale, folder in folders.items():
            write_inputs(folder, scale)
        for line, size in COMMANDS:
            cells = []
            for scale, folder in folders.items():
                sizes = {"bound": 0.01 / scale, "draws": 10**5 * scale, "few": 10**4 * scale}
                took, peak = command(line.format(**sizes), folder)
                cells += [seconds(took), f"{peak:,.0f}"]
            words = line.split()
            shown = words[: 3 if words[1] == "simulate" else 2] + ["--report"] * (
                "--report" in line
            )
            yield f"`{' '.join(shown)}`", size, *cells
        python = os.environ["PEER_PYTHON"]
        peer = min(process("-c", "import lir.metrics", python=python) for _ in range(5))
        yield (
            "`import lir.metrics`, for comparison",
            "",
            seconds(peer[0]),
            f"{peer[1]:,.0f}",
            "",
            "",
        )
        for line in "--help", "slr evaluate scores.json --score 1.5":
            took, peak = min(command(line, folders[1]) for _ in range(5))
            share = f"{took / peer[0]:.2f} of that" + " (miss)" * (took > peer[0] / 2)
            yield f"`{line}`", share, seconds(took), f"{peak:,.0f}", "", ""
