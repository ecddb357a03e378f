"""The frequentist intervals and the association test, by simulation."""

import numpy as np
import polars as pl
import pytest
from helpers import ROOT, counts_table
from scipy.special import expit

from probanda import study
from probanda.stats.estimate import clopper_pearson
from probanda.study.data import headline
from probanda.study.data.counts import Counts
from probanda.study.data.headline import Tally
from probanda.study.measures.association import association
from probanda.study.models import fits
from probanda.study.models.priors import Priors
from probanda.study.models.quadrature import beta_binomial
from probanda.study.models.scenarios import envelope


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


@pytest.mark.parametrize(
    ("examiners", "rate", "tau"), [(20, 0.05, 5), (150, 0.003, 10), (60, 0.2, 3)]
)
def test_the_clustered_interval_covers_where_the_pooled_one_does_not(examiners, rate, tau):
    rng = np.random.default_rng(0)
    errors = rng.binomial(60, rng.beta(rate * tau, (1 - rate) * tau, (600, examiners)))
    trials = np.full(examiners, 60)
    assert np.mean([covers(headline.estimate(Tally(each, trials)), rate) for each in errors]) > 0.93
    assert (
        np.mean([covers(clopper_pearson(each.sum(), trials.sum()), rate) for each in errors]) < 0.7
    )


def crossed_study(rng, examiners=25, items=16):
    """Items differ much more than examiners do. Half are of the same source."""
    same = np.arange(2 * items) < items
    log_odds = -1.5 + rng.normal(0, 0.3, (examiners, 1)) + rng.normal(0, 1.2, 2 * items)
    wrong = rng.random(log_odds.shape) < expit(log_odds)
    who, what = np.indices(wrong.shape).reshape(2, -1)
    decision = np.where(same != wrong, "ID", "Excl").ravel()
    return {"examiner": who, "item": what, "truth": same[what], "decision": decision}


def test_intervals_that_count_items_cover():
    rng = np.random.default_rng(0)
    by_item = expit(-1.5 + rng.normal(0, 0.3, 300) + rng.normal(0, 1.2, (20_000, 1))).mean(1)
    rate, agreement = by_item.mean(), (by_item**2 + (1 - by_item) ** 2).mean()
    # Within one truth, two answers agree by chance if both are wrong or both right.
    chance = rate**2 + (1 - rate) ** 2
    hits = []
    for _ in range(100):
        result = study.analyse(crossed_study(rng), models=[])
        found, shared = result.false_positive.inconclusive_correct, result.reproducibility
        lr = result.conclusion_lrs.conclusions[-1]
        errors = result.data.errors("different", "inconclusive_correct")
        by_examiner, _ = result.data.tallies(*errors)
        hits.append([
            covers(found.examiners_and_items, rate),
            covers(shared.agreement, agreement),
            covers(shared.kappa, (agreement - chance) / (1 - chance)),
            covers(shared.false_positives_reproduced, (by_item**2).mean() / rate),
            covers(lr, np.log10((1 - rate) / rate)),
            covers(headline.estimate(by_examiner), rate),
        ])  # fmt: skip
    *two_way, examiners_only = np.mean(hits, axis=0)
    assert min(two_way) >= 0.88
    assert examiners_only < 0.8


