"""What the PDF and Word forms share: what is shown, and how large. Lengths are in points."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PIL import Image, ImageOps

from probanda.errors import InputError
from probanda.report.blocks import (
    Block,
    Bullets,
    Figure,
    Heading,
    Lead,
    Section,
    Signatures,
    TextTable,
    Verbatim,
)
from probanda.report.render.figures import FIGURE_WIDTH
from probanda.wording import printable

MM = 72 / 25.4
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 210 * MM, 297 * MM, 18 * MM
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
COLUMN_GAP = 7.0
LOGO_ALT = "The laboratory's logo"
_INDENT_PER_SPACE = 4.0
_FIGURE_BOX = 160 * MM, 220 * MM
_LOGO_BOX = 0.4 * TEXT_WIDTH, 16 * MM
_LOGO_PIXELS = 1600, 400
# A word that is longer than this, such as a hash, may be broken to make room for other columns.
_LONGEST_WORD = 100.0
# Generous widths of the tables' letters, by class. The last class is any other sign.
_LETTERS = [
    (re.compile(r"[ .,:;'!|()/ijlftrI-]"), 2.9),
    (re.compile(r"[a-km-vx-z0-9]"), 4.9),
    (re.compile(r"[A-LN-VX-Zw\u00c0-\u052f]"), 6.0),
]
_WIDE_LETTER = 7.8
_BOLD = 1.14


@dataclass(frozen=True)
class Logo:
    png: bytes
    width: float
    height: float


def clean(text: str) -> str:
    """Printable text, without the codes that XML and PDF/A forbid, none of which is a letter."""
    return re.sub(r"[\u2028\u2029\ufeff\ufffe\uffff]", " ", printable(text))


def shown(section: Section) -> Iterator[Block]:
    """The blocks that have something in them. A list's title becomes a heading before it."""
    for block in section.blocks:
        match block:
            case str(text) | Lead(text) | Heading(text) | Verbatim(text):
                if clean(text).strip():
                    yield block
            case Bullets(title, items) if items:
                if clean(title).strip():
                    yield Heading(title)
                yield block
            case TextTable(rows=entries) | Signatures(people=entries) if entries:
                yield block
            case Figure():
                yield block


def label_parts(page_label: str) -> list[str]:
    """Text at the even places, and "page" or "pages" at the odd ones."""
    return re.split(r"\{(pages?)\}", clean(page_label))


def lines(block: Verbatim) -> list[str]:
    return [clean(line) for line in block.text.rstrip("\n").split("\n")]


def indented(cell: str) -> tuple[float, str]:
    """A first cell's indentation, and its text."""
    text = cell.lstrip(" ")
    return min(len(cell) - len(text), 12) * _INDENT_PER_SPACE, text


def grid(table: TextTable) -> list[list[str]]:
    """The header, if there is one, and the rows, all of one length."""
    rows = [table.header, *table.rows] if table.header else table.rows
    columns = max(1, *map(len, rows))
    return [[*map(clean, row), *[""] * (columns - len(row))] for row in rows]


def column_widths(table: TextTable) -> list[float]:
    """Widths that fill the line: each column's longest word first, then its longest cell."""
    words, cells = [], []
    for column in zip(*grid(table), strict=True):
        heading, body = (column[0], column[1:]) if table.header else ("", column)
        longest_word = max(_BOLD * _longest_word(heading), *map(_longest_word, body))
        word = min(longest_word, _LONGEST_WORD) + COLUMN_GAP
        words.append(word)
        cells.append(max(word, max(map(_width, body)) + COLUMN_GAP))
    # Short cells, such as numbers with their limits, are the last to be wrapped.
    short = [max(word, min(cell, _LONGEST_WORD)) for word, cell in zip(words, cells, strict=True)]
    headings = [_BOLD * _width(heading) + COLUMN_GAP for heading in table.header]
    headings += [0.0] * (len(cells) - len(headings))
    whole = [max(pair) for pair in zip(cells, headings, strict=True)]
    return _filling([[0.0] * len(cells), words, short, cells, whole])


def figure_size(block: Figure) -> tuple[float, float]:
    rows = len(block.panels) // block.columns
    return _fitted((FIGURE_WIDTH, block.height * rows), _FIGURE_BOX)


def logo(image: bytes) -> Logo:
    """Any PNG or JPEG as an upright RGB picture, which both forms can hold."""
    try:
        with Image.open(io.BytesIO(image), formats=["PNG", "JPEG"]) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except OSError, SyntaxError, ValueError, Image.DecompressionBombError:
        raise InputError("The logo cannot be read. Give a whole PNG or JPEG file.") from None
    picture.thumbnail(_LOGO_PIXELS)
    picture.info.clear()
    file = io.BytesIO()
    picture.save(file, "PNG")
    return Logo(file.getvalue(), *_fitted(picture.size, _LOGO_BOX))


def _fitted(size: tuple[float, float], box: tuple[float, float]) -> tuple[float, float]:
    scale = min(box[0] / size[0], box[1] / size[1])
    return size[0] * scale, size[1] * scale


def _filling(stages: Sequence[Sequence[float]]) -> list[float]:
    """Widen the columns through ever roomier stages, until the line is full."""
    tight = stages[0]
    for roomy in stages[1:]:
        if sum(roomy) > TEXT_WIDTH:
            share = (TEXT_WIDTH - sum(tight)) / (sum(roomy) - sum(tight))
            return [low + share * (high - low) for low, high in zip(tight, roomy, strict=True)]
        tight = roomy
    return [width * TEXT_WIDTH / sum(tight) for width in tight]


def _longest_word(cell: str) -> float:
    indent, text = indented(cell)
    return indent + max(map(_width, text.split(" ")))


def _width(text: str) -> float:
    width = 0.0
    for letters, each in _LETTERS:
        text, count = letters.subn("", text)
        width += count * each
    return width + len(text) * _WIDE_LETTER
