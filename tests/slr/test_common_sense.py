"""Inputs on which a system that does well on average can still give a senseless answer."""

import json

import matplotlib.figure
import numpy as np
import polars as pl
import pytest
from helpers import LN10, all_pairs, items, measured, public, said, small_input

from probanda import InputError, examples, plot, slr
from probanda.slr.data.measurements import ItemPairs
from probanda.verbal import scale_named

on_glass = pytest.mark.xdist_group("glass")


@pytest.fixture(scope="module")
def glass():
    return slr.fit(public("glass-training.csv"), source="Item")


def fragments(name, item, count):
    return pl.read_csv(public(f"glass-{name}.csv")).filter(Item=item).head(count)


def against(system, known, trace):
    (finding,) = system.evaluate(known=known, questioned=trace).findings()
    return finding


@on_glass
def test_ten_times_the_barium(glass):
    known, trace = fragments("triplo", 38, 2), fragments("duplo", 38, 1)
    assert against(glass, known, trace).log10_lr > 2
    finding = against(glass, known, trace.with_columns(pl.col("Ba137") + 1))
    assert finding.verbal.endswith("support for different sources")
    assert "The items differ in Ba137 by an amount that is rare" in finding.statement


@on_glass
@pytest.mark.parametrize("counts", [(1, 1), (2, 1), (3, 2)])
def test_two_and_a_half_times_the_zirconium(glass, counts):
    pair = fragments("triplo", 25, counts[0]), fragments("duplo", 149, counts[1])
    assert against(glass, *pair).log10_lr < 0


@on_glass
def test_several_elements_far_off_exclude(glass):
    factors = {"K39": 30, "Mn55": 1 / 20, "Sr88": 2, "Zr90": 10, "La139": 1 / 8}
    trace = fragments("duplo", 38, 1).with_columns(
        pl.col(name) + np.log10(factor) for name, factor in factors.items()
    )
    finding = against(glass, fragments("triplo", 38, 2), trace)
    assert (finding.limited, finding.atypical) == (True, False)
    assert finding.log10_lr < -2


@on_glass
def test_rare_glass_does_not_match_other_rare_glass(glass):
    x, y = (
        pl.read_csv(public(f"glass-{name}.csv")).filter(Piece=1)[glass.features.names].to_numpy()
        for name in ("triplo", "duplo")
    )
    spread = pl.read_csv(public("glass-training.csv"))[glass.features.names].to_numpy().std(0)
    for shift in 6 * np.vstack([np.diag(spread), -np.diag(spread)]):
        _, found = glass.weigher.weigh(ItemPairs.crossed(x[::2] + shift, y[1::2] + shift))
        assert np.mean(found.reading.log10_lr >= 2) <= 0.01


@on_glass
def test_a_search_gives_the_chance_of_such_a_hit(glass):
    known = pl.read_csv(public("glass-triplo.csv")).filter(pl.col("Item") != 46)
    found = glass.evaluate(known=known, questioned=fragments("duplo", 46, 1), top=1)
    (best,) = found.findings()
    assert best.chance_among_all == pytest.approx(1 - (1 - best.misleading_rate) ** 319)
    assert best.chance_among_all > 50 * best.misleading_rate
    assert "If none of the 319 pairs shared a source, the chance of at least one LR" in said(found)


@on_glass
def test_limited_means_equal_to_a_limit(glass):
    found = glass.evaluate(known=public("glass-triplo.csv"), questioned=fragments("duplo", 1, 2))
    limits = glass.calibrations[1].calibrator.limits
    assert (found.limited == np.isclose(found.log10_lr[:, None], limits).any(1)).all()
    assert (found.open_ended & ~found.limited).any()


@pytest.mark.parametrize("element", examples.ELEMENTS)
def test_a_feature_in_other_units_is_named(element):
    system = slr.fit(examples.TABLES["glass"](), scorer="two-level")
    trace = examples.TABLES["trace"]().with_columns(pl.col(element) / 1000)
    found = system.evaluate(known=examples.TABLES["known"](), questioned=trace)
    assert found.log10_lr[0] < 0
    assert f"questioned item 'jacket' lies far outside the population in: {element}." in said(found)


