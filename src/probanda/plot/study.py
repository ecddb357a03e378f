"""Figures of a study."""

from collections.abc import Iterator
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from probanda.plot import style
from probanda.study.data.study import ERROR_TYPES, TREATMENTS
from probanda.study.results import ESTIMATES, Analysis, ErrorType, title
lazy from probanda.study import Plan, StudyResult

_TRUTHS = {name: truth for truth, name in ERROR_TYPES.items()}
_NAMES = {"same": style.SAME, "different": style.DIFFERENT}
_TREATED = {name: f"Inconclusives as {name.removeprefix('inconclusive_')}" for name in TREATMENTS}


def headline(result: StudyResult, ax: Axes) -> None:
    """Each error rate with its headline interval.

    Parameters
    ----------
    result
        The result of analysing a study.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> result = study.analyse("simulated-study.csv", models="naive")
    >>> plot.headline(result, plt.gca())
    """
    names: list[str] = []
    for name, both in result.error_types():
        found = both.inconclusive_correct
        if value := found.clustered or found.observed:
            ax.plot([value.low, value.high], [len(names)] * 2, color=style.BLUE, linewidth=2.5)
            ax.plot(value.estimate, len(names), "o", color=style.BLUE, ms=7, clip_on=False)
            names.append(f"{name.replace('_', ' ').capitalize()}s")
    ax.set_yticks(range(len(names)), names)
    ax.set(xlim=(0, None), ylim=(len(names) - 0.4, -0.6), xlabel="Share of answers that were wrong")
    ax.grid(axis="x", color="#e2e2e2")
    style.percent_ticks(ax.xaxis)


def estimates(rates: ErrorType, ax: Axes) -> None:
    """Every estimate side by side, from the observed rate to the range without assumptions.

    Parameters
    ----------
    rates
        A study result's ``false_positive`` or ``false_negative``.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> result = study.analyse("simulated-study.csv", models="naive")
    >>> plot.estimates(result.false_positive, plt.gca())
    """
    made = [dict(analysis.estimates()) for analysis, _, _ in _treatments(rates)]
    rows = [name for name in ESTIMATES | made[0] | made[1] if any(name in each for each in made)]
    values = [v for each in made for e in each.values() for v in (e.estimate, e.low, e.high / 30)]
    left = max(min((v for v in values if v > 0), default=1e-3) / 1.5, 1e-6)
    for (analysis, look, name), found, shift, marker in zip(
        _treatments(rates), made, (-0.17, 0.17), "os", strict=True
    ):
        colour = look["color"]
        face = colour if marker == "o" else "white"
        for field, value in found.items():
            y = rows.index(field) + shift
            ax.plot([max(value.low, left), value.high], [y, y], color=colour, linewidth=1.3)
            ax.plot(
                max(value.estimate, left), y, marker, color=colour, mfc=face, ms=4.5, clip_on=False
            )
        ends = np.maximum([analysis.range.low, analysis.range.high], left)
        ax.plot(
            ends,
            [len(rows) + shift] * 2,
            f"-{marker}",
            color=colour,
            mfc=face,
            ms=4.5,
            label=name,
            clip_on=False,
        )
    ax.set_yticks(range(len(rows) + 1), [*map(title, rows), "Range without assumptions"])
    ax.set(xscale="log", xlim=(left, 1), ylim=(len(rows) + 0.6, -0.6), xlabel="Error rate")
    ax.grid(axis="x", color="#e2e2e2")
    style.percent_ticks(ax.xaxis)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderaxespad=0.2)


def destinations(result: StudyResult, ax: Axes) -> None:
    """What became of the assigned items of each ground truth.

    Parameters
    ----------
    result
        The result of analysing a study.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> result = study.analyse("simulated-study.csv", models="naive")
    >>> plot.destinations(result, plt.gca())
    """
    arms = list(result.data.arms.values())
    looks = {
        "Correct": (style.BLUE, ""),
        "Error": (style.ORANGE, ""),
        "Inconclusive": ("#c5dcef", ""),
        "Unanswered": ("white", "///"),
    }
    start = np.zeros(len(arms))
    names = [_NAMES[arm.truth] for arm in arms]
    for name, (colour, hatch) in looks.items():
        share = np.array([both.spread.shares[name.lower()] for _, both in result.error_types()])
        ax.barh(
            names, share, 0.6, start, color=colour, hatch=hatch, ec=style.GREY, lw=0.5, label=name
        )
        start += share
    whole = "assigned items" if all(arm.assigned_known for arm in arms) else "items in the file"
    ax.set(xlim=(0, 1), ylim=(len(arms) - 0.5, -0.5), xlabel=f"Share of {whole}")
    style.percent_ticks(ax.xaxis)
    style.legend(ax, 4)


def responses(
    result: StudyResult,
    ax: Axes,
    error_type: str = "false_positive",
    treatment: str = TREATMENTS[0],
) -> None:
    """Each examiner's errors against the share of their items that they answered.

    Parameters
    ----------
    result
        The result of analysing a study.
    ax
        The Matplotlib axis to draw on.
    error_type
        ``"false_positive"`` or ``"false_negative"``.
    treatment
        ``"inconclusive_correct"`` or ``"inconclusive_missing"``.

    Examples
    --------
    >>> result = study.analyse("simulated-study.csv", models="naive")
    >>> plot.responses(result, plt.gca())
    """
    answered, errors, examiners = getattr(result, error_type).spread.by_examiner[treatment]
    area = 10 + 110 * (examiners - 1) / max(examiners.max(), 10)
    ax.scatter(answered, errors, area, color=style.BLUE, alpha=0.6, linewidths=0)
    ax.set(
        xlabel="Share of items answered",
        ylabel="Errors",
        xlim=(-0.05, 1.05),
        title=_TREATED[treatment],
    )
    top = max(errors.max(), 1)
    ax.set_ylim(-0.07 * top, 1.07 * top)
    ax.locator_params(axis="y", integer=True)
    style.percent_ticks(ax.xaxis)


