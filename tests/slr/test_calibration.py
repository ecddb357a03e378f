"""Inputs on which other tools' calibrators fail, and properties that hold for any scores."""

import numpy as np
import polars as pl
import pytest
from helpers import CALIBRATORS, LN10, all_pairs
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

from probanda import InputError, slr

each_method = pytest.mark.parametrize("method", CALIBRATORS)


def fitted(same, different, method):
    return slr.fit(same=same, different=different, calibrator=method)


@each_method
def test_a_score_far_below_the_data_never_supports_the_same_source(method):
    found = fitted([1, 4, 7, 10], [-1, -0.5, 0, 0.5, 1], method).evaluate(-10)
    assert found.log10_lr[0] <= 0
    assert any("outside the calibrated range" in note for note in found.notes)


@each_method
def test_narrow_scores_carry_no_hidden_penalty_and_units_do_not_matter(method):
    rng = np.random.default_rng(0)
    both = rng.normal(0.99, 0.002, 100), rng.normal(0.98, 0.002, 1000)
    lrs = [*map(slr.calibrate(*both, method), both)]
    assert slr.cllr(*lrs) < slr.cllr_min(*both) + 0.04
    for scale, shift in (1e6, 0), (1e-6, 0), (-3, 500):
        moved = [scale * each + shift for each in both]
        assert slr.calibrate(*moved, method)(moved[0]) == pytest.approx(lrs[0], abs=1e-5)


@each_method
def test_the_direction_is_learned_and_three_pairs_support_little(method):
    for same, different, direction in (
        ([0, 1, 2], [3, 4, 5], "lower"),
        ([3, 4, 5], [0, 1, 2], "higher"),
    ):
        system = fitted(same, different, method)
        assert system.to_dict()["calibrations"][0]["direction"] == direction
        for_same, against = system.evaluate([same[1], different[1]]).log10_lr
        assert -np.log10(3) - 1e-9 <= against < 0 < for_same <= np.log10(3) + 1e-9


@each_method
def test_repeating_every_row_changes_nothing(method):
    rows = all_pairs(25, np.random.default_rng(1))
    once, often = (
        slr.fit(each, calibrator=method).evaluate(np.linspace(-4, 6, 30))
        for each in (rows, pl.concat([rows] * 100))
    )
    for name in "log10_lr", "low", "high":
        assert getattr(often, name) == pytest.approx(getattr(once, name), abs=1e-6)


@each_method
def test_constant_and_discrete_scores(method):
    assert fitted([1, 1, 1], [1, 1, 1], method).evaluate([0, 1, 2]).log10_lr.tolist() == [0, 0, 0]
    low, high = slr.calibrate([1, 1, 1, 1], [0, 0.1, 0.2, 0.1], method)([0.1, 1])
    assert -0.7 < low < 0 < high < 0.7
    rng = np.random.default_rng(0)
    both = rng.poisson(8, 2000), rng.binomial(4, 0.2, 5000)
    assert slr.cllr(*map(slr.calibrate(*both, method), both)) < slr.cllr_min(*both) + 0.02


@each_method
def test_no_lr_is_stronger_than_at_the_edge_of_the_data(method):
    rng = np.random.default_rng(0)
    same = rng.beta(3, 2, 500)
    found = fitted(same, rng.beta(2, 3, 500), method).evaluate([1, 1.5])
    assert found.log10_lr[1] == found.log10_lr[0]
    assert found.outside[1]


@each_method
@given(st.integers(0, 2**32), st.sampled_from([2, 3, 20, 400]), st.sampled_from([0, 1, 9]))
def test_any_calibration_is_monotone_finite_and_limited(method, seed, size, digits):
    rng = np.random.default_rng(seed)
    same = (rng.standard_cauchy(size) * rng.exponential() + rng.normal(0, 5)).round(digits)
    different = rng.normal(0, 1, 3 * size).round(digits)
    before = same.copy(), different.copy()
    system = fitted(same, different, method)
    direction = system.calibrations[0].calibrator.direction
    found = system.evaluate(direction * np.sinh(np.linspace(-20, 20, 500)))
    given = found.log10_lr[~found.atypical]
    assert (np.diff(given) >= -1e-9).all()
    assert -np.log10(size + 1) <= given[0] <= given[-1] <= np.log10(3 * size + 1)
    assert found.log10_lr[-1] <= 0
    assert ((found.low <= found.log10_lr) & (found.log10_lr <= found.high)).all()
    assert np.isfinite([found.low, found.high]).all()
    assert all(map(np.array_equal, before, (same, different), strict=True))


