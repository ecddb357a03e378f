import tracemalloc

import numpy as np
import pytest
from helpers import LN10, measured
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from probanda import InputError, slr
from probanda.slr import models
from probanda.slr.simulation.paper import TABLE_2


def test_the_papers_large_discrepancy():
    model, x, y = models.Normal(), np.array([[2.0]]), np.array([[-2.0]])
    lr, score_based = model.log10_lr(y)[0], model.log10_slr(x, y)[0]
    assert (LN10 * lr, LN10 * score_based) == pytest.approx((-46.447875, -91.291248), abs=1e-6)
    assert 10 ** (lr - score_based) == pytest.approx(2.987e19, rel=1e-3)
    assert slr.simulate(model, 10**6).large_overstatement.hd == pytest.approx(0.2045, abs=0.002)


def test_the_exact_slr_is_the_ratio_of_chi_squared_densities():
    gaps = np.array([[0.01], [0.3], [1.5]])
    near, far = 2 * 0.3**2, 2 * 0.3**2 + 1
    slow = stats.chi2(1, scale=near).pdf(gaps**2) / stats.ncx2(1, 4 / far, scale=far).pdf(gaps**2)
    assert models.Normal(2, 0.3).log10_slr(gaps, 0 * gaps) == pytest.approx(np.log10(slow[:, 0]))


@pytest.mark.parametrize(
    ("mu_x", "sigma_w", "hd", "hp"),
    [
        (0, 0.1, 0.6931, 0.8650),
        (2, 0.1, 0.9298, 0.9094),
        (0, 0.01, 0.9617, 0.9341),
        (2, 0.01, 0.9941, 0.9199),
    ],
)
def test_table_1(mu_x, sigma_w, hd, hp):
    found = slr.simulate(models.Normal(mu_x, sigma_w), 10**6).bin_agreement
    assert (found.hd, found.hp) == pytest.approx((hd, hp), abs=0.003)


def test_one_command_makes_the_papers_tables_and_figures(cli, tmp_path):
    found = cli("slr simulate paper --json --report paper.html").json
    for row, (hd, hp) in zip(found["table_2"], TABLE_2.values(), strict=True):
        assert (row["hd"], row["hp"]) == pytest.approx((hd, hp), abs=0.04)
    assert len(found["table_1"]) == 4
    assert (tmp_path / "paper.html").read_text("utf-8").count("<figure>") == 7


@settings(max_examples=25)
@given(st.floats(-3, 3), st.floats(0.02, 3), st.floats(0.1, 3), st.integers(0, 1000))
def test_the_nine_inequalities_hold_in_random_normal_models(mu_x, sigma_w, sigma_b, seed):
    found = slr.simulate(models.Normal(mu_x, sigma_w, 0, sigma_b), 20_000, seed=seed)
    assert sorted(found.inequalities) == list(range(1, 10))
    assert "violated" not in found.inequalities.values()
    assert not any(each.broken for each in found.assumptions)


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_they_hold_for_the_exact_slr_of_one_coordinate_of_many(seed):
    rng = np.random.default_rng(seed)
    within, between = (
        m @ m.T + 0.1 * np.eye(3) for m in rng.normal(size=(2, 3, 3)) * [[[1]], [[0.4]]]
    )
    model = models.MultivariateNormal(rng.normal(0, 0.5, 3), within, 0, between)
    first = models.Normal(model.mu_x[0], within[0, 0] ** 0.5, 0, between[0, 0] ** 0.5)
    found = slr.simulate(model, 20_000, slr=lambda x, y: first.log10_slr(x[:, :1], y[:, :1]))
    assert "violated" not in found.inequalities.values()
    y = model.alternative(5, rng)
    top, bottom = (
        stats.multivariate_normal(model.mu_x, within),
        stats.multivariate_normal(cov=within + between),
    )
    assert model.log10_lr(y) == pytest.approx((top.logpdf(y) - bottom.logpdf(y)) / LN10)


@pytest.mark.parametrize(("shift", "caught"), [(1, {1, 5, 7, 9}), (-1, {3, 6, 8})])
def test_an_inflated_or_deflated_slr_is_caught(shift, caught):
    model = models.Normal(0, 1, 0, 0.6)
    found = slr.simulate(model, slr=lambda x, y: model.log10_slr(x, y) + shift)
    assert caught <= {
        number for number, verdict in found.inequalities.items() if verdict == "violated"
    }
    assert "violated" in found.notes[-1]


def test_the_beta_example_has_vacuous_conditional_bounds():
    found = slr.simulate("beta", scorer="euclidean", training=2000, by_dimension=True)
    assert [found.inequalities[number] for number in (2, 4)] == ["vacuous"] * 2
    assert [each.dimension for each in found.by_dimension] == [1, 2, 3, 5]
    # Each coordinate's divergence is 1 nat.
    assert found.divergence.hp.of_data == pytest.approx(5, abs=0.1)
    assert 0 < found.divergence.hp.share_kept < 0.5


def test_any_two_distributions_give_what_the_built_in_model_gives():
    own = models.Distributions(stats.norm(0, 0.2), stats.norm(0, np.hypot(0.2, 1)))
    found = slr.simulate(own, 50_000, slr=models.Normal().log10_slr).bin_agreement
    assert tuple(found) == pytest.approx(tuple(slr.simulate("normal").bin_agreement), abs=0.01)


def test_broken_assumptions_are_found():
    class Dependent(models.Normal):
        def draw(self, same, count, rng):
            x, y = super().draw(same, count, rng)
            return x + 0.1 * same, y + x

    found = slr.simulate(Dependent(), 1000, slr=lambda x, y: -abs(y[:, 0]))
    assert [each.broken for each in found.assumptions] == [True, True, True]


def test_a_model_fitted_to_measurements_recovers_their_spread():
    model = models.MultivariateNormal.fitted(measured(2000, 3, np.random.default_rng(0)))
    assert model.cov_w == pytest.approx(0.09 * np.eye(3), abs=0.01)
    assert model.cov_b == pytest.approx(np.eye(3), abs=0.1)
    assert (
        slr.simulate(model, 2000, scorer="two-level", training=2000).bound_coverage.hp["10"] > 0.9
    )


def test_jobs_change_nothing_and_memory_does_not_grow_with_the_draws():
    assert (
        slr.simulate("normal", 500_000, jobs=1).to_dict()
        == slr.simulate("normal", 500_000, jobs=2).to_dict()
    )
    tracemalloc.start()
    slr.simulate("normal", 5_000_000, jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: models.Normal(sigma_w=0), "`sigma_w` .* above 0"),
        (lambda: models.MultivariateNormal(cov_b=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: models.MultivariateNormal([0, 1], [1, 1, 1]), "agree in dimension"),
        (lambda: slr.simulate(alphas=[1]), "above 1"),
    ],
)
def test_invalid_parameters(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