def items(result: StudyResult, ax: Axes, error_type: str = "false_positive") -> None:
    """The share of inconclusive answers on each item, marking those that drew an error.

    Parameters
    ----------
    result
        The result of analysing a study.
    ax
        The Matplotlib axis to draw on.
    error_type
        ``"false_positive"`` or ``"false_negative"``.

    Examples
    --------
    >>> result = study.analyse("simulated-study.csv", models="naive")
    >>> plot.items(result, plt.gca())
    """
    share, erred = getattr(result, error_type).spread.by_item
    rank = np.argsort(np.argsort(share, kind="stable")) + 1
    many = len(share) > 1000
    ax.plot(
        rank[~erred], share[~erred], ".", color=style.BLUE, ms=3, label="No error", rasterized=many
    )
    ax.plot(
        rank[erred],
        share[erred],
        "^",
        color=style.ORANGE,
        mfc="none",
        label="An error",
        rasterized=many,
    )
    ax.set(
        xlabel=f"{_NAMES[_TRUTHS[error_type]]}: items in order",
        ylabel="Share inconclusive",
        ylim=(-0.05, 1.05),
    )
    style.percent_ticks(ax.yaxis)
    style.legend(ax)


def examiners(rates: ErrorType, ax: Axes) -> None:
    """The own error rates of the examiners with most errors, under each model.

    Parameters
    ----------
    rates
        A study result's ``false_positive`` or ``false_negative``.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> result = study.analyse("simulated-study.csv", models="naive")
    >>> plot.examiners(result.false_positive, plt.gca())
    """
    names = [each.name for each in rates.examiners_with_most_errors[:5]]
    models = rates.inconclusive_correct.models()
    looks = zip("os^v", (style.GREY, style.BLUE, style.ORANGE, style.INK), strict=True)
    for place, ((model, fit), (marker, colour)) in enumerate(
        zip(models.items(), looks, strict=False)
    ):
        x = np.arange(len(names)) + 0.16 * (place - (len(models) - 1) / 2)
        own = [fit.examiners[name] for name in names]
        ax.vlines(x, [each.low for each in own], [each.high for each in own], colour)
        ax.plot(x, [each.estimate for each in own], marker, color=colour, label=title(model))
    ax.set_xticks(range(len(names)), [style.label(name, 14) for name in names], parse_math=False)
    ax.set(xlabel="Examiner", ylabel="Error rate", ylim=(0, None))
    style.percent_ticks(ax.yaxis)
    style.legend(ax, 2)


def sensitivity(rates: ErrorType, ax: Axes) -> None:
    """The error rate if unanswered items have k times the odds of error of answered ones.

    Parameters
    ----------
    rates
        A study result's ``false_positive`` or ``false_negative``.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> result = study.analyse("simulated-study.csv", assigned_different=40, models="naive")
    >>> plot.sensitivity(result.false_positive, plt.gca())
    """
    curves = [(a.sensitivity, look, name) for a, look, name in _treatments(rates) if a.sensitivity]
    for curve, look, name in curves:
        ax.plot(np.log10(curve.odds_ratios), curve.rates, **look, label=name)
    for curve, _, _ in curves[:1]:
        ax.axhline(curve.tipping_rate, **style.GUIDE, label="Tipping rate")
    ax.set(xlabel="Odds of error, unanswered over answered", ylabel="Error rate", ylim=(0, None))
    style.ratio_ticks(ax.xaxis, -1, 3)
    style.percent_ticks(ax.yaxis)
    style.legend(ax)


def profile(rates: ErrorType, ax: Axes) -> None:
    """The non-ignorable model's profile likelihood. It needs ``diagnostics=True``.

    Parameters
    ----------
    rates
        A study result's ``false_positive`` or ``false_negative``.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> result = study.analyse("simulated-study.csv", models="naive", diagnostics=True)
    >>> plot.profile(result.false_positive, plt.gca())
    """
    for analysis, look, name in _treatments(rates):
        if curve := analysis.diagnostics and analysis.diagnostics.profile:
            drop = np.array(curve.log_likelihood) - max(curve.log_likelihood)
            ax.plot(curve.error_rates, drop, **look, label=name)
    ax.axhline(-1.92, **style.GUIDE, label="95% cut-off")
    ax.set(
        xlim=(0, None), xlabel="Mean error rate", ylabel="Log-likelihood, from peak", ylim=(-20, 1)
    )
    style.percent_ticks(ax.xaxis)
    style.legend(ax)


def designs(plan: Plan, ax: Axes) -> None:
    """The examiners needed against the items that each is given.

    Parameters
    ----------
    plan
        A study plan.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> plan = study.plan(bound=0.05)
    >>> plot.designs(plan, plt.gca())
    """
    needed = np.array([each.examiners for each in plan.designs], float)
    ax.plot([each.items for each in plan.designs], needed, **style.FIRST, marker="o")
    ax.set(xlabel="Items for each examiner", ylabel="Examiners to enrol", ylim=(0, None))


def _treatments(rates: ErrorType) -> Iterator[tuple[Analysis, dict[str, Any], str]]:
    return zip(rates.treatments, (style.FIRST, style.SECOND), _TREATED.values(), strict=True)