def test_the_headline_covers_with_few_units_and_hard_items(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import intervals

    rng = np.random.default_rng(0)
    for design in (8, 40, 0.03), (100, 6, 0.03), (20, 100, 0.1), (200, 20, 0.1), (60, 30, 0.001):
        wrong, truth = intervals.answers(*design, "two-point", True, rng)
        tallies = [Tally(wrong.sum(axis) * 1.0, np.ones_like(wrong).sum(axis)) for axis in (2, 1)]
        low, high = headline.limits(*tallies)
        assert np.mean((low <= truth) & (truth <= high)) >= 0.92


def test_new_examiners_cover_when_all_are_alike():
    rng, held, control = np.random.default_rng(0), [], []
    for errors, later in rng.binomial(40, 0.02, (60, 2, 100)):
        counts = Counts(errors, 40 - errors, 0 * errors, 0 * errors)
        held.append(covers(fits.new_examiners(counts), later.sum() / 4000))
        control.append(covers(clopper_pearson(errors.sum(), 4000), later.sum() / 4000))
    assert np.mean(held) >= 0.9 > np.mean(control)


@pytest.mark.parametrize(("rate", "skipped_if_wrong"), [(0.01, None), (0.1, 0.9)])
def test_the_envelope_covers_whichever_model_fails(rate, skipped_if_wrong):
    rng, held = np.random.default_rng(0), []
    for _ in range(12):
        wrong, answering = rng.binomial(40, rng.beta(rate * 20, 20, 100)), rng.beta(1.5, 0.5, 100)
        # Most answer nearly everything, and the rest any share.
        answering = np.where(answering > 0.7, 0.97, rng.random(100))
        errors = rng.binomial(wrong, 1 - skipped_if_wrong if skipped_if_wrong else answering)
        counts = Counts(
            errors, (right := rng.binomial(40 - wrong, answering)), 40 - errors - right, 0 * errors
        )
        ignorable = fits.ignorable(counts, beta_binomial(errors, right, Priors()), (), Priors())
        full = fits.full(counts, (), Priors(), rng)
        found = envelope(ignorable, full), ignorable if skipped_if_wrong else full
        held.append([covers(each, wrong.sum() / 4000) for each in found])
    both, alone = np.mean(held, axis=0)
    assert both >= 0.9 > alone


def associated(odds_ratio, rng):
    answering = np.sort(rng.beta(3, 1, 80))
    p = rng.beta(0.6, 19.4, 80)
    odds = p / (1 - p) * odds_ratio ** np.linspace(0.5, -0.5, 80)
    responses = rng.binomial(40, answering)
    errors = rng.binomial(responses, odds / (1 + odds))
    counts = Counts(errors, responses - errors, 40 - responses, 0 * errors)
    posterior = beta_binomial(errors, counts.correct, Priors())
    return association(counts, posterior, int(rng.integers(2**32))).found


def test_an_association_is_found_rarely_when_absent_and_often_when_strong():
    rng = np.random.default_rng(0)
    assert np.mean([associated(1, rng) for _ in range(600)]) <= 0.05
    assert np.mean([associated(30, rng) for _ in range(60)]) > 0.7


def test_indistinguishable_studies_get_the_same_sentence():
    rng, sentences = np.random.default_rng(0), set()
    for p, if_right, if_wrong in (0.15, 0.7, 0.02), (0.005, 0.598, 0.598):
        wrong = rng.binomial(22, p, 226)
        table = counts_table(rng.binomial(wrong, if_wrong), rng.binomial(22 - wrong, if_right), 22)
        sentences.add(
            study.analyse(table, models=[]).false_positive.inconclusive_correct.association.sentence
        )
    (sentence,) = sentences
    assert "no count can show" in sentence


def test_the_tipping_point_gives_the_tipping_rate():
    result = study.analyse(counts_table([2, 0], [48, 50], 100), models=[], tipping_rate=0.11)
    curve = result.false_positive.inconclusive_correct.sensitivity
    # 22 errors of 200 need 20 among the 100 unanswered: odds of 1/4 against the observed 2/98.
    assert curve.tipping_point == pytest.approx(0.25 / (2 / 98))
    assert curve.rates[curve.odds_ratios.index(1)] == pytest.approx(0.02)


def test_a_planned_study_has_its_power_when_simulated_and_analysed():
    outlook = {"correlation": 0.05, "dropout": 0.2, "unanswered": 0.1, "inconclusive": 0.2}
    (design,) = study.plan(bound=0.04, error_rate=0.01, items=20, **outlook).designs

    def power(examiners):
        met = []
        for seed in range(60):
            rows = study.simulate(
                examiners=examiners, items_same=0, items_different=20, seed=seed, **outlook
            )
            # Each examiner takes the next 20 of the distinct items.
            place = pl.col("item").str.slice(1).cast(int) + 20 * pl.col("examiner").rank("dense")
            rows = rows.with_columns(item=place % design.distinct_items)
            found = study.analyse(rows, models=[]).false_positive.inconclusive_missing
            met.append(found.clustered_bound.upper <= 0.04)
        return np.mean(met)

    assert power(design.examiners) == pytest.approx(0.8, abs=0.13)
    assert power(design.examiners // 3) < 0.5


def test_the_simulator_has_the_rates_asked_for():
    rows = study.simulate(examiners=4000, false_positive_rate=0.1, unanswered=0.25, dropout=0.1)
    result = study.analyse(rows, models=[], assigned_same=20, assigned_different=40, enrolled=4000)
    assert result.false_positive.inconclusive_missing.observed.estimate == pytest.approx(
        0.1, abs=0.006
    )
    assert result.false_positive.inconclusive_correct.item_nonresponse == pytest.approx(
        0.25, abs=0.01
    )
    assert covers(result.dropout_rate, 0.1)
    shares = result.inconclusives.different.variation
    assert (shares.examiners, shares.items) == pytest.approx((0.05, 0), abs=0.01)
