"""The simulation report: the SLR against the ideal LR."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from probanda import plot
from probanda.report.blocks import Block, Figure, Heading, Lead, Page, TextTable
from probanda.slr.simulation.inequalities import Divergence
from probanda.slr.simulation.run import Simulation
from probanda.wording import figure, percent, ratio

HYPOTHESES = "hp", "hd"
HEADER = "Same source (Hp)", "Different sources (Hd)"
RATES = {
    "bin_agreement": "In the same verbal band",
    "opposite_directions": "On opposite sides of 1",
    "large_overstatement": "SLR over e^10 times the LR",
}
INEQUALITIES = {
    1: "P(LR >= SLR/alpha | Hp) >= 1 - 1/alpha",
    2: "P(LR <= alpha SLR | score, Hp) has a lower bound",
    3: "P(LR <= alpha SLR | Hd) >= 1 - 1/alpha",
    4: "P(LR >= SLR/alpha | score, Hd) has a lower bound",
    5: "E[LR | score, Hp] >= SLR",
    6: "E[1/LR | score, Hd] >= 1/SLR",
    7: "E[log LR | Hp] >= E[log SLR | Hp]",
    8: "E[log LR | Hd] <= E[log SLR | Hd]",
    9: "P(LR < SLR/alpha, SLR > beta | Hd) <= P(SLR > beta | Hd)",
}
LIMITS = (
    "The ideal LR is known only because the cases are simulated. The figures carry over to real "
    "evidence as far as the model describes it.",
    "Figures in brackets are Monte Carlo standard errors. They leave out the error of fitting an "
    "estimated SLR.",
)


def summary(result: Simulation) -> Iterator[Block]:
    yield _lead(result)
    yield _rates(result)
    yield _coverage(result)
    yield _dimensions(result)
    yield _verdicts(result)


def page(result: Simulation) -> Page:
    return Page("Simulation report", [_lead(result), scatter(result)], _detail(result), LIMITS)


def tables(result: Simulation) -> dict[str, Any]:
    errors = result.monte_carlo_error

    def row(name: str, side: str, value: float, error: float) -> dict[str, Any]:
        return {"figure": name, "hypothesis": side, "value": value, "monte_carlo_error": error}

    rates = []
    for side in HYPOTHESES:
        for name in RATES:
            rates.append(
                row(name, side, getattr(getattr(result, name), side), getattr(errors[name], side))
            )
        for alpha, value in getattr(result.bound_coverage, side).items():
            error = getattr(errors["bound_coverage"], side)[alpha]
            rates.append(row(f"bound_coverage_{alpha}", side, value, error))
    return {
        "rates": rates,
        "bin-matrix": [
            {"hypothesis": side, "slr": slr, "lr": lr, "probability": value}
            for side in HYPOTHESES
            for slr, values in zip(result.bins, getattr(result.bin_matrix, side), strict=True)
            for lr, value in zip(result.bins, values, strict=True)
        ],
        "divergence": [{"hypothesis": s} | vars(getattr(result.divergence, s)) for s in HYPOTHESES],
        "by-dimension": result.by_dimension,
        "conditional-bounds": result.conditional_bounds,
        "misleading": result.misleading,
    }


def scatter(result: Simulation, title: str = "") -> Figure:
    return Figure(
        [partial(plot.slr_against_lr, result, hypothesis=side) for side in HYPOTHESES],
        "The ideal LR against the SLR for simulated cases, under each hypothesis.",
        f"{title}Each point is a simulated case. On the dashed line the SLR equals the ideal LR; "
        "below it, the SLR favours the same source more than the ideal LR does.",
        columns=2,
    )


def surfaces(result: Simulation) -> Figure:
    return Figure(
        [partial(plot.surface, result, of=which) for which in ("lr", "slr")],
        "Contours of the ideal LR and of the SLR over the known and the questioned measurement.",
        "Contours of log10 LR and log10 SLR. The ideal LR depends on the questioned item alone, "
        "while the SLR depends on how the two items compare.",
        columns=2,
    )


def gaps(result: Simulation) -> Figure:
    return Figure(
        [partial(plot.log_ratio, result, hypothesis=side) for side in HYPOTHESES],
        "Histograms of log10 of the SLR divided by the ideal LR, under each hypothesis.",
        "How far the SLR is from the ideal LR. Right of 0 it is too high. The outermost bars "
        "take in all that lies beyond them.",
        height=2.4,
        columns=2,
    )


def scores(result: Simulation, title: str = "") -> Figure:
    return Figure(
        [partial(plot.simulated_scores, result)],
        "Histograms of the simulated scores under each hypothesis.",
        f"{title}The scores of simulated cases under the two hypotheses.",
        height=2.4,
    )


def matrices(*results: Simulation, title: str = "") -> Figure:
    return Figure(
        [
            partial(plot.bin_matrix, each, hypothesis=side)
            for each in results
            for side in HYPOTHESES
        ],
        "Heat maps of the ideal LR's verbal band given the SLR's band.",
        f"{title}Each column is a verbal band of the SLR, and gives the percentage of its cases "
        "whose ideal LR fell in each band. Bands are numbered outwards from LR 1. No SLR fell in "
        "a grey column.",
        height=3.0 if len(results) == 1 else 2.15,
        columns=2,
    )


def _detail(result: Simulation) -> Iterator[Block]:
    yield Heading("Agreement")
    yield from (_rates(result), gaps(result), matrices(result), surfaces(result), scores(result))
    if result.by_dimension:
        yield Heading("Information kept, by dimension")
        yield _dimensions(result)
        yield Figure(
            [partial(plot.information, result)],
            "The share of information that the score keeps, against the dimension.",
            "The score's Kullback–Leibler divergence, as a share of that of the measurements.",
            height=2.4,
        )
    yield Heading("The inequalities")
    yield from (_coverage(result), _verdicts(result))
    alpha = next(iter(result.bound_coverage.hp))
    rows = [
        (
            str(each.inequality),
            f"{each.log10_slr_from:g} to {each.log10_slr_to:g}",
            f"{figure(each.expectation)} ({figure(each.monte_carlo_error or 0, 1)})",
            percent(each.bound[alpha]),
            percent(each.observed[alpha]) if each.observed else "no case",
        )
        for each in result.conditional_bounds
        if each.expectation is not None and each.bound
    ]
    vacuous = len(result.conditional_bounds) - len(rows)
    yield TextTable(
        ["Bound", "log10 SLR", "Expectation", "At least", "Observed"],
        rows,
        f"Bounds 2 and 4 at alpha = {alpha}.",
    )
    yield (
        f"Bounds 2 and 4 are vacuous in {vacuous} bins, where the expectation is infinite or its "
        "estimate unstable."
    )
    yield TextTable(
        ["Under Hd, SLR above", "Share of cases", f"and also over {alpha} times the LR"],
        [
            (f"{e.beta:,g}", percent(e.misleading), percent(e.overstated[alpha]))
            for e in result.misleading
        ],
        "Inequality 9: an SLR that overstates and matters is rarer than one that misleads.",
    )
    yield TextTable(
        ["Assumption", "In this sample"],
        [(a.statement, "BROKEN" if a.broken else "not shown broken") for a in result.assumptions],
    )


def _lead(result: Simulation) -> Lead:
    agree, opposite = result.bin_agreement, result.opposite_directions
    return Lead(
        f"The SLR falls in the same verbal band as the ideal LR in {percent(agree.hp)} of "
        f"same-source cases and {percent(agree.hd)} of different-source cases, and points the "
        f"other way in {percent(opposite.hp)} and {percent(opposite.hd)}. This is from "
        f"{result.draws:,} simulated cases of each kind (model: {result.model}; {result.method})."
    )


def _with_error(value: float, error: float | None) -> str:
    return f"{percent(value)} ({figure(100 * (error or 0), 1)})"


def _kept(divergence: Divergence) -> str:
    if divergence.share_kept is None:
        return "not defined"
    return _with_error(divergence.share_kept, divergence.monte_carlo_error["share_kept"])


def _rates(result: Simulation) -> TextTable:
    rows = [
        (
            label,
            *map(_with_error, getattr(result, name), result.monte_carlo_error[name], strict=True),
        )
        for name, label in RATES.items()
    ]
    medians = (each[0.5] for each in result.log10_ratio_quantiles)
    rows.append(("Median of SLR / LR", *(ratio(m) if m == m else "out of range" for m in medians)))
    rows.append(("Information kept by the score", *map(_kept, result.divergence)))
    return TextTable(["SLR and LR (Monte Carlo error)", *HEADER], rows)


def _coverage(result: Simulation) -> TextTable:
    coverage, errors = result.bound_coverage, result.monte_carlo_error["bound_coverage"]
    rows = [
        (
            alpha,
            percent(1 - 1 / float(alpha)),
            *(_with_error(c[alpha], e[alpha]) for c, e in zip(coverage, errors, strict=True)),
        )
        for alpha in coverage.hp
    ]
    return TextTable(
        ["alpha", "Promised", "LR >= SLR/alpha under Hp", "LR <= alpha SLR under Hd"], rows
    )


def _dimensions(result: Simulation) -> TextTable:
    rows = [(str(each.dimension), *map(_kept, each.divergence)) for each in result.by_dimension]
    return TextTable(["Information kept in dimension", *HEADER], rows)


def _verdicts(result: Simulation) -> TextTable:
    rows = [(str(k), INEQUALITIES[k], found) for k, found in result.inequalities.items()]
    return TextTable(["Inequality", "Says", "Verdict"], rows)
