"""Figures of the SLR against the ideal LR."""

import numpy as np
lazy from matplotlib.axes import Axes

from probanda.plot import style
lazy from probanda.slr import Simulation

_TITLES = {"hp": f"{style.SAME} (Hp)", "hd": f"{style.DIFFERENT} (Hd)"}
_COLOURS = {"hp": style.BLUE, "hd": style.ORANGE}


def slr_against_lr(simulation: Simulation, ax: Axes, hypothesis: str = "hd") -> None:
    """One point for each of up to 10,000 simulated cases.

    Parameters
    ----------
    simulation
        The result of a simulation.
    ax
        The Matplotlib axis to draw on.
    hypothesis
        ``"hp"`` for the same source, or ``"hd"`` for different sources.

    Examples
    --------
    >>> simulation = slr.simulate(n=1000)
    >>> plot.slr_against_lr(simulation, plt.gca())
    """
    sample = getattr(simulation.sample, hypothesis)
    finite = np.isfinite(sample.log10_lr)
    x, y = sample.log10_slr[finite], sample.log10_lr[finite]
    ax.plot(x, y, ".", markersize=2, alpha=0.3, color=_COLOURS[hypothesis], rasterized=True)
    ax.axline((0, 0), slope=1, color=style.INK, linestyle="--", linewidth=1)
    ax.set(xlabel="log10 SLR", ylabel="log10 ideal LR", title=_TITLES[hypothesis])


def surface(simulation: Simulation, ax: Axes, of: str = "slr") -> None:
    """Contours of log10 LR (``of="lr"``) or log10 SLR over the first coordinate of both items.

    Parameters
    ----------
    simulation
        The result of a simulation.
    ax
        The Matplotlib axis to draw on.
    of
        ``"lr"`` or ``"slr"``.

    Examples
    --------
    >>> simulation = slr.simulate(n=1000)
    >>> plot.surface(simulation, plt.gca())
    """
    grid, values = simulation.surfaces.grid, getattr(simulation.surfaces, f"log10_{of}")
    shown = np.ma.masked_invalid(values)
    shades = ax.contourf(grid, grid, shown, 8, cmap="cividis")
    assert ax.figure is not None
    ax.figure.colorbar(shades, ax=ax)
    title = "log10 ideal LR" if of == "lr" else "log10 SLR"
    ax.set(xlabel="Known item, x", ylabel="Questioned item, y", title=title)


def log_ratio(simulation: Simulation, ax: Axes, hypothesis: str = "hd") -> None:
    """The distribution of log10(SLR / LR) over all the simulated cases.

    Parameters
    ----------
    simulation
        The result of a simulation.
    ax
        The Matplotlib axis to draw on.
    hypothesis
        ``"hp"`` for the same source, or ``"hd"`` for different sources.

    Examples
    --------
    >>> simulation = slr.simulate(n=1000)
    >>> plot.log_ratio(simulation, plt.gca())
    """
    sample = getattr(simulation.sample, hypothesis)
    below = np.append(0, np.cumsum(sample.gap_counts)) / simulation.draws
    first, last = np.searchsorted(below, [0.002, 0.998]) + np.array([-1, 0])
    step = -(-(last - first) // 50)
    cuts = np.append(np.arange(first, last, step), last)
    bars = np.diff(np.concatenate([[0], below[cuts[1:-1]], [1]]))
    ax.stairs(bars, sample.gap_edges[cuts], fill=True, color=_COLOURS[hypothesis])
    ax.axvline(0, **style.GUIDE)
    ax.set(xlabel="log10 (SLR / ideal LR)", ylabel="Share of cases", title=_TITLES[hypothesis])
    style.percent_ticks(ax.yaxis)


def bin_matrix(simulation: Simulation, ax: Axes, hypothesis: str = "hd") -> None:
    """The chance of each verbal band of the ideal LR, given the SLR's band.

    Parameters
    ----------
    simulation
        The result of a simulation.
    ax
        The Matplotlib axis to draw on.
    hypothesis
        ``"hp"`` for the same source, or ``"hd"`` for different sources.

    Examples
    --------
    >>> simulation = slr.simulate(n=1000)
    >>> plot.bin_matrix(simulation, plt.gca())
    """
    matrix = getattr(simulation.bin_matrix, hypothesis).T
    bands = np.arange(len(matrix)) - len(matrix) // 2
    # On a scale that starts at 1, the middle band holds only LRs of exactly 1.
    used = (bands != 0) | (simulation.scale.edges[0] > 1) | (np.nansum(matrix, 0) > 0)
    matrix, places = matrix[used][:, used], np.arange(used.sum())
    ax.set_facecolor("#d9d9d9")
    ax.pcolormesh(places, places, np.ma.masked_invalid(matrix), cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(matrix >= 0.005).tolist():
        value = matrix[row, column]
        colour = "white" if value > 0.55 else style.INK
        ax.text(column, row, f"{100 * value:.0f}", ha="center", va="center", size=6.5, color=colour)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_ticks(places, [f"{band:+d}" if band else "0" for band in bands[used]], size=7)
    ax.set(xlabel="Band of the SLR", ylabel="Band of the LR", title=_TITLES[hypothesis])


def simulated_scores(simulation: Simulation, ax: Axes) -> None:
    """The scores under the two hypotheses.

    Parameters
    ----------
    simulation
        The result of a simulation.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> simulation = slr.simulate(n=1000)
    >>> plot.simulated_scores(simulation, plt.gca())
    """
    both = [sample.score for sample in simulation.sample]
    edges = np.histogram_bin_edges(np.quantile(both, [0.002, 0.998], axis=1), 40)
    style.histograms(ax, edges, *(np.histogram(each, edges)[0] / len(each) for each in both))
    if np.array_equal(both[0], simulation.sample.hp.log10_slr):
        ax.set_xlabel("log10 SLR")
    style.legend(ax)


def information(simulation: Simulation, ax: Axes) -> None:
    """The share of information that the score keeps, against dimension.

    Parameters
    ----------
    simulation
        The result of a simulation.
    ax
        The Matplotlib axis to draw on.

    Examples
    --------
    >>> simulation = slr.simulate("mvn", 500, scorer="squared", by_dimension=True)
    >>> plot.information(simulation, plt.gca())
    """
    dimensions = [each.dimension for each in simulation.by_dimension]
    for side, look, marker in ("hp", style.FIRST, "o"), ("hd", style.SECOND, "s"):
        kept = [getattr(each.divergence, side).share_kept for each in simulation.by_dimension]
        ax.plot(dimensions, np.array(kept, float), **look, marker=marker, label=_TITLES[side])
    ax.set(xlabel="Dimension", ylabel="Information kept", xticks=dimensions, ylim=(0, 1.05))
    style.percent_ticks(ax.yaxis)
    style.legend(ax)
