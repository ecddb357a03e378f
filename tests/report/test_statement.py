"""A statement that a laboratory can sign: its evidence, its particulars and its wording."""

import hashlib
import io
from dataclasses import replace
from functools import cache
from pathlib import Path

import matplotlib.figure
import numpy as np
import polars as pl
import pytest
from helpers import ROOT, Page, all_pairs, items, measured, said
from PIL import Image

from probanda import InputError, plot, slr, study
from probanda.sentences import ENGLISH

WINDOW = items(np.array([[0.9, -1.0, 0.0], [1.0, -1.1, 0.1], [1.1, -1.2, 0.2]]), "window")
PROPOSITIONS = {"prosecution": "It came from the window.", "defence": "It came from elsewhere."}


@cache
def validated():
    table = measured(300, 3, np.random.default_rng(0), within=0.2)
    return slr.validate(table, method_name="Glass by LA-ICP-MS", scope="Float glass").system


def weighed(*values, **options):
    trace = items(np.array([values], float), "coat")
    return validated().evaluate(known=WINDOW, questioned=trace, **options)


def test_the_table_of_evidence(tmp_path):
    found = weighed(1.2, -1.1, -0.5)
    page = Page(found, tmp_path)
    rows = page.table(
        "Feature",
        "Known mean",
        "Known SD",
        "Questioned",
        "Difference",
        "Place: known, questioned",
        "Interval",
    )
    assert [row[:4] + row[6:] for row in rows] == [
        ["x0", "1.00", "0.10", "1.20", "inside"],
        ["x1", "-1.100", "0.10", "-1.100", "inside"],
        ["x2", "0.100", "0.10", "-0.500", "OUTSIDE"],
    ]
    assert [float(row[4]) for row in rows] == pytest.approx([1, 0, -3], abs=0.2)
    places = [[float(each.strip(" %")) for each in row[5].split(",")] for row in rows]
    assert np.ravel(places) == pytest.approx([84, 88, 14, 14, 54, 31], abs=5)
    assert found.tables()["evidence"]["questioned"].to_list() == [1.2, -1.1, -0.5]
    left, right = matplotlib.figure.Figure().subplots(1, 2)
    plot.differences(found, left)
    plot.places(found, right)
    assert [bar.get_width() for bar in left.patches] == pytest.approx([1, 0, -3], abs=0.2)
    assert [line.get_xdata()[2] for line in right.lines] == pytest.approx([0.54, 0.31], abs=0.05)


def test_the_comparison_by_intervals_is_set_beside_the_lr_and_never_changes_it():
    rule = "By the conventional comparison (known mean ± {} SD), the items "
    disagree = "That comparison and the LR disagree."
    close, wide = weighed(1.2, -1.1, 0.1), weighed(1.2, -1.1, 0.1, interval_sds=1.5)
    assert rule.format(4) + "are indistinguishable." in said(close)
    assert disagree not in said(close)
    assert rule.format(1.5) + f"differ in: x0. {disagree}" in said(wide)
    assert close.log10_lr == wide.log10_lr > 0
    assert disagree not in said(weighed(3, -1.1, 0.1))
    assert f"indistinguishable. {disagree}" in said(weighed(3, -1.1, 0.1, interval_sds=30))
    alone = validated().evaluate(known=WINDOW.head(1), questioned=WINDOW.tail(1))
    assert "comparison by intervals was not made" in said(alone)


def test_the_floor_is_for_amounts():
    table = measured(100, 3, np.random.default_rng(0), 2, 0.05)
    amounts = table.with_columns(x0=100 * pl.col("x0").exp(), x1=1.518 + 0.002 * pl.col("x1"))
    window = items(np.array([[100, 1.5180], [100.2, 1.5181], [99.8, 1.5182]]), "window")
    case = {"known": window, "questioned": items(np.array([[110, 1.5190]]), "coat")}
    for system in slr.fit(amounts), slr.fit(amounts, log="x0"):
        found = system.evaluate(**case)
        amount, index = found.evidence[0].features
        assert (amount.low, amount.high, amount.inside) == (
            pytest.approx(88),
            pytest.approx(112),
            True,
        )
        assert (index.floored, index.inside) == (False, False)
    assert "the SD was raised to 3% of the mean for: x0." in said(found)
    assert system.evaluate(**case, sd_floor=0).evidence[0].outside == ["x0", "x1"]


