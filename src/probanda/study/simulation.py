"""Simulating a study whose truth is known."""

import numpy as np
import polars as pl

from probanda import capacity
from probanda.arrays import Floats
from probanda.options.base import takes
from probanda.options.study import SimulateOptions


@takes(SimulateOptions)
def simulate(options: SimulateOptions) -> pl.DataFrame:
    """A simulated study in which everyone is assigned the same items: one row per response.

    Unanswered items, and examiners who drop out, have no rows.

    Examples
    --------
    >>> study.simulate(examiners=5).columns
    ['examiner', 'item', 'truth', 'decision']
    """
    examiners = options.examiners
    items = options.items_same + options.items_different
    capacity.check("The simulated study", examiners * items, capacity.ROWS, "rows")
    rng = np.random.default_rng(options.seed)
    same = np.arange(items) < options.items_same

    def by_examiner(mean: float) -> Floats:
        return own_rates(mean, options.correlation, (examiners, 1), rng)

    def happens(chance: Floats) -> np.ndarray:
        return rng.random((examiners, items)) < chance

    unsure = happens(by_examiner(options.inconclusive))
    erring = np.where(
        same, by_examiner(options.false_negative_rate), by_examiner(options.false_positive_rate)
    )
    wrong = happens(erring) & ~unsure
    skipping = by_examiner(options.unanswered)
    if_wrong = skipping * options.skip_odds / (skipping * options.skip_odds + 1 - skipping)
    skipped = happens(np.where(wrong, if_wrong, skipping))
    who, what = np.nonzero(~skipped & (rng.random((examiners, 1)) >= options.dropout))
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


def own_rates(
    mean: float, correlation: float, shape: tuple[int, int], rng: np.random.Generator
) -> Floats:
    """Examiners' own rates, from the Beta with this mean and intra-examiner correlation."""
    if mean == 0 or correlation == 0:
        return np.full(shape, mean)
    tau = 1 / correlation - 1
    return rng.beta(mean * tau, (1 - mean) * tau, shape)
