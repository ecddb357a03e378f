"""The fast likelihoods and predictions against slow ones, and calibration by simulation."""

import numpy as np
import pytest
import scipy.stats
from helpers import counts_table
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betaln, expit, logsumexp, softmax

from probanda import study
from probanda.study.data.counts import Counts
from probanda.study.models import fits, full_bayes
from probanda.study.models.collapsed import Collapsed, natural, on_ridge, reverse_conditioning
from probanda.study.models.priors import Priors
from probanda.study.models.quadrature import beta_binomial
from probanda.study.models.short_sums import binomial_rule, rising_rule

EXAMINERS, ITEMS = 12, 8


def from_the_prior(rng, ignorable=False):
    """A study, its hyperparameters, and its examiners' error rates."""
    mu, tau = rng.random(3), rng.gamma(2, 2, 3)
    p, if_right, if_wrong = rng.beta(mu * tau, (1 - mu) * tau, (EXAMINERS, 3)).T
    wrong = rng.binomial(ITEMS, p)
    errors = rng.binomial(wrong, if_right if ignorable else if_wrong)
    correct = rng.binomial(ITEMS - wrong, if_right)
    return (
        Counts(errors, correct, ITEMS - errors - correct, 0 * errors),
        np.ravel([mu, tau], "F"),
        p,
    )


def slow_log_terms(counts, values):
    (a, b), (a1, b1), (a2, b2) = ((m * t, (1 - m) * t) for m, t in values.reshape(3, 2))
    for e, c, m in zip(counts.errors, counts.correct, counts.skipped, strict=True):
        z = np.arange(m + 1)
        logs = (
            betaln(a + e + z, b + c + m - z) + betaln(a1 + c, b1 + m - z) + betaln(a2 + e, b2 + z)
        )
        logs -= betaln(a, b) + betaln(a1, b1) + betaln(a2, b2)
        yield logs - betaln(z + 1, m - z + 1) - np.log(m + 1)


def slow_log_likelihood(counts, values):
    return sum(map(logsumexp, slow_log_terms(counts, values)))


def uniform(ranks):
    """The smallest p-value of any column's uniformity, by Bonferroni's rule."""
    columns = np.transpose(ranks)
    return len(columns) * min(scipy.stats.kstest(each, "uniform").pvalue for each in columns)


@given(st.integers(0, 2**32))
def test_the_collapsed_likelihood_and_its_gradient(seed):
    rng = np.random.default_rng(seed)
    counts, theta = from_the_prior(rng)[0], rng.normal(0, 2, (1, 6))
    model = Collapsed(counts)
    value, gradient = model.with_gradient(theta)
    assert value[0] == pytest.approx(slow_log_likelihood(counts, natural(theta[0])), abs=1e-7)
    up, down = (model.log_likelihood(theta + step * np.eye(6)) for step in (1e-5, -1e-5))
    assert gradient[0] == pytest.approx((up - down) / 2e-5, abs=1e-4)
    assert reverse_conditioning(reverse_conditioning(theta)) == pytest.approx(theta)


