"""Figures of a system's scores and of its curve from score to LR."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from probanda.arrays import Floats
from probanda.plot import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from probanda.slr import Evaluation, System
    from probanda.slr.calibration.calibration import Calibration

BARS = 40


def scores(system: System, ax: Axes, replicates: tuple[int, int] = (1, 1)) -> None:
    """The same-source and different-source scores that a system was calibrated on."""
    _histograms(ax, system.calibrations[system.sizes.index(replicates)])
    style.legend(ax)


def case_scores(evaluation: Evaluation, ax: Axes, index: int = 0) -> None:
    """Where one case's score falls among the calibration scores."""
    score = evaluation.score[index]
    edges = _histograms(ax, evaluation.calibrations[evaluation.calibration[index]])
    margin = np.ptp(edges) / 3
    shown = np.clip(score, edges[0] - margin, edges[-1] + margin)
    name = "This case" if shown == score else f"This case (off the scale, at {score:.3g})"
    ax.axvline(shown, color=style.INK, linewidth=2, label=name)
    style.legend(ax)


def curve(system: System, ax: Axes, replicates: tuple[int, int] = (1, 1)) -> None:
    """The LR for each score, with its 95% band and its limits."""
    calibration = system.calibrations[system.sizes.index(replicates)]
    x = np.linspace(*_bulk(calibration), 300) * calibration.calibrator.direction
    reading = calibration.read(x)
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


def _bulk(calibration: Calibration) -> tuple[float, float]:
    """The range that holds 99% of each class, unless one's long tail would squash the other."""
    shares = np.cumsum([calibration.same, calibration.different], axis=1)
    low, lower, upper, high = (
        calibration.edges[(shares >= level).argmax(1)] for level in (0.005, 0.25, 0.75, 0.995)
    )
    reach = 4 * (high - low).min() or np.inf
    start = max(low.min(), min(low.max() - reach, upper.min()))
    end = min(high.max(), max(high.min() + reach, lower.max()))
    return (start, end) if end > start else (start - 1, end + 1)


def _histograms(ax: Axes, calibration: Calibration) -> Floats:
    """Spread each stored bin evenly about its mean, so that tied scores stay a spike."""
    tops = calibration.edges
    bottoms = np.maximum(2 * calibration.scores - tops, np.append(-np.inf, tops[:-1]))
    low, high = _bulk(calibration)
    margin = (high - low) / BARS / 2
    edges = np.linspace(low - margin, high + margin, BARS + 2)
    knots = np.column_stack([bottoms, tops]).ravel()
    direction = calibration.calibrator.direction
    bars = (
        np.diff(np.interp(edges, knots, np.repeat(np.append(0, np.cumsum(shares)), 2)[1:-1]))
        for shares in (calibration.same, calibration.different)
    )
    shown = (direction * edges)[::direction]
    style.histograms(ax, shown, *(each[::direction] for each in bars))
    return shown
