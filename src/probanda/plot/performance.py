"""Figures of how held-out LRs perform."""

import numpy as np
import scipy
lazy from matplotlib.axes import Axes

from probanda.plot import style
lazy from probanda.slr import Validation

_PRIOR = "Prior odds on the same source"


def tippett(validation: Validation, ax: Axes) -> None:
    """The share of each kind of comparison whose LR reaches each value.

    Parameters
    ----------
    validation
        The result of a validation.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> validation = slr.validate("simulated-scores.csv")
    >>> plot.tippett(validation, plt.gca())
    """
    curves = validation.curves
    low, high = curves.span
    for (x, reaching), look, name in (
        (curves.tippett_same, style.FIRST, style.SAME),
        (curves.tippett_different, style.SECOND, style.DIFFERENT),
    ):
        ax.step(x, reaching, where="pre", label=name, marker="o" * (len(x) == 1), **look)
    ax.axvline(0, **style.GUIDE)
    ax.set(xlabel="Likelihood ratio", ylabel="Share with this LR or a higher", xlim=(low, high))
    style.ratio_ticks(ax.xaxis, low, high)
    style.percent_ticks(ax.yaxis)
    style.legend(ax)


def det(validation: Validation, ax: Axes) -> None:
    """The two error rates at every threshold, on normal scales.

    Parameters
    ----------
    validation
        The result of a validation.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> validation = slr.validate("simulated-scores.csv")
    >>> plot.det(validation, plt.gca())
    """
    alarms, misses = validation.curves.det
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
    """The best monotone recalibration of the reported LRs.

    Parameters
    ----------
    validation
        The result of a validation.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> validation = slr.validate("simulated-scores.csv")
    >>> plot.pav(validation, plt.gca())
    """
    fit, (low, high) = validation.curves.pav, validation.curves.span
    finite = np.isfinite(fit.log10_lr)
    bottom = min(float(fit.log10_lr[finite].min(initial=0)) - 0.3, low)
    top = max(float(fit.log10_lr[finite].max(initial=0)) + 0.3, high)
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
    """Empirical cross-entropy against the prior odds.

    Parameters
    ----------
    validation
        The result of a validation.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> validation = slr.validate("simulated-scores.csv")
    >>> plot.ece(validation, plt.gca())
    """
    curves = validation.curves
    ax.plot(*curves.entropy, **style.FIRST, label="System")
    ax.plot(*curves.entropy_recalibrated, **style.SECOND, label="Recalibrated")
    ax.plot(*curves.entropy_neutral, **style.GUIDE, label="Always LR 1")
    ax.set(xlabel=_PRIOR, ylabel="Cross-entropy (bits)", ylim=(0, None))
    style.ratio_ticks(ax.xaxis, -3, 3)
    style.legend(ax)


def bayes_error(validation: Validation, ax: Axes) -> None:
    """The error rate of decisions made with the LR, over that of decisions made without.

    Parameters
    ----------
    validation
        The result of a validation.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> validation = slr.validate("simulated-scores.csv")
    >>> plot.bayes_error(validation, plt.gca())
    """
    odds, relative = validation.curves.bayes_error
    ax.plot(odds, relative, **style.FIRST, label="System")
    ax.axhline(1, **style.GUIDE, label="Without the LR")
    ax.set(
        xlabel=_PRIOR,
        ylabel="Normalised Bayes error",
        ylim=(0, min(max(float(relative.max()), 1), 3) * 1.1),
    )
    style.ratio_ticks(ax.xaxis, odds[0], odds[-1])
    style.legend(ax)
