"""Putting systems to the test: by folds, on a separate file, or as another tool's LRs."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from probanda.arrays import LN10
from probanda.errors import InputError
from probanda.slr.data.folds import deal
from probanda.slr.data.loaded import Loaded
from probanda.slr.data.measurements import Measurements, Sizes
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.validation.assessment import UNLIMITED
from probanda.slr.validation.held_out import HeldOut, hold_out
from probanda.slr.weighing import training
from probanda.slr.weighing.fitting import Recipe


@dataclass(frozen=True)
class Trial:
    """``found`` has the held-out LRs of each recipe; another tool's LRs have no recipe."""

    method: str
    recipes: list[Recipe]
    found: list[HeldOut]
    tested: Loaded
    notes: list[str]


def of_another_tool(loaded: Loaded, natural_logs: bool) -> Trial:
    assert isinstance(loaded.data, ScoreTable)
    lrs = loaded.data.values / (LN10 if natural_logs else 1)
    found = HeldOut(lrs, lrs[:, 0], loaded.data.rows, UNLIMITED)
    return Trial("LRs from another tool, judged as they are", [], [found], loaded, [])


def by_folds(
    loaded: Loaded, recipes: list[Recipe], sizes: Sizes, folds: int, seed: int, jobs: int | None
) -> Trial:
    learners = [recipe.learner for recipe in recipes]
    fewest = training.FEWEST_TO_LEARN + 2 if any(each.learned for each in learners) else 4
    training.require_sources(loaded.data, fewest, "Cross-validation")
    effort = min(each.effort for each in learners)
    rounds = deal(loaded.data, folds, effort, np.random.default_rng([seed, 0]))
    method = f"{len(rounds[0])} folds by {'row' if loaded.names is None else 'source'}"
    if len(rounds) > 1:
        method += f", in {len(rounds)} rounds"
    tests = [fold for each in rounds for fold in each]
    found = [hold_out(loaded.data, tests, each, sizes, seed, jobs) for each in recipes]
    return Trial(method + _replicates(loaded, sizes), recipes, found, loaded, [])


def on_a_test_file(
    loaded: Loaded,
    recipes: list[Recipe],
    sizes: Sizes,
    tested: Loaded,
    seed: int,
    jobs: int | None,
) -> Trial:
    notes = [*tested.notes, *_shared_sources(loaded, tested)]
    found = [hold_out(loaded.data, [tested.data], each, sizes, seed, jobs) for each in recipes]
    return Trial("a separate test file" + _replicates(loaded, sizes), recipes, found, tested, notes)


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
