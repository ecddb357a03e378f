"""Figures of how held-out LRs perform."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import scipy

from probanda.arrays import LN10, Floats
from probanda.plot import style
from probanda.stats.cost import weighted_ece
from probanda.stats.pav import Pav
from probanda.stats.ranked import Ranked

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from probanda.slr import Validation

# Other tools' LRs can be astronomical; figures stop at this log10.
REACH = 12
_PRIOR = "Prior odds on the same source"


def tippett(validation: Validation, ax: Axes) -> None:
    """The share of each kind of comparison whose LR reaches each value."""
    bins = validation.held_out
    low, high = _range(validation)
    for shares, look, name in (
        (bins.same, style.FIRST, style.SAME),
        (bins.different, style.SECOND, style.DIFFERENT),
    ):
        # Each curve runs from its own lowest LR to its own highest.
        held = shares > 0
        x, reaching = bins.edges[held].clip(low, high), 1 - _before(shares[held])[:-1]
        ax.step(x, reaching, where="pre", label=name, marker="o" * (len(x) == 1), **look)
    ax.axvline(0, **style.GUIDE)
    ax.set(xlabel="Likelihood ratio", ylabel="Share with this LR or a higher", xlim=(low, high))
    style.ratio_ticks(ax.xaxis, low, high)
    style.percent_ticks(ax.yaxis)
    style.legend(ax)


def det(validation: Validation, ax: Axes) -> None:
    """The two error rates at every threshold, on normal scales."""
    bins = validation.held_out
    misses, alarms = _before(bins.same), 1 - _before(bins.different)
    ticks = np.array([1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8])
    probit = scipy.special.ndtri
    ends = probit([5e-5, 0.85])
    ax.plot(
        *(probit(r.clip(1e-4, 1 - 1e-4)) for r in (alarms, misses)), **style.FIRST, label="System"
    )
    ax.plot(ends, ends, **style.GUIDE, label="Equal error rates")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_ticks(probit(ticks), ["≤0.01%", *(f"{100 * tick:g}%" for tick in ticks[1:])])
    ax.set(
        xlim=ends,
        ylim=ends,
        xlabel="Different sources called the same",
        ylabel="Same source called different",
    )
    style.legend(ax)


def pav(validation: Validation, ax: Axes) -> None:
    """The best monotone recalibration of the reported LRs."""
    fit = _pav(validation)
    low, high = _range(validation)
    finite = np.isfinite(fit.log10_lr)
    bottom = min(fit.log10_lr[finite].min(initial=0) - 0.3, low)
    top = max(fit.log10_lr[finite].max(initial=0) + 0.3, high)
    x = np.column_stack([fit.lowest, fit.highest]).clip(low, high)
    y = np.repeat(fit.log10_lr[finite], 2)
    ax.plot(x[finite].ravel(), y, **style.FIRST, marker=".", label="Recalibrated")
    ax.plot([low, high], [low, high], **style.GUIDE, label="Perfect calibration")
    for side, edge, marker in (-np.inf, bottom, "v"), (np.inf, top, "^"):
        ends = x[fit.log10_lr == side].ravel()
        ax.plot(ends, np.full(len(ends), edge), **style.SECOND, marker=marker)
    ax.set(xlabel="LR reported", ylabel="LR borne out")
    style.ratio_ticks(ax.xaxis, low, high)
    style.ratio_ticks(ax.yaxis, bottom, top)
    style.legend(ax)


def ece(validation: Validation, ax: Axes) -> None:
    """Empirical cross-entropy against the prior odds."""
    bins, fit = validation.held_out, _pav(validation)
    odds = np.linspace(-3, 3, 121)
    for x, same, different, look, name in (
        (bins.x, bins.same, bins.different, style.FIRST, "System"),
        (fit.log10_lr.clip(-99, 99), fit.same, fit.different, style.SECOND, "Recalibrated"),
        (np.zeros(1), np.ones(1), np.ones(1), style.GUIDE, "Always LR 1"),
    ):
        samples = (Ranked(x[shares > 0], shares[shares > 0]) for shares in (same, different))
        entropy = weighted_ece(next(samples), next(samples), scipy.special.expit(LN10 * odds))
        ax.plot(odds, entropy, **look, label=name)
    ax.set(xlabel=_PRIOR, ylabel="Cross-entropy (bits)", ylim=(0, None))
    style.ratio_ticks(ax.xaxis, -3, 3)
    style.legend(ax)


def bayes_error(validation: Validation, ax: Axes) -> None:
    """The error rate of decisions made with the LR, over that of decisions made without."""
    bins = validation.held_out
    low, high = _range(validation)
    odds = np.linspace(-high - 0.5, 0.5 - low, 400)
    rejected = np.searchsorted(bins.x, -odds, "right")
    misses, alarms = _before(bins.same)[rejected], 1 - _before(bins.different)[rejected]
    relative = (10**odds * misses + np.maximum(alarms, 0)) / np.minimum(10**odds, 1)
    ax.plot(odds, relative, **style.FIRST, label="System")
    ax.axhline(1, **style.GUIDE, label="Without the LR")
    ax.set(
        xlabel=_PRIOR,
        ylabel="Normalised Bayes error",
        ylim=(0, min(max(relative.max(), 1), 3) * 1.1),
    )
    style.ratio_ticks(ax.xaxis, odds[0], odds[-1])
    style.legend(ax)


def _before(shares: Floats) -> Floats:
    return np.append(0, np.cumsum(shares))


def _pav(validation: Validation) -> Pav:
    bins = validation.held_out
    return Pav.of_shares(bins.x, bins.same, bins.different)


def _range(validation: Validation) -> tuple[float, float]:
    x = validation.held_out.x
    return float(np.clip(x[0], -REACH, 0)) - 0.4, float(np.clip(x[-1], 0, REACH)) + 0.4