def test_with_many_features_the_largest_differences_come_first(tmp_path):
    system = slr.fit(measured(60, 3, np.random.default_rng(0), 50), scorer="euclidean")
    trace = np.zeros((1, 50))
    trace[0, [7, 31]] = 0.9, -1.5
    found = system.evaluate(known=items(np.zeros((1, 50)), "k"), questioned=items(trace, "q"))
    page = Page(found, tmp_path)
    assert [row[0] for row in page.table("Feature")[:2]] == ["x31", "x7"]
    assert "the 40 largest differences of 50 features" in page.text
    assert page.value("Features") == ", ".join(f"x{i}" for i in range(50))


def test_the_particulars_the_method_and_the_signatures(tmp_path):
    validated().save(tmp_path / "model.json")
    words = {
        "case": "27/0042",
        "author": "A. Author",
        "reviewer": "R. Reviewer",
        "date": "2027-03-01",
    }
    found = weighed(1.0, -1.1, 0.1, questioned_exhibit="Q-17", **words, **PROPOSITIONS)
    page, html = Page(found, tmp_path), found.render().decode()
    expected = {
        "Case": "27/0042",
        "Known exhibit": "window",
        "Questioned exhibit": "Q-17",
        "Date": "2027-03-01",
        "Name": "Glass by LA-ICP-MS",
        "Scope": "Float glass",
        "Scorer": "fusion",
        "Model (SHA-256)": hashlib.sha256((tmp_path / "model.json").read_bytes()).hexdigest(),
    }
    assert {name: page.value(name) for name in expected} == expected
    assert "<b>Author</b> A. Author" in html
    assert "<b>Reviewer</b> R. Reviewer" in html
    assert page.paragraphs.count("Signature") == 2
    body = html[html.index("<body>") : html.index("<pre>")]
    assert not any(sign in body for sign in ("DRAFT", "--", "{", "`"))


def test_the_conclusion_uses_the_users_propositions(tmp_path):
    one, other = "“It came from the window” is true", "“It came from elsewhere” is true"
    assert f"as probable if {one} as if {other}." in said(weighed(1.0, -1.1, 0.1, **PROPOSITIONS))
    assert f"as probable if {other} as if {one}." in said(weighed(-1, -1.1, 0.1, **PROPOSITIONS))


def test_without_a_validation_that_passed_it_is_a_draft():
    rows = all_pairs(20, np.random.default_rng(0))
    assert b"DRAFT: the method has not been validated" in slr.fit(rows).evaluate(1).render()
    failed = slr.validate(rows, require="cllr<0.001").system
    assert b"DRAFT: the method failed" in failed.evaluate(1, allow_failed=True).render()


def test_several_traces_are_reported_one_by_one(tmp_path):
    traces = items(np.array([[1.0, -1.1, 0.1], [-1, -1.1, 0.1]]), ["coat", "shoe"])
    page = Page(validated().evaluate(known=WINDOW, questioned=traces), tmp_path)
    assert "'coat'" in page.paragraphs[0]
    assert "support for the same source" in page.paragraphs[0]
    assert "'shoe'" in page.paragraphs[1]
    assert "support for different sources" in page.paragraphs[1]
    assert page.paragraphs[2].endswith("Their LRs must not be multiplied.")
    assert [page.table("Feature", which=each)[0][3] for each in (0, 1)] == ["1.00", "-1.00"]


@pytest.fixture
def batch(tmp_path, cli):
    validated().save("model.json")
    pl.concat([WINDOW, items(np.array([[-1.0, 1, 1], [-1.1, 1, 1.1]]), "bottle")]).write_csv(
        "known.csv"
    )
    traces = [[1.0, -1.1, 0.1], [-1, 1, 1], [0, 0, 0]]
    items(np.array(traces), ["coat", "shoe", "hat"]).write_csv("traces.csv")
    Path("cases.csv").write_text(
        "Case,Known,Questioned,LIMS id,Author\n27/1,window,coat,=007,A. Author\n"
        "27/2,bottle,SHOE,8,\n27/1,window,hat,9,\n"
    )
    return "slr evaluate model.json --known known.csv --questioned traces.csv --cases cases.csv"


