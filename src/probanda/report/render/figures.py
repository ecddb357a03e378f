"""A figure block as an image."""

import io
import threading
import warnings
from typing import Any, Literal

lazy import matplotlib.figure
lazy import matplotlib.style
lazy from matplotlib.layout_engine import ConstrainedLayoutEngine

from probanda.report.blocks import Figure

FIGURE_WIDTH = 6.6
# A PNG is printed as it is. In an SVG, only clouds of points are pixels.
_DPI = {"svg": 150, "png": 300}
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


def image(block: Figure, form: Literal["svg", "png"]) -> bytes:
    rows = len(block.panels) // block.columns
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        layout = ConstrainedLayoutEngine()
        figure = matplotlib.figure.Figure(
            (FIGURE_WIDTH, block.height * rows), _DPI[form], layout=layout
        )
        axes = figure.subplots(rows, block.columns, squeeze=False)
        for draw, ax in zip(block.panels, axes.flat, strict=True):
            draw(ax)
        # Saving with a layout engine would draw the figure twice.
        layout.execute(figure)
        figure.set_layout_engine(None)
        file = io.BytesIO()
        unstamped = {"Date": None, "Creator": None} if form == "svg" else {"Software": None}
        figure.savefig(file, format=form, metadata=unstamped)
    return file.getvalue()
