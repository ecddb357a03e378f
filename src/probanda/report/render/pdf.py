"""A report as tagged PDF/A, set by Typst. Text goes in as JSON, so none of it is read as markup."""

import datetime
import json
import unicodedata
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib
import typst
from matplotlib.ft2font import FT2Font

from probanda import output
from probanda.errors import InputError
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
from probanda.report.render import figures, paged
from probanda.report.render.paged import clean

# PDF/A demands a date. This one stands for none.
_UNDATED = datetime.date(1970, 1, 1)
_FONT_FOLDER = Path(matplotlib.get_data_path(), "fonts", "ttf")
_ADVICE = "Write the report as Word (.docx) or HTML instead."


def document(content: Document) -> bytes:
    described = json.dumps(_described(content), ensure_ascii=False)
    _check_characters(described)
    try:
        pdf = typst.compile(
            files(__package__).joinpath("templates", "report.typ").read_bytes(),
            font_paths=_fonts(),
            ignore_system_fonts=True,
            sys_inputs={"report": described},
            pdf_standards=["a-2a", "ua-1"],
        )
    except typst.TypstError as error:
        raise InputError(f"The report cannot be set as PDF: {error.message}. {_ADVICE}") from None
    # Here a comment moves no object, and PDF/A allows nothing after the end.
    body, keyword, end = pdf.rpartition(b"startxref")
    comment = b"%" + output.blank_seal(content.title) + b"\n"
    return output.sealed_report(body + comment + keyword + end)


def _described(content: Document) -> dict[str, Any]:
    """The report as the template reads it."""
    date = content.date or _UNDATED
    language, *subtags = content.language.split("-")
    return {
        "title": clean(content.title),
        "date": {"year": date.year, "month": date.month, "day": date.day},
        "language": language,
        "region": next((tag for tag in subtags if len(tag) == 2), None),
        "stamp": clean(content.stamp),
        "page_label": paged.label_parts(content.page_label),
        "figure_label": clean(content.figure_label),
        "letterhead": _letterhead(content.letterhead) if content.letterhead else None,
        "lengths": {"margin": paged.MARGIN, "line": paged.TEXT_WIDTH, "gap": paged.COLUMN_GAP},
        "sections": [
            {
                "heading": clean(section.heading).strip(),
                "new_page": section.new_page,
                "blocks": [_block(block) for block in paged.shown(section)],
            }
            for section in content.sections
        ],
    }


def _letterhead(letterhead: Letterhead) -> dict[str, Any]:
    logo = paged.logo(letterhead.logo) if letterhead.logo else None
    return {
        "name": clean(letterhead.name),
        "address": [clean(line) for line in letterhead.address],
        "logo": logo and {"png": list(logo.png), "width": logo.width, "alt": paged.LOGO_ALT},
    }


def _block(block: Block) -> dict[str, Any]:
    fields: dict[str, Any]
    match block:
        case str(text) | Lead(text) | Heading(text):
            fields = {"text": clean(text)}
        case Bullets():
            fields = {"items": [clean(item) for item in block.items]}
        case TextTable():
            fields = _table(block)
        case Figure():
            fields = _figure(block)
        case Verbatim():
            fields = {"text": "\n".join(paged.lines(block))}
        case Signatures():
            fields = {
                "people": [[clean(role), clean(name)] for role, name in block.people],
                "labels": [clean(label) for label in block.labels],
            }
    return {"kind": type(block).__name__, **fields}


def _table(block: TextTable) -> dict[str, Any]:
    rows = paged.grid(block)
    return {
        "caption": clean(block.caption),
        "widths": paged.column_widths(block),
        "header": rows.pop(0) if block.header else [],
        "rows": [[paged.indented(first), *((0, cell) for cell in rest)] for first, *rest in rows],
    }


def _figure(block: Figure) -> dict[str, Any]:
    return {
        "svg": clean(figures.image(block, "svg").decode()),
        "width": paged.figure_size(block)[0],
        "alt": clean(block.alt or block.caption),
        "caption": clean(block.caption),
    }


def _check_characters(text: str) -> None:
    """Refuse what would be drawn as an empty box. Spaces and joiners need no shape."""
    for sign in dict.fromkeys(text):
        category = unicodedata.category(sign)
        if category == "Co" or (ord(sign) not in _drawable() and category not in ("Zs", "Cf")):
            raise InputError(
                f"The fonts of a PDF report lack the character {sign!r} (U+{ord(sign):04X}). "
                f"{_ADVICE}"
            )


@cache
def _drawable() -> frozenset[int]:
    """The characters of the font that every style of text, and every figure, falls back on."""
    return frozenset(FT2Font(str(_FONT_FOLDER / "DejaVuSans.ttf")).get_charmap())


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, font_paths=[_FONT_FOLDER])
