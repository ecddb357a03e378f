"""Planning a study, by simulating many."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from probanda import parallel
from probanda.arrays import Floats, blocks
from probanda.options.base import takes
from probanda.options.study import PlanOptions
from probanda.provenance import Provenance
from probanda.result import Result
from probanda.study.data import headline
from probanda.study.data.headline import Tally
from probanda.study.simulation import own_rates

SIMULATED_STUDIES = 1000
MOST_EXAMINERS = 20_000


@dataclass(frozen=True)
class Design:
    """``examiners`` must enrol, each with ``items`` items of the relevant ground truth.

    Those are drawn evenly from ``distinct_items``. Both are None if no feasible number reaches the
    power.
    """

    items: int
    examiners: int | None
    distinct_items: int | None
    power: float
    monte_carlo_error: float
    median_bound: float


@dataclass(frozen=True)
class Plan(Result):
    bound: float
    level: float
    designs: tuple[Design, ...]
    notes: tuple[str, ...]
    provenance: Provenance


@takes(PlanOptions)
def plan(options: PlanOptions) -> Plan:
    """How many examiners must enrol for a study to bound an error rate.

    The bound is the one-sided one, over examiners and items, on the rate among conclusive
    decisions. The answer is the fewest for which a share ``power`` of simulated studies succeed.

    Examples
    --------
    >>> study.plan(bound=0.05, items=20).designs[0].power >= 0.8
    True
    """
    sizes = sorted(set(options.items))
    designs = parallel.run(partial(_design, options), sizes, options.jobs, "Simulating studies")
    notes: tuple[str, ...] = (
        "Items are those of one ground truth: different-source items for false positives.",
        "The bound is on conclusive answers. Unanswered items are taken to be like answered ones.",
        "With fewer distinct items, each is seen by more examiners, and one unseen hard item could "
        "matter more than the bound allows.",
    )
    if not options.item_correlation:
        notes += ("Items are taken to be alike; see ⟦item_correlation⟧.",)
    return Plan(options.bound, options.level, tuple(designs), notes, Provenance.of(options))


def _design(options: PlanOptions, items: int) -> Design:
    def attempt(examiners: int) -> Design:
        bounds = _bounds(options, examiners, items, np.random.default_rng([options.seed, items]))
        power = float((bounds <= options.bound).mean())
        error = float(np.sqrt(power * (1 - power) / SIMULATED_STUDIES))
        return Design(
            items=items,
            examiners=examiners,
            distinct_items=_distinct(options, examiners, items),
            power=power,
            monte_carlo_error=error,
            median_bound=float(np.median(bounds)),
        )

    low, high = 1, 8
    while (best := attempt(high)).power < options.power:
        if high == MOST_EXAMINERS:
            return replace(best, examiners=None, distinct_items=None)
        low, high = high, min(3 * high, MOST_EXAMINERS)
    while high - low > max(1, high // 100):
        middle = (low + high) // 2
        if (trial := attempt(middle)).power >= options.power:
            best, high = trial, middle
        else:
            low = middle
    return best


def _distinct(options: PlanOptions, examiners: int, items: int) -> int:
    """The fewest items with which none gets more answers than an examiner gives."""
    return max(items, math.ceil(examiners * (1 - options.dropout)))


def _by_item(
    options: PlanOptions, examiners: Tally, distinct: int, rng: np.random.Generator
) -> Tally:
    """The same answers spread evenly over the items, and the errors by how hard each one is."""
    shape = len(examiners.events), distinct
    hardness = own_rates(options.error_rate, options.item_correlation, shape, rng) + 1e-300
    errors = examiners.events.sum(1).astype(np.int64)
    events = rng.multinomial(errors, hardness / hardness.sum(1, keepdims=True))
    return Tally(events * 1.0, np.broadcast_to(examiners.answers.sum(1)[:, None] / distinct, shape))


def _bounds(options: PlanOptions, examiners: int, items: int, rng: np.random.Generator) -> Floats:
    conclusive = (1 - options.unanswered) * (1 - options.inconclusive)
    bounds = np.ones(SIMULATED_STUDIES)
    for block in blocks(SIMULATED_STUDIES, (1 << 19) // max(examiners, items)):
        shape = block.stop - block.start, examiners
        decisions = rng.binomial(items, conclusive, shape) * (rng.random(shape) >= options.dropout)
        errors = rng.binomial(
            decisions, own_rates(options.error_rate, options.correlation, shape, rng)
        )
        held = decisions.any(1)
        by_examiner = Tally(errors[held].astype(float), decisions[held].astype(float))
        by_item = _by_item(options, by_examiner, _distinct(options, examiners, items), rng)
        bounds[block][held] = headline.limits(by_examiner, by_item, 1 - options.level)[1]
    return bounds
