"""The sentences and table cells about LRs, from small results whose right wording is plain."""

from dataclasses import replace

import numpy as np
import polars as pl
from helpers import Page, all_pairs, items, measured, said

from probanda import slr
from probanda.report.views import paper
from probanda.slr.jobs.judging import Summary
from probanda.slr.simulation.paper import Row
from probanda.stats.estimate import Estimate
from probanda.wording import percent

SYSTEM = slr.fit(all_pairs(40, np.random.default_rng(0), 3))


def evaluation(*intervals):
    """Results with these LRs, lower ends and upper ends."""
    value, low, high = np.log10(intervals).T
    found = SYSTEM.evaluate(np.full(len(value), 1.5))
    return replace(found, log10_lr=value, low=low, high=high)


def test_an_lr_above_one(tmp_path):
    found = evaluation((200, 50, 900))
    page = Page(found, tmp_path, prosecution="It was his.", defence="It was another's.")
    sentence = (
        "Score 1.5: likelihood ratio (LR) 200, 95% interval 50 to 900. The findings are about 200 "
        "times as probable if the items have the same source as if they have different sources. On "
        "the scale of Evett et al. 2000, this is moderately strong support for the same source."
    )
    assert page.paragraphs[0] == sentence.replace(
        "the items have the same source", "“It was his” is true"
    ).replace("they have different sources", "“It was another's” is true")
    assert said(found).startswith(sentence)
    assert page.value("Prosecution's proposition (same source)") == "It was his."
    assert page.value("Defence's proposition (different sources)") == "It was another's."
    odds = page.table("If the odds on the same source were", "the findings would make them")
    assert odds[2] == ["1:1,000", "1:5", "1:20 to 1:1.1"]
    assert odds[-1] == ["1:1", "200:1", "50:1 to 900:1"]
    assert (
        "If the items do share a source, and the system is calibrated, the ideal common-source LR "
        "is at least 5 with probability at least 90%. That says nothing if they do not. Of the "
        "different-source comparisons in the calibration data,"
    ) in page.text
    assert page.table("Support", "LR")[1] == ["moderate", "above 10"]
    assert "FAILED" not in page.text


def test_an_lr_below_one(tmp_path):
    page = Page(evaluation((1 / 40, 1 / 90, 1 / 20)), tmp_path)
    assert page.paragraphs[0] == (
        "Score 1.5: likelihood ratio (LR) 1/40, 95% interval 1/90 to 1/20. The findings are about "
        "40 times as probable if the items have different sources as if they have the same source. "
        "On the scale of Evett et al. 2000, this is moderate support for different sources."
    )
    assert page.table("If the odds on the same source were")[-1] == ["1:1", "1:40", "1:90 to 1:20"]
    assert (
        "If the items do not share a source, and the system is calibrated, the ideal common-source "
        "LR is at most 1/2 with probability at least 90%. That says nothing if they do. Of the "
        "same-source comparisons in the calibration data,"
    ) in page.text


def test_open_and_unsure_intervals():
    capped = {"limited": np.ones(1, bool), "open_ended": np.ones(1, bool)}
    assert "200, 95% interval 50 or more. It is capped" in said(
        replace(evaluation((200, 50, 200)), **capped)
    )
    assert "1/40, 95% interval 1/20 or less." in said(
        replace(evaluation((1 / 40, 1 / 40, 1 / 20)), **capped)
    )
    assert "even its direction is uncertain" in said(evaluation((2, 1 / 2, 8)))


def test_several_results(tmp_path):
    page = Page(evaluation((1 / 40, 1 / 90, 1 / 20), (5, 2, 9)), tmp_path)
    assert page.paragraphs[0].startswith("This is the highest LR of 2 comparisons. Score 1.5: like")
    assert page.table("No.", "Score", "LR", "95% interval", "Support") == [
        ["1", "1.5", "1/40", "1/90 to 1/20", "moderate support for different sources"],
        ["2", "1.5", "5", "2 to 9", "limited support for the same source"],
    ]


def test_items_are_named_on_their_own_side(tmp_path):
    system = slr.fit(measured(40, 3, np.random.default_rng(0)), scorer="euclidean")
    far = np.array([[0.0, 50, 0]])
    found = system.evaluate(
        known=items(far, "window"), questioned=items(np.vstack([far, 0 * far]), ["coat", "shoe"])
    )
    page = Page(found, tmp_path)
    coat, shoe = page.table("Known", "Questioned", "LR", "95% interval", "Support")
    assert coat == ["window", "coat", "no LR", "none", "no support for either proposition"]
    assert shoe[:2] == ["window", "shoe"]
    assert "Known 'window' against questioned 'coat': no LR can be given." in page.paragraphs[0]
    assert "prior odds" not in page.text
    causes = found.tables()["results"].select("outlying_known", "outlying_questioned", "differs_in")
    assert causes.rows() == [("x1", "x1", None), ("x1", None, "x1")]


def test_a_failed_system_says_so_first(tmp_path):
    failed = slr.validate(all_pairs(20, np.random.default_rng(0)), require="cllr<0.001").system
    page = Page(failed.evaluate(1, allow_failed=True), tmp_path)
    assert page.paragraphs[0] == "This system FAILED its validation. Do not rely on its LRs."
    assert page.value("Validation").startswith("FAILED, by 5 folds by source")


