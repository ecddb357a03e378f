"""Figures of the measurements behind an LR."""

import numpy as np
lazy from matplotlib.axes import Axes

from probanda.plot import style
from probanda.slr.results.evidence import FEW_FEATURES, Measured
lazy from probanda.slr import Evaluation

# A longer bar is cut here, and given its number.
REACH = 10


def differences(evaluation: Evaluation, ax: Axes, index: int = 0) -> None:
    """How far the questioned item lies from the known one, in within-source deviations.

    Parameters
    ----------
    evaluation
        The result of a case of measurements.
    ax
        The Matplotlib axis to draw on.
    index
        Which of its comparisons to show.

    Examples
    --------
    >>> system = slr.fit("simulated-glass.csv")
    >>> found = system.evaluate(known="simulated-known.csv", questioned="simulated-trace.csv")
    >>> plot.differences(found, plt.gca())
    """
    features = _rows(evaluation, index, ax)
    values = np.array([each.difference for each in features], float)
    ax.barh(range(len(features)), np.nan_to_num(values).clip(-REACH, REACH), 0.55, color=style.BLUE)
    for row, value in enumerate(values):
        if np.isnan(value):
            ax.text(0, row, " non-detect", va="center", size=7, color=style.GREY)
        elif abs(value) > REACH:
            side = "right" if value > 0 else "left"
            ax.text(0, row, f" {value:+.3g} ", va="center", ha=side, size=7)
    ax.axvline(0, color=style.INK, linewidth=0.8)
    reach = np.clip(np.nanmax(abs(values), initial=0) * 1.1, 4, REACH)
    ax.set(xlim=(-reach, reach), xlabel="Difference, in within-source SDs")


def places(evaluation: Evaluation, ax: Axes, index: int = 0) -> None:
    """Where the known and the questioned item lie in the population.

    Parameters
    ----------
    evaluation
        The result of a case of measurements.
    ax
        The Matplotlib axis to draw on.
    index
        Which of its comparisons to show.

    Examples
    --------
    >>> system = slr.fit("simulated-glass.csv")
    >>> found = system.evaluate(known="simulated-known.csv", questioned="simulated-trace.csv")
    >>> plot.places(found, plt.gca())
    """
    features = _rows(evaluation, index, ax)
    rows = range(len(features))
    known = np.array([each.known_share for each in features], float)
    questioned = np.array([each.questioned_share for each in features], float)
    ax.plot(known, rows, "o", color=style.BLUE, mfc="none", ms=7, label="Known")
    ax.plot(questioned, rows, "x", color=style.ORANGE, ms=5, label="Questioned")
    ax.grid(axis="y", color="#e2e2e2")
    ax.set(xlim=(-0.04, 1.04), xlabel="Share of the population below")
    style.percent_ticks(ax.xaxis)
    style.legend(ax)


def overlay(evaluation: Evaluation, ax: Axes, index: int = 0) -> None:
    """The known and the questioned spectrum, and below them their difference at equal size.

    Parameters
    ----------
    evaluation
        The result of a case of measurements.
    ax
        The Matplotlib axis to draw on.
    index
        Which of its comparisons to show.

    Examples
    --------
    >>> system = slr.fit("simulated-glass.csv")
    >>> found = system.evaluate(known="simulated-known.csv", questioned="simulated-trace.csv")
    >>> plot.overlay(found, plt.gca())
    """
    features = evaluation.evidence[index].features
    try:
        x, label = np.array([each.feature.replace(",", ".") for each in features], float), "Feature"
    except ValueError:
        x, label = np.arange(len(features)) + 1.0, "Feature, by its place in the file"
    order = np.argsort(x)
    known, questioned = np.array([(each.known_mean, each.questioned) for each in features])[order].T
    rest = questioned - known * np.linalg.lstsq(known[:, None], questioned)[0]
    both = np.concatenate([known, questioned])
    rest += both.min() - rest.max() - np.ptp(both) / 20
    ax.plot(x[order], known, color=style.BLUE, linewidth=0.9, label="Known")
    ax.plot(x[order], questioned, color=style.ORANGE, linewidth=0.6, label="Questioned")
    ax.plot(x[order], rest, color=style.GREY, linewidth=0.6, label="Difference, moved down")
    ax.set(xlabel=label, ylabel="Value")
    style.legend(ax)


def _rows(evaluation: Evaluation, index: int, ax: Axes) -> list[Measured]:
    features = evaluation.evidence[index].in_order[:FEW_FEATURES]
    names = [style.label(each.feature, 16) for each in features]
    ax.set_yticks(range(len(features)), names, parse_math=False)
    ax.set_ylim(len(features) - 0.4, -0.6)
    return features
