"""Blocks as plain text for a terminal."""

import textwrap
from collections.abc import Iterable

from probanda.report.blocks import Block, Bullets, Heading, Lead, TextTable
from probanda.wording import printable

WIDTH = 92


def render(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case str(text) | Lead(text):
            return _wrapped(text)
        case Heading(text):
            return f"{printable(text)}\n{'-' * len(text)}"
        case Bullets(title, items) if items:
            return "\n".join([f"{title}:", *(_wrapped(item, "- ") for item in items)])
        case TextTable(header, rows, caption) if rows:
            cells = [[*map(printable, row)] for row in ([header, *rows] if header else rows)]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            lines = [
                "  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells
            ]
            return "\n".join([_wrapped(caption), *lines] if caption else lines)
    return ""


def _wrapped(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
    )