def test_a_fitted_system(tmp_path):
    system = slr.fit(same=np.arange(9), different=np.arange(10, 109))
    (calibration,) = system.calibrations
    limited = replace(calibration.calibrator, limits=(-1, 2))
    page = Page(replace(system, calibrations=(replace(calibration, calibrator=limited),)), tmp_path)
    assert page.paragraphs[0] == "Fitted a system. It can report LRs from 1/10 to 100."
    assert page.value("Limits on the LR") == "1/10 to 100"
    assert page.value("Calibrator") == "spline; lower scores favour the same source"
    assert page.value("Calibrated on") == "9 same-source and 99 different-source pairings"


def test_a_validation(tmp_path):
    """One same-source LR in ten is 1/20, and one different-source LR in four is 5."""
    lrs = [1 / 20] + [50] * 9 + [5] * 5 + [1 / 50] * 15
    result = slr.validate({"truth": [1] * 10 + [0] * 20, "lr": lrs}, lr="lr", require="auc>0.99")
    one, two, three = (Estimate(x, x / 2, x * 2) for x in (0.4, 0.2, 0.1))
    row = Summary("wet", 5, 9, one, two, three)
    result = replace(result, breakdown=(row,), systems=(replace(row, name="other"),))
    page = Page(result, tmp_path)
    assert page.paragraphs[0].startswith("The LRs FAILED validation")
    assert "Cllr is 0.566 (" in page.paragraphs[0]
    assert "tested on 10 same-source and 20 different-source pairings" in page.paragraphs[0]
    assert page.table("Criterion", "Value", "Verdict")[2] == ["auc > 0.99", "0.9750", "FAIL"]
    misleading = page.table("Support beyond", "Different sources", "Same source")
    assert misleading[0] == ["limited, 1", "25.0% (at most 45.6%)", "10.0% (at most 39.5%)"]
    assert misleading[1] == ["moderate, 10", "0% (at most 14.0%)", "10.0% (at most 39.5%)"]
    measures = {name: value.split()[0] for name, value in page.table("Measure")}
    assert list(measures.items())[:6] == [
        ("Cllr", "0.566"),
        ("Cllr_min", "0.151"),
        ("Cllr_cal", "0.415"),
        ("Equal error rate", "7.14%"),
        ("Area under the ROC curve", "97.5%"),
        ("Balanced accuracy at LR 1", "82.5%"),
    ]
    cells = ["0.400 (0.200 to 0.800)", "0.200 (0.100 to 0.400)", "10.0% (5.00% to 20.0%)"]
    for kind, name in ("Condition", "wet"), ("System", "other"):
        assert page.table(kind, "Cllr", "Cllr_min", "Equal error rate") == [[name, *cells]]
    table = result.tables()["misleading"].filter(band="limited")
    assert dict(table.select("truth", pl.col("rate").round(6)).rows()) == {
        "different": 0.25,
        "same": 0.1,
    }


def test_a_simulation(tmp_path):
    result = slr.simulate("mvn", 2000, scorer="euclidean", by_dimension=True)
    page = Page(result, tmp_path)

    def check(cells, values):
        assert [cell.split()[0] for cell in cells] == [percent(value) for value in values]
        assert len(set(values)) == len(values)

    agree, opposite = result.bin_agreement, result.opposite_directions
    assert (
        f"in {percent(agree.hp)} of same-source cases and {percent(agree.hd)} of different-source "
        f"cases, and points the other way in {percent(opposite.hp)} and {percent(opposite.hd)}."
    ) in page.paragraphs[0]
    sides = "Same source (Hp)", "Different sources (Hd)"
    rates = page.table("SLR and LR (Monte Carlo error)", *sides)
    check(rates[0][1:], [agree.hp, agree.hd])
    check(rates[1][1:], [opposite.hp, opposite.hd])
    kept = result.by_dimension[0].divergence
    check(
        page.table("Information kept in dimension", *sides)[0][1:],
        [kept.hp.share_kept, kept.hd.share_kept],
    )
    bounds = page.table("alpha", "Promised", "LR >= SLR/alpha under Hp", "LR <= alpha SLR under Hd")
    (row,) = [row for row in bounds if row[0] == "2"]
    check(row[1:], [0.5, result.bound_coverage.hp["2"], result.bound_coverage.hd["2"]])
    alpha, first = next(iter(result.bound_coverage.hp)), result.misleading[0]
    row = page.table("Under Hd, SLR above", "Share of cases")[0]
    check(row[1:], [first.misleading, first.overstated[alpha]])
    bound = next(e for e in result.conditional_bounds if e.expectation and e.bound and e.observed)
    row = page.table("Bound", "log10 SLR", "Expectation", "At least", "Observed")[0]
    check(row[3:], [bound.bound[alpha], bound.observed[alpha]])


def test_the_published_tables_keep_their_columns():
    table = paper._table([Row(setting="a", hd=0.1, hd_published=0.2, hp=0.3, hp_published=0.4)], "")
    assert list(zip(table.header, table.rows[0], strict=True)) == [
        ("Setting", "a"),
        ("Hd", "0.100"),
        ("Published", "0.20"),
        ("Hp", "0.300"),
        ("Published", "0.40"),
    ]
