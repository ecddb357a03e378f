"""Random studies, scores and measurements in each shape give the long table's result."""

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from helpers import all_pairs, measured
from hypothesis import given, settings
from hypothesis import strategies as st

from probanda import InputError, slr, study

seeded = given(st.integers(0, 2**32 - 1))
few = settings(max_examples=5)


def saved(folder, name, frame, **options):
    frame.write_csv(folder / name, **options)
    return folder / name


def book(folder, merge=(), **sheets):
    with xlsxwriter.Workbook(folder / "book.xlsx") as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for first, last in merge:
                sheet.merge_range(first, 0, last, 0, "")
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return folder / "book.xlsx"


def cells(frame):
    return [frame.columns, *frame.rows()]


def responses(seed):
    options = {"false_positive_rate": 0.2, "unanswered": 0.2, "seed": seed}
    return study.simulate(examiners=12, items_same=4, items_different=5, **options)


def rates(data, **options):
    found = study.analyse(data, models=[], **options).to_dict()
    return {name: value for name, value in found.items() if name not in ("notes", "provenance")}


def curve(data=None, **options):
    return pytest.approx(slr.fit(data, **options).calibrations[0].calibrator.curve.tolist())


def fitted(data=None, **options):
    return slr.fit(data, **options).calibrations[0].calibrator.curve.tolist()


@few
@seeded
def test_examiners_by_items(tmp_path, seed):
    rows = responses(seed)
    expected = rates(rows, assigned_same=4, assigned_different=5)
    wide = rows.pivot("item", index="examiner", values="decision").rename({"examiner": "WebCode"})
    truths = rows.select("item", "truth").unique()
    top = pl.DataFrame([{"WebCode": "KEY", **dict(truths.rows())}])
    keyed = saved(tmp_path, "keyed.csv", pl.concat([top, wide], how="diagonal"))
    workbook = book(tmp_path, Answers=cells(wide.with_columns(years=7)), Key=cells(truths))
    design = {"layout": "wide", "assigned_same": 4, "assigned_different": 5}
    assert rates(keyed, **design) == expected
    assert rates(f"{workbook}#answers", key=f"{workbook}#Key", **design) == expected
    assert rates(wide, key=truths, **design) == expected
    with pytest.raises(InputError, match='give `layout="wide"`'):
        rates(keyed)
    assert (
        rates(saved(tmp_path, "blank.csv", wide.rename({"WebCode": ""})), key=truths, **design)
        == expected
    )
    assert rates(wide.select(pl.lit("A").alias("lab"), pl.all()), key=truths, **design) == expected
    assert (
        rates(rows.pivot("examiner", index=["item", "truth"], values="decision"), **design)
        == expected
    )
    for name, cause in ("Consensus", "looks like a summary"), ("Expected", "truth"):
        extra = wide.head(1).with_columns(WebCode=pl.lit(name))
        with pytest.raises(InputError, match=cause):
            rates(pl.concat([wide, extra]), key=truths, **design)
    with pytest.raises(InputError, match="is not in the key"):
        rates(wide, key=truths.slice(1), layout="wide")


@few
@seeded
@pytest.mark.parametrize("ids", [["truth"], ["examiner", "truth"]])
def test_totals_by_conclusion(tmp_path, ids, seed):
    long = responses(seed).group_by(*ids, "decision").len("count")
    wide = long.pivot("decision", index=ids, values="count").fill_null(0)
    path = saved(tmp_path, "wide.csv", wide.with_columns(Total=pl.sum_horizontal(pl.exclude(ids))))
    assert rates(path, layout="wide") == rates(long)
    with pytest.raises(InputError, match='give `layout="wide"`'):
        rates(path)
    with pytest.raises(InputError, match="'Maybe' are no known conclusions"):
        rates(wide.with_columns(Maybe=pl.when(pl.int_range(pl.len()) > 0).then(1)), layout="wide")


@few
@seeded
def test_keys_with_the_truth_and_with_facts_about_examiners(tmp_path, seed):
    rows = responses(seed).with_columns(lab=pl.col("examiner").str.slice(1, 1))
    keys = [
        saved(tmp_path, "items.csv", rows.select(Pair_ID="item", truth="truth")),
        rows.select("examiner", "lab").unique(),
    ]
    assert rates(rows.drop("truth", "lab"), key=keys, by="lab") == rates(rows, by="lab")
    with pytest.raises(InputError, match="has a second row that differs"):
        rates(rows.drop("truth"), key=rows.select("item", truth="decision"))
    with pytest.raises(InputError, match="both have the column 'truth', and differ"):
        rates(rows, key=rows.select("item", truth=pl.lit("same")))


@few
@seeded
def test_a_score_matrix(tmp_path, seed):
    rows = all_pairs(9, np.random.default_rng(seed))
    path = saved(tmp_path, "m.csv", rows.pivot("source_b", index="source_a", values="score"))
    assert fitted(path, layout="matrix") == curve(rows)
    with pytest.raises(InputError, match='`layout="matrix"`'):
        slr.fit(path)


