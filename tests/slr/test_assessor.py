"""A validation that an assessor can recompute, and checks of a saved model."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from helpers import Page, all_pairs, items, measured, public, said
from sklearn.metrics import roc_curve

from probanda import InputError, slr


@cache
def validation(kind):
    rng = np.random.default_rng(0)
    if kind == "measurements":
        return slr.validate(measured(60, 4, rng), replicates=(2, 1), require="cllr<=0.6")
    if kind == "lists":
        return slr.validate(same=rng.normal(2, size=80), different=rng.normal(size=1500))
    rows = pl.concat([all_pairs(60, rng), all_pairs(20, rng)])
    return slr.validate(rows, **({"ln_lr": "score"} if kind == "external" else {}))


KINDS = ["measurements", "scores", "lists", "external"]


@pytest.mark.parametrize("kind", KINDS)
def test_the_held_out_table_gives_the_reported_cllr_and_operating_points(kind, tmp_path):
    result = validation(kind)
    result.write_tables(tmp_path)
    table = pl.read_csv(tmp_path / "held_out.csv")
    same, lr, weight = (
        (table["truth"] == "same").to_numpy(),
        *table.select("log10_lr", "weight").to_numpy().T,
    )
    costs = np.log2(1 + 10 ** np.where(same, -lr, lr))
    halves = [np.average(costs[rows], weights=weight[rows]) for rows in (same, ~same)]
    assert np.mean(halves) == pytest.approx(result.cllr.estimate, rel=1e-9)

    alarms, hits, thresholds = roc_curve(same, lr, sample_weight=weight, drop_intermediate=False)
    points = result.operating_points
    assert points.min_dcf == pytest.approx((0.01 * (1 - hits) + 0.99 * alarms).min() / 0.01)
    for each in points.at_false_match_rates:
        assert each.point.miss_rate == pytest.approx(1 - hits[alarms <= each.at_most + 1e-12].max())
    gaps, equal = abs(1 - hits - alarms), thresholds.tolist().index(points.equal_errors.threshold)
    assert gaps[equal] == pytest.approx(gaps.min())  # Two thresholds can tie.
    assert points.equal_errors.miss_rate == pytest.approx(1 - hits[equal])
    assert points.equal_errors.false_match_rate == pytest.approx(alarms[equal])


def test_each_held_out_row_leads_back_to_the_users_own(tmp_path):
    rows = all_pairs(30, np.random.default_rng(0)).sample(fraction=1, shuffle=True, seed=0)
    rows.write_csv(tmp_path / "scores.csv")
    table = slr.validate(tmp_path / "scores.csv").tables()["held_out"]
    own = rows[table["row"].cast(int) - 2]
    assert table["score"].to_list() == own["score"].to_list()
    assert table["source_b"].to_list() == own["source_b"].cast(str).to_list()


def test_the_report_names_the_most_misleading_and_gives_operating_points(tmp_path):
    a, b = np.triu_indices(20)
    lrs = np.where(a == b, 50, 1 / 50)
    lrs[(a == 3) & (b == 7)], lrs[(a == 4) & (b == 5)], lrs[(a == 9) & (b == 9)] = 800, 2, 1 / 30
    result = slr.validate(
        {"source_a": a, "source_b": b, "lr": lrs}, lr="lr", false_match_rate=[0.01, 1e-3]
    )
    page = Page(result, tmp_path)
    assert page.table("Most misleading comparisons", "Truth", "LR") == [
        ["3 v 7", "different sources", "800"],
        ["4 v 5", "different sources", "2"],
        ["9", "same source", "1/30"],
    ]
    assert page.table("Operating point", "From LR", "False matches", "Misses")[1:3] == [
        ["At most 1% false matches", "50", "0.53%", "5.00%"],
        ["At most 0.1% false matches", *["not assessed"] * 3],
    ]


def test_every_replicate_count_is_validated_and_held_to_its_own_results(tmp_path):
    result = validation("measurements")
    names = [f"{k} v {q} replicates" for k, q in result.system.sizes]
    assert [each.name for each in result.by_replicates] == names
    assert len(names) == 4
    costs = {each.name: each.cllr for each in result.by_replicates}
    assert costs["2 v 1 replicates"] == result.cllr
    assert costs["2 v 2 replicates"].estimate < costs["1 v 1 replicates"].estimate
    assert all(each.basis == "validation" for each in result.system.calibrations)
    found = result.system.evaluate(
        known=items(np.zeros((1, 3)), "k"), questioned=items(np.full((1, 3), 0.1), "q")
    )
    shown = Page(found, tmp_path).value("Validation at 1 v 1 replicates, as used here")
    assert shown.startswith(f"Cllr {costs['1 v 1 replicates'].estimate:.3f}")


@pytest.mark.parametrize(
    "construction", ["specific-source", "anchored", "trace-anchored", "general-match"]
)
def test_a_construction_for_one_source_is_validated(construction):
    options = {"construction": construction, "scorer": "euclidean"}
    result = slr.validate(measured(40, 8, np.random.default_rng(0), within=0.2), **options)
    assert (result.passed, result.system, result.replicates) == (True, None, (7, 1))
    assert result.cllr.estimate < 0.5
    assert not slr.validate(measured(16, 8, np.random.default_rng(0), between=0), **options).passed


def test_a_validated_case_is_no_draft_and_claims_no_more_than_was_shown():
    rng = np.random.default_rng(0)
    window = rng.normal(1, 0.2, (30, 3))
    options = {
        "known": items(window, "window"),
        "questioned": items(window.mean(0)[None], "trace"),
        "population": measured(24, 5, rng, within=0.2),
        "scorer": "euclidean",
    }
    plain, validated = slr.case(**options), slr.case(**options, validate=True)
    assert (plain.draft, validated.draft) == (True, False)
    shown = slr.validate(options["population"], construction="specific-source", scorer="euclidean")
    assert validated.validation.cllr == shown.cllr
    assert validated.log10_lr[0] == pytest.approx(min(plain.log10_lr[0], shown.elub.high))
    with pytest.raises(InputError, match="4 or more items each; found 0"):
        slr.case(**options | {"population": measured(24, 3, rng)}, validate=True)


def noisier(table, name, times, source="source"):
    mean = pl.col(name).mean().over(source)
    return table.with_columns(mean + times * (pl.col(name) - mean))


def test_a_check_names_what_has_drifted(tmp_path, cli):
    system, fresh = validation("measurements").system, measured(80, 3, np.random.default_rng(1))
    steady = system.check(fresh)
    assert steady.passed
    assert "cllr <= 0.6" in [each.criterion for each in steady.criteria]
    assert "No feature has drifted." in said(steady)
    changed = noisier(fresh, "x1", 5).with_columns(pl.col("x2") + 2)
    page = Page(system.check(changed), tmp_path)
    assert page.paragraphs[0].startswith(
        "The system (fusion score, spline calibration) FAILED its check"
    )
    assert "These features have drifted: x1, x2." in page.paragraphs
    rows = page.table("Feature", "Scatter", "Verdict", "Level", "Verdict")
    assert [(row[2], row[4]) for row in rows] == [
        ("steady",) * 2,
        ("CHANGED", "steady"),
        ("steady", "CHANGED"),
    ]
    assert float(rows[1][1].split()[0]) == pytest.approx(5, abs=0.7)
    assert float(rows[2][3]) == pytest.approx(2, abs=0.5)

    system.save("model.json")
    for table, status in (fresh, 0), (changed, 1):
        table.write_csv("new.csv")
        assert cli("slr check model.json new.csv").status == status


def test_steady_data_are_seldom_said_to_drift():
    system, rng = validation("measurements").system, np.random.default_rng(2)
    found = [each for _ in range(20) for each in system.check(measured(12, 2, rng)).drift]
    assert sum(each.scatter_changed or each.level_changed for each in found) <= 1


def test_a_check_needs_new_data_of_the_models_kind():
    rows = all_pairs(30, np.random.default_rng(0))
    system = slr.validate(rows).system
    with pytest.raises(InputError, match="A check needs new data"):
        system.check(rows)
    other = all_pairs(30, np.random.default_rng(1))
    assert system.check(other).passed
    assert not system.check(other.with_columns(pl.col("score") + 2)).passed
    with pytest.raises(InputError):
        validation("measurements").system.check(other)


def test_the_glass_model_passes_other_windows_and_fails_a_noisy_element():
    criteria = "cllr<=0.1,eer.high<2%"
    system = slr.validate(
        public("glass-training.csv"), source="Item", replicates=(2, 1), require=criteria
    ).system
    files = [public("glass-duplo.csv"), public("glass-triplo.csv")]
    assert system.check(files).passed
    both = pl.concat(map(pl.read_csv, files)).drop("Piece")
    result = system.check(noisier(both, "Zr90", 5, "Item"))
    assert not result.passed
    assert [each.feature for each in result.drift if each.scatter_changed] == ["Zr90"]


def test_a_check_of_scores_sees_drift_among_the_different_source_ones():
    rng = np.random.default_rng(0)
    system, new = slr.fit(all_pairs(100, rng)), all_pairs(100, rng)
    assert "No feature has drifted." in said(system.check(new))
    raised = new.with_columns(pl.col("score") + 1.5 * (pl.col("source_a") != pl.col("source_b")))
    assert "have drifted: score (different sources)." in said(system.check(raised))