@pytest.mark.parametrize("items", [30, 300, 5000])
def test_a_long_study_gets_what_the_sum_over_every_count_gives(items):
    rng = np.random.default_rng(items)
    assigned = rng.integers(items // 2, items + 1, 5)
    errors, correct, skipped = rng.multinomial(assigned, rng.dirichlet([1, 8, 4], 5)).T
    model = Collapsed(counts := Counts(errors, correct, skipped, 0 * errors))
    for log_tau in -1, 3, 12:
        theta = on_ridge(counts, rng.normal(0, 2, 1), np.full((1, 3), min(log_tau, 6.0)))
        theta[0, 1] = log_tau
        values = natural(theta[0])
        value, gradient = model.with_gradient(theta)
        assert value[0] == pytest.approx(slow_log_likelihood(counts, values), abs=1e-3)
        up, down = (model.log_likelihood(theta + step * np.eye(6)) for step in (1e-5, -1e-5))
        assert gradient[0] == pytest.approx((up - down) / 2e-5, abs=1e-3, rel=1e-5)
        hidden = [softmax(t) @ np.arange(len(t)) for t in slow_log_terms(counts, values)]
        means = (values[0] * values[1] + errors + hidden) / (values[1] + assigned)
        found = model.rates(theta, np.ones(1)).mean[0, counts.groups.member]
        assert found == pytest.approx(means, rel=1e-3)


@given(st.integers(0, 5000), st.floats(0, 1), st.floats(-20, 15))
def test_the_short_sums_stand_for_the_long_ones(length, chance, log_x):
    counts, weights = binomial_rule(length)
    assert weights.min() > 0
    assert len(counts) <= 16 + 4 * length**0.5
    chance = round(chance, 9)
    assert scipy.stats.binom.pmf(counts, length, chance) @ weights == pytest.approx(1, abs=3e-4)
    offsets, weights = rising_rule(length)
    rising = np.append(0, np.log(np.exp(log_x) + np.arange(length)).cumsum())
    assert abs(weights @ np.log(np.exp(log_x) + offsets) - rising).max() < 1e-6


@pytest.mark.parametrize("seed", range(4))
def test_the_predictive_distribution_matches_direct_simulation(seed):
    rng = np.random.default_rng(seed)
    responses = rng.integers(0, 30, 40)
    errors = rng.binomial(responses, rng.beta(0.3 * (seed + 1), 8, 40))
    table = counts_table(errors, responses - errors, 30)
    found = study.analyse(table, models="naive,ignorable").false_positive.inconclusive_correct
    a, b = beta_binomial(errors, responses - errors, Priors()).draw(30_000, rng)
    own = rng.beta(a + errors, b + responses - errors)
    fresh = beta_binomial(errors, responses - errors, fits.NEW_EXAMINER_PRIORS).draw(30_000, rng)
    for fit, items, p in (
        (found.naive, responses, own),
        (found.ignorable, np.full(40, 30), own),
        (found.new_examiners, np.full(40, 30), rng.beta(*fresh, own.shape)),
    ):
        totals = rng.binomial(items, p).sum(1)
        assert fit.estimate * items.sum() == pytest.approx(totals.mean(), rel=0.01)
        limits = np.array([fit.low, fit.high]) * items.sum()
        assert limits == pytest.approx(np.quantile(totals, [0.025, 0.975]), rel=0.02, abs=1.01)
    worst = int(errors.argmax())
    examiner = found.naive.examiners[f"E{worst}"]
    assert (examiner.low, examiner.high) == pytest.approx(
        np.quantile(own[:, worst], [0.025, 0.975]), abs=0.01
    )


def ranks_of_the_ignorable_models(priors):
    rng, ranks = np.random.default_rng(1), []
    for _ in range(300):
        counts, truth, p = from_the_prior(rng, ignorable=True)
        erring = beta_binomial(counts.errors, counts.correct, priors)
        row = []
        for fit, (mu, tau) in (
            (erring, truth[:2]),
            (beta_binomial(counts.responses, counts.skipped, priors), truth[2:4]),
        ):
            row += [
                fit.weights @ (expit(fit.logit_mu) < mu),
                fit.weights @ (np.exp(fit.log_tau) < tau),
            ]
        for items in counts.responses, counts.assigned:
            prediction = erring.rates(counts.errors, counts.correct).predict(
                items, np.ones(EXAMINERS)
            )
            mass, total = prediction.merged().probabilities(), rng.binomial(items, p).sum()
            row.append(mass[:total].sum() + rng.random() * mass[total])
        ranks.append(row)
    return ranks


def test_simulation_based_calibration_of_naive_and_ignorable():
    assert uniform(ranks_of_the_ignorable_models(Priors())) > 0.01
    assert uniform(ranks_of_the_ignorable_models(Priors(tau=(2, 0.2)))) < 1e-4


def ranks_of_full_bayes(priors, studies):
    rng, ranks = np.random.default_rng(2), []
    for _ in range(studies):
        counts, truth, p = from_the_prior(rng)
        model = Collapsed(counts)
        draws = full_bayes.sample(model, priors, rng, 300)
        assert draws.converged
        rates = model.rates(draws.theta, draws.weights)
        mass = (
            rates.predict(counts.groups.counts.assigned, counts.groups.size)
            .merged()
            .probabilities()
        )
        total = rng.binomial(ITEMS, p).sum()
        rank = mass[:total].sum() + rng.random() * mass[total]
        ranks.append([*(draws.weights @ (natural(draws.theta) < truth)), rank])
    return ranks


def test_simulation_based_calibration_of_full_bayes():
    assert uniform(ranks_of_full_bayes(Priors(), 200)) > 0.01
    assert uniform(ranks_of_full_bayes(Priors(tau=(2, 0.15)), 60)) < 1e-3


def test_the_monte_carlo_error_is_honest():
    counts = from_the_prior(np.random.default_rng(5))[0]
    runs = [fits.full(counts, (), Priors(), np.random.default_rng(seed)) for seed in range(16)]
    spread = np.std([run.hyperparameters["mu_p"].estimate for run in runs], ddof=1)
    assert 0.5 < spread / np.mean([run.monte_carlo_error for run in runs]) < 1.7
    assert runs[0].draws["mu_p"].shape == (1, fits.DRAWS)


def test_an_unconverged_fit_is_not_reported(monkeypatch):
    monkeypatch.setattr(full_bayes, "ROUNDS", 1)
    result = study.analyse(
        study.simulate(examiners=20, items_same=0, false_positive_rate=0.1),
        assigned_different=40,
        models="nonignorable",
    )
    found = result.false_positive.inconclusive_correct
    assert found.nonignorable is found.placebo is None
    assert any("did not converge" in note for note in result.notes)


def test_diagnostics_find_the_peak_and_a_misfit():
    # Half answer everything and half exactly half, which no Beta distribution describes.
    table = counts_table([1, 0, 0, 0] * 20, [19, 20, 10, 10] * 20, 20)
    result = study.analyse(table, models="naive,ignorable,nonignorable-eb", diagnostics=True)
    found = result.false_positive.inconclusive_correct
    checked = found.diagnostics
    assert max(checked.profile.log_likelihood) == pytest.approx(
        found.nonignorable_eb.log_likelihood, abs=0.02
    )
    consistent = {
        check.statistic: check.consistent for check in checked.predictive_checks["ignorable"]
    }
    assert consistent["errors"]
    assert not all(consistent.values())
    assert checked.wider_prior["naive"].estimate != found.naive.estimate
    assert found.nonignorable_eb.boundary


def test_priors_can_be_set():
    table = counts_table([1, 0, 0], [9, 10, 10], 10)
    found = study.analyse(table, models="naive", prior_mu=(5000, 5000), prior_tau=(5000, 1))
    assert found.false_positive.inconclusive_correct.naive.estimate == pytest.approx(0.5, abs=0.01)
