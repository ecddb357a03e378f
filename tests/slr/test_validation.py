from itertools import combinations

import numpy as np
import polars as pl
import pytest
from helpers import all_pairs, items, measured, public

from probanda import InputError, slr
from probanda.slr.validation import held_out

WEAPONS = {"source_a": "weapon1", "source_b": "weapon2"}


def test_every_pair_is_tested_by_a_system_that_saw_neither_source(monkeypatch):
    seen, fit = [], held_out.fit_weighers

    def watched(data, *rest):
        seen.append(set(data.sources))
        return fit(data, *rest)

    monkeypatch.setattr(held_out, "fit_weighers", watched)
    result = slr.validate(all_pairs(20, np.random.default_rng(0)), jobs=1)
    folds = [set(range(20)) - each for each in seen]
    assert sorted(source for fold in folds[:5] for source in fold) == list(range(20))
    assert len({pair for fold in folds for pair in combinations(sorted(fold), 2)}) == 190
    assert (result.same_source_units, result.different_source_units) == (20, 190)


def test_the_saved_model_is_fitted_to_all_the_data_and_records_its_validation(tmp_path):
    rows = all_pairs(40, np.random.default_rng(0), shift=3)
    result = slr.validate(rows)
    result.system.save(tmp_path / "model.json")
    saved = slr.load(tmp_path / "model.json")
    fitted = slr.fit(rows).evaluate([0, 2]).log10_lr
    expected = fitted.clip(result.elub.low, result.elub.high)
    assert saved.evaluate([0, 2]).log10_lr.tolist() == expected.tolist()
    assert saved.validation.method == "5 folds by source, in 9 rounds"
    assert saved.validation.cllr == result.cllr


def test_pure_noise_gives_a_cost_and_lrs_near_one():
    rng = np.random.default_rng(0)
    result = slr.validate(measured(100, 3, rng, between=0), folds=3)
    assert result.cllr.estimate == pytest.approx(1, abs=0.03)
    assert not result.passed
    known, trace = (measured(10, 1, rng, between=0) for _ in range(2))
    found = result.system.evaluate(known=known, questioned=trace, allow_failed=True)
    assert abs(found.log10_lr).max() < 0.3
    assert "FAILED" in str(found)


def test_another_tools_reversed_lrs_fail():
    table = {"truth": [1] * 50 + [0] * 50, "llr": [-2.0] * 50 + [2.0] * 50}
    result = slr.validate(table, log10_lr="llr")
    assert (result.elub.low, result.elub.high, result.passed, result.system) == (0, 0, False, None)
    assert result.cllr.estimate == pytest.approx(np.log2(101))
    as_ratios = slr.validate(table | {"lr": np.power(10, table["llr"])}, lr="lr")
    assert as_ratios.cllr.estimate == pytest.approx(result.cllr.estimate)


def test_systems_conditions_and_criteria():
    rng = np.random.default_rng(0)
    rows = pl.concat(
        all_pairs(50, rng, s).with_columns(kind=pl.lit(k)) for k, s in [("clear", 5), ("faint", 1)]
    )
    result = slr.validate(
        rows, calibrator="spline,kde", by="kind", require=["eer<40%", "cllr<=0.01"]
    )
    assert [each.passed for each in result.criteria if not each.group] == [True, True, True, False]
    assert not result.passed
    assert result.systems[0].cllr == result.cllr
    assert result.systems[1].cllr == slr.validate(rows, calibrator="kde").cllr
    clear, faint = result.breakdown
    assert (clear.name, faint.name) == ("clear", "faint")
    assert clear.cllr.high < faint.cllr.low
    with pytest.raises(InputError, match="must be a measure"):
        slr.validate(rows, require="clr<1")
    with pytest.raises(InputError, match="as a fraction"):
        slr.validate(rows, require="eer<5")


@pytest.mark.parametrize(
    ("factor", "shift", "passed"), [(1, 0, True), (0.5, 0, True), (1, 1, False), (3, 0, False)]
)
def test_overstated_lrs_fail_even_if_they_beat_no_system(factor, shift, passed):
    same = np.arange(4000) < 2000
    exact = 3 * np.random.default_rng(0).normal(np.where(same, 1.5, -1.5)) / np.log(10)
    result = slr.validate({"truth": same, "llr": factor * exact + shift}, log10_lr="llr")
    assert [each.passed for each in result.criteria] == [True, passed]


