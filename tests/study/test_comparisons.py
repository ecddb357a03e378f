"""Contrasts between groups, and several studies."""

import numpy as np
import polars as pl
import pytest
from helpers import Page, public, said
from matplotlib.figure import Figure
from scipy import integrate, special, stats

from benchmarks import calibration
from probanda import InputError, plot, study
from probanda.study.measures import pooling


@pytest.mark.parametrize("design", ["items", "examiners", "few items"])
def test_a_contrast_seldom_finds_a_difference_where_there_is_none(design):
    assert calibration.missed(design, 0.05, 70) <= 0.06


def test_one_that_takes_answers_as_independent_often_does():
    assert calibration.missed("items", 0.05, 70, columns=()) > 0.15


def test_a_contrast_is_the_level_less_the_reference(tmp_path):
    rng = np.random.default_rng(0)
    rows, truth = calibration.contrast("examiners", rng, 0.02, examiners=100, shift=2)
    result = study.analyse(rows, by="group", models="naive")
    (found,) = result.to_dict()["contrasts"]
    assert [found[key] for key in ("column", "level", "reference")] == ["group", "1", "0"]
    low, high = (each.inconclusive_correct.estimate for each in result.breakdown)
    assert found["difference"]["estimate"] == pytest.approx(high - low)
    assert 0 < found["difference"]["low"] < truth < found["difference"]["high"]
    (row,) = Page(result, tmp_path).table("Difference", "Errors", "Among answers")
    assert row[:2] == ["group: 1 less 0", "False positives"]
    assert row[2].startswith(f"+{100 * (high - low):.0f} (+")


def test_a_group_of_one_examiner_shows_no_difference():
    rows, _ = calibration.contrast("examiners", np.random.default_rng(0), 0.02, 2, 200, shift=2)
    assert study.analyse(rows, by="group", models="naive").contrasts[0].difference.low < 0


def test_pooling_gives_the_values_of_glmer(tmp_path):
    where = ["Type=Observed", "Study!=Hamby (2019)", "Study!=Lyons (2009)"]
    result = study.analyse(public("firearms-totals.csv"), where=where, study="study")
    found = result.pooled[0]
    assert np.sum([(e.errors, e.responses) for e in found.studies], 0).tolist() == [121, 6269]
    assert [*vars(found.fit).values()] == pytest.approx([-4.682, 0.692, 1.749], abs=0.005)
    # The limits hold those from the standard error alone, which cover too seldom.
    assert found.rate.low < 0.0024 < 0.0347 < found.rate.high
    assert found.new_study.low < 0.00009 < 0.48 < found.new_study.high
    page = Page(result, tmp_path)
    assert page.paragraphs[1] == (
        "False positives: the 8 studies found from 0% to 7.94% of answers. A typical study's rate "
        "is 0.92%, and lies from 0.14% to 4.94% with 95% confidence. In a new study it could be "
        "from 0.0047% to 61.1%."
    )
    assert page.table("Study")[0] == ["Baldwin (2014)", "22 / 2,180", "1.01% (0.63% to 1.53%)"]
    assert page.table("Study")[-2:] == [
        ["Typical study", "", "0.92% (0.14% to 4.94%)"],
        ["A new study", "", "0.0047% to 61.1%"],
    ]
    ax = Figure().subplots()
    plot.forest(found, ax)
    assert ax.get_yticklabels()[-1].get_text() == "A new study"
    assert ax.lines[1].get_xdata() == pytest.approx(22 / 2180)


def test_the_likelihood_agrees_with_integration():
    def exact(mean, tau):
        def density(logit):
            return stats.norm.pdf(logit, mean, tau) * stats.binom.pmf(7, 300, special.expit(logit))

        return np.log(integrate.quad(density, -12, 3, points=[-4])[0])

    points = np.array([(-4, 0.3), (-1, 1), (-7, 2)])
    ours = pooling.log_likelihood(*points.T, np.array([7.0]), np.array([300.0]))
    assert np.diff(ours) == pytest.approx(np.diff([exact(*each) for each in points]), abs=0.03)


def test_pooled_limits_cover_and_normal_ones_do_not():
    typical, new, normal = calibration.pooling_coverage(4, 1.5, 60)
    assert min(typical, new) >= 0.9 > normal


def totals(errors, **more):
    decision = ["identification", "exclusion"]
    rows = {"truth": "different", "decision": decision, "count": [errors, 1000 - errors]}
    return pl.DataFrame(rows | more)


@pytest.mark.parametrize("column", ["Study", "From", None])
def test_totals_of_several_studies_are_never_stacked(column, tmp_path, cli):
    names = {"Alpha (2019)": 1, "Beta 2021": 60, "Gamma, 2020a": 9}
    parts = [totals(n, **{column: name} if column else {}) for name, n in names.items()]
    for place, part in enumerate([pl.concat(parts)] if column else parts):
        part.write_csv(f"{place}.csv")
    found = cli("study analyse --json", *sorted(tmp_path.glob("*.csv"))).json
    assert set(found) == {"pooled", "notes", "provenance"}
    first = found["pooled"][0]
    assert [each["errors"] for each in first["studies"]] == [1, 60, 9]
    assert first["new_study"]["low"] < 0.001 < 0.06 < first["new_study"]["high"]


def test_one_study_in_two_files_is_one_study():
    files = totals(5), totals(990).with_columns(truth=pl.lit("same"))
    assert study.analyse([each.write_csv().encode() for each in files]).false_negative


def test_studies_of_responses_and_studies_without_an_error():
    parts = [study.simulate(examiners=20, seed=n).with_columns(lab=pl.lit(n)) for n in range(3)]
    result = study.analyse(pl.concat(parts), study="lab")
    alone = study.analyse(parts[1], models="naive").false_positive.inconclusive_correct
    assert result.pooled[0].studies[1].rate == alone.clustered
    with pytest.raises(InputError, match="is for one study"):
        study.analyse(pl.concat(parts), study="lab", enrolled=20)
    none = study.analyse(pl.concat([totals(0, study=name) for name in "ABC"]))
    assert 0 == none.pooled[0].rate.estimate < none.pooled[0].rate.high < 0.02
    assert "the 3 studies found none." in said(none)


def test_totals_that_count_only_their_errors_are_left_out():
    parts = [totals(5, study="A"), totals(9, study="B"), totals(3, study="C").head(1)]
    text = said(study.analyse(pl.concat(parts)))
    assert "the 2 studies found from 0.50% to 0.90%" in text
    assert "C is left out for different-source items, as it counts no right decision." in text


def test_a_few_studies_are_said_to_be_the_cause_of_wide_ranges():
    rows = [
        (name, "different", *each)
        for name, errors in zip("ABC", (2, 30, 9), strict=True)
        for each in (("identification", errors), ("exclusion", 900))
    ]
    totals = pl.DataFrame(rows, ["study", "truth", "decision", "count"], orient="row")
    assert "So few studies can hardly show how much studies differ" in said(study.analyse(totals))
