"""The LRs that systems give to sources that they were not built on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from probanda import parallel
from probanda.arrays import Floats, Ints
from probanda.slr.data.folds import without
from probanda.slr.data.loaded import Dataset
from probanda.slr.data.measurements import Sizes
from probanda.slr.data.pairings import Pairings
from probanda.slr.weighing import training
from probanda.slr.weighing.fitting import Recipe, fit_weighers

Limits = tuple[float, float]


@dataclass(frozen=True)
class HeldOut:
    """Log10 LRs with a column for each calibrator.

    Of the first calibrator, ``free`` is the range within which no fold held an LR at its limit,
    and ``uncapped`` the LRs had no fold done so.
    """

    log10_lr: Floats
    uncapped: Floats
    pairs: Pairings
    free: Limits


def hold_out(
    data: Dataset,
    tests: Sequence[Ints | Dataset],
    recipe: Recipe,
    sizes: Sizes,
    seed: int,
    jobs: int | None,
) -> HeldOut:
    """Each test is the sources of a fold, or a separate data set."""
    work = partial(
        _test,
        data=data,
        recipe=recipe,
        sizes=sizes,
        seed=seed,
        most=training.MOST_PAIRS // len(tests),
        jobs=jobs if len(tests) == 1 else 1,
    )
    label = f"Validating {recipe.learner.name}"
    parts = list(parallel.run(work, list(enumerate(tests)), jobs, label))
    lows, highs = zip(*(limits for _, limits in parts), strict=True)
    columns, pairs = training.joined([scored for scored, _ in parts])
    return HeldOut(columns[:, :-1], columns[:, -1], pairs, (max(lows), min(highs)))


def _test(
    task: tuple[int, Ints | Dataset],
    data: Dataset,
    recipe: Recipe,
    sizes: Sizes,
    seed: int,
    most: int,
    jobs: int | None,
) -> tuple[training.Scored, Limits]:
    index, unseen = task
    # Against a separate test set, the system is the very one that would be saved.
    seeds, nested = [seed], isinstance(unseen, np.ndarray)
    if isinstance(unseen, np.ndarray):
        data, unseen, seeds = without(data, unseen), data.only(unseen), [seed, 1, index]
    wanted = [sizes] if nested else data.supported_sizes()
    weighers = fit_weighers(data, recipe, wanted, seeds, jobs, nested)
    calibrator = weighers[0].calibrations[weighers[0].index_of(sizes)].calibrator
    inputs, pairs = unseen.pairs(sizes, most, np.random.default_rng([seed, 2, index]))
    if not len(pairs):
        return (np.empty((0, len(weighers) + 1)), pairs), calibrator.limits
    weighed = [weigher.weigh(inputs) for weigher in weighers]
    scores, first = weighed[0]
    capped = first.reading.limited & ~first.lowered & (first.reading.log10_lr != 0)
    uncapped = np.where(capped, calibrator.unlimited(scores), first.reading.log10_lr)
    columns = [guarded.reading.log10_lr for _, guarded in weighed]
    return (np.column_stack([*columns, uncapped]), pairs), calibrator.limits
