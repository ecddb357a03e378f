"""The crossed model in PyMC, sampled by nutpie."""

import time

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from arviz import mcse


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


def sample(cells):
    """Seconds, the error rate with its Monte Carlo error, and the share of steps that warm up."""
    compiled = nutpie.compile_pymc_model(model(cells))
    start = time.perf_counter()
    trace = nutpie.sample(compiled, draws=500, chains=2, cores=1, seed=1, progress_bar=False)
    took, draws = time.perf_counter() - start, trace.posterior["rate"].values
    warm, kept = (
        each["n_steps"].sum().item() for each in (trace.warmup_sample_stats, trace.sample_stats)
    )
    return took, draws.mean(), float(mcse(draws)), warm / (warm + kept)
