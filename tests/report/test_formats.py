import datetime
import io
import os
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import docx
import pypdf
import pytest
from docx.table import Table
from PIL import Image
from pypdf.annotations import Text

from probanda import InputError, output, study
from probanda.report import views
from probanda.report.blocks import (
    Bullets,
    Document,
    Figure,
    Heading,
    Lead,
    Letterhead,
    Section,
    Signatures,
    TextTable,
    Verbatim,
)
from probanda.report.render import paged, pdf, word

pytestmark = pytest.mark.xdist_group("formats")
RENDER = {"pdf": pdf.document, "docx": word.document}
both = pytest.mark.parametrize("form", RENDER)
HOSTILE = r"""#panic() *a* _b_ $x^$ <b>&amp; "q" 'r' -- --- ... \n \ @c // `d` ~ ] é Жук λόγος ≤"""
HASH = "0123456789abcdef" * 4


def logo(kind="PNG", mode="RGB"):
    file = io.BytesIO()
    Image.new(mode, (120, 60), "navy").save(file, kind)
    return file.getvalue()


def figure(label="score"):
    return Figure([lambda ax: ax.set_xlabel(label)], "An empty plot", "What it shows", height=1)


def one(*blocks, **fields):
    return Document(title="A report", sections=[Section("Finding", blocks)], **fields)


def everything():
    first = [
        Lead(f"The answer {HOSTILE}"),
        HOSTILE,
        "",
        Bullets("Never shown", []),
        TextTable(["Never shown"], [], "Never shown"),
        Heading(f"Heading {HOSTILE}"),
        Bullets("Listed", ["one", HOSTILE, "W" * 120]),
        TextTable([], [["Name", HOSTILE], ["  indented", HASH]]),
        TextTable(["File", "Hash", "Again"], [["W" * 90, HASH, HASH[::-1]]]),
        figure(),
        Verbatim(f"[inputs]\n  sha256 = {HASH * 3}\n\n{HOSTILE}\n"),
        Signatures([("Author", "A. Author"), ("Reviewer", "B. Reviewer")], ("Signature", "Date")),
    ]
    rows = [[f"E{row}", f"{row}%", f"{3 * row}"] for row in range(90)]
    second = [TextTable(["Examiner", "Rate", "Count"], rows, "Every examiner"), figure()]
    return Document(
        title="Bericht #1 <b>",
        sections=[Section("Finding", first), Section("Appendix", second, new_page=True)],
        letterhead=Letterhead("The *Laboratory*", ["1 First Street", "Town"], logo()),
        stamp="DRAFT #1",
        language="de-CH",
        page_label="Seite {page} von {pages}",
        figure_label="Abbildung",
        date=datetime.date(2024, 2, 29),
    )


@cache
def content(name):
    if name == "everything":
        return everything()
    if name == "plan":
        return views.document(study.plan(bound=0.05))
    totals = {"truth": ["M", "N", "N"], "decision": ["ID", "ID", "Excl"], "count": [90, 1, 99]}
    return views.document(study.analyse(totals))


@cache
def rendered(form, name="everything"):
    return RENDER[form](content(name))


def expected(document):
    """Each paragraph as a string and each row as a tuple, in reading order."""
    if head := document.letterhead:
        yield "", "\n".join([head.name, *head.address])
    yield document.title
    figures = 0
    for section in document.sections:
        yield section.heading
        for block in section.blocks:
            match block:
                case str(text) | Lead(text) | Heading(text) | Verbatim(text):
                    yield text.rstrip("\n")
                case Bullets(title, items) if items:
                    yield from (title, *items)
                case TextTable(header, rows, caption) if rows:
                    yield from (caption, tuple(header))
                    yield from ((row[0].lstrip(), *row[1:]) for row in rows)
                case Figure():
                    figures += 1
                    yield f"{document.figure_label} {figures}. {block.caption}"
                case Signatures(people, labels):
                    for person in people:
                        yield from (" ".join(person), labels)


def read_word(data):
    for part in docx.Document(io.BytesIO(data)).iter_inner_content():
        if isinstance(part, Table):
            yield from (tuple(cell.text for cell in row.cells) for row in part.rows)
        elif part.text:
            yield part.text


def word_part(data, name):
    return zipfile.ZipFile(io.BytesIO(data)).read(name).decode()


def reader(data):
    return pypdf.PdfReader(io.BytesIO(data), strict=True)


def page_texts(data):
    return [" ".join(page.extract_text().split()) for page in reader(data).pages]


def squeezed(text):
    return "".join("".join(text).split())


def tags(node):
    """Every element of a PDF's structure tree, in reading order."""
    node = node.get_object()
    if isinstance(node, list):
        for child in node:
            yield from tags(child)
    elif isinstance(node, dict) and "/K" in node:
        yield from [node] * ("/S" in node)
        yield from tags(node["/K"])


