"""The sentences and table cells of a study report, from a study whose counts are plain."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from helpers import Page, said

from probanda import study
from probanda.stats.estimate import Estimate
from probanda.study.planning import Design
from probanda.wording import number, one_in, percent_span, rate

pytestmark = pytest.mark.xdist_group("study-page")


def simulated_rows():
    """Ten examiners. Of 25 different-source items each returns 20, and all 10 same-source ones."""
    different = ["ID"] * 10 + ["Inc"] * 30 + ["NV"] * 40 + ["Excl"] * 120
    same = ["Excl"] * 20 + ["Inc"] * 16 + ["ID"] * 64
    rng = np.random.default_rng(0)
    item, examiner = np.divmod(np.arange(300), 10)
    rows = pl.DataFrame(
        {
            "examiner": [f"E{each}" for each in examiner],
            "item": [f"I{each}" for each in item],
            "truth": np.where(item < 20, "N", "M"),
            "decision": np.concatenate([rng.permutation(different), rng.permutation(same)]),
            "site": np.where(examiner < 5, "north", "south"),
            "round": 1,
        }
    )
    return pl.concat([rows, rows.gather_every(3).with_columns(round=2)])


@pytest.fixture(scope="module")
def result():
    return study.analyse(
        simulated_rows().filter(round=1),
        assigned_different=25,
        assigned_same=10,
        by="site",
        prevalence=0.1,
        name="A simulated study",
        item_set="closed",
        blinding="Double blind",
        models="naive,ignorable,nonignorable,nonignorable-eb",
        diagnostics=True,
    )


@pytest.fixture(scope="module")
def page(result, tmp_path_factory):
    return Page(result, tmp_path_factory.mktemp("page"))


def firsts(rows):
    """Each cell without its limits."""
    return [[re.sub(r" \(\d.*", "", cell) for cell in row] for row in rows]


def test_page_one(result, page):
    found = result.false_positive.inconclusive_correct
    headline, envelope = found.clustered, found.if_answered
    assert page.paragraphs[:3] == [
        "Study: A simulated study. 10 examiners gave conclusions on 30 items whose truth was "
        "known. A false positive is an identification when the sources in fact differ. A false "
        "negative is an exclusion when the source is in fact the same.",
        "False positives: 10 of 160 answers on different-source items, which is 6.25%, or about 1 "
        "in 16. For other examiners and items like these, the rate lies from "
        f"{percent_span(headline.low, headline.high)} (at worst {one_in(headline.high)}), with 95% "
        "confidence.",
        "30 of the answers were inconclusive; without them the rate is 7.69%. Of 250 assigned "
        "items, 36.0% went unanswered, and how they would have gone is not known. With no "
        "assumption, errors would be from 4.00% to 40.0% of all the items. A repeat with every "
        f"item answered should give from {percent_span(envelope.low, envelope.high)}; the high end "
        "supposes that examiners skipped what they would get wrong.",
    ]
    assert page.paragraphs[3].startswith(
        "False negatives: 20 of 100 answers on same-source items, which is 20.0%, or about 1 in 5."
    )
    assert page.paragraphs[4].endswith("the rate is 23.8%. Every assigned item was answered.")
    assert page.grids[0] == [
        ["Set of items", "closed: the source was always among the items"],
        ["Recruitment", "not stated"],
        ["Blinding", "Double blind"],
    ]
    assert not re.search("--|Bayes|ignorable|placebo|[α-ω]", " ".join(page.paragraphs[:6]))
    assert said(result).startswith(" ".join(page.paragraphs[1:5]))


def test_the_envelope_spans_both_models(result):
    found = result.false_positive.inconclusive_correct
    both = found.ignorable, found.nonignorable
    assert found.if_answered == Estimate(
        found.ignorable.estimate, min(e.low for e in both), max(e.high for e in both)
    )
    assert result.false_negative.inconclusive_correct.if_answered is None


def test_the_table_of_conclusions(page):
    shares = "Count", "Share, without no-value", "Share, with no-value"
    assert firsts(page.table("Different sources", *shares)) == [
        ["exclusion", "120", "75.0%", "60.0%"],
        ["inconclusive", "30", "18.8%", "15.0%"],
        ["identification", "10", "6.25%", "5.00%"],
        ["no-value", "40", "", "20.0%"],
    ]
    assert firsts(page.table("Same source", *shares))[2] == [
        "identification",
        "64",
        "64.0%",
        "64.0%",
    ]
    # 0.1 × 0.64 against 0.9 × 0.0625, and 0.9 × 0.75 against 0.1 × 0.2.
    assert [(name.split(":")[0], value) for name, value in firsts(page.table("Measure"))] == [
        ("Sensitivity", "64.0%"),
        ("Specificity", "75.0%"),
        ("Positive predictive value", "53.2%"),
        ("Negative predictive value", "97.1%"),
    ]
    assert page.table("Conclusion", "Different sources", "Same source")[-3:] == [
        ["no-value", "40", "0"],
        ["not returned", "50", "0"],
        ["all assigned", "250", "100"],
    ]


TREATED = "Inconclusives as correct", "Inconclusives as missing"


def test_the_rates_under_each_treatment(result, page):
    both = result.false_positive.treatments
    assert page.table("False positives", *TREATED) == [
        ["Errors / answers", "10 / 160", "10 / 130"],
        ["Headline (95% interval)", *(rate(each.clustered) for each in both)],
        ["Its one-sided 95% bound", *(one_in(each.clustered_bound.upper) for each in both)],
        ["Predicted for new examiners", *(rate(each.new_examiners) for each in both)],
        ["Pooled, as if independent", "6.25% (3.03% to 11.2%)", "7.69% (3.75% to 13.7%)"],
        ["PCAST bound", "", "1 in 7.8"],
    ]
    unanswered = page.table("Assigned items", *TREATED)
    assert unanswered[0] == ["Unanswered", "36.0%", "48.0%"]
    assert unanswered[3] == ["Range without assumptions", "4.00% to 40.0%", "4.00% to 52.0%"]
    models = {row[0]: row[1:] for row in page.table("Model", *TREATED)}
    for label, field in {
        "Naive model": "naive",
        "Ignorable model": "ignorable",
        "Non-ignorable, full Bayes": "nonignorable",
        "Its placebo, full Bayes": "placebo",
        "Non-ignorable, empirical Bayes": "nonignorable_eb",
    }.items():
        assert models[label] == [rate(getattr(each, field)) for each in both]
    assert "conditional on its assumptions" in page.text
    assert "far too narrow to be a confidence interval" in page.text
    wider = page.table("Under a wider prior", *TREATED)[0]
    assert wider[1:] == [rate(each.diagnostics.wider_prior["naive"]) for each in both]


def test_inconclusives_scored_each_way(page):
    assert firsts(page.table("Among answers", "Different sources", "Same source", "Both")) == [
        ["Share inconclusive", "18.8%", "16.0%", "17.7%"],
        ["Error rate if they are dropped", "7.69%", "23.8%", "14.0%"],
        ["if they count as correct", "6.25%", "20.0%", "11.5%"],
        ["if they count as half an error", "15.6%", "28.0%", "20.4%"],
        ["if they count as errors", "25.0%", "36.0%", "29.2%"],
    ]


def test_an_examiners_rate_is_not_their_share_of_the_errors(tmp_path):
    counts = {"examiner": ["A", "B"], "assigned": [54, 50], "errors": [5, 4]}
    result = study.analyse(counts | {"correct": [49, 46], "inconclusive": [0, 0]})
    header = "Examiners with most errors", "Errors / answers", "Error rate", "Part of all errors"
    assert Page(result, tmp_path).table(*header)[0] == ["A", "5 / 54", "9.26%", "5 of 9", "no"]


def test_the_lrs_of_conclusions(result, page):
    rows = page.table("Conclusion", "LR", "95% interval", "Worst case")
    assert [(row[0], row[1], row[3]) for row in rows] == [
        ("exclusion", "1/3.7", "1/2.4"),
        ("inconclusive", "1/1.1", "1"),
        ("identification", "10", "1.6"),
    ]
    table = result.tables()["conclusions"]
    assert [name for name in table.columns if not name.startswith("log10_")] == [
        "conclusion",
        "limited",
    ]
    assert table["log10_lr"][-1] == pytest.approx(np.log10(0.64 / 0.0625))


def test_the_breakdown(result, page):
    north = simulated_rows().filter(round=1, site="north", truth="N")["decision"].to_list()
    errors, answers = north.count("ID"), len(north) - north.count("NV")
    group = result.breakdown[0]
    assert group.inconclusive_missing.estimate == errors / (answers - north.count("Inc"))
    assert page.table("Group", "Errors / answers", *TREATED)[0] == [
        "site = north",
        f"{errors} false positives / {answers}",
        rate(group.inconclusive_correct),
        rate(group.inconclusive_missing),
    ]


def test_agreement(tmp_path):
    result = study.analyse(simulated_rows(), models=[])
    rows = Page(result, tmp_path).table(
        "On the same item", "The same examiner again", "Another examiner"
    )
    assert rows[0][:2] == ["Pairs that agree", "100 / 100"]
    others = result.reproducibility
    assert {row[0]: row[2] for row in rows[1:]} == {
        "Agreement": rate(others.agreement),
        "Kappa, same-source items": number(others.kappa_same),
        "Kappa, different-source items": number(others.kappa_different),
        "False positives reproduced": rate(others.false_positives_reproduced),
        "False negatives reproduced": rate(others.false_negatives_reproduced),
    }


@pytest.mark.parametrize("unit", ["examiner", "item"])
def test_every_examiner_and_item_has_its_counts(result, unit):
    decision, same = pl.col("decision"), pl.col("truth") == "M"
    expected = (
        simulated_rows()
        .filter(round=1)
        .group_by(unit, truth=pl.when(same).then(pl.lit("same")).otherwise(pl.lit("different")))
        .agg(
            errors=pl.when(same).then(decision == "Excl").otherwise(decision == "ID").sum(),
            inconclusive=(decision == "Inc").sum(),
            no_value=(decision == "NV").sum(),
        )
    )
    assert sorted(result.tables()[f"{unit}-counts"][expected.columns].rows()) == sorted(
        expected.rows()
    )


def test_a_plan(tmp_path):
    design = Design(
        items=10,
        examiners=70,
        distinct_items=56,
        power=0.81,
        monte_carlo_error=0.01,
        median_bound=0.03,
    )
    page = Page(replace(study.plan(bound=0.05, items=10), designs=(design,)), tmp_path)
    assert page.paragraphs[0].startswith("To bound the error rate at 5.00% with 95% confidence")
    header = "Items each", "Examiners", "Distinct items", "Power", "Median bound"
    assert page.table(*header) == [["10", "70", "56", "81%", "3.00%"]]
