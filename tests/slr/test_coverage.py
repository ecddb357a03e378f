"""Intervals against exactly known SLRs and costs, by simulation."""

import numpy as np
import pytest
from helpers import LN10, items
from scipy import stats

from probanda import slr
from probanda.slr.calibration.calibration import fit_calibration
from probanda.slr.data.measurements import ItemPairs
from probanda.slr.data.pairings import Pairings
from probanda.slr.validation.assessment import assess
from probanda.verbal import SCALES

REPEATS = 120


def distances(sources, rng):
    """Between normal items in four dimensions, so pairs that share a source are dependent."""
    a, b = np.triu_indices(sources)
    x, y = rng.normal(size=(sources, 4)) + rng.normal(0, 0.7, (2, sources, 4))
    return np.linalg.norm(x[a] - y[b], axis=1), Pairings(a == b, a, b)


def dependent(same, different, share=0.5):
    """Scores with the given margins, of which each source fixes a part."""

    def draw(sources, rng):
        a, b = np.triu_indices(sources)
        own = rng.normal(size=sources)
        z = np.sqrt(share / 2) * (own[a] + own[b]) + np.sqrt(1 - share) * rng.normal(size=len(a))
        u = stats.norm.cdf(np.where(a == b, rng.normal(size=len(a)), z))
        return np.where(a == b, same.ppf(u), different.ppf(u)), Pairings(a == b, a, b)

    return draw, same, different


SHAPES = {
    "distances": (distances, stats.chi(4, scale=0.98**0.5), stats.chi(4, scale=2.98**0.5)),
    "normal": dependent(stats.norm(2), stats.norm(0)),
    "skewed": dependent(stats.gamma(6), stats.gamma(2)),
    "bounded": dependent(stats.beta(6, 2), stats.beta(2, 5)),
    "heavy-tailed": dependent(stats.logistic(4), stats.logistic(0)),
}


def coverage(shape, sources, as_independent=False):
    """The worst coverage and the worst overstatement at scores inside the limits."""
    draw, same, different = SHAPES[shape]
    at = np.concatenate([same.ppf([0.1, 0.5, 0.9]), different.ppf([0.1, 0.5, 0.9])])
    exact = (same.logpdf(at) - different.logpdf(at)) / LN10
    rng, inside, covered, overstated = np.random.default_rng(sources), 0, 0, 0
    for _ in range(REPEATS):
        scores, pairs = draw(sources, rng)
        if as_independent:
            scores, pairs = np.tile(scores, 10), Pairings(np.tile(pairs.same, 10))
        found = fit_calibration(scores, pairs, "spline").read(at)
        inside += ~found.open_ended
        covered += ~found.open_ended & (found.low <= exact) & (exact <= found.high)
        beyond = (found.low > np.maximum(exact, 0)) | (found.high < np.minimum(exact, 0))
        overstated += ~found.open_ended & beyond
    often = inside >= REPEATS / 2
    return (covered[often] / inside[often]).min(), overstated.sum() / inside.sum()


@pytest.mark.parametrize("sources", [20, 80])
@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_cover_the_exact_slr(shape, sources):
    covered, overstated = coverage(shape, sources)
    assert covered >= 0.9
    assert overstated <= 0.05


def test_taking_dependent_rows_as_independent_fails_the_same_check():
    covered, overstated = coverage("distances", 20, as_independent=True)
    assert covered < 0.8
    assert overstated > 0.05


def assessed(sources, rng, exaggeration=1.0):
    scores, pairs = SHAPES["normal"][0](sources, rng)
    return assess(exaggeration * (2 * scores - 2) / LN10, pairs, SCALES["evett"])[0]


