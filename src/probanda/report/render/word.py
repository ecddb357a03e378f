"""A report as a Word file, with real styles and fields, so that it can be edited further."""

import datetime
import io
import zipfile
from collections.abc import Sequence

import docx
from docx.document import Document as WordFile
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.table import Table, _Cell, _Row
from docx.text.paragraph import Paragraph

from probanda import output
from probanda.report.blocks import (
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    Lead,
    Letterhead,
    Signatures,
    TextTable,
    Verbatim,
)
from probanda.report.render import figures, paged, word_styles
from probanda.report.render.paged import clean
from probanda.report.render.word_styles import border, element

_PAGE_FIELDS = {"page": "PAGE", "pages": "NUMPAGES"}
# A table of up to this many rows stays on one page, as does a row of up to this many characters.
_SHORT_TABLE, _SHORT_ROW = 16, 600
_SHORT_VERBATIM = 24
_LONGEST_PROPERTY = 255


def document(content: Document) -> bytes:
    file = docx.Document()
    _describe(file, content)
    writer = _Writer(file, content)
    writer.pages(content)
    if content.letterhead:
        writer.letterhead(content.letterhead)
    writer.paragraph("Title", content.title)
    for section in content.sections:
        heading = writer.paragraph("Heading 1", section.heading)
        heading.paragraph_format.page_break_before = section.new_page or None
        for block in paged.shown(section):
            writer.block(block)
    return _packed(file, content.title)


class _Writer:
    """Adds to the end of a file."""

    def __init__(self, file: WordFile, content: Document) -> None:
        self.file = file
        self.style_ids = word_styles.define(file, clean(content.language))
        self.figure_label = clean(content.figure_label)
        self.figures = 0

    def pages(self, content: Document) -> None:
        page = self.file.sections[0]
        page.page_width, page.page_height = Pt(paged.PAGE_WIDTH), Pt(paged.PAGE_HEIGHT)
        page.left_margin = page.right_margin = Pt(paged.MARGIN)
        page.top_margin = page.bottom_margin = Pt(paged.MARGIN)
        page.header_distance = page.footer_distance = Pt(paged.MARGIN / 2)
        if content.stamp:
            self.fill(page.header.paragraphs[0], "Header", content.stamp)
        footer = self.fill(page.footer.paragraphs[0], "Footer")
        for place, part in enumerate(paged.label_parts(content.page_label)):
            if place % 2:
                _field(footer, _PAGE_FIELDS[part], "1")
            else:
                footer.add_run(part)

    def paragraph(self, style: str, text: str = "") -> Paragraph:
        return self.fill(self.file.add_paragraph(), style, text)

    def fill(self, paragraph: Paragraph, style: str, text: str = "") -> Paragraph:
        # By its id, since finding a style by name for every cell is slow.
        paragraph._p.style = self.style_ids[style]
        if text:
            paragraph.add_run(clean(text))
        return paragraph

    def block(self, block: Block) -> None:
        match block:
            case str():
                self.paragraph("Body Text", block)
            case Lead():
                self.paragraph("Lead", block.text).paragraph_format.keep_together = True
            case Heading():
                self.paragraph("Heading 2", block.text)
            case Bullets():
                for item in block.items:
                    self.paragraph("List Bullet", item)
            case TextTable():
                self.table(block)
            case Figure():
                self.figure(block)
            case Verbatim():
                lines = self.paragraph("Verbatim")
                lines.add_run("\n".join(paged.lines(block)))
                lines.paragraph_format.keep_together = len(paged.lines(block)) <= _SHORT_VERBATIM
            case Signatures():
                self.signatures(block)

    def letterhead(self, letterhead: Letterhead) -> None:
        if letterhead.logo:
            logo = paged.logo(letterhead.logo)
            beside = logo.width + 10
            left, cell = _add_row(self.grid([beside, paged.TEXT_WIDTH - beside])).cells
            holder = self.fill(left.paragraphs[0], "Letterhead")
            _picture(holder, logo.png, logo.width, paged.LOGO_ALT)
        else:
            (cell,) = _add_row(self.grid([paged.TEXT_WIDTH])).cells
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
        lines = self.fill(cell.paragraphs[0], "Letterhead")
        lines.add_run(clean(letterhead.name)).bold = True
        lines.add_run("".join(f"\n{clean(line)}" for line in letterhead.address))
        self.paragraph("Table Gap")

    def figure(self, block: Figure) -> None:
        self.figures += 1
        width, _ = paged.figure_size(block)
        _picture(self.paragraph("Figure"), figures.image(block, "png"), width, block.alt)
        caption = self.paragraph("Caption", f"{self.figure_label} ")
        _field(caption, r"SEQ Figure \* ARABIC", str(self.figures))
        caption.add_run(". ")
        for run in caption.runs:
            run.bold = True
        caption.add_run(clean(block.caption))
        caption.paragraph_format.space_after = Pt(10)

    def signatures(self, block: Signatures) -> None:
        for role, name in block.people:
            signatory = self.paragraph("Signatory")
            signatory.add_run(clean(role)).bold = True
            signatory.add_run(f" {clean(name)}")
            row = _add_row(self.grid([paged.TEXT_WIDTH * 2 / 3, paged.TEXT_WIDTH / 3]))
            for cell, label in zip(row.cells, block.labels, strict=True):
                self.fill(cell.paragraphs[0], "Signature Line", label)

    def table(self, block: TextTable) -> None:
        if block.caption:
            self.paragraph("Caption", block.caption).paragraph_format.keep_with_next = True
        rows = paged.grid(block)
        table = self.grid(paged.column_widths(block), ruled=True)
        for place, texts in enumerate(rows):
            row = _add_row(table)
            properties = row._tr.get_or_add_trPr()
            if max(map(len, texts)) <= _SHORT_ROW:
                properties.append(element("cantSplit"))
            if block.header and place == 0:
                properties.append(element("tblHeader"))
                self.header_row(row.cells, texts)
            else:
                with_next = len(block.rows) <= _SHORT_TABLE and place < len(rows) - 1
                self.body_row(row.cells, texts, with_next)

    def header_row(self, cells: Sequence[_Cell], texts: Sequence[str]) -> None:
        for cell, text in zip(cells, texts, strict=True):
            rule = element("tcBorders", border("bottom", 0.75, word_styles.INK))
            cell._tc.get_or_add_tcPr().append(rule)
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
            self.fill(cell.paragraphs[0], "Table Heading", text)

    def body_row(self, cells: Sequence[_Cell], texts: Sequence[str], with_next: bool) -> None:
        indent, first = paged.indented(texts[0])
        for cell, text in zip(cells, [first, *texts[1:]], strict=True):
            paragraph = self.fill(cell.paragraphs[0], "Table Text", text)
            if with_next:
                paragraph.paragraph_format.keep_with_next = True
        if indent:
            cells[0].paragraphs[0].paragraph_format.left_indent = Pt(indent)

    def grid(self, widths: Sequence[float], ruled: bool = False) -> Table:
        """A table without rows yet. Its widths are fixed, so that long words break."""
        table = self.file.add_table(0, len(widths))
        previous = table._tbl.getprevious()
        if previous is not None and previous.tag == qn("w:tbl"):
            # Word would join two tables that touch.
            table._tbl.addprevious(self.paragraph("Table Gap")._p)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        sides = ("bottom", "insideH") if ruled else ()
        gap = element("right", w=Pt(paged.COLUMN_GAP).twips, type="dxa")
        table._tbl.tblPr[:] = [
            element("tblW", w=Pt(sum(widths)).twips, type="dxa"),
            element("tblBorders", *(border(side, 0.5, word_styles.RULE) for side in sides)),
            element("tblLayout", type="fixed"),
            element("tblCellMar", element("left", w=0, type="dxa"), gap),
        ]
        return table


