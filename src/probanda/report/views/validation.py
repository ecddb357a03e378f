"""The validation report."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from probanda import plot
from probanda.errors import listing
from probanda.report.blocks import (
    NOT_ASSESSED,
    NOT_STATED,
    Block,
    Figure,
    Heading,
    Lead,
    Page,
    TextTable,
)
from probanda.report.views import system
from probanda.slr.jobs.judging import Summary, Validation
from probanda.slr.validation.assessment import Limits
from probanda.slr.validation.operating import Point
from probanda.wording import figure, number, percent, rate, ratio

_MEASURES = "cllr", "cllr_min", "cllr_cal", "eer", "auc", "accuracy"


def summary(result: Validation) -> Iterator[Block]:
    yield _lead(result)
    yield from _drift(result, only_changed=True)
    yield _criteria(result)
    yield _measures(result)
    yield _misleading(result)
    yield _operating_points(result)
    yield _most_misleading(result)
    yield _summaries("Replicates", result.by_replicates)
    yield _summaries("System", result.systems)
    yield _summaries("Condition", result.breakdown)


def page(result: Validation) -> Page:
    tippett = Figure(
        [partial(plot.tippett, result)],
        "Tippett plot: the share of each kind of comparison whose LR reaches each value.",
        "Tippett plot. Each curve gives the share of held-out comparisons with an LR of at "
        "least the value below. The further apart the curves are at LR 1, the more rarely the "
        "system misleads.",
    )
    limits = [
        "The figures hold for material and conditions like those in the data, and for no others.",
        "Intervals take sources as the independent units, where the data name them, and allow for "
        "one more source that goes wrong.",
        f"Stability over time, and between instruments or operators: {NOT_ASSESSED}, unless the "
        "breakdown by condition covers it.",
        "The report is structured after the guideline for validating LR methods by Meuwly, Ramos "
        "and Haraksim (2017).",
    ]
    named = [("Method", result.method_name), ("Scope", result.scope)]
    stated = TextTable([], [(label, text or NOT_STATED) for label, text in named])
    finding: list[Block] = [_lead(result), stated, _criteria(result), *_drift(result), tippett]
    title = "Check of a method" if _is_check(result) else "Validation report"
    return Page(title, finding, _detail(result), limits)


def tables(result: Validation) -> dict[str, Any]:
    measures = [{"measure": name} | vars(getattr(result, name)) for name in _MEASURES]
    rest = "criteria", "misleading", "ece", "by_replicates", "systems", "breakdown", "drift"
    points = [{"point": name} | vars(point) for name, point in _points(result) if point]
    made = {"measures": measures, "operating_points": points, "held_out": result.tested.table()}
    return made | {name: getattr(result, name) for name in rest}


def _detail(result: Validation) -> Iterator[Block]:
    yield Heading("Measures")
    yield (
        "Cllr is the cost of the reported LRs: 0 is perfect, and a system that always says LR 1 "
        "costs 1. Cllr_min is the part due to overlapping scores, and Cllr_cal the part due to "
        "miscalibration. devPAV is the mean distance, in log10, from perfectly calibrated LRs."
    )
    yield _measures(result)
    yield _misleading(result)
    yield _most_misleading(result)
    yield _operating_points(result)
    yield _summaries("Replicates", result.by_replicates)
    yield Heading("Other systems and conditions")
    yield _summaries("System", result.systems)
    yield _summaries("Condition", result.breakdown)
    for name, found in ("Other systems", result.systems), ("Conditions", result.breakdown):
        if not found:
            yield f"{name}: {NOT_ASSESSED}."
    if result.scorer is None:
        yield f"Scores and their calibration: {NOT_ASSESSED}, as the LRs come from another tool."
    if result.system:
        yield Heading("The system, fitted to all the data")
        yield system.description(result.system)
        yield from system.figures(result.system, result.replicates)
    yield from _performance(result)


def _performance(result: Validation) -> Iterator[Block]:
    yield Heading("Performance on held-out comparisons")
    for draw, alt, caption in (
        (
            plot.det,
            "DET curve: missed same-source comparisons against false matches.",
            "DET curve. Each point is a threshold on the LR, with the two error rates that it "
            "would give. Nearer the lower left corner is better.",
        ),
        (
            plot.pav,
            "PAV plot: the best recalibration of the LRs against the LRs reported.",
            "PAV plot. Steps near the diagonal mean that the LRs say what the data bear out. Steps "
            "nearer to LR 1 than the diagonal mean overstatement. Triangles mark stretches in "
            "which only one kind of comparison fell.",
        ),
        (
            plot.ece,
            "Empirical cross-entropy against the prior odds.",
            "Empirical cross-entropy: the uncertainty that is left after hearing the LR. The "
            "system helps wherever its curve lies under the dotted one.",
        ),
        (
            plot.bayes_error,
            "Normalised Bayes error against the prior odds.",
            "Normalised Bayes error: mistakes made when deciding with the LR, relative to deciding "
            "without it. The system helps wherever the curve is below 1.",
        ),
    ):
        yield Figure([partial(draw, result)], alt, caption)


def _lead(result: Validation) -> Lead:
    name = "The LRs" if result.scorer is None else "The system"
    if result.scorer not in (None, "given"):
        name = f"The system ({result.scorer} score, {result.calibrator} calibration)"
    tested = system.COMPARISONS.format(result.same_source_units, result.different_source_units)
    test = "its check" if _is_check(result) else "validation"
    sentences = [
        f"{name} {'PASSED' if result.passed else 'FAILED'} {test} ({result.method}).",
        f"Cllr is {number(result.cllr)}, where 0 is perfect and 1 is useless.",
        f"It was tested on {tested}.",
    ]
    if result.lack_of_fit.calibrated is False:
        sentences.append("Its LRs show some lack of fit.")
    if failed := [*dict.fromkeys(e.group for e in result.criteria if e.group and not e.passed)]:
        sentences.append(f"These conditions fail the criteria: {listing(failed)}.")
    return Lead(" ".join(sentences))


def _criteria(result: Validation) -> TextTable:
    rows = [
        (
            each.criterion + (f" for {each.group}" if each.group else ""),
            NOT_ASSESSED if each.value is None else figure(each.value, 4),
            "pass" if each.passed else "FAIL",
        )
        for each in result.criteria
    ]
    caption = (
        "The first two criteria always apply: to beat a system that always says LR 1, and not to "
        "be found to overstate LRs more than twofold."
    )
    if result.breakdown:
        caption += " Each condition must beat LR 1 too, not overstate, and meet your own criteria."
    return TextTable(["Criterion", "Value", "Verdict"], rows, caption)


def _measures(result: Validation) -> TextTable:
    def between(limits: Limits) -> str:
        return f"{ratio(limits.low)} to {ratio(limits.high)}"

    fit, check = result.lack_of_fit, NOT_ASSESSED
    if fit.p_value is not None:
        p_value = "p < 0.001" if fit.p_value < 0.001 else f"p = {fit.p_value:.3f}"
        check = (
            f"{'none found' if fit.calibrated else 'FOUND: the LRs are miscalibrated'} ({p_value})"
        )
    rows = [
        ("Cllr", number(result.cllr)),
        ("Cllr_min", number(result.cllr_min)),
        ("Cllr_cal", number(result.cllr_cal)),
        ("Equal error rate", rate(result.eer)),
        ("Area under the ROC curve", rate(result.auc)),
        ("Balanced accuracy at LR 1", rate(result.accuracy)),
        ("devPAV", NOT_ASSESSED if result.dev_pav is None else figure(result.dev_pav)),
        ("ELUB limits of these LRs", between(result.elub)),
        ("IV limits of these LRs", between(result.iv)),
        ("Lack of fit", check),
    ]
    return TextTable(["Measure", "Value (95% interval)"], rows)


def _misleading(result: Validation) -> TextTable:
    half = len(result.misleading) // 2
    rows = [
        (
            f"{pair[0].band}, {pair[0].beyond_lr:,.10g}",
            *(
                f"{percent(e.rate, math.ceil)} (at most {percent(e.upper, math.ceil)})"
                for e in pair
            ),
        )
        for pair in zip(result.misleading[:half], result.misleading[half:], strict=True)
    ]
    return TextTable(
        ["Support beyond", "Different sources", "Same source"],
        rows,
        "Misleading evidence: how often each kind of comparison supported the wrong proposition "
        "this strongly or more, with a 95% upper bound.",
    )


def _summaries(kind: str, found: Sequence[Summary]) -> TextTable:
    rows = [
        (each.name, number(each.cllr), number(each.cllr_min), rate(each.eer))
        if each.cllr and each.cllr_min and each.eer
        else (each.name, *[NOT_ASSESSED] * 3)
        for each in found
    ]
    return TextTable([kind, "Cllr", "Cllr_min", "Equal error rate"], rows)


def _is_check(result: Validation) -> bool:
    return result.provenance.job == "slr check"


def _drift(result: Validation, only_changed: bool = False) -> Iterator[Block]:
    if not result.drift:
        return
    changed = [each for each in result.drift if each.scatter_changed or each.level_changed]
    names = listing((each.feature for each in changed), 20)
    yield Lead(f"These features have drifted: {names}." if changed else "No feature has drifted.")
    rows = [
        (
            each.feature,
            f"{figure(each.scatter, 2)} times",
            "CHANGED" if each.scatter_changed else "steady",
            f"{each.shift:+.2f}",
            "CHANGED" if each.level_changed else "steady",
        )
        for each in (changed if only_changed or len(result.drift) > 40 else result.drift)
    ]
    yield TextTable(
        ["Feature", "Scatter", "Verdict", "Level", "Verdict"],
        rows,
        "Against the model's own data: the scatter within a source, and the move of the median in "
        "standard deviations of the population. Sources of another kind move the level too.",
    )


def _points(result: Validation) -> Iterator[tuple[str, Point | None]]:
    points = result.operating_points
    yield "Nearest to equal errors", points.equal_errors
    for each in points.at_false_match_rates:
        yield f"At most {100 * each.at_most:g}% false matches", each.point
    yield f"Least cost, at a prior of {points.target_prior:g}", points.min_dcf_point


def _operating_points(result: Validation) -> TextTable:
    def cells(point: Point | None) -> list[str]:
        if point is None:
            return [NOT_ASSESSED] * 3
        threshold = "none" if point.threshold == math.inf else ratio(max(point.threshold, -1e9))
        return [threshold, percent(point.false_match_rate), percent(point.miss_rate)]

    return TextTable(
        ["Operating point", "From LR", "False matches", "Misses"],
        [(name, *cells(point)) for name, point in _points(result)],
        "The errors seen if a match were called from some LR upwards. The least cost (minDCF) is "
        f"{figure(result.operating_points.min_dcf)}, where 1 is that of deciding without the LR.",
    )


def _most_misleading(result: Validation) -> TextTable:
    truths = {"different": "different sources", "same": "same source"}
    return TextTable(
        ["Most misleading comparisons", "Truth", "LR"],
        [(each.name, truths[each.truth], ratio(each.log10_lr)) for each in result.most_misleading],
    )
