"""Validating a construction for one specific source: each held-out source in turn is the known.

One of its items is the same-source trace, and the rest are its known samples. One item each of
other held-out sources are the different-source traces.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from probanda import parallel
from probanda.arrays import Ints
from probanda.errors import InputError
from probanda.slr.data.folds import deal
from probanda.slr.data.measurements import Measurements
from probanda.slr.data.pairings import Pairings
from probanda.slr.validation.held_out import HeldOut
from probanda.slr.weighing.fitting import Recipe
from probanda.slr.weighing.specific import SpecificSource

FEWEST_ITEMS, FEWEST_SOURCES = 4, 8
# Each known source needs a calibration of its own, and so does each trace that is an anchor.
MOST_KNOWN, MOST_TRACES, MOST_ANCHORS = 100, 30, 4


def hold_out_sources(
    data: Measurements, recipe: Recipe, construction: str, folds: int, seed: int, jobs: int | None
) -> tuple[HeldOut, int]:
    """The LRs, and the usual number of known samples."""
    rng = np.random.default_rng([seed, 0])
    usable = data.counts >= FEWEST_ITEMS
    if usable.sum() < FEWEST_SOURCES:
        raise InputError(
            f"Validating the {construction} construction needs at least {FEWEST_SOURCES} sources "
            f"with {FEWEST_ITEMS} or more items each; found {usable.sum()}."
        )
    known = rng.permutation(data.sources[usable])[:MOST_KNOWN]
    (dealt,) = deal(data, folds, 0, rng)
    work = partial(
        _fold, data=data, known=known, recipe=recipe, construction=construction, seed=seed
    )
    found = parallel.run(work, dealt, jobs, f"Validating {construction}")
    return HeldOut.joined([part for fold in found for part in fold]), int(
        np.median(data.counts[usable])
    ) - 1


def _fold(
    held_out: Ints, data: Measurements, known: Ints, recipe: Recipe, construction: str, seed: int
) -> list[HeldOut]:
    population = data.only(np.setdiff1d(data.sources, held_out))
    system = SpecificSource.fit(population, recipe, construction, seed, jobs=1)
    unseen, most = (
        data.only(held_out),
        MOST_ANCHORS if construction == "trace-anchored" else MOST_TRACES,
    )
    found = []
    for place in np.flatnonzero(np.isin(unseen.sources, known)):
        rng = np.random.default_rng([seed, 3, unseen.sources[place]])
        others = rng.permutation(np.delete(np.arange(len(unseen.sources)), place))[:most]
        chosen = np.sort(np.append(others, place))
        rows = unseen.starts[chosen] + rng.integers(unseen.counts[chosen])
        samples = np.setdiff1d(np.flatnonzero(unseen.source == unseen.sources[place]), rows)
        traces = replace(unseen.rows(rows), condition=None)
        cases, calibrations = system.weigh(unseen.rows(samples), traces)
        own = np.full(len(rows), unseen.sources[place])
        lowers, uppers = zip(*(each.calibrator.limits for each in calibrations), strict=True)
        found.append(
            HeldOut(
                log10_lr=cases.reading.log10_lr[:, None],
                uncapped=cases.reading.log10_lr,
                score=cases.score,
                pairs=Pairings(chosen == place, own, traces.source),
                free=(max(lowers), min(uppers)),
            )
        )
    return found