def atypical_share(system, new, source):
    found = system.evaluate(
        known=new.head(1), questioned=new.with_columns(pl.int_range(pl.len()).alias(source))
    )
    return np.mean([bool(each.outlying.get("questioned")) for each in found.findings()])


def test_ordinary_items_are_typical_with_more_features_than_sources():
    table = pl.read_csv(small_input("more-features-than-sources.csv"))
    unseen = pl.col("source").rank("dense") % 3 == 0
    assert atypical_share(slr.fit(table.filter(~unseen)), table.filter(unseen), "source") <= 0.05
    assert slr.validate(table).cllr.estimate < 0.5


@pytest.mark.parametrize("start", [0, 30, 60])
def test_ordinary_handwriting_is_typical_among_15_writers(start):
    table = pl.read_csv(public("handwriting-train.csv"), infer_schema_length=None)
    seen = (pl.col("writer").rank("dense") - 1).is_between(start, start + 14)
    system = slr.fit(table.filter(seen), source="writer", features="cluster*")
    assert atypical_share(system, table.filter(~seen), "writer") <= 0.05


def test_shoe_features_far_outside_their_range_get_no_lr():
    train, test = (
        pl.read_csv(public(f"shoes-{name}.csv"), infer_schema_length=None)
        for name in ("train", "test")
    )
    system = slr.fit(train, source_a="q_number,q_foot", source_b="k_number,k_foot")
    names = system.features.names
    assert system.evaluate(test).atypical.mean() <= 0.03
    found = system.evaluate(test.with_columns(pl.col(names) * 1000))
    assert found.atypical.all()
    assert not found.log10_lr.any()
    for name in names[::7]:
        low, high = train[name].min(), train[name].max()
        moved = test.head(20).with_columns(pl.lit(high + 2 * (high - low)).alias(name))
        assert all(
            each.atypical and name in each.statement for each in system.evaluate(moved).findings()
        )


def test_a_score_far_past_the_best_is_a_mistake():
    rng = np.random.default_rng(0)
    for sign in 1, -1:
        system = slr.fit(same=sign * rng.beta(8, 2, 500), different=sign * rng.beta(2, 8, 5000))
        found = system.evaluate(sign * np.array([1.0, 25, -25]))
        assert np.sign(found.log10_lr).tolist() == [1, 0, -1]
    assert "Score -25: no LR can be given. This comparison lies far" in said(system.evaluate(-25))


@pytest.mark.parametrize("make", [all_pairs, lambda n, rng, _: measured(n, 3, rng, within=0.01)])
def test_ten_perfectly_separated_sources_pass_on_every_pair(make):
    result = slr.validate(make(10, np.random.default_rng(0), 30))
    assert (result.different_source_units, result.passed) == (45, True)


@pytest.mark.parametrize("scorer", [None, "two-level"])
def test_the_seed_hardly_moves_a_small_validation(scorer):
    rng = np.random.default_rng(0)
    table = measured(48, 3, rng, within=0.35) if scorer else all_pairs(48, rng, 2.7)
    costs = [slr.validate(table, scorer=scorer, seed=seed).cllr.estimate for seed in range(8)]
    assert np.ptp(costs) <= 0.08 * np.mean(costs)


def test_a_validated_model_quotes_the_held_out_rates(tmp_path):
    result = slr.validate(all_pairs(25, np.random.default_rng(3), 2.5))
    result.system.save(tmp_path / "model.json")
    found = slr.load(tmp_path / "model.json").evaluate(np.linspace(0, 4, 2000))
    assert found.log10_lr.max() == pytest.approx(result.elub.high)
    weakest = next(each for each in found.findings() if each.log10_lr > 0)
    assert weakest.misleading_rate == pytest.approx(result.misleading[0].rate, abs=0.01)
    assert "Of the different-source comparisons in the validation," in weakest.statement


