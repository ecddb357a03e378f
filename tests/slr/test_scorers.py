import numpy as np
import polars as pl
import pytest
from helpers import items, measured
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import norm
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

from probanda import InputError, slr
from probanda.arrays import stretches
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.scorers.fusion import ItemViews
from probanda.slr.scorers.simple import Distance
from probanda.slr.scorers.trees import Trees
from probanda.slr.scorers.two_level import TwoLevel


def two_level(sources, x, y):
    data = Measurements.of(np.ravel(sources)[:, None] * 1.0, np.repeat(np.arange(len(sources)), 2))
    return TwoLevel.fit(data)(ItemPairs.rowwise(np.c_[x] * 1.0, np.c_[y] * 1.0))


def test_the_two_level_reference_values():
    found = two_level([[1, 2], [4, 6], [9, 10]], [5, 2], [5.5, 9])
    assert found == pytest.approx([0.537866, -4.597105], abs=2e-6)


def test_a_negative_variance_between_sources_gives_an_lr_of_one():
    assert two_level([[0, 2], [0.1, 2.1], [0.2, 2.2]], [0, 0], [0, 2]).tolist() == [0, 0]


@pytest.mark.parametrize("kernel", [True, False])
def test_the_two_level_lr_matches_the_joint_densities(kernel):
    rng = np.random.default_rng(0)
    table = measured(30, 3, rng)
    model = TwoLevel.fit(
        Measurements.of(table.drop("source").to_numpy(), table["source"].to_numpy()), kernel
    )
    x, y = rng.normal(0, 0.5, (2, 4, 3))
    between, u, v = np.diag(model.spread), model.project(x), model.project(y)
    one, other = between + np.eye(3) / 3, between + np.eye(3) / 2

    def density(points, covariance, copies=1):
        centres = np.tile(model.centres, copies)
        return np.mean([multivariate_normal(c, covariance).pdf(points) for c in centres], axis=0)

    joint = density(np.hstack([u, v]), np.block([[one, between], [between, other]]), 2)
    slow = np.log10(joint / density(u, one) / density(v, other))
    assert model(ItemPairs(x, y, np.arange(4), np.arange(4), (3, 2))) == pytest.approx(
        slow, abs=1e-5
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("euclidean", "euclidean"),
        ("squared", "sqeuclidean"),
        ("manhattan", "cityblock"),
        ("cosine", "cosine"),
    ],
)
def test_distances_match_scipy(ours, theirs):
    x, y = np.random.default_rng(0).normal(size=(2, 5, 3))
    assert Distance(ours, np.eye(3))(ItemPairs.crossed(x, y)) == pytest.approx(
        cdist(x, y, theirs).ravel()
    )


def test_plain_trees_predict_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(2, 500, 4))
    forest = RandomForestClassifier(20, min_samples_leaf=3, random_state=0).fit(
        x, x.sum(1) > rng.normal(size=500)
    )
    assert Trees.of(forest).share(new) == pytest.approx(forest.predict_proba(new)[:, 1], abs=1e-4)


@given(st.integers(0, 2**32), st.integers(2, 30), st.sampled_from([10, 10_000]))
def test_pairs_are_labelled_truly_and_never_reuse_an_item(seed, sources, most):
    rng = np.random.default_rng(seed)
    source = np.repeat(np.arange(sources), rng.integers(1, 7, sources))
    # The second feature marks each replicate with a bit of its own.
    bits = 2.0 ** (np.arange(len(source)) - source.searchsorted(source))
    contrast, pairs = Measurements.of(np.c_[source, bits], source).pairs((2, 1), most, rng)
    x, y = contrast.sides()
    assert (x[:, 0] == pairs.a).all()
    assert (y[:, 0] == pairs.b).all()
    assert (pairs.same == (pairs.a == pairs.b)).all()
    assert not ((2 * x[pairs.same, 1]).astype(int) & y[pairs.same, 1].astype(int)).any()
    assert pairs.supported[1] <= max(most, sources)


@pytest.mark.parametrize("scorer", ["fusion", "two-level", "mahalanobis", "euclidean"])
def test_awkward_features_work_and_units_change_nothing(scorer):
    rng = np.random.default_rng(0)
    source = np.repeat(np.arange(60), 3)
    shares = np.exp(rng.normal(size=(60, 3))[source] + rng.normal(0, 0.1, (180, 3)))
    values = np.c_[shares / shares.sum(1, keepdims=True), np.ones(180)]
    lrs = []
    for units in np.ones(4), np.array([1e-6, 1, 1e4, 1]):
        system = slr.fit(items(values * units, source), scorer=scorer)
        known, trace = (items(values[start:18:3] * units, np.arange(6)) for start in (0, 1))
        lrs.append(system.evaluate(known=known, questioned=trace).log10_lr.reshape(6, 6))
    assert lrs[1] == pytest.approx(lrs[0], abs=1e-3)
    assert lrs[0].diagonal().mean() > 0.5 > -0.5 > np.median(lrs[0])


def test_your_own_scorers_work_but_are_not_saved(tmp_path):
    table = measured(40, 3, np.random.default_rng(0))
    for scorer in KNeighborsClassifier(15), lambda x, y: abs(x - y).max(1):
        result = slr.validate(table, scorer=scorer)
        assert result.cllr.estimate < 0.6
        with pytest.raises(InputError, match="your own code"):
            result.system.save(tmp_path / "model.json")


