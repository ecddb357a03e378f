"""The crossed model against PyMC with nutpie, on latent-2025, at equal Monte Carlo error."""

import logging
import time

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from arviz import mcse

from benchmarks.measure import DATA, agree, seconds, timed, times
from probanda import study
from probanda.options.study import AnalyseOptions
from probanda.study.effects import crossed
from probanda.study.effects.cells import Cells

HEADER = "Task", "Peer's sampling", "At our error", "Ours", "Ratio"
LATENT = DATA / "studies" / "latent-2025.csv"


def model(cells):
    """The same model, not centred, with the inverse Wishart in Bartlett's form."""
    with pm.Model() as built:
        effects = []
        for name, count in ("examiner", len(cells.examiners)), ("item", len(cells.items)):
            scales = pt.sqrt(4 * pm.Gamma(f"{name}_scale", 0.5, 1, shape=3))
            lengths = pt.sqrt(pm.ChiSquared(f"{name}_lengths", np.arange(2, 5)))
            below = pm.Normal(f"{name}_below", shape=(3, 3)) * np.tri(3, k=-1)
            root = scales[:, None] * pt.linalg.inv(pt.diag(lengths) + below)
            effects.append(root @ pm.Normal(f"{name}_standard", shape=(3, count)))
        units = pt.concatenate(effects, axis=1) + pm.Normal("mean", 0, 2.5, shape=(3, 1)) / 2

        def sums(step, cell):
            return units[step, cells.examiner[cell]] + units[step, cells.item[cell]]

        step, cell = np.nonzero(cells.reached)
        signed = np.where(cells.passed[step, cell], 1, -1) * sums(step, cell)
        pm.Potential("fit", pt.log(pt.erfc(-signed / np.sqrt(2)) / 2 + 1e-300).sum())
        skipped = np.flatnonzero(~cells.passed[0])
        unseen = pm.math.invprobit(sums(1, skipped)) * pm.math.invprobit(sums(2, skipped))
        pm.Deterministic("rate", (cells.passed[2].sum() + unseen.sum()) / cells.assigned)
    return built


def rows():
    logging.disable(logging.WARNING)
    data = study.analyse(LATENT, decision="LPIP-04_CONC", models="naive").data
    options = AnalyseOptions(data=LATENT)
    for truth, task in ("same", "False negatives"), ("different", "False positives"):
        fast, fit = timed(lambda truth=truth: crossed.fit(data, truth, options))
        compiled = nutpie.compile_pymc_model(model(Cells.of(data, truth)))
        start = time.perf_counter()
        trace = nutpie.sample(compiled, draws=500, chains=2, cores=1, seed=1, progress_bar=False)
        slow, draws = time.perf_counter() - start, trace.posterior["rate"].values
        error, ours = float(mcse(draws)), fit.if_answered
        agree(task, ours.estimate, draws.mean(), 4 * np.hypot(error, ours.monte_carlo_error))
        # Warming up costs the same however many draws follow.
        warm, kept = (
            each["n_steps"].sum().item() for each in (trace.warmup_sample_stats, trace.sample_stats)
        )
        equal = slow * (warm + kept * (error / ours.monte_carlo_error) ** 2) / (warm + kept)
        yield task, seconds(slow), seconds(equal), seconds(fast), times(equal / fast, 10)
