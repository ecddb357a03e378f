"""The error-rate models against JAGS, and against PyMC with nutpie."""

import numpy as np
import polars as pl

from benchmarks.measure import DATA, agree, fields, peer, seconds, timed, times
from probanda import study
from probanda.study.models import fits
from probanda.study.models.priors import Priors

HEADER = "Task", "Peer", "Target", "Peer's time", "Ours", "Ratio"
PALMAR = DATA / "studies" / "palmar-constructed.csv"
COUNTS = "errors", "correct", "skipped", "responses", "assigned"


def row(task, other, target, slow, fast):
    return task, other, f"{target}×", seconds(slow), seconds(fast), times(slow / fast, target)


def rows():
    table = pl.read_csv(PALMAR)
    study.analyse(table, models="naive")
    fast, result = timed(lambda: study.analyse(PALMAR, models="naive,ignorable", jobs=1))
    counts = result.data.arms["different"].counts("inconclusive_correct")
    mu = result.false_positive.inconclusive_correct.ignorable.hyperparameters["mu_p"].estimate
    task = "Naive and ignorable, both treatments"
    paper, theirs, error = peer("studies:jags", fields(counts, *COUNTS))
    agree("JAGS", mu, theirs, 4 * error)
    yield row(task, "JAGS, one model", 500, paper, fast)
    whole, _, theirs, _ = peer("studies:ignorable", fields(counts, *COUNTS))
    missing = result.data.arms["different"].counts("inconclusive_missing")
    whole += peer("studies:ignorable", fields(missing, *COUNTS))[0]
    agree("PyMC, ignorable", mu, theirs, 0.0003)
    yield row(task, "PyMC, ignorable only", 50, whole, fast)

    fast, fit = timed(lambda: fits.full(counts, (), Priors(), np.random.default_rng(0)))
    groups = fields(counts.groups.counts, *COUNTS), counts.groups.size
    _, sampling, theirs, error = peer("studies:collapsed", *groups)
    agree("PyMC, full Bayes", fit.hyperparameters["mu_p"].estimate, theirs, 4 * error + 0.003)
    read = peer("studies:mean_in_arviz", fit.draws)
    agree("Our draws, read by ArviZ", read, theirs, 4 * error + 0.003)
    equal = sampling * (error / fit.monte_carlo_error) ** 2
    yield row("Full Bayes, at equal Monte Carlo error", "PyMC, sampling only", 5, equal, fast)

    design = {"decision": "LPIP-04_CONC", "assigned_same": 20, "assigned_different": 80}
    design["models"] = "naive,ignorable,nonignorable"
    fast, _ = timed(lambda: study.analyse(DATA / "studies" / "latent-2025.csv", **design, jobs=1))
    task = "All of latent-2025, with placebos but not the crossed model"
    yield row(task, "JAGS, one model", 5, paper, fast)
