"""A table gives the same result however it was saved."""

import csv
import io
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from probanda import slr, study, tables

HEADER = ["source_a", "source_b", "score"]


def delimited(rows, separator=",", mark=".", **options):
    text = io.StringIO()
    cells = ([repr(c).replace(".", mark) if isinstance(c, float) else c for c in r] for r in rows)
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n"} | options).writerows(cells)
    return text.getvalue()


def workbook(rows, title=(), sheets=("Data",)):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"strings_to_formulas": False}) as book:
        for count, name in enumerate(sheets):
            sheet = book.add_worksheet(name)
            for index, row in enumerate([*title, *rows[: len(rows) - count]]):
                sheet.write_row(index, 0, row)
    return content.getvalue()


def parquet(rows):
    content = io.BytesIO()
    pl.DataFrame(rows[1:], rows[0], orient="row").write_parquet(content)
    return content.getvalue()


FORMS = {
    "clean": delimited,
    "tabs": lambda r: delimited(r, "\t"),
    "spaces": lambda r: delimited(r, " "),
    "semicolons and decimal commas": lambda r: delimited(r, ";", ","),
    "quoted decimal commas": lambda r: delimited(r, ",", ","),
    "sep line": lambda r: "sep=;\n" + delimited(r, ";"),
    "all quoted": lambda r: delimited(r, quoting=csv.QUOTE_ALL),
    "BOM": lambda r: delimited(r).encode("utf-8-sig"),
    "UTF-16": lambda r: delimited(r, "\t").encode("utf-16"),
    "cp1252": lambda r: delimited(r).encode("cp1252"),
    "CRLF": lambda r: delimited(r, lineterminator="\r\n"),
    "titles": lambda r: "Glass scores, 2024\nExported by the instrument\n\n" + delimited(r),
    "padded title": lambda r: delimited([["Results", "", ""], ["", "", ""], *r]),
    "empty rows and columns": lambda r: delimited(
        [[*x, "", ""] for row in r for x in (row, [""] * len(row))]
    ),
    "R index": lambda r: delimited([[str(i or ""), *row] for i, row in enumerate(r)]),
    "R row names": lambda r: delimited(
        [r[0], *([str(i), *row] for i, row in enumerate(r[1:], 1))], "\t"
    ),
    "other headings": lambda r: delimited(
        [[f" {h.replace('_', ' ').title()} " for h in r[0]], *r[1:]]
    ),
    "stray spaces": lambda r: delimited([[f" {c} " for c in row] for row in r]),
    "xlsx": workbook,
    "xlsx with a title": lambda r: workbook(r, [["Results"], []]),
    "Parquet": parquet,
}
IDS = ["007", "7", "1.1", "1.10", "NA", "Müller", "a b", "x,y", 'q"r', "=1+1", "TRUE", "1e3"]


def saved(folder, form, rows):
    content, path = FORMS[form](rows), folder / "table.dat"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("form", FORMS)
@given(
    st.lists(
        st.tuples(*[st.sampled_from(IDS)] * 2, st.floats(-1e12, 1e12, allow_subnormal=False)),
        min_size=2,
        max_size=12,
    )
)
def test_random_tables_come_back_unchanged(tmp_path, form, body):
    # One number such as 0,25 settles what 1,234 means.
    body = [*body, ("007", "7", 0.25)]
    table = tables.read(saved(tmp_path, form, [HEADER, *body]), HEADER)
    a, b, scores = zip(*body, strict=True)
    assert [tuple(table.text(table.column(name))) for name in HEADER[:2]] == [a, b]
    assert table.numbers(table.column("score")) == pytest.approx(scores, rel=1e-15, abs=0)


def test_ids_stay_text_and_apart(tmp_path):
    rows = [[a, b, float(a == b) + i / 1000] for i, a in enumerate(IDS) for b in IDS]
    assert slr.fit(saved(tmp_path, "clean", [HEADER, *rows])).sources == len(IDS)


def test_labels_in_any_case_and_spelling(tmp_path):
    truths = ["TRUE", "True", "1", " mated ", "FALSE", "0", "Non-mated", "DIFFERENT"]
    decisions = ["ID", " id", "Identification", "INC", "excl", "Elimination ", "No Value", "ID"]
    rows = [["E1", *pair] for pair in zip(truths, decisions, strict=True)]
    found = study.analyse(
        saved(tmp_path, "clean", [["Examiner", "TRUTH", "Decision"], *rows])
    ).table
    assert [list(found[truth].values()) for truth in ("same", "different")] == [
        [0, 1, 3, 0],
        [2, 0, 1, 1],
    ]


def test_frames_several_files_sheets_and_standard_input(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    body = [[a, b, round(float(rng.normal(a == b)), 4)] for a in IDS for b in IDS]
    one, two, book = (tmp_path / name for name in ("one.csv", "two.csv", "book.xlsx"))
    one.write_text(delimited([HEADER, *body[:50]]), "utf-8")
    two.write_text(delimited([row[::-1] for row in [HEADER, *body[50:]]], ";", ","), "utf-8")
    book.write_bytes(workbook([HEADER, *body], sheets=("Final", "Draft")))
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(delimited([HEADER, *body]).encode()))
    )
    forms = [
        pl.DataFrame(body, HEADER, orient="row"),
        pd.DataFrame(body, columns=HEADER),
        pd.DataFrame(body, columns=HEADER).set_index("source_a"),
        [one, two],
        "-",
    ]
    systems = [*map(slr.fit, forms), slr.fit(book, sheet="final")]
    assert len({each.evaluate(0.7).log10_lr[0] for each in systems}) == 1


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n2\n-3\n",
        "score\r\n1.5\r\n2\r\n-3",
        "1,5\n2\n-3\n",
        " 1.5  2 -3\n",
        "Scores\n\n1.5\n\n2\n-3\n",
        "1.5, 2, -3",
    ],
)
def test_bare_lists(tmp_path, text):
    path = tmp_path / "list.txt"
    path.write_bytes(text.encode())
    assert tables.read_list(path)[0].tolist() == [1.5, 2, -3]
