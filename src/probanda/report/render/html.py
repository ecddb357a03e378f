"""Blocks as HTML: a self-contained page, or a fragment for a notebook."""

import base64
import io
import threading
import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

import jinja2

from probanda.report.blocks import Block, Document, Figure
from probanda.wording import printable

FIGURE_WIDTH = 6.6
# Matplotlib's style is global, so figures are drawn one at a time.
_DRAWING = threading.Lock()
# Labels stay text, which the browser sets, and nothing varies from run to run.
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "probanda",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def page(document: Document) -> str:
    return _templates().get_template("page.html").render(**vars(document))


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
    environment.filters |= {"kind": lambda b: type(b).__name__, "svg": _svg, "shown": printable}
    return environment


def _svg(block: Figure) -> str:
    import matplotlib.figure
    import matplotlib.style

    rows = len(block.panels) // block.columns
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = matplotlib.figure.Figure((FIGURE_WIDTH, block.height * rows), layout="constrained")
        axes = figure.subplots(rows, block.columns, squeeze=False)
        for draw, ax in zip(block.panels, axes.flat, strict=True):
            draw(ax)
        image = io.BytesIO()
        figure.savefig(image, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return base64.b64encode(image.getvalue()).decode()