@pytest.mark.parametrize("sources", [20, 60])
def test_validation_intervals_cover_and_good_lrs_are_not_called_unfit(sources):
    rng = np.random.default_rng(0)
    cllr = stats.norm(2, 2).expect(lambda x: np.logaddexp(0, -x)) / np.log(2)
    truths = {
        "cllr": cllr,
        "cllr_min": cllr,
        "eer": stats.norm.cdf(-1),
        "auc": stats.norm.cdf(2**0.5),
    }
    runs = [assessed(sources, rng) for _ in range(80)]
    for name, truth in truths.items():
        assert (
            np.mean([getattr(r, name).low <= truth <= getattr(r, name).high for r in runs]) >= 0.9
        )
    assert np.mean([run.misleading[0].upper >= stats.norm.cdf(-1) for run in runs]) >= 0.95
    assert np.mean([run.lack_of_fit.calibrated for run in runs]) >= 0.93
    assert all(run.lack_of_fit.p_overstated >= 0.01 for run in runs)


def test_exaggerated_lrs_are_called_unfit():
    rng = np.random.default_rng(0)
    assert not any(assessed(150, rng, exaggeration=3).lack_of_fit.calibrated for _ in range(5))


def test_the_specific_source_slr_converges_to_the_exact_one():
    model, rng = slr.models.Normal(mu_x=0.5, sigma_w=0.3), np.random.default_rng(0)
    traces = np.array([[0.5], [0.9], [1.2]])

    def error(known, sources):
        x, others = model.known(known, rng), model.alternative(sources, rng)
        found = slr.case(
            known={"x": x[:, 0]},
            questioned={"source": ["a", "b", "c"], "x": traces[:, 0]},
            population={"source": np.arange(sources), "x": others[:, 0]},
            scorer="squared",
        )
        exact = [model.log10_slr(x, trace).mean() for trace in traces]
        return abs(found.log10_lr - exact).max()

    small, large = (np.mean([error(*sizes) for _ in range(3)]) for sizes in [(8, 30), (600, 4000)])
    assert large < 0.05
    assert large < small / 2


@pytest.mark.parametrize("known", [10, 25])
def test_specific_source_intervals_cover_or_are_open(known):
    model, rng = slr.models.Normal(mu_x=0.5, sigma_w=0.2), np.random.default_rng(0)
    traces, covered = 0.5 + 0.2 * np.array([0, 1, 2, 4, 5]), []
    for _ in range(60):
        x = model.known(known, rng)
        found = slr.case(
            known={"x": x[:, 0]},
            questioned={"source": list("abcde"), "x": traces},
            population={"source": np.arange(200), "x": model.alternative(200, rng)[:, 0]},
            scorer="euclidean",
        )
        exact = np.array([model.log10_slr(x, trace).mean() for trace in traces])
        above = (found.low <= exact) | (found.open_ended & (found.log10_lr < 0))
        covered.append(above & ((exact <= found.high) | (found.open_ended & (found.log10_lr > 0))))
    assert np.mean(covered, axis=0).min() >= 0.9


def unequal_scatter(sources, replicates, features, rng):
    scatter = 0.4 * rng.lognormal(0, 0.7, (sources, 1, 1))
    means = rng.normal(size=(sources, 1, features))
    return rng.normal(means, scatter, (sources, replicates, features))


@pytest.mark.parametrize(("sources", "features"), [(30, 4), (25, 15), (120, 8)])
def test_intervals_cover_the_saved_scorers_own_slr(sources, features):
    """Its exact SLR is found from 6,000 new sources. The control has the wrong scorer's."""
    rng = np.random.default_rng(0)
    new, index = unequal_scatter(6000, 2, features, rng), np.arange(6000)
    pairs = ItemPairs(new[:, 0], new[:, 1], np.tile(index, 3), np.r_[index, index - 1, index - 2])
    covered, control = [], []
    for _ in range(12):
        values = unequal_scatter(sources, 3, features, rng).reshape(-1, features)
        system = slr.fit(items(values, np.arange(len(values)) // 3), jobs=1)
        same, different = np.split(system.scorer(pairs), [6000])
        at = np.quantile([same, different[:6000]], [0.1, 0.3, 0.5, 0.7, 0.9], axis=1).ravel()
        found = system.calibrations[0].read(at)
        for hits, shift in (covered, 0), (control, 2):
            exact = slr.calibrate(same + shift, different + shift)(at)
            hits += [*((found.low <= exact) & (exact <= found.high))[~found.open_ended]]
    assert np.mean(covered) >= 0.9 > np.mean(control)
