"""Laws of common sense, for every scorer, on simulated and on real measurements."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from helpers import all_pairs, items, measured, public
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from probanda import slr
from probanda.slr.data.measurements import ItemPairs

SEEDS = st.integers(0, 2**32 - 1)
TWOFOLD, WITHIN, FEATURES = np.log10(2), 0.2, 4
SCORERS = {
    **{name: name for name in ("fusion", "two-level", "two-level-normal", "mahalanobis", "forest")},
    **{name: name for name in ("euclidean", "squared", "manhattan", "cosine", "forest-items")},
    "classifier": LogisticRegression(),
    # It never looks at the last feature.
    "function": lambda x, y: abs(x - y)[:, :-1].sum(1),
}
# These see where the items lie rather than how far apart they are, so their LRs can rise with a
# difference as long as it is one that same-source items show too.
POSITIONAL = "cosine", "forest-items"
each_scorer = pytest.mark.parametrize(
    "scorer", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in SCORERS]
)


def population(sources=80):
    return measured(sources, 3, np.random.default_rng(0), FEATURES, WITHIN)


@cache
def system(scorer):
    return slr.fit(population(), scorer=SCORERS[scorer])


def lrs(system, x, y):
    return system.weigher.weigh(ItemPairs.rowwise(x, y))[1].reading.log10_lr


def unguarded(system, x, y):
    return system.calibrations[0].calibrator(system.scorer(ItemPairs.rowwise(x, y)))


def matches(seed, count=20):
    """True matches, and for each a step of one deviation that widens one of its differences."""
    rng = np.random.default_rng(seed)
    x, y = rng.normal(rng.normal(size=(count, FEATURES)), WITHIN, (2, count, FEATURES))
    step = np.eye(FEATURES)[rng.integers(FEATURES, size=count)] * np.sign(y - x) * WITHIN
    return x, y, step


def largest_rise(ladder):
    support = np.maximum(ladder, 0)
    return (support - np.minimum.accumulate(support)).max()


@each_scorer
@settings(max_examples=8)
@given(SEEDS)
def test_widening_a_difference_never_strengthens_the_support(scorer, seed):
    x, y, step = matches(seed)
    small = [] if scorer in POSITIONAL else [0.5, 1, 2, 3, 5]
    one = [lrs(system(scorer), x, y + k * step) for k in [0, *small, 7, 10, 30, 100, 1e3, 1e9]]
    assert largest_rise(one) <= TWOFOLD
    every = [lrs(system(scorer), x, x + k * (y - x)) for k in [0, *small, 30, 100, 1e3]]
    assert largest_rise(every) <= TWOFOLD


@pytest.mark.parametrize(("features", "within", "seed"), [(10, 0.4, 1), (20, 0.7, 0), (20, 0.7, 2)])
def test_widening_never_strengthens_where_sources_are_few_and_many_items_are_remote(
    features, within, seed
):
    rng = np.random.default_rng(seed)
    fitted = slr.fit(measured(40, 3, rng, features, within))
    x, y = rng.normal(rng.normal(size=(3000, features)), within, (2, 3000, features))
    step = np.eye(features)[rng.integers(features, size=3000)] * np.sign(y - x) * within
    assert largest_rise([lrs(fitted, x, y + k * step) for k in (0, 0.5, 1, 2, 3, 5, 10)]) <= TWOFOLD


@each_scorer
@settings(max_examples=8)
@given(SEEDS, st.sampled_from([0, 50]))
def test_a_gross_difference_counts_against_the_same_source(scorer, seed, offset):
    x, y, step = matches(seed)
    elsewhere = offset * np.roll(step != 0, 1, axis=1)
    for size in 15, 100, 1000:
        assert lrs(system(scorer), x + elsewhere, y + elsewhere + size * step).max() < 0


@each_scorer
@settings(max_examples=8)
@given(SEEDS, st.floats(4, 8))
def test_rarity_earns_no_credit_past_the_population(scorer, seed, distance):
    x, y, step = matches(seed)
    level = (x + y) / 2 - system(scorer).safeguards.population.origin
    x, y, out = x - level, y - level, distance * np.sign(step)
    central, rare = unguarded(system(scorer), x, y), lrs(system(scorer), x + out, y + out)
    assert (rare <= np.maximum(central, 0) + TWOFOLD + 1e-6).all()


@each_scorer
@settings(max_examples=4)
@given(SEEDS, st.integers(0, FEATURES - 1), st.sampled_from([-20, 12, 1e6]))
def test_unfamiliar_input_gets_no_support_and_is_named(scorer, seed, feature, level):
    x, y, _ = matches(seed, count=1)
    x[:, feature] = y[:, feature] = level
    found = system(scorer).evaluate(known=items(x, "window"), questioned=items(y, "coat"))
    (finding,) = found.findings()
    assert (finding.log10_lr, finding.atypical) == (0, True)
    assert f"item 'coat' lies far outside the population in: x{feature}." in finding.statement


def test_without_the_safeguards_the_same_checks_fail():
    x, y, step = matches(0, count=100)
    assert unguarded(system("function"), x, y + 1000 * step).max() > 1
    assert unguarded(system("euclidean"), x + 50, y + 50).max() > 1
    other = np.roll(y, 1, axis=0)
    out = np.array([5, 0, 0, 0])
    hits = [(f(system("two-level"), x + out, other + out) > 1).sum() for f in (unguarded, lrs)]
    assert hits[0] >= hits[1] + 3
    assert largest_rise([np.ones(1), np.zeros(1), np.ones(1)]) > TWOFOLD


@each_scorer
def test_units_and_the_order_of_rows_and_columns_change_nothing(scorer):
    x, y, _ = matches(0, count=12)
    case = {"known": items(x, np.arange(12) // 6), "questioned": items(y, np.arange(12))}
    expected = system(scorer).evaluate(**case).log10_lr
    # Your own function is handed the columns as they are.
    units = [1] * 4 if scorer == "function" else [1e-3, 1, 250, 1e6]
    order = [0, 1, 2, 3] if scorer == "function" else [2, 0, 3, 1]

    def changed(table):
        scaled = (pl.col(f"x{i}") * units[i] for i in order)
        return table.select(*scaled, "source").sample(fraction=1, shuffle=True, seed=1)

    other = slr.fit(changed(population()), scorer=SCORERS[scorer])
    found = other.evaluate(**{side: changed(table) for side, table in case.items()})
    assert found.log10_lr == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("score", [["score"], ["score", "other"]])
def test_the_order_of_comparisons_changes_no_validation(ids, score):
    rng = np.random.default_rng(0)
    rows = all_pairs(160 if score[1:] else 20, rng).filter(
        pl.col("source_b") < pl.col("source_a") + 3
    )
    same = pl.col("source_a") == pl.col("source_b")
    rows = rows.with_columns(other=same + pl.Series(rng.normal(size=len(rows))), truth=same)
    rows = rows if ids else rows.drop("source_a", "source_b")
    shuffled = rows.sample(fraction=1, shuffle=True, seed=0)
    one, other = (
        slr.validate(rows, score=score, folds=2),
        slr.validate(shuffled, score=score[::-1], folds=2),
    )
    assert other.cllr.estimate == pytest.approx(one.cllr.estimate, abs=1e-6)


@pytest.mark.parametrize("scorer", ["fusion", "two-level", "cosine", "function"])
@pytest.mark.parametrize("construction", ["specific-source", "anchored", "general-match"])
def test_the_laws_hold_for_a_specific_source(scorer, construction):
    known = np.random.default_rng(1).normal(0.5, WITHIN, (12, FEATURES))
    step = np.array([0, 0, 0, WITHIN])
    traces = known.mean(0) + np.array([0, 7, 10, 30, 100, 1000])[:, None] * step

    def case(shift):
        return slr.case(
            known=items(known + shift, "window"),
            questioned=items(traces + shift, list("abcdef")),
            population=population(200),
            scorer=SCORERS[scorer],
            construction=construction,
        )

    usual, far = case(0), case(np.array([30, 0, 0, 0]))
    assert usual.log10_lr[0] > 0 > usual.log10_lr[3:].max()
    assert largest_rise(usual.log10_lr) <= TWOFOLD
    assert far.log10_lr[0] == 0 > far.log10_lr[-1]
    assert next(far.findings()).outlying == {"known": "x0", "questioned": "x0"}


@pytest.mark.parametrize("scorer", ["fusion", "two-level-normal", "euclidean"])
def test_a_case_never_claims_more_than_the_validation_showed(scorer):
    result = slr.validate(population(16), scorer=SCORERS[scorer], replicates=(2, 1))
    x, y, _ = matches(0, count=30)
    case = {"known": items(x, np.arange(30) // 2), "questioned": items(y, np.arange(30))}
    for system in result.system, slr.validate(population(16), scorer=SCORERS[scorer]).system:
        found = system.evaluate(**case).log10_lr
        assert (found.min(), found.max()) == pytest.approx((result.elub.low, result.elub.high))
    unvalidated = slr.fit(population(16), scorer=SCORERS[scorer]).evaluate(**case)
    assert unvalidated.log10_lr.max() > result.elub.high


REAL = {
    "glass": (["glass-training.csv"], "Item", ["id", "Piece"]),
    "mdma": (["mdma.csv"], "batchnumber", ["measurement"]),
    "handwriting": (["handwriting-train.csv", "handwriting-validation.csv"], "writer", []),
}


@pytest.mark.parametrize("scorer", ["fusion", "two-level", "cosine"])
@pytest.mark.parametrize("name", REAL)
def test_one_feature_of_a_real_match_moved_far(name, scorer):
    files, source, others = REAL[name]
    table = pl.concat(pl.read_csv(public(each), infer_schema_length=None) for each in files)
    names = [c for c in table.columns if c.startswith("cluster")]
    names = names or table.drop(source, *others).columns
    table = table.filter(pl.len().over(source) > 1)
    unseen = pl.col(source).rank("dense") % 4 == 0
    fitted = slr.fit(table.filter(~unseen), source=source, features=names, scorer=scorer)
    residuals = table.select(pl.col(names) - pl.col(names).mean().over(source)).to_numpy()
    deviations = np.sqrt((residuals**2).sum(0) / (len(table) - table[source].n_unique()))
    groups = table.filter(unseen).group_by(source, maintain_order=True)
    x, y = (each.select(names).to_numpy().astype(float) for each in (groups.first(), groups.last()))
    for step in np.vstack([np.diag(deviations), -np.diag(deviations)]):
        assert lrs(fitted, x, y + 100 * step).max() <= 0
        assert lrs(fitted, x, y + 1000 * step).max() < 0
