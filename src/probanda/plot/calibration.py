"""Figures of a system's scores and of its curve from score to LR."""

import numpy as np
lazy from matplotlib.axes import Axes

from probanda.arrays import Floats
from probanda.plot import style
lazy from probanda.slr import Evaluation, System
lazy from probanda.slr.calibration.calibration import Calibration


def scores(system: System, ax: Axes, replicates: tuple[int, int] = (1, 1)) -> None:
    """The same-source and different-source scores that a system was calibrated on.

    Parameters
    ----------
    system
        A fitted system.
    ax
        The Matplotlib axis to draw on.
    replicates
        The replicate counts of the calibration to show.

    Examples
    --------
    >>> system = slr.fit("simulated-scores.csv")
    >>> plot.scores(system, plt.gca())
    """
    _histograms(ax, system.calibrations[system.sizes.index(replicates)])
    style.legend(ax)


def case_scores(evaluation: Evaluation, ax: Axes, index: int = 0) -> None:
    """Where one case's score falls among the calibration scores.

    Parameters
    ----------
    evaluation
        The result of a case.
    ax
        The Matplotlib axis to draw on.
    index
        Which of its comparisons to show.

    Examples
    --------
    >>> evaluation = slr.fit("simulated-scores.csv").evaluate(0.55)
    >>> plot.case_scores(evaluation, plt.gca())
    """
    score = evaluation.score[index]
    edges = _histograms(ax, evaluation.calibrations[evaluation.calibration[index]])
    margin = np.ptp(edges) / 3
    shown = np.clip(score, edges[0] - margin, edges[-1] + margin)
    name = "This case" if shown == score else f"This case (off the scale, at {score:.3g})"
    ax.axvline(shown, color=style.INK, linewidth=2, label=name)
    style.legend(ax)


def curve(system: System, ax: Axes, replicates: tuple[int, int] = (1, 1)) -> None:
    """The LR for each score, with its 95% band and its limits.

    Parameters
    ----------
    system
        A fitted system.
    ax
        The Matplotlib axis to draw on.
    replicates
        The replicate counts of the calibration to show.

    Examples
    --------
    >>> system = slr.fit("simulated-scores.csv")
    >>> plot.curve(system, plt.gca())
    """
    calibration = system.calibrations[system.sizes.index(replicates)]
    x, reading = calibration.usual_range
    lower, upper = calibration.calibrator.limits
    bottom, top = lower - 0.8, upper + 0.8
    low = np.where(reading.open_ended & (reading.log10_lr <= 0), bottom, reading.low)
    high = np.where(reading.open_ended & (reading.log10_lr >= 0), top, reading.high)
    ax.plot(x, reading.log10_lr, **style.FIRST, label="LR")
    ax.fill_between(x, low, high, color=style.BLUE, alpha=0.18, linewidth=0, label="95% interval")
    ax.axhline(lower, **style.GUIDE, label="Limits")
    ax.axhline(upper, **style.GUIDE)
    style.ratio_ticks(ax.yaxis, bottom, top)
    ax.set(xlabel="Score", ylabel="Likelihood ratio", ylim=(bottom, top))
    style.legend(ax)


def _histograms(ax: Axes, calibration: Calibration) -> Floats:
    bars = calibration.histogram
    style.histograms(ax, bars.edges, bars.same, bars.different)
    return bars.edges
