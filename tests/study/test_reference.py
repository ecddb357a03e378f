"""Values that were computed apart from this project, or published with the data."""

from functools import cache

import numpy as np
import pytest
from helpers import (
    LATENT_2025,
    Page,
    public,
    said,
    small_input,
)

from probanda import study
from probanda.stats.estimate import clopper_pearson, upper_bound
from probanda.study.models import fits
from probanda.study.models.priors import Priors

PALMAR, OLD, NEW = "palmar-constructed.csv", "latent-2011.txt", "latent-2025.csv"
OPTIONS = {NEW: LATENT_2025}
CORRECT, MISSING = "inconclusive_correct", "inconclusive_missing"

# In percent: E, R, J; naive; ignorable; log-likelihood, μp, PE and fill-in by EB; full Bayes.
MODELS = [
    (PALMAR, "different", CORRECT, (12, 2560, 4972), (0.5398, 0.195, 0.977),
     (0.5623, 0.221, 1.046), (-2263.774, 14.96, 14.97, 8.03), 15.8),
    (PALMAR, "different", MISSING, (12, 1785, 4972), (0.7462, 0.280, 1.345),
     (0.8283, 0.362, 1.488), (-2564.767, 27.86, 27.86, 18.59), 32.5),
    (NEW, "different", CORRECT, (23, 9439, 12500), (0.2604, 0.138, 0.413),
     (0.3189, 0.168, 0.512), (-5969.818, 15.22, 15.62, 8.51), 13.5),
    (NEW, "different", MISSING, (23, 7971, 12500), (0.3067, 0.163, 0.477),
     (0.3775, 0.200, 0.616), (-7513.150, 17.17, 17.28, 10.42), 17.1),
    (OLD, "different", CORRECT, (6, 4985, 5543), (0.1525, 0.040, 0.321),
     (0.1502, 0.036, 0.325), (-1825.313, 8.06, 8.09, 1.05), None),
    (OLD, "same", CORRECT, (611, 8189, 11578), (7.536, 6.77, 8.34),
     (7.474, 6.76, 8.21), (-8994.388, 17.93, 17.93, 10.65), None),
]  # fmt: skip


def located(name):
    return small_input(name) if name == PALMAR else public(name)


@cache
def analysed(name, **options):
    return study.analyse(
        located(name), models="naive,ignorable", **OPTIONS.get(name, {}), **options
    )


@pytest.mark.parametrize("row", MODELS, ids=lambda row: "-".join(row[:3]))
def test_the_models(row):
    name, truth, treatment, totals, naive, ignorable, empirical, full = row
    result = analysed(name)
    found = getattr(result.false_negative if truth == "same" else result.false_positive, treatment)
    assert (found.errors, found.responses, found.assigned) == totals
    for fit, expected, items in (
        (found.naive, naive, totals[1]),
        (found.ignorable, ignorable, totals[2]),
    ):
        assert 100 * fit.estimate == pytest.approx(expected[0], rel=1e-3)
        counts = np.rint(np.array([fit.low, fit.high, *np.divide(expected[1:], 100)]) * items)
        assert counts[:2] == pytest.approx(counts[2:], abs=1)

    counts = result.data.arms[truth].counts(treatment)
    fit = fits.empirical_bayes(counts, ())
    assert fit.log_likelihood == pytest.approx(empirical[0], abs=0.02)
    means = 100 * np.array([fit.hyperparameters["mu_p"], fit.estimate, fit.fill_in.estimate])
    # The reference has two decimals, which for the smallest is coarser than 0.1%.
    assert means == pytest.approx(empirical[1:], rel=1e-3, abs=0.005)
    if full:
        fit = fits.full(counts, (), Priors(), np.random.default_rng(0))
        assert 100 * fit.estimate == pytest.approx(full, abs=0.3 + 200 * fit.monte_carlo_error)
        assert fit.monte_carlo_error < 0.003


def test_clopper_pearson_and_the_pcast_bound():
    for errors, trials, expected in (
        (12, 2560, (0.469, 0.242, 0.817)),
        (12, 1785, (0.672, 0.348, 1.171)),
    ):
        found = list(vars(clopper_pearson(errors, trials)).values())
        assert 100 * np.array(found) == pytest.approx(expected, abs=5e-4)
    assert 1 / upper_bound([6, 22], [3628, 1443]) == pytest.approx([306.6, 46.08], rel=2e-4)


def test_published_counts():
    order = "identification", "inconclusive", "exclusion", "no-value"
    for name, same, different in (
        (OLD, [3703, 3875, 611, 3389], [6, 1032, 3947, 558]),
        (NEW, [1771, 494, 118, 447], [23, 1468, 7948, 1955]),
    ):
        table = analysed(name).table
        assert [[table[truth][c] for c in order] for truth in ("same", "different")] == [
            same,
            different,
        ]
    valued = analysed(OLD, where="Latent_Value=VID").false_positive.inconclusive_correct
    assert (valued.errors, valued.responses) == (6, 4083)
    baseline = analysed("handwriting-2022.csv", where="Baseline Dataset=Yes")
    found = [(each.errors, each.responses) for _, t, each in baseline.analyses() if t == CORRECT]
    assert found == [(114, 3713), (32, 2863)]