def test_each_listed_case_gets_its_own_statement(batch, cli):
    for _ in range(2):
        assert cli(batch, "--report", "statement.html", "--csv", "lrs.csv").status == 0
    first, second = (Path(f"statement-27-{each}.html").read_text("utf-8") for each in "12")
    assert all(each in first for each in ("Case statement: 27/1", "coat", "&#39;hat", "A. Author"))
    assert not any(each in first for each in ("bottle", "shoe", "27/2"))
    assert not any(each in second for each in ("window", "coat", "A. Author"))
    table = pl.read_csv("lrs.csv", infer_schema=False)
    assert table.select("case", "known", "questioned", "LIMS id").rows() == [
        ("27/1", "window", "coat", "'=007"),
        ("27/2", "bottle", "shoe", "8"),
        ("27/1", "window", "hat", "9"),
    ]
    every = validated().evaluate(known="known.csv", questioned="traces.csv").tables()["results"]
    expected = table.join(every, ["known", "questioned"], maintain_order="left")["log10_lr_right"]
    assert table["log10_lr"].cast(float).to_list() == pytest.approx(expected.to_list())
    results = cli(batch, "--json").json["results"]
    assert results[1]["chance_among_all"] is None is not results[0]["chance_among_all"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (
            "known,questioned\nwindow,cot",
            "row 2, column 'questioned': 'cot' is no source in traces.csv",
        ),
        (
            "known,questioned\nwindow,coat\nwindow,coat",
            "row 3, column 'questioned': 'coat' is listed twice",
        ),
        ("case,known,questioned\na/b,window,coat\na:b,window,hat", "one file name"),
        (
            "case,known,questioned,author\n1,window,coat,A\n1,window,hat,B",
            "differs from this case's",
        ),
    ],
)
def test_a_bad_list_of_cases_writes_nothing(batch, cli, rows, cause):
    Path("cases.csv").write_text(rows)
    assert cause in cli(batch, "--report", "statement.html").err
    assert not list(Path().glob("*.html"))


def test_a_batch_of_scores_keeps_its_ids(tmp_path):
    (tmp_path / "cases.csv").write_text("Exhibit no,score,low\n007,2.5,x\n008,-1,y\n")
    found = slr.fit(all_pairs(20, np.random.default_rng(0))).evaluate(tmp_path / "cases.csv")
    table = found.tables()["results"]
    assert table.select("Exhibit no", "input_low", "score").rows() == [
        ("007", "x", 2.5),
        ("008", "y", -1),
    ]
    assert found.to_dict()["results"][0]["ids"] == {"Exhibit no": "007", "low": "x"}
    assert [row[0] for row in Page(found, tmp_path).table("Exhibit no")] == ["007", "008"]


DUTCH = """
name = "Forensisch laboratorium"
address = ["Straat 1", "Stad"]
logo = "logo.png"
scale = "iets waarschijnlijker>1,veel waarschijnlijker>100"
language = "nl"
decimal_mark = ","
[wording]
title = "Deskundigenrapport"
result = "{comparison}: LR {lr}, interval {interval}."
between = "{low} tot {high}"
meaning_stated = "De bevindingen zijn {lr} keer waarschijnlijker als {supported} dan als {other}."
verbal = "Dat is {support}."
support_same = "{label} bij dezelfde bron"
"""


