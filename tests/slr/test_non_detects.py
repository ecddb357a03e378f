"""Values below a limit of detection: how they are read, and law 6."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from helpers import Page, items, measured, public, said
from hypothesis import given, settings
from hypothesis import strategies as st

from probanda import InputError, slr
from probanda.slr.data.measurements import ItemPairs
from probanda.slr.weighing import non_detects

LIMIT, WITHIN = -0.8, 0.2


def censored(table, limits):
    return table.with_columns(
        pl.when(pl.col(name) < limit)
        .then(pl.lit(f"<{limit}"))
        .otherwise(pl.col(name).cast(str))
        .alias(name)
        for name, limit in limits.items()
    )


def population(sources=150, replicates=3):
    return measured(sources, replicates, np.random.default_rng(0), 3, WITHIN)


@cache
def system(scorer="fusion"):
    return slr.fit(censored(population(), {"x0": LIMIT}), scorer=scorer)


def case(first, others, name):
    return {"source": [name], "x0": [str(first)], "x1": [others[0]], "x2": [others[1]]}


def lr(scorer, known, questioned):
    return system(scorer).evaluate(known=known, questioned=questioned).log10_lr[0]


@pytest.mark.parametrize("scorer", ["fusion", "two-level", "euclidean"])
@settings(max_examples=12)
@given(st.integers(0, 2**32 - 1), st.sampled_from([None, -0.75, -0.3, 1.0]))
def test_a_non_detect_is_never_stronger_than_the_values_it_could_hide(scorer, seed, other):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(rng.normal(size=2), rng.choice([0.1, 0.5]), (2, 2))
    found = lr(scorer, case(f"<{LIMIT}", a, "k"), case(other or f"<{LIMIT}", b, "q"))
    hidden = LIMIT - np.linspace(0, 2, 41)
    x, y = (
        np.column_stack([first, np.tile(rest, (len(first), 1))])
        for first, rest in ((hidden, a), (hidden if other is None else [other], b))
    )
    could = system(scorer).weigher.weigh(ItemPairs.crossed(x, y))[1].reading.log10_lr
    at_the_limit = could[0]
    assert min(at_the_limit, 0) - 1e-9 <= found <= max(at_the_limit, 0) + 1e-9
    assert min(could.min(), 0) <= found <= max(could.max(), 0)


def test_two_non_detects_earn_no_more_than_they_are_worth(monkeypatch):
    """For true LRs, the different-source mean over any event is the LR of that event."""
    rng = np.random.default_rng(1)
    fitted = slr.fit(censored(measured(400, 3, rng, 1, 0.1), {"x0": LIMIT}))
    x, y = rng.normal(rng.normal(size=20_000), 0.1, (2, 20_000)) < LIMIT
    worth = np.mean(x & y) / np.mean(x) ** 2

    def given_lr():
        item = {"x0": [f"<{LIMIT}"]}
        return 10 ** fitted.evaluate(known=item, questioned=item).log10_lr[0]

    assert 1 < given_lr() < 1.5 * worth
    monkeypatch.setattr(non_detects, "APART", 0)
    assert given_lr() > 1.5 * worth


def test_a_non_detect_excludes_only_what_lies_well_above_its_limit():
    rest = [0.2, 0.1]
    assert lr("fusion", case("<-0.8", rest, "k"), case(1.5, rest, "q")) < -1
    assert lr("fusion", case("<2", rest, "k"), case(-0.5, rest, "q")) > 0


@pytest.mark.parametrize(
    ("written", "limit"),
    [
        ("< -0.8", None),
        ("≤-0.8", None),
        ("n.d.", "X0=-0.8"),
        ("<LOD", "-0.8"),
        ("ND", {"x0": -0.8}),
    ],
)
def test_every_spelling_gives_one_lr(written, limit):
    trace = case(-0.7, [0.2, 0.1], "q")
    found = system().evaluate(
        known=case(written, [0.1, 0.1], "k"), questioned=trace, detection_limit=limit
    )
    assert found.log10_lr[0] == lr("fusion", case("<-0.8", [0.1, 0.1], "k"), trace) > 0


def test_decimal_commas_and_logarithms(tmp_path):
    amounts = population(40).with_columns(pl.exclude("source").exp().round(4))
    clean = censored(amounts, {"x0": 0.45})
    (tmp_path / "commas.csv").write_text(clean.write_csv(separator=";").replace(".", ","))
    worded = clean.with_columns(pl.col("x0").replace("<0.45", "n.d."))
    costs = [
        slr.validate(table, log="x*", folds=2, **more).cllr.estimate
        for table, more in [
            (clean, {}),
            (tmp_path / "commas.csv", {}),
            (worded, {"detection_limit": "x0=0.45"}),
        ]
    ]
    assert costs == pytest.approx([costs[0]] * 3)


def test_a_missing_limit_is_asked_for_and_a_stated_one_is_kept():
    worded = censored(population(40), {"x0": LIMIT}).with_columns(
        pl.col("x0").replace("<-0.8", "n.d.")
    )
    with pytest.raises(
        InputError, match=r"row \d+, column 'x0': 'n.d.' is a non-detect that gives no limit"
    ):
        slr.fit(worded)
    with pytest.raises(InputError, match="Did you mean 'x0'"):
        slr.fit(worded, detection_limit="x00=1")
    loaded = slr.load(slr.fit(worded, detection_limit="x0=-0.8").to_bytes())
    assert loaded.non_detects == "weaker of two fills"
    trace = case(-0.7, [0.2, 0.1], "q")
    one, other = (
        loaded.evaluate(known=case(each, [0.1, 0.1], "k"), questioned=trace).log10_lr
        for each in ("n.d.", "<-0.8")
    )
    assert one == other


def test_the_statement_says_so_and_gives_no_interval(tmp_path):
    found = system().evaluate(
        known=case("<-0.8", [0.1, 0.1], "k"), questioned=case(-0.7, [0.2, 0.1], "q")
    )
    page = Page(found, tmp_path)
    assert "Some values of x0 lay below the limit of detection." in page.paragraphs[0]
    assert "95% interval" not in page.paragraphs[0]
    assert "is at least" not in page.text
    row = page.table("Feature", "Known mean")[0]
    assert (row[1], row[3], row[4], row[6]) == ("<-0.800", "-0.700", "", "not compared")


def test_units_and_order_change_nothing():
    table = population(60)
    scaled = table.select("x2", pl.col("x0") * 1000, "x1", "source").sample(
        fraction=1, shuffle=True, seed=0
    )
    one = slr.validate(censored(table, {"x0": LIMIT, "x2": LIMIT}), folds=2)
    other = slr.validate(censored(scaled, {"x0": -800.0, "x2": LIMIT}), folds=2)
    assert other.cllr.estimate == pytest.approx(one.cllr.estimate, abs=1e-4)


def test_a_search_keeps_the_same_highest_lrs():
    known = censored(population(60), {"x0": LIMIT})
    trace = case("<0.5", [0.2, 0.1], "q")
    every = system().evaluate(known=known, questioned=trace).log10_lr
    top = system().evaluate(known=known, questioned=trace, top=3).log10_lr
    assert top.tolist() == pytest.approx(sorted(every, reverse=True)[:3])


def test_a_model_without_non_detects_and_a_specific_source_take_them():
    rng = np.random.default_rng(2)
    window = censored(items(rng.normal([-1, 0.3, 0.3], WITHIN, (12, 3)), "window"), {"x0": LIMIT})
    traces = pl.DataFrame({"source": ["near", "far"], "x0": ["<-0.8", "1.5"], "x1": 0.3, "x2": 0.3})
    for found in (
        slr.fit(population()).evaluate(known=window, questioned=traces),
        slr.case(known=window, questioned=traces, population=censored(population(), {"x0": LIMIT})),
    ):
        far, near = found.findings()
        assert near.log10_lr > 0.5 > -0.5 > far.log10_lr
        assert near.non_detects == far.non_detects == "x0"


def test_a_feature_that_is_mostly_undetected_is_left_out():
    fitted = slr.fit(censored(population(40), {"x0": 1.0}))
    assert fitted.features.names == ("x1", "x2")
    assert "being mostly non-detects: x0." in said(fitted)


@pytest.mark.parametrize("elements", [("Rb85", "Pb208"), ("Sr88", "Zr90")])
def test_on_glass_non_detects_cost_no_more_than_leaving_the_elements_out(elements):
    glass = pl.read_csv(public("glass-training.csv"))
    hidden = censored(glass, {name: glass[name].quantile(0.2) for name in elements})
    kept, dropped = (slr.validate(each, source="Item") for each in (hidden, glass.drop(elements)))
    assert kept.cllr.estimate <= dropped.cllr.estimate
    assert kept.passed


def replicates(*values):
    return {"x0": list(map(str, values)), "x1": [0.2] * len(values), "x2": [0.1] * len(values)}


def test_a_detected_replicate_is_not_outvoted_by_non_detects():
    known = replicates(0.45, 0.5, 0.55)
    assert lr("fusion", known, replicates(-0.9, "<0.6", "<0.6")) < -1
    at_the_limits = lr("fusion", known, replicates(1.9, 1.7, 1.7))
    assert lr("fusion", known, replicates(1.9, "<1.7", "<1.7")) == at_the_limits < 0
    assert lr("fusion", replicates(0.45, 0.5, "<9"), replicates(0.52)) > 1


def test_the_comparison_by_intervals_uses_a_limit_that_settles_it():
    known = replicates(0.45, 0.5, 0.55)
    low, high = (system().evaluate(known=known, questioned=replicates(e)) for e in ("<-2", "<2"))
    assert "the items differ in: x0." in said(low)
    assert "are indistinguishable. That leaves out x0, for non-detects." in said(high)
    assert "disagree" not in said(low) + said(high)


@pytest.mark.parametrize("separator", [None, ";", "\t"])
def test_a_comma_in_one_cell_never_turns_the_others_into_thousands(separator):
    trace = pl.DataFrame(replicates("1.771", "<0,5"))
    given = trace.write_csv(separator=separator).encode() if separator else trace
    with pytest.raises(InputError, match=r"'1\.771' is ambiguous"):
        system().evaluate(known=replicates(1.7), questioned=given)