def test_unit_and_item_nonresponse_of_the_enrolled():
    result = study.analyse(located(PALMAR), enrolled=328, models="nonignorable")
    found = result.false_positive.inconclusive_correct
    assert found.unit_nonresponse == pytest.approx(143 / 328)
    assert found.item_nonresponse == pytest.approx(0.37, abs=0.005)
    assert found.assigned == 328 * 22
    assert found.range.low < found.nonignorable.estimate < found.range.high
    assert found.placebo is not None
    pooled = study.analyse(located(PALMAR), enrolled=328, models="nonignorable", dropout="pooled")
    assert (
        pooled.false_positive.inconclusive_correct.nonignorable.estimate
        > found.nonignorable.estimate
    )


def test_rival_peaks_and_placebos_are_reported():
    options = LATENT_2025 | {"where": "Mating=N", "assigned_same": None}
    result = study.analyse(public(NEW), models="nonignorable-eb", **options)
    rivals = result.false_positive.inconclusive_missing.nonignorable_eb.rival_peaks
    assert rivals[0].hyperparameters["mu_p"] == pytest.approx(0.24, abs=0.01)
    assert result.false_positive.inconclusive_correct.placebo_eb.estimate == pytest.approx(
        0.10, abs=0.02
    )
    assert any("rival peaks" in note for note in result.notes)


def test_one_examiners_errors_show():
    result = analysed(NEW)
    found = result.false_positive.inconclusive_correct
    assert result.false_positive.examiners_with_most_errors[0].errors == 13
    assert "One examiner made 13 of the 23 errors." in said(result)
    assert any("16 examiners returned more" in note for note in result.notes)
    assert found.clustered.high > 1.5 * found.observed.high


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (OLD, [(0.036, 0.681, 0.591), (6.18, 9.00, 8.77)]),
        (NEW, [(0.049, 0.986, 0.865), (3.40, 6.98, 6.65)]),
    ],
)
def test_the_headline(name, expected):
    for (_, both), percents in zip(analysed(name).error_types(), expected, strict=True):
        found = both.inconclusive_correct
        limits = found.clustered.low, found.clustered.high, found.clustered_bound.upper
        digits = 3 if percents[1] < 1 else 2
        assert tuple(round(100 * each, digits) for each in limits) == percents
        assert found.examiners_and_items == found.clustered


def test_kappa_is_within_each_truth():
    found = analysed(NEW).reproducibility
    kappas = found.kappa_same.estimate, found.kappa_different.estimate
    assert kappas == pytest.approx((0.486, 0.436), abs=5e-4)
    assert kappas[1] < found.kappa.estimate < kappas[0]


def test_wrong_probable_conclusions_in_handwriting():
    result = analysed("handwriting-2022.csv", item="QKRset")
    assert "Among them, 179 called the wrong conclusion probable" in said(result)


def test_the_placebos_do_not_move_with_the_seed():
    options = {"models": "nonignorable,nonignorable-eb", "where": "Mating=Non-mates"}
    one, other = (
        study.analyse(public(OLD), seed=seed, **options).false_positive.inconclusive_correct
        for seed in (0, 1)
    )
    assert (one.placebo, one.placebo_eb) == (other.placebo, other.placebo_eb)
    assert one.nonignorable != other.nonignorable


def test_the_pcast_bound_of_ames_i_drops_inconclusives(tmp_path):
    where = ["Study=Baldwin (2014)", "Type=Observed"]
    page = Page(study.analyse(public("firearms-totals.csv"), where=where), tmp_path)
    assert page.table("False positives")[-1] == ["PCAST bound", "", "1 in 46"]
    assert "95% confidence" not in page.text


def test_inconclusives_in_ames_i():
    result = study.analyse(
        public("firearms-totals.csv"), where=["Study=Baldwin (2014)", "Type=Observed"]
    )
    found = result.inconclusives
    rates = found.pooled.as_correct, found.pooled.as_error, found.same_source_as_error
    assert [each.estimate for each in rates] == pytest.approx([0.0080, 0.2367, 0.0113], abs=6e-5)
    assert result.false_positive.inconclusive_correct.clustered is None


def test_lrs_of_conclusions():
    found = analysed(OLD).conclusion_lrs
    assert [each.lr for each in found.conclusions] == pytest.approx(
        [1 / 10.61, 2.29, 375.70], rel=2e-3
    )
    assert found.cllr == pytest.approx(0.49, abs=0.005)
    first = analysed("handwriting-2022.csv", item="QKRset").conclusion_lrs.conclusions[-1]
    assert (first.conclusion, first.lr) == ("Written", pytest.approx(17.59, abs=0.005))
    every = analysed("handwriting-2022.csv").conclusion_lrs
    assert (every.conclusions[-1].lr, every.cllr) == pytest.approx((16.73, 0.40), abs=0.005)


def test_repeatability_and_reproduction():
    repeats = analysed("handwriting-2022.csv", item="QKRset").repeatability
    assert (repeats.agreeing, repeats.pairs) == (424, 620)
    assert analysed(NEW).reproducibility.false_negatives_reproduced.estimate == pytest.approx(
        0.15, abs=0.005
    )