def test_a_scorer_that_memorises_gains_nothing_on_noise():
    """Calibrated on the pairs that it learned, one neighbour would look perfect."""
    noise = measured(80, 3, np.random.default_rng(0), between=0)
    limits = slr.fit(noise, scorer=KNeighborsClassifier(1)).calibrations[0].calibrator.limits
    assert np.abs(limits).max() < 0.2


def test_row_and_replicate_numbers_are_not_features():
    table = measured(20, 3, np.random.default_rng(0))
    table = table.with_columns(
        id=pl.int_range(60), Piece=pl.int_range(60) % 3, t=pl.int_range(60) * 7
    )
    table = table.with_columns(Time=pl.int_range(60) ** 1.5, Date=20240101 + pl.col("source") % 4)
    system = slr.fit(table, scorer="euclidean")
    assert system.features.names == ("x0", "x1", "x2")
    assert any("id, Piece, t, Date, Time" in note for note in system.notes)
    assert slr.fit(table, scorer="euclidean", features="x[01],t").features.names == (
        "x0",
        "x1",
        "t",
    )


def test_identical_sources_are_named():
    table = measured(20, 3, np.random.default_rng(0))
    twin = table.filter(source=4).with_columns(source=pl.lit(99, pl.Int64))
    assert any(
        "4 and 99" in note for note in slr.fit(pl.concat([table, twin]), scorer="squared").notes
    )


def test_nested_replicates_are_averaged_and_logs_taken():
    table = measured(20, 6, np.random.default_rng(0)).with_columns(part=pl.int_range(120) // 2 % 3)
    means = table.group_by("source", "part").mean().drop("part")
    powers = table.with_columns((10 ** pl.col(name)).alias(name) for name in ("x0", "x1", "x2"))
    nested, plain = (
        slr.fit(powers, item="part", log="x*", scorer="two-level"),
        slr.fit(means, scorer="two-level"),
    )
    assert nested.sizes == plain.sizes == ((1, 1), (2, 1))
    assert nested.calibrations[0].calibrator.curve == pytest.approx(
        plain.calibrations[0].calibrator.curve, abs=1e-6
    )


@given(st.integers(0, 2**32), st.integers(1, 6), st.integers(1, 40))
def test_searching_all_features_at_once_finds_what_numpy_does(seed, features, count):
    rng = np.random.default_rng(seed)
    edges, values = (
        np.sort(rng.integers(9, size=(features, count))),
        rng.integers(-1, 10, (30, features)),
    )
    slow = [row.searchsorted(column, "right") for row, column in zip(edges, values.T, strict=True)]
    found = stretches(1.0 * edges, 1.0 * values) - (count + 1) * np.arange(features)
    assert found.T.tolist() == np.array(slow).tolist()


def slow_views(views, x, y):
    def stable(item):
        made = views.stabiliser
        pieces = zip(made.logs(item), made.knots, made.values, made.end_slopes, strict=True)
        return -views.origin + [
            np.interp(v, knots, values) + ends @ [min(v - knots[0], 0), max(v - knots[-1], 0)]
            for v, knots, values, ends in pieces
        ]

    def rarity(item):
        nearest = np.sort(norm((views.landmarks - item) @ views.within, axis=1))[:3]
        near = (abs(views.landmarks - item) < 2).sum(0)
        sparse = -np.log((near + 3) / len(views.landmarks)).mean()
        found = np.log1p(nearest).mean(), np.log1p(norm(item @ views.between) ** 2), sparse
        return np.minimum(found, views.rarest)

    gap = (stable(x) - stable(y)) / np.sqrt(2)
    whitened = np.sign(gap) * 3 * np.sqrt(np.log1p(gap**2 / 9)) @ views.within
    without = [whitened - row * (row @ whitened) / (row @ row) for row in views.within]
    sizes = sorted(abs(gap), reverse=True) * 2
    lengths = [norm(gap @ views.within), norm(whitened), min(map(norm, without))]
    lengths += [norm(gap @ views.between), *sizes[:2]]
    means = np.log1p(gap**2 / 3).mean(), np.log1p(abs(gap)).mean()
    return [*np.log1p(lengths), *means, *(rarity(stable(x)) + rarity(stable(y))) / 2]


@pytest.mark.parametrize("features", [1, 2, 7])
def test_the_default_views_match_their_definitions(features):
    rng = np.random.default_rng(features)
    source = np.repeat(np.arange(30), 3)
    values = np.exp(rng.normal(size=(30, features))[source] + rng.normal(0, 0.2, (90, features)))
    values[:, 0] = values[:, 0].round()
    views = ItemViews.fit(Measurements(values, source), rng)
    x, y = np.vstack([values[:5], 9 * values[5:8]]), np.vstack([values[:4], -values[4:6]])
    pairs = ItemPairs.crossed(x, y)
    slow = [slow_views(views, *pair) for pair in zip(*pairs.sides(), strict=True)]
    assert views(pairs) == pytest.approx(np.array(slow), abs=1e-6)