@pytest.mark.parametrize("name", ["everything", "totals", "plan"])
def test_word_holds_the_blocks_in_order(name):
    assert list(read_word(rendered("docx", name))) == [e for e in expected(content(name)) if e]


def assert_in_order(parts, text):
    place = 0
    for part in map(squeezed, parts):
        assert part in text[place:]
        place = text.index(part, place) + len(part)


@pytest.mark.parametrize("name", ["everything", "totals", "plan"])
def test_pdf_holds_the_blocks_in_order(name):
    document, pages = content(name), page_texts(rendered("pdf", name))
    labels = [document.page_label.format(page=n + 1, pages=len(pages)) for n in range(len(pages))]
    bodies = []
    for page, label in zip(pages, labels, strict=True):
        assert page.startswith(document.stamp)
        assert page.endswith(label)
        bodies.append(page.removeprefix(document.stamp).removesuffix(label))
    assert_in_order(expected(document), squeezed(bodies))
    assert "Never shown" not in "".join(bodies)


def test_the_check_of_order_sees_swapped_columns():
    text = squeezed(page_texts(rendered("pdf")))
    assert_in_order([("E7", "7%", "21")], text)
    with pytest.raises(AssertionError):
        assert_in_order([("E7", "21", "7%")], text)


def test_pdf_pages_are_a4_and_repeat_the_header_row():
    pages = page_texts(rendered("pdf"))
    assert [round(side) for side in reader(rendered("pdf")).pages[0].mediabox[2:]] == [595, 842]
    start = next(n for n, page in enumerate(pages) if page.startswith("DRAFT #1 Appendix"))
    assert all("Examiner Rate Count" in page for page in pages[start : start + 2])


def test_long_words_wrap_and_long_blocks_break_in_pdf():
    long = " ".join(f"w{number}" for number in range(2500))
    pages = reader(rendered("pdf")).pages
    lines = [line for page in pages for line in page.extract_text().splitlines()]
    assert max(line.count("W") for line in lines) < 55
    assert not any(HASH * 2 in line or HASH[::-1] in line for line in lines)
    for block in Lead(long), TextTable([], [["Name", long]], "Caption"):
        assert "w2499" not in page_texts(pdf.document(one(block)))[0]


def test_columns_suit_their_content():
    table = TextTable(["n", "Rate", "Why"], [["1", "1.2% (0.5% to 2.5%)", "word " * 80]])
    count, rate, reason = paged.column_widths(table)
    assert count < 20 < 85 < rate < 110 < reason
    assert count + rate + reason == pytest.approx(paged.TEXT_WIDTH)


def test_pdf_is_archival_and_tagged():
    file = reader(rendered("pdf"))
    root = file.root_object
    metadata = root["/Metadata"].get_data().decode()
    for marker in "pdfaid:part>2<", "pdfaid:conformance>A<", "pdfuaid:part>1<":
        assert marker in metadata
    assert rendered("pdf").rstrip().endswith(b"%%EOF")
    assert (root["/MarkInfo"]["/Marked"], root["/Lang"]) == (True, "de-CH")
    assert (file.metadata.title, file.metadata.author) == ("Bericht #1 <b>", None)
    assert file.metadata.creation_date.date() == datetime.date(2024, 2, 29)
    found = list(tags(root["/StructTreeRoot"]))
    kinds = [tag["/S"] for tag in found]
    assert [kinds.count(kind) for kind in ("/H1", "/H2", "/Table", "/TH", "/LI")] == [2, 2, 3, 6, 3]
    alts = [tag["/Alt"] for tag in found if tag["/S"] == "/Figure"]
    assert alts == [paged.LOGO_ALT, "An empty plot", "An empty plot"]


def test_word_has_real_styles_fields_and_properties():
    data = rendered("docx")
    file = docx.Document(io.BytesIO(data))
    styled = {paragraph.text: paragraph for paragraph in file.paragraphs}
    texts = "Bericht #1 <b>", "Appendix", "Listed", "one", "Every examiner"
    names = ["Title", "Heading 1", "Heading 2", "List Bullet", "Caption"]
    assert [styled[text].style.name for text in texts] == names
    assert styled["Listed"].style.paragraph_format.keep_with_next
    assert styled["Appendix"].paragraph_format.page_break_before
    assert not styled["Finding"].paragraph_format.page_break_before
    assert file.tables[1].cell(1, 0).paragraphs[0].paragraph_format.left_indent > 0
    (page,) = file.sections
    assert (round(page.page_width.mm), round(page.page_height.mm)) == (210, 297)
    assert page.header.paragraphs[0].text == "DRAFT #1"
    footer = page.footer._element.xpath(".//w:t/text() | .//w:instrText/text()")
    assert footer == ["Seite ", "PAGE", "1", " von ", "NUMPAGES", "1"]
    body = word_part(data, "word/document.xml")
    assert body.count("<w:tblHeader/>") == 2
    assert re.findall('descr="(.*?)"', body) == [paged.LOGO_ALT, "An empty plot", "An empty plot"]
    assert '<w:lang w:val="de-CH"' in word_part(data, "word/styles.xml")
    properties = file.core_properties
    assert (properties.author, properties.last_modified_by, properties.comments) == ("", "", "")
    assert (properties.title, properties.created.date()) == (texts[0], datetime.date(2024, 2, 29))


