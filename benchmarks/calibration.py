"""Simulation-based calibration of the crossed and ordered models, and the coverage of contrasts
and of pooled studies. The tests run the same code on fewer simulations."""

from itertools import islice, product

import numpy as np
import polars as pl
from scipy import special, stats

from probanda import study
from probanda.study.effects import sampler
from probanda.study.effects.covariance import Covariance
from probanda.study.effects.outcomes import CUT_SD, Levels, Steps
from probanda.study.effects.posterior import PRIOR_SD, Posterior
from probanda.study.measures.pooling import pool

HEADER = "Check", "Simulations", "Result"
UNITS = 8


def _from_the_prior(steps, rng):
    """Written apart from the model's own prior: intercepts, two covariances, and the sums."""
    intercepts, covariances, effects = rng.normal(0, PRIOR_SD, steps), [], []
    for _ in range(2):
        scale = np.diag(4 / stats.invgamma(0.5).rvs(steps, random_state=rng))
        covariances.append(np.atleast_2d(stats.invwishart(steps + 1, scale).rvs(random_state=rng)))
        effects.append(rng.multivariate_normal(np.zeros(steps), covariances[-1], UNITS).T)
    examiner, item = np.divmod(np.arange(UNITS**2), UNITS)
    sums = intercepts[:, None] + effects[0][:, examiner] + effects[1][:, item]
    return intercepts, np.array(covariances), sums, examiner, UNITS + item


def _outcomes(latent, examiner, item, rng):
    if len(latent) > 1:
        passed = latent > 0
        step, cell = np.nonzero(np.vstack([np.ones(UNITS**2), passed.cumprod(0)[:-1]]))
        return Steps(examiner[cell], item[cell], step, passed[step, cell], (3, 2 * UNITS))
    level = np.searchsorted([0, abs(rng.normal(0, CUT_SD))], latent[0])
    # To choose by the data leaves the ranks uniform.
    return Levels(examiner, item, level, 2 * UNITS) if len(set(level)) == 3 else None


def _figures(intercepts, covariances, sums):
    sds = np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1))
    correlation = covariances[..., -1, 0] / (sds[..., -1] * sds[..., 0])
    shown = [intercepts, sds[:, 0], sds[:, 1], special.ndtr(sums[:, -1]).mean(-1, keepdims=True)]
    return np.hstack(shown + [correlation] * (intercepts.shape[1] > 1))


def ranks(steps, simulations, moves=50):
    """For each simulation and figure, the share of the draws that lie below the truth."""
    rng, found = np.random.default_rng(steps), []
    while len(found) < simulations:
        intercepts, covariances, sums, examiner, item = _from_the_prior(steps, rng)
        if not (outcomes := _outcomes(rng.normal(sums), examiner, item, rng)):
            continue
        posterior = Posterior(outcomes, np.empty((0, UNITS)), np.empty((0, UNITS)), steps)
        states = sampler.states(posterior, np.zeros(steps), rng)
        parts = posterior.parts(np.vstack([*islice(states, moves)]))
        roots = Covariance.of(parts.shapes).root
        effects = posterior.effects(parts, roots)
        own = effects[..., examiner] + effects[..., item]
        drawn = _figures(parts.coefficients.sum(-1), roots @ roots.mT, own)
        truth = _figures(intercepts[None], covariances[None], sums[None])
        below, tied = (drawn < truth).sum(0), (drawn == truth).sum(0)
        found.append((below + (tied + 1) * rng.random(truth.size)) / (len(drawn) + 1))
    return np.array(found)


def uniformity(shares):
    """The p-value of the least uniform figure, allowing for their number."""
    return min(stats.kstest(each, "uniform").pvalue for each in shares.T) * shares.shape[1]


def contrast(design, rng, rate, examiners=40, items=30, shift=0.0):
    """A simulated study's contrast, and its truth. Effects are logistic, and so not normal."""
    examiner, item = np.divmod(np.arange(examiners * items), items)
    group = {"items": item % 2, "examiners": examiner % 2, "few items": item < 5}[design] * 1

    def chance(examiner, item, group, shape):
        own, shared = rng.logistic(0, 0.4, (2, shape[0])), rng.logistic(0, 0.5, shape[0])
        effects = own[group, examiner] + shared[examiner] + rng.logistic(0, 0.6, shape[1])[item]
        return special.expit(special.logit(rate) + shift * group + effects)

    wrong = rng.random(len(item)) < chance(examiner, item, group, (examiners, items))
    decision = np.where(wrong, "identification", "exclusion")
    table = {"examiner": examiner, "item": item, "group": group, "decision": decision}
    frame = pl.DataFrame(table).with_columns(truth=pl.lit("different"))
    many = np.arange(50_000 if shift else 0)
    means = [chance(many, many, each, (len(many),) * 2).sum() for each in (1, 0)]
    return frame, (means[0] - means[1]) / max(len(many), 1)


def missed(design, rate, simulations, columns=("examiner", "item"), **world):
    """How often the contrast's interval misses the truth. With no ``columns``, from totals."""
    rng, misses = np.random.default_rng(0), 0
    for _ in range(simulations):
        frame, truth = contrast(design, rng, rate, **world)
        if not columns:
            frame = frame.group_by("truth", "decision", "group").len("count")
        found = study.analyse(frame, by="group", models="naive").contrasts[0].difference
        misses += not found.low <= truth <= found.high
    return misses / simulations


def pooling_coverage(studies, tau, simulations, rate=0.01):
    """Of the typical rate, of a new study's, and of normal limits on the standard error."""
    rng, held = np.random.default_rng(0), []
    for _ in range(simulations):
        *rates, new = special.expit(rng.logistic(special.logit(rate), 0.55 * tau, studies + 1))
        sizes = np.rint(10 ** rng.uniform(2, 3.5, studies))
        found = pool(rng.binomial(sizes.astype(int), rates) * 1.0, sizes)
        fit = found.fit
        normal = fit and abs(fit.mean - special.logit(rate)) < 1.96 * fit.standard_error
        own = found.rate.low <= rate <= found.rate.high
        held.append([own, found.new_study.low <= new <= found.new_study.high, bool(normal)])
    return np.mean(held, axis=0)


def _span(values):
    return f"{np.mean(values):.1%}, from {np.min(values):.1%} to {np.max(values):.1%}"


def rows():
    for name, steps in ("Crossed", 3), ("Ordered", 1):
        shares = ranks(steps, 150)
        held = np.mean(abs(shares - 0.5) < 0.475)
        result = f"{held:.1%}; the ranks are uniform, p = {min(uniformity(shares), 1):.2f}"
        yield f"{name} model: 95% limits hold a truth drawn from the prior", len(shares), result
    worlds = list(product(["items", "examiners", "few items"], [0.002, 0.02, 0.1]))
    none, real = ([missed(*each, 200, shift=shift) for each in worlds] for shift in (0, 1))
    yield "A contrast finds a difference where there is none", "9 designs × 200", _span(none)
    yield "A contrast misses a real difference's size", "9 designs × 200", _span(real)
    found = np.array([pooling_coverage(*e, 200) for e in product([3, 8, 20], [0.2, 0.8, 1.75])])
    names = "The typical study's limits", "A new study's limits", "Normal limits, not shown,"
    for name, held in zip(names, found.T, strict=True):
        yield f"{name} hold the truth", "9 designs × 200", _span(held)
