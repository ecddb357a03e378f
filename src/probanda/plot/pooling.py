"""The figure of several studies."""

lazy from matplotlib.axes import Axes

from probanda.plot import style
lazy from probanda.study.several import Pooled


def forest(pooled: Pooled, ax: Axes) -> None:
    """Each study's error rate, the typical rate, and the range for a new study.

    Parameters
    ----------
    pooled
        One entry of a result's ``pooled``.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> totals = {"study": ["A", "A", "B", "B"], "truth": ["different"] * 4}
    >>> totals |= {"decision": ["identification", "exclusion"] * 2, "count": [2, 400, 9, 300]}
    >>> plot.forest(study.analyse(totals).pooled[0], plt.gca())
    """
    rows = [(style.label(each.study), each.rate, style.BLUE, "s") for each in pooled.studies]
    if pooled.rate and pooled.new_study:
        rows.append(("Typical study", pooled.rate, style.INK, "D"))
        rows.append(("A new study", pooled.new_study, style.ORANGE, ""))
    values = [v for _, rate, _, _ in rows for v in (rate.estimate, rate.low, rate.high / 30)]
    left = max(min(v for v in values if v > 0) / 1.5, 1e-5)
    for place, (_, rate, colour, marker) in enumerate(rows):
        ax.plot([max(rate.low, left), rate.high], [place] * 2, color=colour, linewidth=1.6)
        if rate.estimate > left:
            ax.plot(rate.estimate, place, marker=marker, color=colour, ms=5, clip_on=False)
    ax.set_yticks(range(len(rows)), [name for name, *_ in rows], parse_math=False)
    ax.set(xscale="log", xlim=(left, 1), ylim=(len(rows) - 0.4, -0.6), xlabel="Error rate")
    ax.grid(axis="x", color="#e2e2e2")
    style.percent_ticks(ax.xaxis)