def test_control_codes_become_spaces():
    text = "a\x00b\x0bc\ud800d\ufffee\uffffF\ufeffg\u202eh"
    blocks = text, TextTable([text], [[text]], text), Verbatim(text), Bullets(text, [text])
    document = replace(one(*blocks, stamp=text), title=text)
    assert page_texts(pdf.document(document))[0].count("a b c d e F g h") == 9
    assert str(list(read_word(word.document(document)))).count("a b c d e F g h") == 8


@both
def test_control_codes_in_a_figure_do_not_stop_the_report(form):
    assert RENDER[form](one(figure("a\x01b\uffffc")))


@pytest.mark.parametrize("sign", ["漢", "\ue000"])
@pytest.mark.parametrize("block", [str, Verbatim, figure, lambda text: TextTable([], [[text]])])
def test_pdf_refuses_a_character_that_it_cannot_draw(block, sign):
    with pytest.raises(InputError, match=rf"U\+{ord(sign):04X}.*Word.*HTML"):
        pdf.document(one(block(f"item {sign}")))


def test_word_keeps_what_pdf_cannot_draw():
    assert "漢字" in read_word(word.document(one("漢字")))


@both
def test_logos(form):
    for image in None, logo("JPEG"), logo("JPEG", "CMYK"), logo("PNG", "P"):
        data = RENDER[form](one("Text", letterhead=Letterhead("Laboratory", [], image)))
        assert (b"/Subtype/Image" in data or b"word/media/" in data) == bool(image)
    with pytest.raises(InputError, match="logo cannot be read"):
        RENDER[form](one(letterhead=Letterhead("Laboratory", [], logo()[:60])))


@both
def test_the_same_bytes_in_threads(form):
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(RENDER[form], [everything()] * 3)) == {rendered(form)}


def test_the_same_bytes_at_another_time_and_place(tmp_path):
    script = (
        "from probanda import study\nfor n in 'a.pdf', 'a.docx': study.plan(bound=0.05).report(n)"
    )
    elsewhere = os.environ | {"TZ": "XXX-14", "SOURCE_DATE_EPOCH": "1000000000"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=elsewhere, check=True)
    for form in RENDER:
        assert (tmp_path / f"a.{form}").read_bytes() == rendered(form, "plan")


@both
def test_an_unedited_report_is_replaced_only_by_one_of_its_title(form, tmp_path):
    path = tmp_path / f"report.{form}"
    study.plan(bound=0.1).report(path)
    output.check_outputs([(path, "report")], [], force=False)
    study.plan(bound=0.05).report(path)
    assert path.read_bytes() == rendered(form, "plan")
    with pytest.raises(InputError, match="no earlier report of this kind"):
        output.write(path, "report", rendered(form))
    with pytest.raises(InputError, match="no earlier model"):
        output.check(path, "model", None, (), force=False)


def saved_again(form, data):
    file = io.BytesIO()
    if form == "pdf":
        pypdf.PdfWriter(clone_from=reader(data)).write(file)
    else:
        docx.Document(io.BytesIO(data)).save(file)
    return file.getvalue()


def added_to(form, data):
    """As signing does: what was there stays, and the seal with it."""
    if form == "pdf":
        writer, file = pypdf.PdfWriter(io.BytesIO(data), incremental=True), io.BytesIO()
        writer.add_annotation(0, Text(rect=(9, 9, 99, 99), text="Checked"))
        writer.write(file)
    else:
        with zipfile.ZipFile(file := io.BytesIO(data), "a") as archive:
            archive.writestr("signature.xml", "<signed/>")
    assert b"Probanda report" in file.getvalue()
    return file.getvalue()


@both
@pytest.mark.parametrize("edit", [saved_again, added_to])
def test_an_edited_report_is_the_users_work(form, edit, tmp_path):
    path, ours = tmp_path / f"report.{form}", rendered(form, "plan")
    path.write_bytes(edited := edit(form, ours))
    for new in None, ours:
        with pytest.raises(InputError, match="no earlier report"):
            output.check(path, "report", new, (), force=False)
    assert path.read_bytes() == edited
    output.write(path, "report", ours, force=True)
    assert path.read_bytes() == ours
