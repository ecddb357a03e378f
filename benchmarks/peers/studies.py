"""The error-rate models in JAGS, and in PyMC with nutpie."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from arviz import from_dict, mcse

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
    """Seconds for the paper's run of the ignorable model, and μ with its error."""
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
    return took * PAPER_ITERATIONS / ITERATIONS, draws.mean(), float(mcse(draws[None]))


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


def collapsed_model(each, sizes):
    """The same likelihood as ours: equal examiners share a term, and logs are tabulated."""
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
        pm.Potential("likelihood", pt.logsumexp(terms, axis=1) @ sizes)
    return model


def nuts(build, *data):
    """Seconds in all with a warm cache, seconds of sampling alone, and μp with its error."""
    nutpie.compile_pymc_model(build(*data))
    start = time.perf_counter()
    compiled = nutpie.compile_pymc_model(build(*data))
    begun = time.perf_counter()
    trace = nutpie.sample(compiled, draws=2000, chains=2, cores=1, seed=1, progress_bar=False)
    end = time.perf_counter()
    draws = trace.posterior["mu_p"].values
    return end - start, end - begun, draws.mean(), float(mcse(draws))


def ignorable(counts):
    return nuts(ignorable_model, counts)


def collapsed(groups, sizes):
    return nuts(collapsed_model, groups, sizes)


def mean_in_arviz(draws):
    return float(from_dict({"posterior": draws}).posterior["mu_p"].mean())
