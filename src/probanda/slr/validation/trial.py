"""Putting systems to the test: by folds, on a separate file, or as another tool's LRs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from probanda.arrays import LN10, Ints
from probanda.errors import InputError
from probanda.slr.data.folds import deal
from probanda.slr.data.loaded import Dataset, Loaded
from probanda.slr.data.measurements import Measurements, Sizes
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.validation.assessment import UNLIMITED
from probanda.slr.validation.held_out import BySizes, HeldOut, hold_out, tried
from probanda.slr.validation.specific import hold_out_sources
from probanda.slr.weighing import training
from probanda.slr.weighing.fitting import Recipe
from probanda.slr.weighing.weigher import Weigher

MANY_FEATURES = 50


@dataclass(frozen=True)
class Trial:
    """``found`` has the held-out LRs of each recipe; another tool's LRs have no recipe.

    The replicate counts ``sizes`` are the ones to be judged.
    """

    method: str
    recipes: list[Recipe]
    found: list[BySizes]
    sizes: Sizes
    tested: Loaded
    notes: list[str]

    @property
    def judged(self) -> HeldOut:
        if self.sizes not in self.found[0]:
            raise InputError("No comparison could be tested. Add sources, or items of each source.")
        return self.found[0][self.sizes]


def of_another_tool(loaded: Loaded, natural_logs: bool) -> Trial:
    assert isinstance(loaded.data, ScoreTable)
    given = loaded.data.values[:, 0]
    lrs = given / (LN10 if natural_logs else 1)
    found = HeldOut(
        log10_lr=lrs[:, None], uncapped=lrs, score=given, pairs=loaded.data.rows, free=UNLIMITED
    )
    method = "LRs from another tool, judged as they are"
    return Trial(method, [], [{(1, 1): found}], (1, 1), loaded, [])


def by_folds(
    loaded: Loaded, recipes: list[Recipe], sizes: Sizes, folds: int, seed: int, jobs: int | None
) -> Trial:
    learners = [recipe.learner for recipe in recipes]
    fewest = training.FEWEST_TO_LEARN + 2 if any(each.learned for each in learners) else 4
    training.require_sources(loaded.data, fewest, "Cross-validation")
    # Each fold costs more with many features, so there are fewer rounds, down to a third.
    cost = np.clip(loaded.data.values.shape[1] / MANY_FEATURES, 1, 3)
    effort = int(min(each.effort for each in learners) / cost)
    rounds = deal(loaded.data, folds, effort, np.random.default_rng([seed, 0]))
    method = f"{len(rounds[0])} folds by {'row' if loaded.names is None else 'source'}"
    if len(rounds) > 1:
        method += f", in {len(rounds)} rounds"
    tests = [fold for each in rounds for fold in each]
    found = _held_out(loaded, tests, recipes, sizes, seed, jobs)
    return Trial(method + _replicates(loaded, sizes), recipes, found, sizes, loaded, [])


def on_a_test_file(
    loaded: Loaded, recipes: list[Recipe], sizes: Sizes, tested: Loaded, seed: int, jobs: int | None
) -> Trial:
    notes = [*tested.notes, *_shared_sources(loaded, tested)]
    found = _held_out(loaded, [tested.data], recipes, sizes, seed, jobs)
    method = "a separate test file" + _replicates(loaded, sizes)
    return Trial(method, recipes, found, sizes, tested, notes)


def on_new_data(weigher: Weigher, tested: Loaded, sizes: Sizes, seed: int) -> Trial:
    every = tested.data.supported_sizes()
    found = tried([weigher], tested.data, every, training.MOST_PAIRS, [seed, 2, 0])
    method = "a saved model on new data" + _replicates(tested, sizes)
    return Trial(method, [], [found], sizes, tested, [])


def for_specific_sources(
    loaded: Loaded, recipe: Recipe, construction: str, folds: int, seed: int, jobs: int | None
) -> Trial:
    assert isinstance(loaded.data, Measurements)
    held, samples = hold_out_sources(loaded.data, recipe, construction, folds, seed, jobs)
    method = f"{construction}, with each held-out source as the known one, {samples} v 1 replicates"
    return Trial(method, [recipe], [{(samples, 1): held}], (samples, 1), loaded, [])


def _held_out(
    loaded: Loaded,
    tests: Sequence[Ints | Dataset],
    recipes: list[Recipe],
    sizes: Sizes,
    seed: int,
    jobs: int | None,
) -> list[BySizes]:
    """The first recipe is the one that is saved, so all its replicate counts are tested."""
    every, (first, *rest) = loaded.data.supported_sizes(), recipes
    needed = sorted({(1, 1), sizes})
    found = [hold_out(loaded.data, tests, first, every, seed, jobs)]
    return found + [hold_out(loaded.data, tests, each, needed, seed, jobs) for each in rest]


def sizes_for(loaded: Loaded, replicates: Sizes) -> Sizes:
    sizes = max(replicates), min(replicates)
    if sizes not in loaded.data.supported_sizes():
        supported = ", ".join(f"{k} {q}" for k, q in loaded.data.supported_sizes())
        raise InputError(f"These data support only these counts in ⟦replicates⟧: {supported}.")
    return sizes


def _replicates(loaded: Loaded, sizes: Sizes) -> str:
    return ", {} v {} replicates".format(*sizes) * isinstance(loaded.data, Measurements)


def _shared_sources(fitted: Loaded, tested: Loaded) -> list[str]:
    """Refuse a test file that repeats the fitted data, and note ids that the two share."""
    if type(fitted.data) is not type(tested.data):
        raise InputError("The test file must be of the same kind as the file that is fitted.")
    name = tested.inputs[0].name
    if fitted.inputs[0].content in {file.content for file in tested.inputs}:
        raise InputError(f"{name} is also the fitted file. Leave out ⟦test⟧ to cross-validate.")
    if fitted.names is None or tested.names is None:
        return []

    def rows(loaded: Loaded) -> pl.Series:
        assert loaded.names is not None
        data = loaded.data
        ids = [data.source] if isinstance(data, Measurements) else [data.rows.a, data.rows.b]
        named = {f"id{i}": loaded.names.gather(np.asarray(c)) for i, c in enumerate(ids)}
        return pl.DataFrame(data.values, orient="row").with_columns(**named).hash_rows()

    copied = int(rows(tested).is_in(rows(fitted).implode()).sum())
    if copied > len(tested.data.values) / 20:
        raise InputError(
            f"{copied:,} rows of {name} are also in the fitted data. A test needs other sources: "
            "remove them, or leave out ⟦test⟧ to cross-validate."
        )
    shared = int(tested.names.is_in(fitted.names.implode()).sum())
    note = (
        f"{shared:,} source ids are in both files. If they are the same sources, the test flatters."
    )
    return [note] if shared else []
