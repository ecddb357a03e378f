"""The error-rate models against JAGS, and against PyMC with nutpie."""

import logging
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import nutpie
import polars as pl
import pymc as pm
import pytensor.tensor as pt
from arviz import from_dict, mcse

from benchmarks.measure import DATA, agree, seconds, timed, times
from probanda import study
from probanda.study.models import fits
from probanda.study.models.priors import Priors

HEADER = "Task", "Peer", "Target", "Peer's time", "Ours", "Ratio"
PALMAR = DATA / "studies" / "palmar-constructed.csv"
# The paper ran two chains of 25,000 iterations; this shorter run is scaled up to that.
PAPER_ITERATIONS, ITERATIONS = 50_000, 10_000

JAGS_MODEL = """model {
  for (i in 1:n) {
    p[i] ~ dbeta(mu * tau, (1 - mu) * tau) T(1e-300, 0.999999)
    answer[i] ~ dbeta(mu_pi * tau_pi, (1 - mu_pi) * tau_pi) T(1e-6, 0.999999)
    responses[i] ~ dbin(answer[i], assigned[i])
    errors[i] ~ dbin(p[i], responses[i])
  }
  mu ~ dbeta(1, 1)
  mu_pi ~ dbeta(1, 1)
  tau ~ dgamma(2, 0.5)
  tau_pi ~ dgamma(2, 0.5)
}"""
JAGS_SCRIPT = f"""model in model.bug
data in data.R
compile
parameters in seed.R
initialize
update {ITERATIONS // 5}
monitor mu
update {ITERATIONS * 4 // 5}
coda *
"""


def jags(counts):
    """Seconds for the paper's run of the ignorable model, and the draws of μ."""
    columns = {name: getattr(counts, name) for name in ("errors", "responses", "assigned")}
    data = [f"{name} <- c({','.join(map(str, values))})" for name, values in columns.items()]
    files = {
        "model.bug": JAGS_MODEL,
        "run.jags": JAGS_SCRIPT,
        "data.R": "\n".join([*data, f"n <- {len(counts.errors)}\n"]),
        "seed.R": '".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- 1\n',
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        start = time.perf_counter()
        subprocess.run(["jags", "run.jags"], cwd=folder, check=True, capture_output=True)
        took = time.perf_counter() - start
        draws = np.loadtxt(Path(folder, "CODAchain1.txt"))[:, 1]
    return took * PAPER_ITERATIONS / ITERATIONS, draws


def beta_shapes(name):
    mu, tau = pm.Beta(f"mu_{name}", 1, 1), pm.Gamma(f"tau_{name}", 2, 0.5)
    return mu * tau, (1 - mu) * tau


def ignorable_model(counts):
    with pm.Model() as model:
        answered = counts.responses > 0
        a, b = beta_shapes("p")
        pm.BetaBinomial(
            "errors", a, b, counts.responses[answered], observed=counts.errors[answered]
        )
        a, b = beta_shapes("pi")
        pm.BetaBinomial("responses", a, b, counts.assigned, observed=counts.responses)
    return model


def collapsed_model(counts):
    """The same likelihood as ours: equal examiners share a term, and logs are tabulated."""
    each = counts.groups.counts
    e, c, m = (column[:, None] for column in (each.errors, each.correct, each.skipped))
    possible = np.arange(m.max() + 1) <= m
    z = np.arange(m.max() + 1) * possible
    steps = np.arange(each.assigned.max())

    def log_rising(x):
        return pt.concatenate([pt.zeros(1), pt.cumsum(pt.log(x + steps))])

    def log_ratio(name, hits, misses):
        a, b = beta_shapes(name)
        return log_rising(a)[hits] + log_rising(b)[misses] - log_rising(a + b)[hits + misses]

    with pm.Model() as model:
        factorial = np.append(0, np.cumsum(np.log(steps + 1)))
        ways = np.where(possible, factorial[m] - factorial[z] - factorial[m - z], -1e9)
        terms = log_ratio("p", e + z, c + m - z) + log_ratio("pi1", c + 0 * z, m - z)
        terms += ways + log_ratio("pi2", e + 0 * z, z)
        pm.Potential("likelihood", pt.logsumexp(terms, axis=1) @ counts.groups.size)
    return model


def nuts(build, counts):
    """Seconds in all with a warm cache, seconds of sampling alone, and the draws of μp."""
    nutpie.compile_pymc_model(build(counts))
    start = time.perf_counter()
    compiled = nutpie.compile_pymc_model(build(counts))
    begun = time.perf_counter()
    trace = nutpie.sample(compiled, draws=2000, chains=2, cores=1, seed=1, progress_bar=False)
    end = time.perf_counter()
    return end - start, end - begun, trace.posterior["mu_p"].values


def row(task, peer, target, slow, fast):
    return task, peer, f"{target}×", seconds(slow), seconds(fast), times(slow / fast, target)


def rows():
    logging.disable(logging.WARNING)
    table = pl.read_csv(PALMAR)
    study.analyse(table, models="naive")
    fast, result = timed(lambda: study.analyse(PALMAR, models="naive,ignorable", jobs=1))
    counts = result.data.arms["different"].counts("inconclusive_correct")
    mu = result.false_positive.inconclusive_correct.ignorable.hyperparameters["mu_p"].estimate
    task = "Naive and ignorable, both treatments"
    paper, draws = jags(counts)
    agree("JAGS", mu, draws.mean(), 4 * float(mcse(draws[None])))
    yield row(task, "JAGS, one model", 500, paper, fast)
    whole, _, draws = nuts(ignorable_model, counts)
    whole += nuts(ignorable_model, result.data.arms["different"].counts("inconclusive_missing"))[0]
    agree("PyMC, ignorable", mu, draws.mean(), 0.0003)
    yield row(task, "PyMC, ignorable only", 50, whole, fast)

    fast, fit = timed(lambda: fits.full(counts, (), Priors(), np.random.default_rng(0)))
    _, sampling, draws = nuts(collapsed_model, counts)
    error = float(mcse(draws))
    agree("PyMC, full Bayes", fit.hyperparameters["mu_p"].estimate, draws.mean(), 4 * error + 0.003)
    read = from_dict({"posterior": fit.draws}).posterior["mu_p"]
    agree("Our draws, read by ArviZ", float(read.mean()), draws.mean(), 4 * error + 0.003)
    equal = sampling * (error / fit.monte_carlo_error) ** 2
    yield row("Full Bayes, at equal Monte Carlo error", "PyMC, sampling only", 5, equal, fast)

    design = {"decision": "LPIP-04_CONC", "assigned_same": 20, "assigned_different": 80}
    design["models"] = "naive,ignorable,nonignorable"
    fast, _ = timed(lambda: study.analyse(DATA / "studies" / "latent-2025.csv", **design, jobs=1))
    task = "All of latent-2025, with placebos but not the crossed model"
    yield row(task, "JAGS, one model", 5, paper, fast)
