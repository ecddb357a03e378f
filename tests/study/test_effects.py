"""The crossed and ordered models: their parts against slow ones, references, and what is said."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from helpers import LATENT_2025, Page, public, said
from scipy import special, stats

from benchmarks import calibration
from probanda import InputError, capacity, study
from probanda.stats import chains
from probanda.study.effects import crossed, posterior, sampler
from probanda.study.effects.chances import both_below
from probanda.study.effects.outcomes import Levels, Steps

EXAMINERS, ITEMS = 30, 40
CROSSED = {"models": "crossed", "jobs": 1}


@pytest.mark.parametrize("steps", [1, 3])
def test_the_density_and_its_gradient_agree_with_obvious_ones(steps):
    rng = np.random.default_rng(0)
    examiner, item, step = rng.integers([0, 4, 0], [4, 9, steps], (60, 3)).T
    passed, level = rng.random(60) < 0.6, np.arange(60) % 4
    outcomes = Steps(examiner, item, step, passed, (3, 9))
    if steps == 1:
        outcomes = Levels(examiner, item, level, 9)
    model = posterior.Posterior(outcomes, rng.normal(size=(1, 4)), rng.normal(size=(2, 5)), steps)
    state, effects = model.start(np.zeros(steps), 1, rng), rng.normal(size=(1, steps, 9))
    sums, cuts = effects[0, step, examiner] + effects[0, step, item], model.parts(state).cuts
    obvious = stats.norm.logcdf(np.where(passed, sums, -sums)).sum()
    if steps == 1:
        edges = np.array([-np.inf, 0, *cuts[0], np.inf])
        chances = stats.norm.cdf(edges[level + 1] - sums) - stats.norm.cdf(edges[level] - sums)
        obvious = np.log(chances).sum() - (cuts**2).sum() / 50
    assert outcomes.log_density(effects, cuts) == pytest.approx(obvious, abs=1e-5)
    nudges = 1e-3 * np.eye(state.shape[1])
    slopes = (model.log_density(state + nudges) - model.log_density(state - nudges)) / 2e-3
    assert model.gradient(state)[0] == pytest.approx(slopes, rel=0.01, abs=0.01)


def test_the_bivariate_normal():
    for h, k, rho in [(0, 0, 0.5), (2, -3, -0.8), (-1, 0, 0.3), (-2, -2, 0.9), (10, -1, 0)]:
        exact = stats.multivariate_normal(cov=[[1, rho], [rho, 1]]).cdf([h, k])
        assert both_below(*np.array([h, k, rho], float)) == pytest.approx(exact, abs=1e-5)


def test_chains_that_disagree_drift_or_crawl_have_not_converged():
    draws = np.random.default_rng(0).normal(size=(400, 4))
    assert chains.converged(draws, 1000)
    assert chains.effective_draws(draws[:100].repeat(8, 0)) == pytest.approx(400, rel=0.25)
    for bad in draws + np.eye(4)[0], draws + np.linspace(0, 2, 400)[:, None], draws.cumsum(0):
        assert not chains.converged(bad, 100)


@pytest.mark.parametrize("steps", [1, 3])
def test_simulation_based_calibration(steps):
    assert calibration.uniformity(calibration.ranks(steps, 16, moves=15)) > 0.01


def test_the_calibration_fails_for_a_wrong_sampler(monkeypatch):
    right = posterior.redrawn
    monkeypatch.setattr(posterior, "redrawn", lambda *given: 0.5 * right(*given))
    assert calibration.uniformity(calibration.ranks(1, 16, moves=15)) < 0.01


@pytest.mark.parametrize(
    ("name", "truth", "answered", "decided", "correlation"),
    [
        ("latent-2025.csv", "N", (0.249, 0.20, 0.33), (0.39, 0.25, 0.62), None),
        ("latent-2025.csv", "M", (5.40, 4.91, 5.97), (23.0, 20.1, 25.5), -0.95),
        ("latent-2011.txt", "Mates", (6.64, 6.31, 7.03), (52.5, 50.5, 54.3), -0.91),
    ],
)
def test_the_crossed_model_gives_the_reference_values(
    name, truth, answered, decided, correlation, monkeypatch
):
    """Those of a Gibbs sampler, which mixed slowly on the rare false positives.

    There one error more or less moves a limit by 3%, and the limits need longer chains.
    """
    if truth == "N":
        monkeypatch.setattr(crossed, "FOR_RATES", 500)
    columns = {"decision": LATENT_2025["decision"]} if "2025" in name else {}
    result = study.analyse(public(name), where=f"Mating={truth}", **columns, **CROSSED)
    ((_, both),) = result.error_types()
    for analysis, expected in zip(both.treatments, (answered, decided), strict=True):
        found = 100 * np.array([*vars(analysis.crossed).values()][:3])
        assert found == pytest.approx(expected, rel=0.12 if truth == "N" else 0.05)
    if correlation:
        found = both.crossed.hyperparameters["item_correlation_decided_wrong"]
        assert found.estimate == pytest.approx(correlation, abs=0.02)


def test_the_ordered_model_gives_the_values_of_clmm(tmp_path):
    result = study.analyse(
        public("handwriting-2022.csv"),
        item="QKRset",
        where="Baseline Dataset=Yes",
        models="ordered",
    )
    found, page = result.ordered, Page(result, tmp_path)
    figures = found.separation, found.item_sd, found.examiner_sd, *found.cuts.values()
    expected = 2.803, 0.448, 0.407, -0.605, 0.824, 1.590, 2.633
    assert [each.estimate for each in figures] == pytest.approx(expected, abs=0.025)
    assert found.separation.high - found.separation.low == pytest.approx(3.92 * 0.079, rel=0.2)
    cells = [float(row[1].split()[0]) for row in page.table("Ordered probit model")]
    assert cells == pytest.approx(expected, abs=0.03)
    lrs = result.tables()["item-lrs"].sort("value")
    assert lrs["log10_lr"].diff().min() > -0.1  # Each item is left out of its own LR.
    assert (lrs["log10_lr"].min(), lrs["log10_lr"].max()) == found.limits
    assert ((lrs["log10_lr"] > 0) == (lrs["truth"] == "same")).mean() > 0.95
    assert page.table("Most common conclusion")[0][::2] == [
        "NotWritten",
        f"1/{int(10 ** -found.limits[0])}",
    ]


def world(skipping, seed=0, level=-1.3):
    """Logistic, and so not the model's own. ``skipping`` is how hard items are skipped the more."""
    rng = np.random.default_rng(seed)
    examiner, item = np.divmod(np.arange(EXAMINERS * ITEMS), ITEMS)
    hardness = np.linspace(-1.7, 1.7, ITEMS)[item]
    chance = special.expit(level - 1.5 + 1.5 * hardness + 1.5 * (examiner < 10))
    wrong = rng.random(len(item)) < chance
    skipped = rng.random(len(item)) < special.expit(-1.2 + skipping * hardness)
    decision = np.select([skipped, wrong], ["no value", "identification"], "exclusion")
    columns = {"examiner": examiner, "item": item, "decision": decision, "wrong": wrong}
    return pl.DataFrame(columns).with_columns(
        truth=pl.lit("different"),
        training=pl.Series(np.where(examiner < 10, "short", "long")),
        smudging=pl.Series(hardness * 10 + 50),
        chance=pl.Series(chance),
    )