def test_a_condition_that_fails_fails_the_validation():
    rng = np.random.default_rng(0)
    kinds = {"clear": 4, "plain": 4, "sharp": 4, "smudged": 0}
    rows = pl.concat(all_pairs(60, rng, s).with_columns(kind=pl.lit(k)) for k, s in kinds.items())
    assert slr.validate(rows).passed
    result = slr.validate(rows, by="kind", require="eer<30%")
    assert "FAILED validation" in said(result)
    assert "These conditions fail the criteria: smudged." in said(result)
    required = {v.group: v.passed for v in result.criteria if v.criterion == "eer < 0.3"}
    assert required == {None: True, "clear": True, "plain": True, "sharp": True, "smudged": False}


def test_a_bound_that_says_nothing_is_left_out():
    system = slr.fit(all_pairs(200, np.random.default_rng(0), 3))
    findings = list(system.evaluate(np.linspace(-1, 4, 100)).findings())
    assert any(0 < each.low < 1 for each in findings)
    for each in findings:
        assert ("the ideal" in each.statement) == (each.low > 1.0414 or each.high < -1.0414)


@pytest.mark.parametrize(("power", "least", "most"), [(1, 0, 0.02), (3, 0.6, 1)])
def test_cubed_lrs_from_20_sources_mostly_fail(power, least, most):
    rng, failed = np.random.default_rng(0), []
    for _ in range(50):
        rows = all_pairs(20, rng).with_columns(lr=(power * (2 * pl.col("score") - 2)).exp())
        failed.append(not slr.validate(rows, lr="lr").criteria[1].passed)
    assert least <= np.mean(failed) <= most


def test_a_failed_model_is_refused_unless_the_user_insists(cli, simulated):
    assert cli("slr validate scores.csv --require cllr<0.001 --out m.json").status == 1
    refused = cli("slr evaluate m.json --score 0.5")
    assert (refused.status, refused.out) == (2, "")
    assert "FAILED its validation (cllr < 0.001)" in refused.err
    insisted = cli("slr evaluate m.json --score 0.5 --allow-failed")
    assert insisted.out.startswith("This system FAILED its validation. Do not rely on its LRs.")


def test_a_model_keeps_the_scale_of_its_validation(cli, simulated):
    cli("slr validate scores.csv --scale enfsi --out m.json")
    assert "On the scale of ENFSI 2015" in said(cli("slr evaluate m.json --score 0.5").out)
    assert "Evett" in cli("slr evaluate m.json --score 0.5 --scale evett").out


def test_limits_and_dev_pav_at_the_ends_of_the_data():
    a = np.array([0.1, 0.2, 0.3])
    assert slr.iv_bounds(np.tile(a, 10), np.tile(-a, 100)) == pytest.approx((-0.3, 0.3))
    assert slr.dev_pav(np.log10([5, 5, 5]), np.log10([0.2, 0.2, 0.2, np.inf])) == np.inf


def test_other_tools_lrs_are_judged_as_they_are(cli, tmp_path):
    (tmp_path / "lrs.csv").write_text(
        "truth,lr,log10,ln\n1,inf,inf,Inf\n1,10,1,2.302585093\n0,0,-inf,-Infinity\n0,1,0,0\n"
    )
    for option in "--lr lr", "--log10-lr log10", "--ln-lr ln":
        cost = cli(f"slr validate lrs.csv {option} --json --report lrs.html").json["cllr"]
        assert cost["estimate"] == pytest.approx((np.log2(1.1) + 1) / 4)
    wrong = slr.validate({"truth": [1, 1, 0, 0], "lr": [0, 10, 0.1, 1]}, lr="lr")
    assert (wrong.cllr.estimate, wrong.passed) == (np.inf, False)
    assert json.dumps(wrong.to_dict(), allow_nan=False)
    wrong.report(tmp_path / "wrong.html")
    with pytest.raises(InputError, match="is no LR, being below 0"):
        slr.validate({"truth": [1, 1, 0, 0], "lr": [2, 1, -1, 1]}, lr="lr")
    assert slr.validate(small_input("infinite-lrs.csv"), lr="lr").cllr.estimate == pytest.approx(
        (np.log2(1.0001 * 1.00001) + 1 + np.log2(1001)) / 6
    )