def test_a_laboratory_gives_its_letterhead_scale_and_wording(tmp_path):
    (tmp_path / "lab.toml").write_text(DUTCH, "utf-8")
    Image.new("RGB", (40, 20)).save(tmp_path / "logo.png")
    found = weighed(1.0, -1.1, 0.1, laboratory=tmp_path / "lab.toml", prosecution="A", defence="B")
    lrs = dict(zip(("log10_lr", "low", "high"), np.log10([[1200], [2.5], [5000]]), strict=True))
    found = replace(found, **lrs, limited=np.zeros(1, bool), open_ended=np.zeros(1, bool))
    assert (
        Page(found, tmp_path)
        .paragraphs[0]
        .endswith(
            ": LR 1\u00a0200, interval 2,5 tot 5\u00a0000. De bevindingen zijn 1\u00a0200 keer "
            "waarschijnlijker als A dan als B. Dat is veel waarschijnlijker bij dezelfde bron."
        )
    )
    assert b'<html lang="nl">' in found.render()
    for result in found, study.plan(bound=0.2, items=5, laboratory=tmp_path / "lab.toml"):
        assert b"<b>Forensisch laboratorium</b><br>Straat 1<br>Stad" in result.render()
        assert result.render("pdf").startswith(b"%PDF")
    assert (
        weighed(1, -1, 0, laboratory=tmp_path / "lab.toml", scale="enfsi").scale.name
        == "ENFSI 2015"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('meaning_same = "Strong support."', "'meaning_same' must keep {lr}"),
        ('result = "{comparison}: {ratio}, {interval}"', "unknown placeholder {ratio}"),
        ('meaning_same = "{lr:.1} times"', "unknown placeholder {lr:.1}"),
        ('meaning_same = "{lr.__class__} {lr}"', "unknown placeholder"),
        ('meaning_same = "{lr times"', "brace without its partner"),
        ('meaning_sam = "{lr}"', "Did you mean 'meaning_same'"),
        ('draft = " "', "is blank"),
    ],
)
def test_a_wording_that_could_mislead_is_refused(text, cause):
    with pytest.raises(InputError) as refusal:
        weighed(1, -1, 0, laboratory=f'language = "en"\n[wording]\n{text}'.encode())
    assert cause in str(refusal.value)


def test_a_laboratory_in_memory_reads_no_path():
    with pytest.raises(InputError, match="give the file by its path"):
        weighed(1, -1, 0, laboratory=io.BytesIO(b'logo = "logo.png"'))


def test_the_command_writes_every_sentence_for_a_laboratory_to_edit(cli):
    assert cli("laboratory --out lab.toml").status == 0
    text = Path("lab.toml").read_text("utf-8")
    assert all(f"\n# {name} = " in text for name in ENGLISH)
    Path("all.toml").write_text(
        text.replace("\n# ", "\n").replace('logo = "logo.png"', ""), "utf-8"
    )
    found = weighed(1.0, -1.1, 0.1, laboratory="all.toml")
    assert found.provenance.laboratory.sentences.own == ENGLISH
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    source = source.replace("'", '"')
    built = ("limit_", "_outlying")
    assert [
        n for n in ENGLISH if source.count(f'"{n}"') < 2 and not any(b in n for b in built)
    ] == []


def test_each_case_keeps_its_own_exhibits_notes_and_evidence(batch, cli):
    traces = items(np.array([[1.0, -1.1, 0.15], [-1, 1, 1], [0, 0, 0]]), ["coat", "shoe", "hat"])
    Path("cases.csv").write_text(
        "Case No,known,questioned,questioned_exhibit\n1,window,coat,Q1\n2,bottle,shoe,\n"
        "1,window,hat,Q2\n"
    )
    found = validated().evaluate(known="known.csv", questioned=traces, cases="cases.csv")
    assert found.cases["1"].statement.questioned_exhibit == "Q1, Q2"
    assert ["identical to a known row" in said(e) for e in found.cases.values()] == [False, True]
    rows = found.tables()["evidence"].filter(feature="x0")
    assert rows.select("case", "questioned_id", "questioned").rows() == [
        ("1", "coat", 1),
        ("2", "shoe", -1),
        ("1", "hat", 0),
    ]
    assert "in the columns known_exhibit" in cli(batch, "--known-exhibit", "K1").err


def test_a_statement_on_another_exhibit_replaces_none(tmp_path):
    weighed(1, -1, 0, case="5", questioned_exhibit="Q1").report(tmp_path / "5.html")
    with pytest.raises(InputError, match="exists"):
        weighed(0, -1, 0, case="5", questioned_exhibit="Q2").report(tmp_path / "5.html")