@cache
def analysed(skipping):
    return study.analyse(world(skipping), assigned_different=ITEMS, jobs=1)


@pytest.mark.parametrize(
    ("skipping", "sentence"),
    [
        (1.5, "The skipped items were the harder ones."),
        (-1.5, "The skipped items were the easier ones."),
        (0, "The data do not show whether the skipped items were harder."),
    ],
)
def test_the_best_estimate_learns_which_items_were_skipped(skipping, sentence):
    result, truth = analysed(skipping), world(skipping)["wrong"].mean()
    found = result.false_positive.inconclusive_correct
    best = f"The best estimate is {100 * found.crossed.estimate:.1f}%. {sentence}"
    assert best in said(result)
    assert found.if_answered.estimate == found.crossed.estimate
    assert found.if_answered.low <= found.crossed.low < truth < found.crossed.high
    assert found.crossed.high <= found.if_answered.high
    if skipping:
        assert abs(found.crossed.estimate - truth) < abs(found.observed.estimate - truth) / 2


def test_items_and_examiners_are_rated_on_one_footing(tmp_path):
    result, truth = analysed(1.5), world(1.5)
    for unit, name in ("item", "item-difficulty"), ("examiner", "examiner-proficiency"):
        table = result.tables()[name].with_columns(pl.col(unit).cast(int)).sort(unit)
        true = truth.group_by(unit).agg(pl.col("chance").mean()).sort(unit)["chance"]
        assert np.corrcoef(table["error_rate_estimate"], true)[0, 1] > 0.7
        assert true.is_between(table["error_rate_low"], table["error_rate_high"]).mean() > 0.85
    page = Page(result, tmp_path)
    name, seen, wrong, right = page.table("Examiners most prone to error", "Errors / answers")[0]
    own = truth.filter(pl.col("decision") != "no value", examiner=int(name))["wrong"]
    assert seen == f"{own.sum()} / {len(own)}"
    assert int(name) < 10
    assert float(wrong.split("%")[0]) < 50 < float(right.split("%")[0])
    assert "That is an extrapolation" in page.text


