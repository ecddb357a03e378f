"""A plan for a black-box study."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from probanda import plot
from probanda.report.blocks import Block, Figure, Lead, Page, TextTable
from probanda.study.planning import MOST_EXAMINERS, Plan
from probanda.wording import percent


def summary(plan: Plan) -> Iterator[Block]:
    yield Lead(
        f"To bound the error rate at {percent(plan.bound)} with {100 * plan.level:g}% confidence, "
        "enrol this many examiners, and draw their items from this many distinct ones. "
        "Power is the share of simulated studies that succeeded."
    )
    rows = [
        (
            f"{each.items:,}",
            f"{each.examiners:,}" if each.examiners else f"over {MOST_EXAMINERS:,}",
            f"{each.distinct_items:,}" if each.distinct_items else "",
            f"{each.power:.0%}",
            percent(each.median_bound),
        )
        for each in plan.designs
    ]
    yield TextTable(["Items each", "Examiners", "Distinct items", "Power", "Median bound"], rows)


def page(plan: Plan) -> Page:
    lead, table = summary(plan)
    figure = Figure(
        [partial(plot.designs, plan)],
        "Examiners needed against the items given to each.",
        "More items for each examiner help less and less, because examiners differ.",
    )
    limits = ["The plan is only as good as the rates assumed, which are listed below."]
    return Page("Study plan", [lead, figure], [table], limits)


def tables(plan: Plan) -> dict[str, Any]:
    return {"designs": plan.designs}
