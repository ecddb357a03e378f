"""Colours, scales and legends that the figures share."""

import math
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.axis import Axis

from probanda.arrays import Floats
from probanda.wording import printable, ratio

# Blue and orange differ in lightness, and under every common colour-vision deficiency.
BLUE, ORANGE, GREY, INK = "#14507d", "#d9730d", "#8a8a8a", "#1b1b1b"
FIRST: dict[str, Any] = {"color": BLUE, "linestyle": "-"}
SECOND: dict[str, Any] = {"color": ORANGE, "linestyle": "--"}
GUIDE: dict[str, Any] = {"color": INK, "linestyle": ":", "linewidth": 1}
SAME, DIFFERENT = "Same source", "Different sources"


def legend(ax: Axes, columns: int = 3) -> None:
    """Above the axis, where it covers no data."""
    box = ax.legend(
        loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, frameon=False, borderaxespad=0.2
    )
    for text in box.get_texts():
        text.set_parse_math(False)


def label(text: str, most: int = 24) -> str:
    """Users' text, short enough for a figure."""
    return printable(text if len(text) <= most else f"{text[: most - 1]}…")


def ratio_ticks(axis: Axis, low: float, high: float) -> None:
    """Label an axis of log10 values with the ratios themselves."""
    step = max(math.ceil((high - low) / 6), 1)
    ticks = [float(t) for t in range(math.ceil(low / step) * step, math.floor(high) + 1, step)]
    if len(ticks) < 3:
        ticks = [t for t in np.log10([0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50]) if low <= t <= high]
    axis.set_ticks(ticks, [ratio(t, round) if abs(t) < 6 else f"10^{t:.0f}" for t in ticks])


def percent_ticks(axis: Axis) -> None:
    axis.set_major_formatter(lambda value, _: f"{100 * value:.6f}".rstrip("0").rstrip(".") + "%")
    axis.set_minor_formatter("")


def histograms(ax: Axes, edges: Floats, same: Floats, different: Floats) -> None:
    ax.stairs(different, edges, hatch="///", color=ORANGE, label=DIFFERENT)
    ax.stairs(
        same, edges, fill=True, facecolor=f"{BLUE}80", edgecolor=BLUE, linewidth=1, label=SAME
    )
    hidden = [
        f"{1 - bars.sum():.0%} of {name}-source scores"
        for name, bars in (("same", same), ("different", different))
        if bars.sum() < 0.98
    ]
    ax.set_xlabel(f"Score ({' and '.join(hidden)} lie off the scale)" if hidden else "Score")
    ax.set(ylabel="Share of comparisons")
    percent_ticks(ax.yaxis)
