"""Blocks as HTML: a self-contained page, or a fragment for a notebook."""

import base64
import re
from collections.abc import Iterable
from functools import cache

import jinja2

from probanda.report.blocks import Block, Document, Figure, Lead
from probanda.report.render import figures
from probanda.wording import printable


def document(content: Document) -> bytes:
    return _templates().get_template("page.html").render(**vars(content)).encode()


def sections(content: Document) -> str:
    """A document's body, for a page that has the ``style``. A stamp stands above it."""
    stamp = fragment([Lead(content.stamp)]) if content.stamp else ""
    return stamp + _templates().get_template("sections.html").render(sections=content.sections)


def style() -> str:
    return _templates().get_template("report.css").render()


def fragment(blocks: Iterable[Block]) -> str:
    return _templates().get_template("blocks.html").render(blocks=blocks)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("probanda.report.render"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "kind": lambda b: type(b).__name__,
        "svg": _svg,
        "logo": _logo,
        "shown": printable,
        "css": _css_text,
        "counter": _page_counter,
    }
    return environment


def _svg(block: Figure) -> str:
    return _embedded(figures.image(block, "svg"), "svg+xml")


def _logo(image: bytes) -> str:
    return _embedded(image, "png" if image.startswith(b"\x89PNG") else "jpeg")


def _embedded(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _css_text(text: str) -> str:
    """Any text as a CSS string that cannot end early."""
    return '"' + "".join(f"\\{ord(sign):06x}" for sign in printable(text)) + '"'


def _page_counter(label: str) -> str:
    parts = re.split(r"\{(pages?)\}", label)
    return " ".join(
        f"counter({part})" if place % 2 else _css_text(part) for place, part in enumerate(parts)
    )