def _add_row(table: Table) -> _Row:
    return table.add_row()  # type: ignore[no-untyped-call]


def _picture(paragraph: Paragraph, png: bytes, width: float, alt: str) -> None:
    shape = paragraph.add_run().add_picture(io.BytesIO(png), width=Pt(width))
    shape._inline.docPr.set("descr", clean(alt))
    # Unless told otherwise, LibreOffice leaves room around a picture.
    shape._inline.attrib.update({f"dist{side}": "0" for side in "TBLR"})


def _field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    """A value that Word works out. It is ``shown`` until then."""
    code = element("instrText")
    code.text = instruction
    begin, separate, end = (element("fldChar", fldCharType=t) for t in ("begin", "separate", "end"))
    for part in begin, code, separate:
        paragraph.add_run()._r.append(part)
    paragraph.add_run(shown)
    paragraph.add_run()._r.append(end)


def _describe(file: WordFile, content: Document) -> None:
    """Replace what python-docx's template says of itself: author, dates, thumbnail and version."""
    properties = file.core_properties
    del properties._element[:]
    properties.title = clean(content.title)[:_LONGEST_PROPERTY]
    properties.language = clean(content.language)
    if content.date:
        properties.created = datetime.datetime.combine(content.date, datetime.time())
    links = file.part.package.rels
    for key, link in list(links.items()):
        if link.reltype in (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES):
            del links[key]
    for mode in file.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")


def _packed(file: WordFile, title: str) -> bytes:
    """The file without the time or system of writing, and sealed in its archive's comment."""
    saved, packed = io.BytesIO(), io.BytesIO()
    file.save(saved)
    with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(packed, "w") as archive:
        for name in parts.namelist():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0
            archive.writestr(entry, parts.read(name), zipfile.ZIP_DEFLATED)
        archive.comment = output.blank_seal(title)
    return output.sealed_report(packed.getvalue())
