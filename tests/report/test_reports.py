import base64
import csv
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from xml.etree import ElementTree

import matplotlib.figure
import numpy as np
import polars as pl
import pytest
from helpers import Page, all_pairs

from probanda import examples, plot, slr, study

pytestmark = pytest.mark.xdist_group("reports")
HOSTILE = "=<script>$x^$</b>"
KINDS = [
    "study",
    "totals",
    "plan",
    "system",
    "validation",
    "external",
    "case",
    "cases",
    "simulation",
]


def renamed(table, column, name):
    return table.with_columns(pl.col(column).replace(name, HOSTILE))


@cache
def result(kind):
    glass, known, trace = (examples.TABLES[name]() for name in ("glass", "known", "trace"))
    if kind == "study":
        rows = study.simulate(
            examiners=12, items_same=6, items_different=8, false_positive_rate=0.2
        )
        rows = rows.with_columns(
            examiner=HOSTILE + pl.col("examiner").str.slice(1), site=pl.lit("W" * 90)
        )
        rows = renamed(rows, "decision", "inconclusive")
        design = {"assigned_same": 6, "assigned_different": 8, "enrolled": 14}
        return study.analyse(
            rows, map={HOSTILE: "inconclusive"}, by="site", diagnostics=True, **design
        )
    return {
        "totals": lambda: study.analyse(
            {"truth": ["M", "N", "N"], "decision": ["ID", "ID", "Excl"], "count": [90, 1, 99]}
        ),
        "plan": lambda: study.plan(bound=0.05),
        "system": lambda: result("validation").system,
        "validation": lambda: slr.validate(glass, scorer="two-level,euclidean", require="eer<0.1"),
        "external": lambda: slr.validate(
            {"truth": [1, 1, 1, 0, 0, 0], "l": [1, 2, -1, 400, -3, -2]}, log10_lr="l"
        ),
        "case": lambda: result("system").evaluate(
            known=renamed(known, "source", "window"), questioned=trace
        ),
        "cases": lambda: result("system").evaluate(known=glass, questioned=glass.head(8)),
        "simulation": lambda: slr.simulate("mvn", 2000, scorer="euclidean", by_dimension=True),
    }[kind]()


def written(kind, folder, **statement):
    path = folder / f"{kind}.html"
    result(kind).report(path, **statement)
    return path


@cache
def rendered(kind):
    return result(kind).render()


def faults(browser, path):
    page, found = browser.new_page(), []
    page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or found.append(r.url))
    page.on("console", lambda message: found.append(message.text))
    page.goto(path.as_uri())
    for width in 400, 1200:
        page.set_viewport_size({"width": width, "height": 800})
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"scrolls sideways at {width}")
    images = page.evaluate("[...document.images].map(i => i.naturalWidth > 0 && i.alt.length > 20)")
    found += ["a figure is broken or has no alternative text"] * (not images or not all(images))
    found += ["has a script"] * page.locator("script").count()
    page.close()
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_in_a_browser(browser, kind, tmp_path):
    (tmp_path / "report.html").write_bytes(rendered(kind))
    assert faults(browser, tmp_path / "report.html") == []


def test_the_browser_check_can_fail(browser, tmp_path):
    path = tmp_path / "bad.html"
    path.write_text(
        '<img src="missing.png"><p style="width: 600px">wide</p><script>console.error("x")</script>'
    )
    found = " ".join(faults(browser, path))
    assert all(
        each in found for each in ("missing.png", "sideways at 400", "alternative", "script")
    )


@pytest.mark.parametrize("kind", KINDS)
def test_every_result_repeats_exactly_and_has_tables_and_a_notebook_form(kind, tmp_path):
    first = rendered(kind)
    result.__wrapped__(kind).report(tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == first
    sections = re.findall(rb"<h2>(.*?)</h2>", first)
    assert sections == [
        b"Finding",
        b"Appendix" if kind in ("study", "totals") else b"Detail",
        b"Assumptions and limits",
        b"Reproducing this report",
    ]
    assert b"compliant" not in first
    assert 'class="lead' in result(kind)._repr_html_() or "<table" in result(kind)._repr_html_()
    for name, frame in result(kind).tables().items():
        result(kind).to_csv(tmp_path / "table.csv", name, force=True)
        assert pl.read_csv(tmp_path / "table.csv", infer_schema=False).shape == frame.shape


def test_users_text_stays_text_in_pages_figures_and_csv(tmp_path):
    escaped = "=&lt;script&gt;$x^$&lt;/b&gt;"
    statement = written("case", tmp_path, prosecution=HOSTILE).read_text("utf-8")
    # The item twice, and the proposition twice and again in the procedure.
    assert statement.count(escaped) == 5
    page = rendered("study").decode()
    assert "<script" not in statement + page + result("case")._repr_html_()
    figures = [
        ElementTree.fromstring(base64.b64decode(each))
        for each in re.findall(r'base64,([^"]+)"', page)
    ]
    assert any(text.startswith("=<script>$x^$") for each in figures for text in each.itertext())
    result("case").to_csv(tmp_path / "case.csv")
    (row,) = csv.DictReader((tmp_path / "case.csv").read_text("utf-8-sig").splitlines())
    assert row["known"] == f"'{HOSTILE}"
    assert result("case").tables()["results"]["known"][0] == HOSTILE


def test_what_was_not_given_or_tested_is_said_to_be_so(tmp_path):
    page = Page(result("case"), tmp_path, defence="Another window")
    for name in "Case", "Date", "Prosecution's proposition (same source)", "Relevant population":
        assert page.value(name) == "not stated"
    assert page.value("Defence's proposition (different sources)") == "Another window"
    assert "calibration: not assessed" in written("external", tmp_path).read_text("utf-8")


def test_reports_on_a_million_scores_are_small(tmp_path):
    rows = all_pairs(1414, np.random.default_rng(0))
    validated = slr.validate(rows)
    for each in validated, validated.system.evaluate(rows["score"].to_numpy()):
        each.report(tmp_path / "report.html", force=True)
        assert (tmp_path / "report.html").stat().st_size < 2e6


def test_a_figure_draws_the_results_numbers_on_the_given_axis():
    before = dict(matplotlib.rcParams)
    left, right = matplotlib.figure.Figure().subplots(1, 2)
    plot.tippett(result("validation"), left)
    x, share = left.lines[1].get_data()
    assert share[x.searchsorted(1e-9) - 1] == pytest.approx(
        result("validation").misleading[0].rate, abs=0.005
    )
    assert not right.has_data()
    plot.case_scores(result("case"), right)
    assert right.lines[0].get_xdata()[0] == result("case").score[0]
    different, same = (patch.get_data().values.sum() for patch in right.patches)
    assert same == pytest.approx(1, abs=0.01)
    assert f"{1 - different:.0%} of different-source scores lie off" in right.get_xlabel()
    assert dict(matplotlib.rcParams) == before


def test_reports_written_in_threads_are_alike(tmp_path):
    paths, system = [tmp_path / f"{index}.html" for index in range(8)], result("system")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(system.report, paths))
    assert {path.read_bytes() for path in paths} == {written("system", tmp_path).read_bytes()}
