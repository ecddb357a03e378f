"""Files that invite a silent misread give the clean result, or a refusal with its cause."""

import datetime
import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import all_pairs, measured, said, small_input

from probanda import InputError, examples, slr, study, tables

pytestmark = pytest.mark.xdist_group("misreads")
QUICK = {"scorer": "euclidean"}
WINDOW = {
    "source": ["window"] * 3,
    "K": [3.0125, 2.8628, 2.8381],
    "Ti": [2.3578, 2.4514, 2.5929],
    "Mn": [2.1109, 1.989, 2.1013],
    "Sr": [1.7223, 1.7357, 1.7309],
}


@pytest.fixture(scope="module")
def glass():
    return slr.fit(examples.TABLES["glass"](), scorer="two-level")


@pytest.fixture(scope="module")
def scores():
    return slr.fit(examples.TABLES["scores"]())


def lr(system, known, **options):
    return system.evaluate(known=known, questioned=examples.TABLES["trace"](), **options).log10_lr


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("known-cp1252.csv", {}),
        ("known-formatted-far.xlsx", {}),
        ("known-inch-mark.csv", {}),
        ("known-units-row.xlsx", {}),
        ("known-merged-ids.xlsx", {}),
        ("known-footnote.xlsx", {}),
        ("known-transposed.xlsx", {"layout": "transposed"}),
        ("case-two-sheets.xlsx", {"sheet": "Known"}),
    ],
)
def test_the_same_window_saved_in_other_ways(glass, name, options):
    assert lr(glass, small_input(name), **options) == pytest.approx(lr(glass, WINDOW))


def test_two_sheets_of_one_case(glass):
    path = small_input("case-two-sheets.xlsx")
    found = glass.evaluate(known=f"{path}#Known", questioned=f"{path}#Questioned")
    assert found.log10_lr == pytest.approx(lr(glass, WINDOW))
    with pytest.raises(InputError, match=r"with itself.*#SHEET"):
        glass.evaluate(known=path, questioned=path, sheet="Known")


@pytest.mark.parametrize(
    ("job", "names", "cause"),
    [
        (
            "study",
            "error-cells.xlsx",
            r"row 7, column 'decision': '#VALUE!' is a spreadsheet's err",
        ),
        ("study", "uncomputed-formulas.xlsx", r"row 7, column 'decision'.*no saved result"),
        ("study", "totals-in-n.csv", r'`count="n"` if it does'),
        ("study", "examiners-by-items.csv", r'give `layout="wide"`'),
        ("study", "totals-by-conclusion.csv", r'give `layout="wide"`'),
        ("fit", "percent-signs.csv", r"row 2, column 'Sr': '1.4069%' is no plain number"),
        ("fit", "truth-among-features.csv", r"'match' gives the truth away"),
        ("fit", "mean-rows.csv", r"row 4, column 'replicate': 'Mean' looks like a summary"),
        ("fit", "diagonal-with-rounding.csv", r"80 same-source scores are exactly 1.*`diagonal="),
        ("fit", "lab-1.csv lab-2.csv", r'`source="file,source"`'),
        ("fit", "thousands-points.tsv", r"'1.0\d\d' is ambiguous"),
        ("fit", "stray-cell-far-below.xlsx", r"AB1048576: a stray value"),
        ("fit", "score-matrix.csv", r'`layout="matrix"`'),
        ("known", "known-with-avg-sd.csv", r"row 5, column 'replicate': 'Avg' looks like a summ"),
        ("known", "known-transposed.xlsx", r'`layout="transposed"`'),
    ],
)
def test_refusals_name_the_cause(glass, job, names, cause):
    run = {"study": study.analyse, "fit": slr.fit, "known": lambda paths: lr(glass, paths)}[job]
    with pytest.raises(InputError, match=cause):
        run([*map(small_input, names.split())])


def errors(name, **options):
    found = study.analyse(small_input(name), models=[], **options).false_positive
    return found.inconclusive_correct.errors, found.inconclusive_correct.responses


