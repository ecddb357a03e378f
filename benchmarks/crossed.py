"""The crossed model against PyMC with nutpie, on latent-2025, at equal Monte Carlo error."""

import numpy as np

from benchmarks.measure import DATA, agree, fields, peer, seconds, timed, times
from probanda import study
from probanda.options.study import AnalyseOptions
from probanda.study.effects import crossed
from probanda.study.effects.cells import Cells

HEADER = "Task", "Peer's sampling", "At our error", "Ours", "Ratio"
LATENT = DATA / "studies" / "latent-2025.csv"
CELLS = "examiners", "items", "examiner", "item", "reached", "passed", "assigned"


def rows():
    data = study.analyse(LATENT, decision="LPIP-04_CONC", models="naive").data
    options = AnalyseOptions(data=LATENT)
    crossed.fit(data, "same", options)  # Neither side is timed while it loads.
    for truth, task in ("same", "False negatives"), ("different", "False positives"):
        fast, fit = timed(lambda truth=truth: crossed.fit(data, truth, options))
        slow, rate, error, warming = peer("crossed:sample", fields(Cells.of(data, truth), *CELLS))
        ours = fit.if_answered
        agree(task, ours.estimate, rate, 4 * np.hypot(error, ours.monte_carlo_error))
        # Warming up costs the same however many draws follow.
        equal = slow * (warming + (1 - warming) * (error / ours.monte_carlo_error) ** 2)
        yield task, seconds(slow), seconds(equal), seconds(fast), times(equal / fast, 10)
