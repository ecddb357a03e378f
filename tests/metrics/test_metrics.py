from itertools import product

import numpy as np
import pytest
from helpers import LN10
from hypothesis import given
from hypothesis import strategies as st
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_auc_score

from probanda import InputError, slr
from probanda.stats.limits import sample_elub
from probanda.stats.pav import Pav
from probanda.stats.ranked import Ranked

# From lir 1.8.0, which steps ELUB by 0.01 and IV by 0.001.
REFERENCE = [
    (
        [-0.5, 0.5, 1, 1.5, 2],
        [-2, -1.5, -1, 0, 0.7],
        0.643515,
        0.4,
        0.308333,
        (-0.17, 0.30),
        (-0.367, 0.477),
        0.311102,
    ),
    (
        [-0.25, 0.35, 0.85, 1.25, 1.65, 2.15, 2.55, 3.05],
        [-3.05, -2.55, -2.15, -1.85, -1.45, -1.15, -0.95, -0.65, -0.45, -0.15, 0.15, 0.55],
        *(0.365905, 0.244820, 0.181603, (-0.68, 0.85), (-0.954, 1.201), 0.177078),
    ),
    ([-1, 1, 2], [-2, 0, 1.5], 1.608909, 0.666667, 0.65, (0, 0), (0, 0.221), 0.950307),
    ([0, 0, 1], [0, 0, -1], 0.712501, 0.666667, 0, (0, 0), (-0.477, 0.477), 0.348313),
]


@st.composite
def classes(draw):
    """Balanced or not, continuous or tied, overlapping or apart."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    sizes = [draw(st.sampled_from([1, 2, 7, 64, 300, 2000])) for _ in range(2)]
    shift, digits = draw(st.sampled_from([-1, 0, 0.5, 1.5, 6])), draw(st.sampled_from([0, 1, 9]))
    return rng.normal(shift, 1, sizes[0]).round(digits), rng.normal(-shift, 1, sizes[1]).round(
        digits
    )


def slow_ece(a, b, prior):
    odds = np.log(prior / (1 - prior))
    costs = np.logaddexp(0, -LN10 * a - odds).mean(), np.logaddexp(0, LN10 * b + odds).mean()
    return (prior * costs[0] + (1 - prior) * costs[1]) / np.log(2)


@pytest.mark.parametrize(("a", "b", "cllr", "least", "deviation", "elub", "iv", "ece"), REFERENCE)
def test_metrics_match_lir(a, b, cllr, least, deviation, elub, iv, ece):
    found = slr.cllr(a, b), slr.cllr_min(a, b), slr.dev_pav(a, b), slr.ece(a, b, [0.1])[0]
    assert found == pytest.approx((cllr, least, deviation, ece), abs=1.5e-6)
    assert slr.elub(a, b) == pytest.approx(elub, abs=0.0101)
    assert slr.iv_bounds(a, b) == pytest.approx(iv, abs=0.00101)


@given(classes())
def test_costs_match_their_definitions(both):
    assert slr.cllr(*both) == pytest.approx(slow_ece(*both, 0.5), rel=1e-10)
    priors = np.array([0.001, 0.2, 0.9])
    assert slr.ece(*both, priors) == pytest.approx([slow_ece(*both, p) for p in priors], abs=1e-6)


@given(classes())
def test_pav_and_auc_match_scikit_learn(both):
    a, b = both
    x, y = np.concatenate(both), np.arange(len(a) + len(b)) < len(a)
    p = IsotonicRegression().fit(x, y * 1.0, np.where(y, 1 / len(a), 1 / len(b))).predict(x)
    cost = -(np.log2(p[y]).mean() + np.log2(1 - p[~y]).mean()) / 2
    assert slr.cllr_min(a, b) == pytest.approx(cost, abs=1e-9)
    assert slr.auc(a, b) == pytest.approx(roc_auc_score(y, x))


@given(classes())
def test_eer_is_the_highest_bayes_error(both):
    a, b = both
    cuts = np.append(np.unique(np.concatenate(both)), np.inf)
    misses, alarms = (a[:, None] < cuts).mean(0), (b[:, None] >= cuts).mean(0)
    priors = np.linspace(0, 1, 1001)[:, None]
    assert slr.eer(a, b) == pytest.approx(
        (priors * misses + (1 - priors) * alarms).min(1).max(), abs=1e-3
    )


@given(classes())
def test_elub_matches_a_fine_search(both):
    a, b = both
    limits = []
    for sign, edge in (-1, min(a.min(), b.min(), 0)), (1, max(a.max(), b.max(), 0)):
        t = sign * (np.arange(5000) + 0.37) / 1000
        misses, alarms = (
            np.sort(a).searchsorted(t, "right"),
            len(b) - np.sort(b).searchsorted(t, "right"),
        )
        cost = (misses + 1) / (len(a) + 1) + 10**t * (alarms + 1) / (len(b) + 1)
        limits.append(sign * min(abs(t[(cost > np.minimum(1, 10**t)).argmax()]), abs(edge)))
    assert slr.elub(a, b) == pytest.approx(limits, abs=1.5e-3)


@given(classes())
def test_a_weight_counts_as_repeated_rows(both):
    weights = [np.arange(len(each)) % 3 + 1 for each in both]
    repeated = [np.repeat(*pair) for pair in zip(both, weights, strict=True)]
    samples = [Ranked.of(v, w * 1.0) for v, w in zip(both, weights, strict=True)]
    assert Pav.of(*samples).cllr == pytest.approx(slr.cllr_min(*repeated), abs=1e-9)
    assert sample_elub(*samples) == pytest.approx(slr.elub(*repeated))


@pytest.mark.parametrize("size", [1, 64])
def test_huge_lrs_have_exact_finite_costs(size):
    assert slr.cllr([0] * size, [400] * size) == pytest.approx((1 + 400 * np.log2(10)) / 2)
    assert slr.ece([0], [400], [0.1])[0] == pytest.approx(
        slow_ece(np.zeros(1), np.array([400]), 0.1)
    )
    assert slr.cllr([20] * size, [-20] * size) == pytest.approx(1e-20 / np.log(2), rel=1e-9, abs=0)


def test_infinite_lrs_have_defined_values():
    right, wrong = ([np.inf, 1], [-np.inf, -1]), ([1, 2], [np.inf, -1])
    assert slr.cllr(*right) == pytest.approx(np.log2(1.1) / 2)
    assert slr.ece(*right, [0.5])[0] == pytest.approx(slr.cllr(*right))
    assert slr.cllr(*wrong) == slr.ece(*wrong, [0.5])[0] == np.inf
    for metric, both in product([slr.cllr_min, slr.eer, slr.elub, slr.iv_bounds], [right, wrong]):
        assert np.isfinite(metric(*both)).all()


def test_ties_are_not_perfect():
    assert slr.cllr_min([1, 1, 1], [1, 1, 1]) == 1


def test_reversed_lrs_have_limits_of_zero():
    assert slr.elub([-2] * 50, [2] * 50) == slr.iv_bounds([-2] * 50, [2] * 50) == (0, 0)


@pytest.mark.parametrize(
    ("same", "cause"), [([], "no same-source"), ([1, np.nan], "Number 2"), (["a"], "numbers")]
)
def test_bad_arrays_are_refused(same, cause):
    with pytest.raises(InputError, match=cause):
        slr.cllr(same, [0])