def test_the_options_that_the_refusals_name_read_those_files():
    assert errors("totals-in-n.csv", count="n") == (24, 3255)
    assert errors("totals-by-conclusion.csv", layout="wide") == (22, 2178)
    assert errors("examiners-by-items.csv", layout="wide")[0] == 1
    assert slr.fit(small_input("score-matrix.csv"), layout="matrix").sources == 16
    labs = [small_input("lab-1.csv"), small_input("lab-2.csv")]
    assert slr.fit(labs, source="file,source", **QUICK).sources == 80
    dropped = slr.validate(small_input("diagonal-with-rounding.csv"), diagonal="drop")
    assert dropped.cllr.estimate == pytest.approx(0.78, abs=0.04)


def test_sheets_that_are_not_wanted_spoil_nothing():
    assert errors("hidden-sheet.xlsx") == errors("duration-on-other-sheet.xlsx", sheet="data")


@pytest.mark.parametrize(
    ("name", "features"),
    [
        ("unicode-minus.csv", ("K", "Ti", "Mn", "Sr")),
        ("greek-headings.csv", ("Kα", "Kβ")),
        ("date-among-features.csv", ("x", "y")),
    ],
)
def test_the_right_features_are_used(name, features):
    assert slr.fit(small_input(name), **QUICK).features.names == features


