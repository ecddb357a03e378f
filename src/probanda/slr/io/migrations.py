"""From each older format of the model file to the next, on plain data."""

from collections.abc import Callable
from typing import Any

import numpy as np

from probanda.arrays import Floats
from probanda.slr.calibration.bins import lower_ends
from probanda.slr.io import schema
from probanda.slr.safeguards.gaps import ALWAYS_GROSS, Gaps
from probanda.slr.safeguards.population import Population
from probanda.slr.safeguards.ranges import FlooredRanges, Ranges
from probanda.slr.scorers.logs import Logs
from probanda.slr.scorers.stabiliser import Stabiliser

Data = dict[str, Any]

# Format 1 kept neither its items nor their differences, so these generous figures stand in.
# A gross difference, in within-source deviations, and in those of the population:
GROSS_WITHIN, GROSS_OVERALL = 15, 5
# The margin beyond the source means in deviations, and beyond a forest's splits in their range:
MEANS_MARGIN, SPLITS_MARGIN = 4, 1
# A positive value is far out if this many times smaller than the least that the model holds:
FAR_TOO_SMALL = 10


def from_format_1(old: Data) -> Data:
    """Everything is kept. The safeguards are derived from what the model holds."""
    new = {name: value for name, value in old.items() if name != "population"}
    new["first_format"] = 1
    new["features"] = old["features"] | {"sort_by": old["features"]["names"][:3][::-1]}
    new["calibrations"] = [_calibration(each) for each in old["calibrations"]]
    views = old["scorer"].get("views", {})
    if views:
        if views["kind"] == "item-views":
            none = {"logs": {"units": [0.0] * len(views["white"])}}
            views = views | {"kind": "forest-views", "stabiliser": views["stabiliser"] | none}
        new["scorer"] = old["scorer"] | {"views": views, "intercept": 0.0}
    if record := old["validation"]:
        verdicts = [each | {"group": None} for each in record["criteria"]]
        new["validation"] = record | {"criteria": verdicts, "scale": None}
    if old["takes"] == "measurements":
        new["safeguards"] = _item_safeguards(old["population"], new["scorer"])
    else:
        if old["takes"] == "scores":
            ranges = Ranges.of_scores(schema.Calibration(**new["calibrations"][0]).built())
        else:
            ranges = _split_ranges(views or old["scorer"])
        new["safeguards"] = {"kind": "rows", "ranges": schema.described(ranges), "both_ways": False}
    return new


def _calibration(old: Data) -> Data:
    calibrator = schema.Calibrator(**old["calibrator"]).built()
    edges = np.array(old["edges"], float)
    highest, lowest = (calibrator(calibrator.direction * x) for x in (edges, lower_ends(edges)))
    rates = {"highest": highest.tolist(), "lowest": lowest.tolist(), "tails": old["tails"]}
    kept = {name: value for name, value in old.items() if name != "tails"}
    return kept | {"overlap": None, "rates": [rates | {"basis": "calibration data"}]}


def _item_safeguards(saved: Data, scorer: Data) -> Data:
    population: Population = schema.Population(**saved, edge=None).built()
    means = population.origin + population.landmarks @ population.inverse
    overall = population.deviations
    lowest = means.min(0)
    width = len(overall)
    logs = Logs(np.zeros(width))
    unchanged = np.tile([0.0, 1.0], (width, 1))
    stabiliser = Stabiliser(logs, unchanged, unchanged, np.ones((width, 2)))
    raw = stable = GROSS_OVERALL * overall
    if scorer["kind"] == "blend":
        stabiliser = schema.Stabiliser(**scorer["views"]["stabiliser"]).built()
        lowest = stabiliser.knots[:, 0]
        stable = GROSS_WITHIN * _within_deviations(scorer["views"]["white"])
        slopes = np.diff(stabiliser.values) / np.maximum(np.diff(stabiliser.knots), 1e-300)
        flattest = slopes.min(1, where=slopes > 0, initial=np.inf)
        raw = np.where(flattest < np.inf, stable * ALWAYS_GROSS / GROSS_WITHIN / flattest, raw)
    elif (axes := _whitening(scorer, width)) is not None:
        raw = stable = np.minimum(ALWAYS_GROSS * _within_deviations(axes), raw)
    ranges = FlooredRanges(
        low=means.min(0) - MEANS_MARGIN * overall,
        high=means.max(0) + MEANS_MARGIN * overall,
        floor=np.maximum(lowest, 0) / FAR_TOO_SMALL,
    )
    parts = {
        "gaps": Gaps(stabiliser, stable, raw, 0.0),
        "logs": logs,
        "ranges": ranges,
        "population": population,
    }
    return {"kind": "items"} | {name: schema.described(part) for name, part in parts.items()}


def _whitening(scorer: Data, width: int) -> Floats | None:
    """The axes of a scorer that measures every feature in units of within-source scatter."""
    axes = np.array(scorer.get("axes", []), float)
    if axes.shape != (width, width):
        return None
    scaled = scorer["kind"] == "distance" and np.count_nonzero(axes) == width
    return None if scaled else axes


def _within_deviations(axes: Any) -> Floats:
    """A direction that ``axes`` leaves out has no scatter, so nothing is added for it."""
    rows = np.linalg.norm(axes, axis=1)
    inverse = np.linalg.pinv(np.array(axes) / rows[:, None])
    return np.linalg.norm(inverse, axis=0) / rows


def _split_ranges(scorer: Data) -> Ranges:
    """A forest splits each feature only within the range that it saw."""
    trees, scale = schema.Trees(**scorer["trees"]).built(), np.array(scorer["scale"], float)
    splits = trees.right >= 0
    feature, value = trees.feature[splits], trees.value[splits]
    if "centre" in scorer:
        value = np.sinh(value) + (scorer["centre"] / scale)[feature]
    low, high = np.full(len(scale), 1e100), np.full(len(scale), -1e100)
    np.minimum.at(low, feature, value)
    np.maximum.at(high, feature, value)
    # A feature that was never split on gets no bound.
    margin = np.where(high < low, 2e100, np.maximum(SPLITS_MARGIN * (high - low), MEANS_MARGIN * 2))
    return Ranges((low - margin) * scale, (high + margin) * scale)


# Each takes a model of that version to the next.
MIGRATIONS: dict[int, Callable[[Data], Data]] = {1: from_format_1}