def test_the_binned_line_and_kde_match_unbinned_ones():
    rng = np.random.default_rng(0)
    same, different, at = (
        rng.normal(1, 1, 3000),
        rng.normal(-1, 1, 9000),
        np.linspace(-1.5, 1.5, 13),
    )
    x, y = np.concatenate([same, different])[:, None], np.arange(12_000) < 3000
    line = LogisticRegression(class_weight="balanced").fit(x, y).decision_function(at[:, None])
    assert slr.calibrate(same, different, "logistic")(at) == pytest.approx(line / LN10, abs=0.003)
    top, bottom = (
        norm.pdf(at[:, None], s, 0.9 * s.std() * len(s) ** -0.2).mean(1) for s in (same, different)
    )
    assert slr.calibrate(same, different, "kde")(at) == pytest.approx(
        np.log10(top / bottom), abs=0.02
    )


def test_the_rate_of_misleading_evidence_is_never_understated():
    rng = np.random.default_rng(0)
    same, different = rng.normal(1, 1, 500), rng.normal(-1, 1, 4000)
    system = fitted(same, different, "spline")
    for finding in system.evaluate([-2.5, -1, 0.5, 2]).findings():
        others = system.evaluate(different if finding.log10_lr > 0 else same).log10_lr
        counted = np.mean(others * np.sign(finding.log10_lr) >= abs(finding.log10_lr))
        assert counted <= finding.misleading_rate + 1e-9 <= counted + 0.03
        assert finding.misleading_upper > finding.misleading_rate


def test_a_blank_score_never_gets_an_lr(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("truth,score\n1,3\n1,\n0,1\n0,NaN\n")
    with pytest.raises(InputError, match="row 3, column 'score'"):
        slr.fit(path)
    with pytest.raises(InputError, match="Number 2"):
        fitted([3, 4], [1, 2], "spline").evaluate([1, np.nan])


def test_too_little_data_says_how_much_is_needed():
    with pytest.raises(InputError, match=r"at least 2 .* found 3 and 0"):
        slr.fit({"truth": [1, 1, 1], "score": [1.0, 2, 3]})
    with pytest.raises(InputError, match="at least 4 sources"):
        slr.validate(all_pairs(3, np.random.default_rng(0)))


def test_a_truth_that_contradicts_the_ids_names_the_rows():
    rows = all_pairs(5, np.random.default_rng(0)).with_row_index()
    truth = (pl.col("source_a") == pl.col("source_b")) ^ pl.col("index").is_in([1, 3])
    with pytest.raises(InputError, match=r"rows 2, 4: .*contradicts"):
        slr.fit(rows.with_columns(truth=truth))


def test_rows_without_ids_are_said_to_be_independent_and_get_no_guarantee():
    rows = all_pairs(300, np.random.default_rng(0), shift=4)
    bare = rows.select("score", truth=pl.col("source_a") == pl.col("source_b"))
    with_ids, without = (slr.fit(each).evaluate([0, 2, 4]) for each in (rows, bare))
    assert any("taken as independent" in note for note in without.notes)
    assert [each.guarantee for each in without.findings()] == [None] * 3
    low, middle, high = with_ids.findings()
    assert (low.guarantee.inequality, middle.guarantee, high.guarantee.inequality) == (3, None, 1)
    assert (low.guarantee.log10_bound, high.guarantee.log10_bound) == pytest.approx(
        (low.high + 1, high.low - 1)
    )
    assert high.statement.startswith("If the items do share a source, and the system is calibrated")
    assert "misleading evidence" in high.statement