def test_tippett_curves_stop_at_the_data():
    table = {"truth": [1, 1, 1, 1, 0, 0], "ln": LN10 * np.array([-1, 1, 2, 3, -2, 0.5])}
    ax = matplotlib.figure.Figure().subplots()
    plot.tippett(slr.validate(table, ln_lr="ln"), ax)
    same, different = (np.array(line.get_data()) for line in ax.lines[:2])
    assert same == pytest.approx(np.array([[-1, 1, 2, 3], [1, 0.75, 0.5, 0.25]]))
    assert different == pytest.approx(np.array([[-2, 0.5], [1, 0.5]]))


def test_a_laboratorys_own_scale_reads_well():
    written = "slight>1,more probable>=10,strong support>100"
    assert scale_named(written).describe(np.array([0, 0.5, 1, 2, -2.5])) == [
        "no support for either proposition",
        "slight support for the same source",
        "“more probable”, in favour of the same source",
        "“more probable”, in favour of the same source",
        "strong support for different sources",
    ]
    found = slr.fit(all_pairs(30, np.random.default_rng(0))).evaluate(1.5, scale=written)
    assert "On the laboratory's own scale, this is slight support for the same" in said(found)


def test_a_search_ranks_by_the_final_lr():
    """The best scores here are of a pair that the safeguards exclude."""
    system = slr.fit(
        measured(60, 3, np.random.default_rng(0)), scorer=lambda x, y: abs(x - y)[:, 0]
    )
    known = items(np.array([[0, 4, 0], [0, -4, 0], [0.2, 0, 0], [2, 0, 0]]), list("abcd"))
    found = system.evaluate(known=known, questioned=items(np.zeros((1, 3)), "trace"), top=1)
    assert found.known.tolist() == ["c"]


def concentrations(count, rng, replicates=3):
    """Lognormal over two orders of magnitude, with 8% scatter."""
    logs = rng.normal(rng.normal(3, 1, (count, 1, 5)), 0.08, (count, replicates, 5))
    return np.exp(logs).swapaxes(0, 1)


def final_lrs(system, x, y):
    return system.weigher.weigh(ItemPairs.rowwise(x, y))[1].reading.log10_lr


@pytest.mark.parametrize("scorer", ["fusion", "two-level", "euclidean"])
def test_concentrations_need_no_logarithm_to_be_safe(scorer):
    rng = np.random.default_rng(0)
    system = slr.fit(
        items(np.vstack(concentrations(150, rng)), np.tile(np.arange(150), 3)), scorer=scorer
    )
    x, y = concentrations(200, rng, 2)
    assert np.mean(final_lrs(system, x, y) > 0) > 0.9
    for factor in 10, 1 / 10, 1 / 1000, 0:
        assert final_lrs(system, x, y * [1, 1, factor, 1, 1]).max() < 0
    assert final_lrs(system, x / 1000, y[::-1] / 1000).max() <= 0
    for factor in 1000, 1 / 1000:
        assert np.mean(final_lrs(system, x * factor, y * factor) == 0) > 0.98


def test_a_mistyped_training_value_is_named_and_switches_nothing_off():
    rng = np.random.default_rng(0)
    table = measured(50, 3, rng, features=6, within=0.03)
    system = slr.fit(table.with_columns(pl.col("x0") + 1.5 * (pl.int_range(150) == 21)))
    assert "Sources whose items differ grossly, and may hold a mistake: 7." in system.notes
    x, y = rng.normal(rng.normal(size=(100, 6)), 0.03, (2, 100, 6))
    assert final_lrs(system, x, y + np.eye(6)[0]).max() < 0


def test_replicates_whose_differences_cancel_are_refused():
    system = slr.fit(measured(50, 3, np.random.default_rng(0), within=0.03))
    trace = items(np.array([[1.0, 0, 0], [-1, 0, 0]]), "coat")
    with pytest.raises(InputError, match="the rows of 'coat' differ far more"):
        system.evaluate(known=items(np.zeros((1, 3)), "window"), questioned=trace)
