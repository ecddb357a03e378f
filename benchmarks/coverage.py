"""How often the study intervals hold the truth, and how often an association is found."""

import numpy as np

from probanda.study.data.counts import Counts
from probanda.study.measures.association import association
from probanda.study.models import fits
from probanda.study.models.priors import Priors
from probanda.study.models.quadrature import beta_binomial

HEADER = "Simulated studies", "Figure", "Share", "Studies"
STUDIES, EXAMINERS, ITEMS = 400, 100, 22


def counts_of(errors, responses, items):
    return Counts(errors, responses - errors, items - responses, 0 * errors)


def nonignorable_study(hyperparameters, rng):
    """The counts, and the error proportion of the same examiners in a repeat of the study."""
    p, if_right, if_wrong = (rng.beta(m * t, (1 - m) * t, EXAMINERS) for m, t in hyperparameters)
    wrong = rng.binomial(ITEMS, p)
    errors = rng.binomial(wrong, if_wrong)
    counts = counts_of(errors, errors + rng.binomial(ITEMS - wrong, if_right), ITEMS)
    return counts, rng.binomial(ITEMS, p).mean() / ITEMS


def coverage(name, draw, rng):
    held = {"Full Bayes": [], "Empirical Bayes": []}
    while len(held["Full Bayes"]) < STUDIES:
        counts, truth = nonignorable_study(draw(), rng)
        if fits.nonignorable_obstacle(counts) is None:
            both = fits.full(counts, (), Priors(), rng), fits.empirical_bayes(counts, ())
            for hits, fit in zip(held.values(), both, strict=True):
                hits.append(fit is not None and fit.low <= truth <= fit.high)
    for model, hits in held.items():
        yield name, f"{model} interval holds the truth", f"{np.mean(hits):.1%}", str(STUDIES)


def found_association(odds_ratio, rng, examiners=150, items=80):
    """Those who answer least have ``odds_ratio`` times the odds of those who answer most."""
    answering, p = rng.beta(3, 1, examiners), rng.beta(0.01 * 20, 0.99 * 20, examiners)
    odds = p / (1 - p) * odds_ratio ** (0.5 - answering.argsort().argsort() / examiners)
    responses = rng.binomial(items, answering)
    counts = counts_of(rng.binomial(responses, odds / (1 + odds)), responses, items)
    posterior = beta_binomial(counts.errors, counts.correct, Priors())
    return association(counts, posterior, int(rng.integers(2**32))).found


def rows():
    rng = np.random.default_rng(0)
    yield from coverage(
        "From the prior", lambda: zip(rng.random(3), rng.gamma(2, 2, 3), strict=True), rng
    )
    yield from coverage("15% errors, mostly skipped", lambda: [(0.15, 5), (0.7, 2), (0.02, 8)], rng)
    yield from coverage(
        "1% errors, skipped at random", lambda: [(0.01, 20), (0.6, 2), (0.6, 2)], rng
    )
    for odds_ratio, studies in (1, 4000), (3, 1000), (10, 1000), (30, 1000):
        share = np.mean([found_association(odds_ratio, rng) for _ in range(studies)])
        name = (
            f"Error odds {odds_ratio}× across response rates"
            if odds_ratio > 1
            else "No association"
        )
        yield name, "An association is found", f"{share:.1%}", f"{studies:,}"
