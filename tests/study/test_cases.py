"""Traits of real study files, and degenerate studies."""

import json

import pytest
from helpers import counts_table

from probanda import InputError, study


@pytest.fixture
def analyse(tmp_path):
    def run(rows, **options):
        path = tmp_path / "study.csv"
        path.write_text("examiner,item,truth,decision\n" + rows.replace(" ", "\n"))
        return study.analyse(path, **options)

    return run


def totals(result):
    found = result.false_positive.inconclusive_correct
    return found.errors, found.responses, found.assigned


def noted(result, words):
    return any(words in note for note in result.notes)


def test_unanswered_items_without_rows_come_from_the_options(analyse):
    rows = "A,1,different,ID A,2,different,NoValue B,1,different,Excl"
    assert totals(analyse(rows)) == (1, 2, 3)
    assert noted(analyse(rows), "have no row cannot be seen")
    assert totals(analyse(rows, assigned_different=5)) == (1, 2, 10)
    assert not noted(analyse(rows, assigned_different=5), "have no row cannot be seen")


def test_an_assigned_count_is_raised_to_match(analyse):
    result = analyse("A,1,N,ID A,2,N,Excl B,1,N,Excl", assigned_different=1)
    assert totals(result) == (1, 3, 3)
    assert noted(result, "raised to match")


def test_na_is_no_decision_but_can_be_an_examiner(analyse):
    result = analyse("NA,1,N,NA NA,2,N, NA,3,N,Excl B,1,N,Inc")
    assert totals(result) == (0, 2, 4)
    assert set(result.false_positive.inconclusive_correct.naive.examiners) == {"NA", "B"}


def test_an_unknown_label_is_never_guessed(analyse):
    with pytest.raises(InputError, match=r"row 2.*'Match'.*`map="):
        analyse("A,1,N,Match")
    assert totals(analyse("A,1,N,Match", map="Match=identification")) == (1, 1, 1)


def test_a_repeat_counts_for_repeatability_only(analyse):
    result = analyse("A,1,N,Excl A,1,N,ID B,1,N,Excl B,1,N,Excl")
    assert totals(result) == (0, 2, 2)
    assert (result.repeatability.agreeing, result.repeatability.pairs) == (1, 2)
    assert noted(result, "repeat an examiner and item")


def test_an_item_with_two_truths_is_named(analyse):
    with pytest.raises(InputError, match="item 'X9'"):
        analyse("A,X9,same,ID B,X9,different,ID")


def test_a_conclusion_never_given_wrongly_has_a_finite_lr(analyse):
    rows = " ".join(f"E{e},S{i},M,ID E{e},D{i},N,Excl" for e in range(30) for i in range(20))
    lr = analyse(rows, assigned_different=25).conclusion_lrs.conclusions[-1]
    assert lr.limited
    assert 1 < lr.lr < 600
    assert lr.worst_case == pytest.approx(0.69897, abs=1e-4)


def test_totals_by_examiner_are_weighted_and_stay_clustered():
    rows = {"examiner": [*"AABB"], "truth": ["N"] * 4, "decision": ["ID", "Excl"] * 2}
    found = study.analyse(rows | {"count": [3, 97, 0, 100]}).false_positive.inconclusive_correct
    same = study.analyse(counts_table([3, 0], [97, 100], 100)).false_positive.inconclusive_correct
    assert (found.errors, found.responses, found.clustered) == (3, 200, same.clustered)


def test_row_numbers_are_not_taken_for_counts():
    with pytest.raises(InputError, match="`examiner`"):
        study.analyse({"truth": ["N"] * 20, "decision": ["Excl"] * 20, "Number": range(20)})


def test_a_breakdown_adds_up(analyse):
    result = analyse("A,1,N,ID A,2,N,Excl B,1,N,ID B,2,N,Inc", by="item")
    assert [(g.value, g.errors, g.responses, g.inconclusive) for g in result.breakdown] == [
        ("1", 2, 2, 0),
        ("2", 0, 2, 1),
    ]


DEGENERATE = {
    "no errors": (counts_table([0] * 8, [7] * 8, 10), "no error was seen"),
    "nothing missing": (counts_table([1] * 8, [9] * 8, 10), "left an item unanswered"),
    "one examiner": (counts_table([1], [5], 10), "at least 6 examiners"),
    "one who never answered": (counts_table([1, 0, 0], [5, 7, 0], 10), "at least 6 examiners"),
    "only errors": (counts_table([10, 10], [0, 0], 10), "left an item unanswered"),
}


@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_studies_give_sensible_intervals_or_a_reason(name, tmp_path):
    table, reason = DEGENERATE[name]
    result = study.analyse(table, diagnostics=True)
    found = result.false_positive.inconclusive_correct
    assert reason in found.not_applicable["nonignorable"]
    for _, each in found.estimates():
        assert 0 <= each.low <= each.estimate <= each.high <= 1
        assert each.low < each.high
    assert found.clustered.high >= found.observed.high
    json.dumps(result.to_dict(), allow_nan=False)
    result.report(tmp_path / "report.html")


def test_a_study_without_any_answer(tmp_path):
    result = study.analyse(counts_table([0, 0], [0, 0], 10))
    found = result.false_positive.inconclusive_correct
    assert (found.observed, found.range.low, found.range.high) == (None, 0, 1)
    result.report(tmp_path / "report.html")
    assert "no item was answered" in str(result)


def test_row_order_names_and_jobs_change_nothing():
    rows = study.simulate(examiners=15, items_same=0, false_positive_rate=0.05)
    one = study.analyse(rows, assigned_different=40, jobs=1).to_dict()
    other = study.analyse(
        rows.sample(fraction=1, shuffle=True, seed=1), assigned_different=40, jobs=2
    ).to_dict()
    assert one["false_positive"]["inconclusive_correct"]["nonignorable"] is not None
    assert one["false_positive"] == other["false_positive"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"enrolled": 1}, "fewer than the 2 examiners"),
        ({"models": "niave"}, "Did you mean 'naive'"),
        ({"prior_mu": (0, 1)}, "`prior_mu`"),
        ({"assigned_different": 0}, "`assigned_different`"),
        ({"where": "item=7"}, "no row has '7'"),
    ],
)
def test_bad_options_name_their_cause(analyse, options, cause):
    with pytest.raises(InputError, match=cause):
        analyse("A,1,N,ID B,1,N,Excl", **options)
