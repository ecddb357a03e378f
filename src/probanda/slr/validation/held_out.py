"""The LRs that systems give to sources that they were not built on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from probanda import parallel
from probanda.arrays import Bools, Floats, Ints
from probanda.slr.data.folds import without
from probanda.slr.data.loaded import Dataset
from probanda.slr.data.measurements import Measurements, Sizes
from probanda.slr.data.pairings import Pairings
from probanda.slr.weighing import training
from probanda.slr.weighing.fitting import Recipe, fit_weighers
from probanda.slr.weighing.weigher import Weigher


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """Log10 LRs with a column for each calibrator.

    Of the first calibrator, ``free`` is the range within which no fold held an LR at its limit,
    and ``uncapped`` the LRs had no fold done so.
    """

    log10_lr: Floats
    uncapped: Floats
    score: Floats
    pairs: Pairings
    free: tuple[float, float]

    @classmethod
    def joined(cls, parts: Sequence[HeldOut]) -> Self:
        return cls(
            log10_lr=np.concatenate([part.log10_lr for part in parts]),
            uncapped=np.concatenate([part.uncapped for part in parts]),
            score=np.concatenate([part.score for part in parts]),
            pairs=Pairings.joined([part.pairs for part in parts]),
            free=(max(part.free[0] for part in parts), min(part.free[1] for part in parts)),
        )

    def select(self, rows: Bools) -> HeldOut:
        return HeldOut(
            log10_lr=self.log10_lr[rows],
            uncapped=self.uncapped[rows],
            score=self.score[rows],
            pairs=self.pairs.select(rows),
            free=self.free,
        )


# The results for each pair of replicate counts that could be tested.
BySizes = dict[Sizes, HeldOut]


def hold_out(
    data: Dataset,
    tests: Sequence[Ints | Dataset],
    recipe: Recipe,
    sizes: list[Sizes],
    seed: int,
    jobs: int | None,
) -> BySizes:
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
    cores = recipe.learner.cores(data, jobs)
    folds = list(parallel.run(work, list(enumerate(tests)), cores, label))
    parts = {each: [fold[each] for fold in folds if each in fold] for each in sizes}
    return {each: HeldOut.joined(found) for each, found in parts.items() if found}


def tried(
    weighers: list[Weigher], unseen: Dataset, sizes: list[Sizes], most: int, seed: list[int]
) -> BySizes:
    """The LRs that fitted weighers give to pairs from other data."""
    found = {}
    if isinstance(unseen, Measurements):
        unseen = weighers[0].reduced(unseen)
    for each in (each for each in sizes if each in weighers[0].sizes):
        inputs, pairs = unseen.pairs(each, most, np.random.default_rng(seed))
        if not len(pairs):
            continue
        calibrator = weighers[0].calibrations[weighers[0].index_of(each)].calibrator
        weighed = [weigher.weigh(inputs) for weigher in weighers]
        scores, first = weighed[0]
        capped = first.reading.limited & ~first.lowered & (first.reading.log10_lr != 0)
        found[each] = HeldOut(
            log10_lr=np.column_stack([guarded.reading.log10_lr for _, guarded in weighed]),
            uncapped=np.where(capped, calibrator.unlimited(scores), first.reading.log10_lr),
            score=scores,
            pairs=pairs,
            free=calibrator.limits,
        )
    return found


def _test(
    task: tuple[int, Ints | Dataset],
    data: Dataset,
    recipe: Recipe,
    sizes: list[Sizes],
    seed: int,
    most: int,
    jobs: int | None,
) -> BySizes:
    index, unseen = task
    # Against a separate test set, the system is the very one that would be saved.
    seeds, nested = [seed], isinstance(unseen, np.ndarray)
    if isinstance(unseen, np.ndarray):
        data, unseen, seeds = without(data, unseen), data.only(unseen), [seed, 1, index]
    wanted = sizes if nested else data.supported_sizes()
    weighers = fit_weighers(data, recipe, wanted, seeds, jobs, nested)
    return tried(weighers, unseen, sizes, most, [seed, 2, index])
