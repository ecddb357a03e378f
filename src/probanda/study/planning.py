"""Planning a study, and simulating studies whose truth is known."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from probanda import capacity, parallel
from probanda.arrays import Floats, blocks
from probanda.errors import InputError, check_count, check_range, check_seed
from probanda.result import Provenance, Result, given
from probanda.study.data import headline
from probanda.study.data.headline import Tally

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


@dataclass(frozen=True)
class _Outlook:
    bound: float
    error_rate: float
    correlation: float
    item_correlation: float
    dropout: float
    unanswered: float
    inconclusive: float
    level: float
    power: float


def plan(
    *,
    bound: float,
    error_rate: float = 0.0,
    items: int | Iterable[int] = (10, 20, 50, 100),
    correlation: float = 0.05,
    item_correlation: float = 0.0,
    dropout: float = 0.0,
    unanswered: float = 0.0,
    inconclusive: float = 0.0,
    level: float = 0.95,
    power: float = 0.8,
    seed: int = 0,
    jobs: int | None = None,
) -> Plan:
    """How many examiners must enrol for a study to bound an error rate at ``bound``.

    The bound is the one-sided one, over examiners and items, on the rate among conclusive
    decisions, whose expected value is ``error_rate``. ``correlation`` is 1 / (1 + τ): 0 if all
    examiners are alike; ``item_correlation`` is the same for items. The answer is the fewest for
    which a share ``power`` of simulated studies succeed.
    """
    check_seed(seed)
    check_range("--bound", bound, 1e-6, 0.5)
    check_range("--error-rate", error_rate, 0, 0.5)
    if error_rate >= bound:
        raise InputError("--error-rate must be below --bound: no study shows less than the truth.")
    _check_shares(
        correlation=correlation,
        item_correlation=item_correlation,
        dropout=dropout,
        unanswered=unanswered,
        inconclusive=inconclusive,
    )
    check_range("--level", level, 0.6, 0.9999)
    check_range("--power", power, 0.5, 0.99)
    sizes = sorted({items} if isinstance(items, int) else set(items))
    for size in sizes:
        check_count("--items", size, 1, capacity.ITEMS_PER_EXAMINER)
    outlook = _Outlook(
        bound,
        error_rate,
        correlation,
        item_correlation,
        dropout,
        unanswered,
        inconclusive,
        level,
        power,
    )
    designs = parallel.run(partial(_design, outlook, seed), sizes, jobs, "Simulating studies")
    notes = (
        "Items are those of one ground truth: different-source items for false positives.",
        "The bound is on conclusive answers. Unanswered items are taken to be like answered ones.",
        "With fewer distinct items, each is seen by more examiners, and one unseen hard item could "
        "matter more than the bound allows.",
        *(["Items are taken to be alike; see --item-correlation."] * (not item_correlation)),
    )
    options = given(**vars(outlook), items=sizes)
    return Plan(bound, level, tuple(designs), notes, Provenance((), options, seed))


def _design(outlook: _Outlook, seed: int, items: int) -> Design:
    def attempt(examiners: int) -> Design:
        bounds = _bounds(outlook, examiners, items, np.random.default_rng([seed, items]))
        power = float((bounds <= outlook.bound).mean())
        error = float(np.sqrt(power * (1 - power) / SIMULATED_STUDIES))
        return Design(
            items,
            examiners,
            _distinct(outlook, examiners, items),
            power,
            error,
            float(np.median(bounds)),
        )

    low, high = 1, 8
    while (best := attempt(high)).power < outlook.power:
        if high == MOST_EXAMINERS:
            return Design(items, None, None, best.power, best.monte_carlo_error, best.median_bound)
        low, high = high, min(3 * high, MOST_EXAMINERS)
    while high - low > max(1, high // 100):
        middle = (low + high) // 2
        if (trial := attempt(middle)).power >= outlook.power:
            best, high = trial, middle
        else:
            low = middle
    return best


def _distinct(outlook: _Outlook, examiners: int, items: int) -> int:
    """The fewest items with which none gets more answers than an examiner gives."""
    return max(items, math.ceil(examiners * (1 - outlook.dropout)))


def _by_item(outlook: _Outlook, examiners: Tally, distinct: int, rng: np.random.Generator) -> Tally:
    """The same answers spread evenly over the items, and the errors by how hard each one is."""
    shape = len(examiners.events), distinct
    hardness = _rates(outlook.error_rate, outlook.item_correlation, shape, rng) + 1e-300
    errors = examiners.events.sum(1).astype(np.int64)
    events = rng.multinomial(errors, hardness / hardness.sum(1, keepdims=True))
    return Tally(events * 1.0, np.broadcast_to(examiners.answers.sum(1)[:, None] / distinct, shape))


def _bounds(outlook: _Outlook, examiners: int, items: int, rng: np.random.Generator) -> Floats:
    conclusive = (1 - outlook.unanswered) * (1 - outlook.inconclusive)
    bounds = np.ones(SIMULATED_STUDIES)
    for block in blocks(SIMULATED_STUDIES, (1 << 19) // max(examiners, items)):
        shape = block.stop - block.start, examiners
        decisions = rng.binomial(items, conclusive, shape) * (rng.random(shape) >= outlook.dropout)
        errors = rng.binomial(
            decisions, _rates(outlook.error_rate, outlook.correlation, shape, rng)
        )
        held = decisions.any(1)
        by_examiner = Tally(errors[held].astype(float), decisions[held].astype(float))
        by_item = _by_item(outlook, by_examiner, _distinct(outlook, examiners, items), rng)
        bounds[block][held] = headline.limits(by_examiner, by_item, 1 - outlook.level)[1]
    return bounds


def simulate(
    *,
    examiners: int = 100,
    items_same: int = 20,
    items_different: int = 40,
    false_positive_rate: float = 0.01,
    false_negative_rate: float = 0.05,
    correlation: float = 0.05,
    dropout: float = 0.0,
    unanswered: float = 0.1,
    skip_odds: float = 1.0,
    inconclusive: float = 0.15,
    seed: int = 0,
) -> pl.DataFrame:
    """A simulated study in which everyone is assigned the same items: one row per response.

    The error rates are the examiners' mean rates among conclusive decisions, had they answered
    everything. An item that would have been an error has ``skip_odds`` times the odds of going
    unanswered. Unanswered items, and examiners who drop out, have no rows.
    """
    check_seed(seed)
    check_count("--examiners", examiners, 1, capacity.EXAMINERS)
    check_count("--items-same", items_same, 0, capacity.ITEMS_PER_EXAMINER)
    check_count("--items-different", items_different, 0, capacity.ITEMS_PER_EXAMINER)
    check_range("--skip-odds", skip_odds, 1e-6, 1e6)
    _check_shares(
        false_positive_rate=false_positive_rate,
        false_negative_rate=false_negative_rate,
        correlation=correlation,
        dropout=dropout,
        unanswered=unanswered,
        inconclusive=inconclusive,
    )
    items = items_same + items_different
    capacity.check("The simulated study", examiners * items, capacity.ROWS, "rows")
    rng = np.random.default_rng(seed)
    same = np.arange(items) < items_same

    def by_examiner(mean: float) -> Floats:
        return _rates(mean, correlation, (examiners, 1), rng)

    def happens(chance: Floats) -> np.ndarray:
        return rng.random((examiners, items)) < chance

    unsure = happens(by_examiner(inconclusive))
    erring = np.where(same, by_examiner(false_negative_rate), by_examiner(false_positive_rate))
    wrong = happens(erring) & ~unsure
    skipping = by_examiner(unanswered)
    if_wrong = skipping * skip_odds / (skipping * skip_odds + 1 - skipping)
    skipped = happens(np.where(wrong, if_wrong, skipping))
    who, what = np.nonzero(~skipped & (rng.random((examiners, 1)) >= dropout))
    decision = np.where(unsure, 2, same != wrong)[who, what]

    def named(prefix: str, count: int) -> pl.Series:
        return pl.Series(
            [f"{prefix}{n + 1:0{len(str(count))}}" for n in range(count)], dtype=pl.String
        )

    return pl.DataFrame({
        "examiner": named("E", examiners).gather(who),
        "item": named("I", items).gather(what),
        "truth": pl.Series(["different", "same"]).gather(same[what].astype(int)),
        "decision": pl.Series(["exclusion", "identification", "inconclusive"]).gather(decision),
    })  # fmt: skip


def _rates(
    mean: float, correlation: float, shape: tuple[int, int], rng: np.random.Generator
) -> Floats:
    """Examiners' own rates, from the Beta with this mean and intra-examiner correlation."""
    if mean == 0 or correlation == 0:
        return np.full(shape, mean)
    tau = 1 / correlation - 1
    return rng.beta(mean * tau, (1 - mean) * tau, shape)


def _check_shares(**shares: float) -> None:
    for name, share in shares.items():
        check_range(f"--{name.replace('_', '-')}", share, 0, 0.99)
