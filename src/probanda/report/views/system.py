"""A fitted system, and the description of one that other views share."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from probanda import plot
from probanda.constructions import CONSTRUCTIONS
from probanda.errors import listing
from probanda.report.blocks import NOT_ASSESSED, Block, Figure, Lead, Page, TextTable
from probanda.sentences import Sentences
from probanda.slr.calibration.calibration import Calibration
from probanda.slr.data.measurements import Sizes
from probanda.slr.jobs.system import System
from probanda.slr.validation.criteria import Record
from probanda.wording import number, ratio

COMPARISONS = "{:,} same-source and {:,} different-source pairings"
SAMPLES = "{:,} known samples and {:,} other sources or comparisons"


def summary(system: System) -> Iterator[Block]:
    yield _lead(system)
    yield description(system)


def page(system: System) -> Page:
    scores, curve = figures(system, (1, 1))
    limits = ["These figures show the data that the system was fitted to. They do not validate it."]
    return Page("Fitted system", [_lead(system), curve], [description(system), scores], limits)


def tables(system: System) -> dict[str, Any]:
    def curve(sizes: Sizes, each: Calibration) -> Iterator[dict[str, Any]]:
        scores = each.calibrator.direction * each.scores
        found = each.read(scores)._asdict()
        for row, score in enumerate(scores):
            named = {name: found[name][row] for name in ("log10_lr", "low", "high", "limited")}
            yield {"replicates": "{} v {}".format(*sizes), "score": score} | named

    pairs = zip(system.sizes, system.calibrations, strict=True)
    return {"curve": [row for pair in pairs for row in curve(*pair)]}


def description(system: System) -> TextTable:
    rows = [("Takes", f"{system.takes}: {listing(system.features.names, 6)}")]
    if system.takes != "scores":
        rows.append(("Scorer", system.scorer_name))
    if system.takes == "measurements":
        rows.append(("Replicate counts", listing(f"{k} v {q}" for k, q in system.sizes)))
    rows += basis(system.calibrations[0], system.construction, system.validation, Sentences())
    return TextTable([], rows)


def basis(
    calibration: Calibration, construction: str, record: Record | None, words: Sentences
) -> list[tuple[str, str]]:
    calibrator, made = calibration.calibrator, CONSTRUCTIONS[construction]
    direction = "higher" if calibrator.direction > 0 else "lower"
    support = (SAMPLES if made.for_one_source else COMPARISONS).format(*calibration.support)
    validation = NOT_ASSESSED
    if record:
        verdict = "passed" if record.passed else "FAILED"
        validation = f"{verdict}, by {record.method}; Cllr {words.number(number(record.cllr))}"
    return [
        ("Construction", f"{construction}. {made.description}"),
        ("Calibrator", f"{calibrator.method}; {direction} scores favour the same source"),
        ("Calibrated on", words.number(support)),
        ("Limits on the LR", words.number("{} to {}".format(*map(ratio, calibrator.limits)))),
        ("Validation", validation),
    ]


def figures(system: System, replicates: Sizes) -> tuple[Figure, Figure]:
    return (
        Figure(
            [partial(plot.scores, system, replicates=replicates)],
            "Histograms of the same-source and different-source scores.",
            "Score distributions. The less the two overlap, the better the score tells sources "
            "apart.",
            height=2.6,
        ),
        Figure(
            [partial(plot.curve, system, replicates=replicates)],
            "The likelihood ratio against the score, with its 95% band and its two limits.",
            "From score to LR. Find a score below and read its LR on the line. The band is the 95% "
            "interval, and no LR beyond the dotted limits is reported.",
        ),
    )


def _lead(system: System) -> Lead:
    low, high = map(ratio, system.calibrations[0].calibrator.limits)
    sources = f" on {system.sources:,} sources" if system.sources else ""
    return Lead(f"Fitted a system{sources}. It can report LRs from {low} to {high}.")