@few
@seeded
def test_a_matrix_of_items_loses_its_diagonal(tmp_path, seed):
    source = np.arange(16) // 2
    x = np.random.default_rng(seed).normal(source, 0.5)
    distances = abs(x[:, None] - x)
    a, b = np.nonzero(~np.eye(16, dtype=bool))
    expected = curve({"source_a": source[a], "source_b": source[b], "score": distances[a, b]})

    def matrix(names):
        return book(
            tmp_path, M=[["", *names], *([n, *r] for n, r in zip(names, distances, strict=True))]
        )

    assert fitted(matrix(source.tolist()), layout="matrix") == expected
    scores, ids = distances, source.tolist()
    distances = np.triu(scores) + np.diag(np.arange(16))
    assert fitted(matrix(ids), layout="matrix") == expected
    distances = scores
    rows = [["", *ids], *([n, *r] for n, r in zip(ids, scores, strict=True))]
    assert (
        fitted(book(tmp_path, M=[*rows, [], ["Euclidean distances"]]), layout="matrix") == expected
    )
    with pytest.raises(InputError, match="'Max' looks like a summary"):
        fitted(book(tmp_path, M=[*rows, ["Max", *scores.max(0)]]), layout="matrix")
    names = [f"i{each}" for each in range(16)]
    key = {"item": names, "source": source}
    assert fitted(matrix(names), layout="matrix", key=key) == expected


@few
@seeded
@pytest.mark.parametrize("order", ["a b score truth", "truth a b score", "score truth"])
def test_trials_without_a_header(tmp_path, order, seed):
    """Each source's items are linked by same-source rows, so the sources follow."""
    rows = all_pairs(9, np.random.default_rng(seed))
    same = pl.col("source_a") == pl.col("source_b")
    trials = rows.with_columns(
        a=pl.format("s{}-u", "source_a"),
        b=pl.format("s{}-v", "source_b"),
        truth=pl.when(same).then(pl.lit("target")).otherwise(pl.lit("nontarget")),
    )
    path = saved(tmp_path, "t.txt", trials[order.split()], separator=" ", include_header=False)
    expected = rows if " b " in order else trials["score", "truth"]
    assert fitted(path) == curve(expected)
    assert slr.fit(path).sources == (9 if " b " in order else None)


def test_linked_items_cannot_be_of_different_sources():
    rows = {"item_a": [*"aba"], "item_b": [*"bcc"], "truth": [1, 1, 0], "score": [0.5, 0.6, 0.1]}
    with pytest.raises(InputError, match=r"row 3: .*Other rows link these two items"):
        slr.fit(rows)


@few
@seeded
def test_scores_with_counts(seed):
    rng = np.random.default_rng(seed)
    same = np.arange(300) < 100
    rows = pl.DataFrame({"truth": same, "score": rng.poisson(2 + 4 * same)})
    counted = rows.group_by("truth", "score").len("n")
    assert fitted(counted, count="n") == fitted(counted.rename({"n": "Count"})) == curve(rows)
    with pytest.raises(InputError, match='`count="n"` if it does'):
        slr.fit(counted)
    assert fitted(counted, count="none") == curve(counted.drop("n"))


@few
@seeded
def test_measurements_in_each_shape(tmp_path, seed):
    table = measured(8, 3, np.random.default_rng(seed)).with_columns(pl.format("s{}", "source"))
    options = {"scorer": "mahalanobis"}
    expected = curve(table, **options)
    header, *rows = cells(table)

    turned = book(tmp_path, S=[["Run 7"], *zip(*[["Element", *header[1:]], *rows], strict=True)])
    assert fitted(turned, layout="transposed", **options) == expected

    files = [saved(tmp_path, f"{n}.csv", p.drop("source")) for (n,), p in table.group_by("source")]
    assert fitted(files, **options) == expected

    merged = [[row[0] if index % 3 == 0 else "", *row[1:]] for index, row in enumerate(rows)]
    dressed = [header, ["", "ppm", "µg/g", "%"], *merged, [], ["Measured on 3 May"], ["* by hand"]]
    workbook = book(tmp_path, [(start, start + 2) for start in range(2, 26, 3)], S=dressed)
    assert fitted(workbook, **options) == expected

    numbered = table.with_columns(item=pl.format("i{}", pl.int_range(24)))
    assert fitted(numbered.drop("source"), key=numbered["item", "source"], **options) == expected


@few
@seeded
def test_a_case_in_each_shape(tmp_path, seed):
    rng = np.random.default_rng(seed)
    system = slr.fit(measured(20, 3, rng), scorer="euclidean")
    case = measured(2, 3, rng, within=0.1, between=0.2)
    known, trace = case.head(3), case.tail(1)
    expected = pytest.approx(system.evaluate(known=known, questioned=trace).log10_lr)
    workbook = book(tmp_path, Known=list(zip(*cells(known), strict=True))[1:], Trace=cells(trace))
    turned = book(
        tmp_path,
        Known=[["", "r1", "r2", "r3"], *list(zip(*cells(known), strict=True))[1:]],
        Trace=cells(trace),
    )
    sides = {"known": f"{turned}#Known", "questioned": f"{workbook}#Trace"}
    assert system.evaluate(**sides, layout="transposed").log10_lr == expected
    with pytest.raises(InputError, match='`layout="transposed"`'):
        system.evaluate(**sides)
    files = [saved(tmp_path, f"w{n}.csv", p.drop("source")) for (n,), p in case.group_by("source")]
    assert system.evaluate(known=files, questioned=trace).known.tolist() == ["w0", "w1"]