def test_readings_counts_and_trials():
    readings = slr.fit(small_input("readings-in-items.csv"), **QUICK)
    assert "900 rows were averaged into 300 items." in readings.notes
    counted = pl.read_csv(small_input("counted-scores.csv"))
    support = slr.fit(small_input("counted-scores.csv")).calibrations[0].support
    assert support == tuple(counted.filter(truth=t)["count"].sum() for t in ("same", "different"))
    assert "read as item_a, item_b, score, truth" in said(
        slr.fit(small_input("trials-without-header.txt"))
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case,score\n1,210\n2,250\n4,\n", r"row 4, column 'score' is blank"),
        ("id,x\n1,210\n2,250\n4,\n", r"no column 'score'"),
        ("score\n0.5\n\n0.6\n", r"row 3 is blank"),
        ("score\n\n0.5\n0.6\n", r"row 2 is blank"),
        ('score\n0.5\n0.6\n""\n', r"row 4 is blank"),
        ("score\n0.5\nNaN\n", r"row 3, column 'score': 'NaN'"),
        ("0\n0.5\n0.6\n", r"heading that pandas writes"),
    ],
)
def test_every_case_gets_a_result_or_an_error(scores, tmp_path, text, cause):
    (tmp_path / "cases.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        scores.evaluate(tmp_path / "cases.csv")


@pytest.mark.parametrize(
    "cases",
    [
        np.ma.array([0.5, 0.6], mask=[False, True]),
        {"score": np.ma.array([0.5, 0.6], mask=[False, True])},
        pd.DataFrame({"score": [0.5, np.nan]}),
    ],
)
def test_a_missing_case_in_memory_is_refused(scores, cases):
    with pytest.raises(InputError, match=r"(Number|row) 2"):
        scores.evaluate(cases)


def test_lists_lose_and_change_nothing(tmp_path):
    (tmp_path / "a.txt").write_text("1.5\n2.5\n")
    (tmp_path / "b.txt").write_text("3.5\n4.5\n")
    both = [tmp_path / "a.txt", tmp_path / "b.txt"]
    assert slr.fit(same=both, different=[0.1, 0.2]).calibrations[0].support == (4, 2)
    assert tables.read_list({"score": [np.int64(1), 2.7]})[0].tolist() == [1, 2.7]


def test_a_diagonal_with_only_a_truth_column_is_refused():
    rows = all_pairs(12, np.random.default_rng(0))
    rows = rows.select(pl.col("score").tanh(), truth=pl.col("source_a") == pl.col("source_b"))
    diagonal = pl.DataFrame({"score": 1 - np.arange(12) % 3 * 1e-16, "truth": True})
    with pytest.raises(InputError, match="12 same-source scores are exactly 1"):
        slr.fit(pl.concat([rows, diagonal]))


def test_a_column_that_never_varies_within_a_source_is_the_users_choice():
    table = measured(20, 3, np.random.default_rng(0)).with_columns(depth=pl.col("source") % 7 / 4)
    with pytest.raises(InputError, match="'depth' never varies within a source"):
        slr.fit(table)
    assert slr.fit(table, features="x*,depth", **QUICK).features.names[-1] == "depth"


def test_files_that_share_their_sources_are_merged():
    table = measured(30, 4, np.random.default_rng(0))
    for step in 2, 4:
        assert slr.fit([table.gather_every(step, i) for i in range(step)], **QUICK).sources == 30


def test_one_examiner_id_in_two_files(tmp_path):
    for name, decision in ("b", "ID"), ("a", "Excl"):
        (tmp_path / f"{name}.csv").write_text(f"examiner,item,truth,decision\nE1,1,N,{decision}\n")
    files = [tmp_path / "b.csv", tmp_path / "a.csv"]
    with pytest.raises(InputError, match=r'`order="file"` .* `examiner="file,COLUMN"`'):
        study.analyse(files)
    assert study.analyse(files, order="file").table["different"]["identification"] == 1
    assert study.analyse(files, examiner="file,examiner").examiners == 2


def test_one_id_in_two_unicode_forms_is_one_source():
    names = [unicodedata.normalize(form, f"é{i}") for i in range(6) for form in ("NFC", "NFD")]
    table = measured(6, 2, np.random.default_rng(0)).with_columns(source=pl.Series(names))
    assert slr.fit(table, **QUICK).sources == 6


def test_python_values_of_the_usual_kinds():
    table = measured(10, 4, np.random.default_rng(0))
    frame = pd.DataFrame(table.to_dict(as_series=False))
    timed = frame.assign(took=pd.to_timedelta(np.arange(40), "s"))
    for data in timed, table.with_columns(took=datetime.timedelta(hours=1)):
        assert slr.fit(data, **QUICK).features.names == ("x0", "x1", "x2")
    assert slr.validate(frame, features=frame.columns[1:], replicates=2, **QUICK).replicates == (
        2,
        2,
    )
    with pytest.raises(InputError, match="whole number"):
        study.analyse(study.simulate(examiners=3), assigned_different=46.6)


def test_on_the_command_line(cli, simulated):
    (simulated / "signs.csv").write_text("x^2,truth,decision\n1,-1,ID\n2,+1,ID\n")
    line = "study analyse signs.csv --examiner x^2 --map -1=different --map +1=same --json"
    assert cli(line).json["table"]["different"] == {"identification": 1}
    for spelt in "--assigned-different 46.6", "--assigned-different=46.6":
        assert "whole number, not 46.6" in cli(f"study analyse study.csv {spelt}").err
    cli("slr fit scores.csv --out model.json")
    assert "is a Probanda model, not a table" in cli("slr validate model.json").err


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("lab,truth,decision,count A,N,ID,2 B,N,ID,3 All,N,ID,5 A,M,ID,9", {}, "'All' looks like"),
        (
            "examiner,assigned,errors,correct,inconclusive A,9,1,8,0 Overall,9,1,8,0",
            {},
            "'Overall'",
        ),
        (
            "examiner,type,assigned,errors,correct,inconclusive A,mated,9,1,8,0",
            {},
            '`truth="type"`',
        ),
        (",ID,Excl,Total same,9,1,10 different,1,8,12", {"layout": "wide"}, "'12' is not the sum"),
    ],
)
def test_totals_that_would_be_misread(tmp_path, text, options, cause):
    (tmp_path / "totals.csv").write_text(text.replace(" ", "\n"))
    with pytest.raises(InputError, match=cause):
        study.analyse(tmp_path / "totals.csv", **options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("828 101 100 target\n12 102 100 nontarget\n", "ids cannot be told from its scores"),
        ("source,x,y\na,1.5,2.1 ± 0.1\na,1.6,2.2 ± 0.1\n", "'2.1 ± 0.1' is no plain number"),
        (",source,x\n1,a,1.5\n2,a,1.6\nSD,a,0.1\n", "row 4: 'SD' looks like a summary"),
    ],
)
def test_scores_and_measurements_that_would_be_misread(tmp_path, text, cause):
    (tmp_path / "data.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        slr.fit(tmp_path / "data.csv")


def test_a_filter_matches_a_value_however_it_is_typed():
    labs = ["Lab A", "lab\u00a0a", "Lab A.", "Ｌab A", "Lab B"]
    rows = {"examiner": [*"VWXYZ"], "truth": ["N"] * 5, "decision": ["ID"] * 5, "lab": labs}
    assert study.analyse(rows, where="lab=Lab A", models=[]).examiners == 4
    assert [group.errors for group in study.analyse(rows, by="lab", models=[]).breakdown] == [4, 1]
