"""What is ambiguous, broken or too large gets a message that names the cause."""

import contextlib
import io
import random

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from probanda import InputError, capacity, examples, slr, study

GOOD = "source,x,y\n" + "".join(f"s{i // 2},{i}.5,{i * i}.25\n" for i in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            GOOD.replace("3.5", "<LOD"),
            r"data.csv, row 5, column 'x': '<LOD' is a non-detect that gives no limit",
        ),
        (GOOD.replace("9.25", "n.d.", 1), r"row 5, column 'y': 'n.d.'"),
        (GOOD.replace("3.5", ""), r"row 5, column 'x' is blank"),
        (GOOD.replace("3.5", "inf"), r"row 5, column 'x': 'inf'"),
        (GOOD.replace("3.5", '"3,5"'), r"row 5, column 'x'.* another decimal mark"),
        (
            'source,x\na,"1,234"\na,980\nb,"2,500"\nb,700\n',
            r"row 2, column 'x': '1,234' is ambiguous",
        ),
        (GOOD.replace("3.5", "3,5"), r"row 5: "),
        (GOOD.replace("3.5,", ""), r"row 5: found 2 cells where 3"),
        (GOOD.replace("3.5", '"3.5'), r"quotation mark"),
        (GOOD.replace("x,y", "x,X"), r"row 1: duplicate headings 'x' and 'X'"),
        (GOOD.replace("source", "sorce"), r"no column 'source'. Did you mean 'sorce'"),
        (GOOD.replace("s1,", "S1,", 1), r"differ only in letter case"),
        (GOOD.replace("s1,", "s1.,", 1), r"or how they are typed"),
        (GOOD.replace("s1,", "ｓ1,", 1), r"or how they are typed"),
        (GOOD.replace("s1,", ",", 1), r"row 4, column 'source' is blank"),
        (GOOD + "Total,72,509\n", r"row 14, column 'source': 'Total' looks like a summary"),
        ("source;x\na;172\na;1.339\nb;306\nb;2.100\n", r"row 3, column 'x': '1.339' is ambiguous"),
        ("", r"data.csv is empty"),
        ("source,x\n", r"no rows of data"),
        ("\x00\x01\x02\x89PNG", r"not a text table"),
        ("PK\x03\x04 broken", r"not a readable workbook"),
        ("PAR1 broken", r"not a readable Parquet"),
    ],
)
def test_the_message_names_the_place_and_the_cause(tmp_path, text, message):
    path = tmp_path / "data.csv"
    path.write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        slr.fit(path, scorer="euclidean")


def test_a_count_with_a_thousands_point_is_refused(tmp_path):
    path = tmp_path / "totals.tsv"
    path.write_text("truth\tdecision\tcount\nN\tID\t22\nN\tExcl\t2.000\n")
    with pytest.raises(InputError, match=r"row 3.*thousands"):
        study.analyse(path)


def test_rows_that_are_left_out_are_counted(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(GOOD)
    system = slr.fit(path, scorer="euclidean", where="source!=s1")
    assert "data.csv: 2 rows of 12 left out by the condition source!=s1." in system.notes


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [
        ("ROWS", 10, "rows"),
        ("FILE_BYTES", 50, "bytes"),
        ("COLUMNS", 2, "columns"),
        ("MEASURED_FEATURES", 1, "features"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, unit):
    path = tmp_path / "data.csv"
    path.write_text(GOOD)
    monkeypatch.setattr(capacity, limit, value)
    with pytest.raises(InputError, match=f"{unit} is past the limit of {value}"):
        slr.fit(path)


def test_a_workbook_with_a_far_cell_is_refused_unopened(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "score")
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match=r"out to cell XFD1048576: .* cells is past the limit"):
        slr.fit(tmp_path / "far.xlsx")


def test_too_many_items_for_one_examiner_are_refused():
    counts = {
        "examiner": ["A"],
        "assigned": [10**9],
        "errors": [0],
        "correct": [5],
        "inconclusive": [0],
    }
    with pytest.raises(InputError, match="items for one examiner is past the limit"):
        study.analyse(counts)


def as_bytes(frame, kind):
    content = io.BytesIO()
    getattr(frame, f"write_{kind}")(content)
    return content.getvalue()


SAMPLES = {
    "scores": (examples.TABLES["scores"]().filter(pl.col("source_b") < "F09"), slr.fit),
    "glass": (examples.TABLES["glass"]().head(24), lambda path: slr.fit(path, scorer="euclidean")),
    "study": (
        study.simulate(examiners=4, items_same=3, items_different=3),
        lambda path: study.analyse(path, models=[]),
    ),
}


@pytest.mark.parametrize("kind", ["csv", "excel", "parquet"])
@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_random_damage_is_analysed_or_refused_and_never_crashes(tmp_path, name, kind, seed):
    rng = random.Random(seed)
    frame, analyse = SAMPLES[name]
    content = bytearray(as_bytes(frame, kind))
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        junk = rng.choice(
            [b"", b",", b"\n", b'"', b";", b"\xff", b"\x00", b"e999", b"-", b" ", rng.randbytes(3)]
        )
        content[at : at + rng.choice([0, 1, 1, 3, 40, 10_000])] = junk
    path = tmp_path / "damaged"
    path.write_bytes(content)
    with contextlib.suppress(InputError):
        assert str(analyse(path))