@pytest.mark.parametrize("scorer", ["fusion", "two-level", "euclidean"])
def test_validation_gives_each_pair_the_lr_that_a_case_would_get(scorer):
    """Both replicates of each test source are alike, so the pairs that are drawn do not matter."""
    rng = np.random.default_rng(0)
    population, means = measured(40, 2, rng), rng.normal(0, 2.5, (31, 3))
    test = items(np.vstack([means, means, means[:1]]), np.r_[0:31, 0:31, 0] + 100)
    single = items(means, np.arange(31))
    found = slr.fit(population, scorer=scorer).evaluate(known=single, questioned=single)
    assert found.atypical.any()
    same = found.known == found.questioned
    assert slr.validate(population, test=test, scorer=scorer).cllr.estimate == pytest.approx(
        slr.cllr(found.log10_lr[same], found.log10_lr[~same])
    )


def test_a_case_is_told_when_its_replicate_counts_were_not_validated():
    table = measured(30, 4, np.random.default_rng(0))
    test = measured(30, 2, np.random.default_rng(1)).with_columns(pl.format("t{}", "source"))
    system = slr.validate(table, scorer="euclidean", test=test).system
    for count, noted in (1, False), (2, True):
        found = system.evaluate(known=table.head(count), questioned=table.slice(2, count))
        assert any("did not cover" in note for note in found.notes) == noted


def test_an_item_compared_with_itself_is_no_evidence():
    a, b = np.triu_indices(60)
    x = np.random.default_rng(0).normal(size=60)
    rows = pl.DataFrame({"source_a": a // 3, "source_b": b // 3, "score": abs(x[a] - x[b])})
    result = slr.validate(rows.with_columns(item_a=a, item_b=b))
    assert not result.passed
    assert result.notes == ("60 rows left out, for comparing an item with itself.",)
    with pytest.raises(InputError, match="60 same-source scores are exactly 0"):
        slr.fit(rows)
    assert slr.validate(rows, diagonal="drop").cllr == result.cllr
    assert slr.validate(rows, diagonal="keep").cllr.estimate < result.cllr.estimate
    # Item ids can vouch for a spike.
    assert not any(
        "exactly 0" in n for n in slr.fit(rows.with_columns(item_a=a, item_b=b + 60)).notes
    )


def test_a_test_file_that_repeats_the_fitted_data_is_refused():
    rows = all_pairs(30, np.random.default_rng(0))
    with pytest.raises(InputError, match="also in the fitted data"):
        slr.validate(rows, test=rows.head(200))


def test_the_same_seed_gives_the_same_result_on_any_number_of_cores():
    table = measured(40, 3, np.random.default_rng(0))
    one, two, other = (
        slr.validate(table, scorer="two-level", jobs=j, seed=s) for j, s in [(1, 0), (2, 0), (2, 1)]
    )
    assert one.to_dict() == two.to_dict()
    assert one.cllr != other.cllr


@pytest.mark.parametrize(
    ("name", "score", "logistic"),
    [("aperture", "ccf", 0.035), ("breech", "accf", 0.484), ("breech", "cmc", 0.296)],
)
def test_cartridge_cases_cost_no_more_than_under_logistic_calibration(name, score, logistic):
    path = public(f"cartridge-{name}.csv")
    costs = [slr.validate(path, score=score, seed=s, **WEAPONS).cllr.estimate for s in range(10)]
    assert np.mean(costs) <= logistic + 0.01


def test_mdma():
    assert slr.validate(public("mdma.csv"), source="batchnumber").cllr.estimate <= 0.205


def test_glass_duplo_against_triplo():
    system = slr.fit(public("glass-training.csv"), source="Item")
    assert any("130 and 460" in note for note in system.notes)
    found = system.evaluate(known=public("glass-triplo.csv"), questioned=public("glass-duplo.csv"))
    same = found.known == found.questioned
    assert slr.cllr(found.log10_lr[same], found.log10_lr[~same]) <= 0.010


def test_shoes_reach_the_published_accuracy():
    system = slr.fit(
        public("shoes-train.csv"), source_a="q_number,q_foot", source_b="k_number,k_foot"
    )
    mated = pl.read_csv(public("shoes-test.csv"), infer_schema=False)["mated"] == "TRUE"
    assert (
        np.mean((system.evaluate(public("shoes-test.csv")).log10_lr > 0) == mated.to_numpy())
        >= 0.959
    )


def test_bare_lists_of_integer_scores():
    result = slr.validate(
        same=public("matcher-same.txt"), different=public("matcher-different.txt")
    )
    assert result.cllr_cal.estimate < 0.02
    assert result.method == "5 folds by row"


def test_single_measurements_of_each_source_cannot_be_fitted():
    with pytest.raises(InputError, match="two or more items each; found 0"):
        slr.fit(items(np.random.default_rng(0).normal(size=(30, 2)), np.arange(30)))
