"""No figure is stated about something that the input did not say."""

import numpy as np
import polars as pl
import pytest
from helpers import Page, counts_table, said

from probanda import InputError, study
from probanda.study.models import fits


def responses(text, header="examiner,item,truth,decision"):
    rows = [row.split(",") for row in text.split()]
    return pl.DataFrame(rows, schema=header.split(","), orient="row")


def everyone(text, header="item,truth,decision"):
    return pl.concat(responses(text, header).with_columns(examiner=pl.lit(name)) for name in "ABC")


def first(result):
    return result.false_positive.inconclusive_correct


def test_without_a_design_the_unanswered_share_is_not_known(tmp_path):
    result = study.analyse(everyone("1,N,Excl 2,N,NV 3,N,ID"))
    assert (
        "How many items went unanswered is not known, as the number assigned was not stated. The "
        "file shows 3 of no value or blank."
    ) in said(result)
    assert "assigned items" not in said(result)
    assert not first(result).assigned_known
    assert Page(result, tmp_path).table("Conclusion", "Different sources")[-2:] == [
        ["not returned", "not known"],
        ["all assigned", "not known"],
    ]


@pytest.mark.parametrize("assigned", [3, 4])
def test_a_repeat_was_answered_whether_or_not_the_design_counts_it(assigned):
    rows = everyone("1,N,Excl 2,N,Excl 3,N,Excl 1,N,Excl")
    assert "Every assigned item was answered." in said(
        study.analyse(rows, assigned_different=assigned)
    )
    assert first(study.analyse(rows, assigned_different=5)).unanswered_share == 1 / 4


@pytest.mark.parametrize(("assigned", "share"), [(2, 0), (4, 0), (5, 1 / 3)])
def test_filtered_rows_were_answered(assigned, share):
    rows = everyone(
        "1,N,Excl,easy 2,N,Excl,easy 3,N,ID,hard 4,N,?,hard 5,?,?,hard", "item,truth,decision,kind"
    )
    result = study.analyse(rows, assigned_different=assigned, where="kind=easy")
    assert first(result).unanswered_share == share
    assert "Only the rows with kind=easy are counted." in said(result)


def test_a_filtered_examiner_did_not_drop_out():
    result = study.analyse(
        everyone("1,N,Excl"), assigned_different=1, enrolled=4, where="examiner!=A"
    )
    assert (first(result).assigned, result.dropout_rate.estimate) == (3, 1 / 4)


def test_swapped_assignments_are_refused():
    rows = everyone("1,N,Excl 2,N,Excl 3,M,ID")
    with pytest.raises(InputError, match=r"3 of 3 examiners returned more different.*swapped"):
        study.analyse(rows, assigned_same=2, assigned_different=1)


def test_a_meaning_belongs_to_its_column():
    rows = responses("A,1,1,1 A,2,0,3 B,1,1,1 B,2,0,3", "examiner,item,ds,decision")
    meanings = ["1=different", "0=same", "1=exclusion", "3=identification"]
    result = study.analyse(rows, truth="ds", map=meanings)
    assert [(each.errors, each.responses) for _, _, each in result.analyses()] == [(0, 2)] * 4
    with pytest.raises(InputError, match="two meanings"):
        study.analyse(rows, truth="ds", map=[*meanings, "1=same"])


@pytest.mark.parametrize(
    ("wrong", "right", "options"),
    [
        ("ProbWritten", "ProbNot", {}),
        ("Probable_ID", "Excl", {"map": "Probable ID=inconclusive"}),
        ("4", "2", {"levels": "1,2,3,4,5"}),
        ("maybe", "Inc", {"map": "maybe=probable-identification"}),
    ],
)
def test_wrong_probable_conclusions_are_counted(wrong, right, options):
    result = study.analyse(everyone(f"1,N,{wrong} 2,N,{right}"), **options)
    assert "False positives: none of 6 answers" in said(result)
    assert (
        "Among them, 3 called the wrong conclusion probable; if those count as errors too, the "
        "rate is 50.0%."
    ) in said(result)


@pytest.mark.parametrize("rounds", [("10", "9"), ("2024-02-01", "2023-12-31")])
def test_order_picks_the_first_response(rounds):
    rows = responses(
        "A,1,{},N,Excl A,1,{},N,ID".format(*rounds), "examiner,item,round,truth,decision"
    )
    assert first(study.analyse(rows)).errors == 0
    assert first(study.analyse(rows, order="round")).errors == 1
    with pytest.raises(InputError, match="is not a number"):
        study.analyse(rows, order="decision")


def test_a_rate_past_the_tipping_rate_is_already_above_it(tmp_path):
    totals = {"truth": ["N"] * 3, "decision": ["ID", "Excl", "NV"], "count": [30, 70, 10]}
    study.analyse(totals).report(tmp_path / "page.html")
    assert "Already above 5%" in (tmp_path / "page.html").read_text("utf-8")


def test_one_error_shows_no_association():
    answered = np.r_[1, np.full(30, 20)]
    table = counts_table(answered == 1, answered * (answered > 1), 20).cast({"errors": int})
    found = first(study.analyse(table, models=[])).association
    assert not found.found
    assert found.sentence.startswith("There are too few errors to tell")


def test_an_examiner_with_one_truth_only_is_no_non_responder():
    found = first(study.analyse(responses("A,1,N,Excl A,2,M,ID B,2,M,ID")))
    assert (found.unanswered_share, found.unit_nonresponse) == (0, 0)


def test_aftes_scale_is_known_and_in_order():
    words = ["Elimination", "Inconclusive-C", "Inconclusive-B", "Inconclusive-A", "Identification"]
    shuffled = [*words[::2], "Unsuitable", *words[1::2]]
    result = study.analyse({"truth": ["N"] * 6, "decision": shuffled, "count": [1] * 6})
    assert list(result.table["different"]) == [
        "exclusion",
        *words[1:4],
        "identification",
        "no-value",
    ]
    assert result.false_positive.inconclusive_missing.responses == 2


def test_levels_give_the_order_and_must_fit():
    rows = everyone("1,N,no 2,N,yes 3,N,NV")
    result = study.analyse(rows, levels="no,unsure,yes")
    assert result.table["different"] == {"no": 3, "unsure": 0, "yes": 3, "no-value": 3}
    assert first(result).errors == 3
    with pytest.raises(InputError, match="from the strongest exclusion"):
        study.analyse(everyone("1,N,ID"), levels="ID,Inc,Excl")
    with pytest.raises(InputError, match="leaves out 'inconclusive'"):
        study.analyse(everyone("1,N,Inc"), levels="Excl,ID")


def test_a_placebo_is_fitted_to_dealt_errors(monkeypatch):
    fitted = {"full_prediction": [], "empirical_bayes_prediction": []}
    for name, seen in fitted.items():
        fit = getattr(fits, name)
        monkeypatch.setattr(fits, name, lambda c, *rest, f=fit, s=seen: s.append(c) or f(c, *rest))
    table = counts_table([10] + [0] * 19, [0] + [18] * 19, 20)
    study.analyse(table, models="nonignorable,nonignorable-eb", jobs=1)
    for seen in fitted.values():
        assert {int(counts.errors.sum()) for counts in seen} == {10}
        assert max(counts.errors.max() for counts in seen) <= 4