def test_a_missing_row_is_an_unanswered_item_and_order_changes_nothing():
    rows = world(1.5).filter(pl.col("decision") != "no value").sample(fraction=1, shuffle=True)
    found = study.analyse(rows, assigned_different=ITEMS, **CROSSED).false_positive.crossed
    assert found == analysed(1.5).false_positive.crossed


def test_items_without_ids_and_dropouts_are_drawn_from_the_study():
    rows = world(0).filter(pl.col("decision") != "no value")
    result = study.analyse(rows, assigned_different=2 * ITEMS, enrolled=40, **CROSSED)
    found = result.false_positive.inconclusive_correct
    assert found.crossed.low < world(0)["chance"].mean() < found.crossed.high < 0.25
    assert result.false_positive.crossed.skipped_hardness is None


def test_covariates_give_effects_in_percentage_points(tmp_path):
    rows = world(1.5)
    key = rows.select("examiner", "training").unique()
    result = study.analyse(
        rows.drop("training"), key=key, covariate="smudging,Training", models="naive"
    )
    training, smudging = result.false_positive.crossed.covariates
    long, short = rows.group_by("training").agg(pl.col("chance").mean()).sort("training")["chance"]
    assert (training.level, training.reference, training.inconclusive) == ("short", "long", None)
    assert 0 < training.error.low < short - long < training.error.high
    assert training.unanswered.low < 0 < training.unanswered.high
    assert min(smudging.error.low, smudging.unanswered.low) > 0.05
    first, second = Page(result, tmp_path).table("Covariate", "False positives", "Inconclusive")
    assert first[0] == "training: short, against long"
    assert first[1].startswith(f"+{100 * training.error.estimate:.0f} (+")
    assert second[0] == "smudging: 10.1 more, against each one's own"


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ("wrong", "one value for each item, or one for each examiner"),
        ("truth", "only one value"),
        ("smuging", "Did you mean 'smudging'"),
    ],
)
def test_a_covariate_that_is_none_is_refused(column, cause):
    with pytest.raises(InputError, match=cause):
        study.analyse(world(0), covariate=column)


def test_no_error_at_all_gives_a_finite_fit():
    found = study.analyse(world(1, level=-30), **CROSSED).false_positive.crossed.if_answered
    assert 0 == found.low <= found.estimate <= found.high < 0.01


def reason(rows, **options):
    result = study.analyse(rows, **options)
    assert result.false_positive.inconclusive_correct.crossed is None
    return result.false_positive.inconclusive_correct.not_applicable["crossed"]


def test_where_the_models_do_not_apply(monkeypatch):
    rows = world(0)
    own_items = rows.with_columns(item=pl.col("item") * 100 + pl.col("examiner") // 3)
    assert reason(own_items, **CROSSED) == "most items have fewer than 5 answers"
    assert reason(rows.drop("item"), **CROSSED) == "the data do not say who saw which item"
    answered = rows.filter(pl.col("decision") != "no value")
    assert reason(answered) == "no item is known to be unanswered"
    assert "as it needs items of both ground truths" in said(study.analyse(rows, models="ordered"))
    monkeypatch.setattr(capacity, "CROSSED_ITEMS_BY_DEFAULT", 1000)
    assert reason(rows) == "it takes at most 1,000 assigned items, unless it is asked for"


def test_a_fit_that_has_not_converged_is_withheld(monkeypatch):
    monkeypatch.setattr(sampler, "LEAPS", 0)
    monkeypatch.setattr(sampler, "MOST_BATCHES", 2)
    text = said(study.analyse(world(1), assigned_different=ITEMS))
    assert "the crossed model is left out, as its sampler did not converge." in text
    assert "best estimate" not in text


def test_no_effect_is_given_where_the_data_say_nothing_of_it(tmp_path):
    rows = world(0, level=-30).with_columns(lab=pl.when(pl.col("examiner") > 0).then("training"))
    silent = pl.when(pl.col("lab") == "short").then(pl.lit("no value")).otherwise("decision")
    result = study.analyse(
        rows.with_columns(decision=silent), covariate="lab", assigned_different=2 * ITEMS, **CROSSED
    )
    short, blank = result.false_positive.crossed.covariates
    assert (short.reference, blank.level) == ("long", "(blank)")
    assert short.error is short.unanswered is None is not blank.error
    assert "most prone" not in str(Page(result, tmp_path).grids)


def test_a_large_study_converges_though_one_warm_up_is_too_short(monkeypatch):
    rows = study.simulate(examiners=200, items_same=20, items_different=30, unanswered=0.25, seed=2)
    monkeypatch.setattr(sampler, "MOST_BATCHES", 4)
    assert study.analyse(rows, models="ordered", seed=1).ordered
    monkeypatch.setattr(sampler, "MOST_WARM_UPS", 1)
    assert study.analyse(rows, models="ordered", seed=1).ordered is None
