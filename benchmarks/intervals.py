"""How often the study's intervals hold the truth, in simulated studies."""

from itertools import product

import numpy as np
from scipy import special

from benchmarks.measure import DATA
from probanda import study
from probanda.stats.estimate import t_quantile
from probanda.study.data import headline
from probanda.study.data.counts import Counts
from probanda.study.data.headline import Tally
from probanda.study.models import fits, scenarios
from probanda.study.models.priors import Priors
from probanda.study.models.quadrature import beta_binomial

HEADER = "Interval", "Simulated studies", "Designs", "Mean coverage", "Worst", "Upper limit"
RUNS, ENVELOPE_RUNS = 1000, 100
RATES = 0.001, 0.01, 0.03, 0.1
NODES, WEIGHTS = special.roots_hermitenorm(40)


def with_mean(rate, spread):
    """The log odds about which a normal spread gives this mean rate."""
    centres = np.linspace(-14, 0, 2000)
    means = special.expit(centres[:, None] + spread * NODES) @ WEIGHTS / WEIGHTS.sum()
    return np.interp(rate, means, centres)


# Each draws examiners' own rates, with the given mean.
EXAMINERS = {
    "alike": lambda rate, shape, rng: np.full(shape, rate),
    "Beta": lambda rate, shape, rng: rng.beta(10 * rate, 10 * (1 - rate), shape),
    "logit-normal": lambda rate, shape, rng: special.expit(
        rng.normal(with_mean(rate, 1), 1, shape)
    ),
    "two-point": lambda rate, shape, rng: np.where(rng.random(shape) < 0.1, 5.5, 0.5) * rate,
}


def answers(examiners, items, rate, kind, hard, rng):
    """With hard items, one in ten draws eleven times the errors of the rest. Also the true rate."""

    def chances(shape, other):
        factor = np.where(rng.random(other) < 0.1, 5.5, 0.5) if hard else np.ones(other)
        return np.minimum(EXAMINERS[kind](rate, shape, rng) * factor, 1)

    chance = chances((RUNS, examiners, 1), (RUNS, 1, items))
    return rng.random(chance.shape) < chance, chances(10**6, 10**6).mean()


def first_two_way(examiners, items):
    """The upper limit of 0.1.0's interval over examiners and items, as the yardstick of width."""
    errors, total = examiners.events.sum(-1), examiners.answers.sum(-1)
    binomial = np.maximum(errors * (1 - errors / total), 1e-12)

    def spread(tally):
        count = tally.events.shape[-1]
        widening = (t_quantile(count - 1) / t_quantile(np.inf)) ** 2
        return tally.events.var(-1, ddof=1) * count / binomial, widening

    def upper(tally, extra):
        effect, widening = spread(tally)
        effect = np.minimum(np.maximum(effect, 1) * widening, tally.usual_size) + extra
        allowance = 1 + (tally.usual_size - 1) / 10
        scale = (errors * effect + allowance**2) / (errors + allowance)
        return special.betaincinv((errors + allowance) / scale, (total - errors) / scale, 0.975)

    effect, widening = spread(items)
    return np.maximum(upper(examiners, np.maximum(effect - 1, 0) * widening), upper(items, 0))


def headline_row(name, sizes, rng):
    coverage, widths = [], []
    for (examiners, items), rate, kind, hard in product(sizes, RATES, EXAMINERS, [False, True]):
        wrong, truth = answers(examiners, items, rate, kind, hard, rng)
        tallies = [Tally(wrong.sum(axis) * 1.0, np.ones_like(wrong).sum(axis)) for axis in (2, 1)]
        low, high = headline.limits(*tallies)
        coverage.append(np.mean((low <= truth) & (truth <= high)))
        widths.append(np.nanmedian(high / first_two_way(*tallies)))
    return row("Headline", name, coverage, f"{np.median(widths):.2f} times 0.1.0's")


def row(interval, name, coverage, width=""):
    shares = f"{np.mean(coverage):.1%}", f"{min(coverage):.1%}"
    return interval, name, str(len(coverage)), *shares, width


def envelope_coverage(draw, rng):
    """``draw`` gives errors, answers and assigned items, and the errors had all been answered."""
    held = []
    for _ in range(ENVELOPE_RUNS):
        errors, answered, assigned, truth = draw()
        counts = Counts(errors, answered - errors, assigned - answered, 0 * errors)
        if fits.nonignorable_obstacle(counts) or not (full := fits.full(counts, (), Priors(), rng)):
            continue
        posterior = beta_binomial(errors, counts.correct, Priors())
        found = scenarios.envelope(fits.ignorable(counts, posterior, (), Priors()), full)
        held.append(found.low <= truth / assigned.sum() <= found.high)
    return np.mean(held)


def envelope_rows(rng):
    options = {"decision": "LPIP-04_CONC", "assigned_same": 20, "assigned_different": 80}
    real = study.analyse(DATA / "studies" / "latent-2025.csv", models=[], **options)
    arm = real.data.arms["different"]

    def harmless(rate, tau):
        p = rng.beta(rate * tau, (1 - rate) * tau, len(arm.assigned))
        errors = rng.binomial(arm.answered, p)
        unseen = rng.binomial(arm.assigned - arm.answered, p)
        return errors, arm.answered, arm.assigned, errors.sum() + unseen.sum()

    def harmful(rate, if_wrong):
        wrong = rng.binomial(40, rng.beta(rate * 10, (1 - rate) * 10, 120))
        errors = rng.binomial(wrong, rng.beta(if_wrong * 4, (1 - if_wrong) * 4, 120))
        answered = errors + rng.binomial(40 - wrong, rng.beta(3, 1, 120))
        return errors, answered, np.full(120, 40), wrong.sum()

    for name, world, settings in (
        (
            "Harmless skipping, on latent-2025's response counts",
            harmless,
            [(0.0025, 1e4), (0.0025, 20), (0.02, 20)],
        ),
        ("Harmful skipping", harmful, [(0.02, 0.3), (0.05, 0.1), (0.15, 0.05)]),
    ):
        coverage = [envelope_coverage(lambda w=world, s=each: w(*s), rng) for each in settings]
        yield row("`if_answered`", name, coverage)


def new_examiners_row(rng):
    coverage = []
    for examiners, rate, tau in product([30, 150], [0.003, 0.02, 0.1], [5, 50, 1e4]):
        rates = rng.beta(rate * tau, (1 - rate) * tau, (200, 2, examiners))
        held = []
        for errors, later in rng.binomial(40, rates):
            found = fits.new_examiners(Counts(errors, 40 - errors, 0 * errors, 0 * errors))
            held.append(found.low <= later.sum() / (40 * examiners) <= found.high)
        coverage.append(np.mean(held))
    return row("`new_examiners`", "Beta examiners", coverage)


def rows():
    rng = np.random.default_rng(0)
    usual = list(product([20, 60, 200], [10, 30, 100]))
    few = [(5, 5), (5, 40), (10, 8), (10, 100), (15, 20), (40, 3), (100, 6)]
    yield headline_row("20 to 200 examiners, 10 to 100 items", usual, rng)
    yield headline_row("Under 20 examiners or under 10 items", few, rng)
    yield new_examiners_row(rng)
    yield from envelope_rows(rng)
