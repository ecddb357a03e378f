"""The SLR that a simulation studies, built by the code that casework uses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from probanda import parallel
from probanda.arrays import Floats
from probanda.slr.calibration.calibration import calibrate
from probanda.slr.data.measurements import ItemPairs, Measurements, Sizes
from probanda.slr.data.pairings import Pairings
from probanda.slr.scorers import Scorer, apply, learner_for
from probanda.slr.simulation.models import Model
from probanda.slr.weighing.training import train

POPULATION_SOURCES, POPULATION_REPLICATES = 600, 3

OfItems = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Method:
    """A score of two items, and how it becomes a log10 SLR; None if it already is one."""

    description: str
    score: OfItems
    calibrator: Callable[[Floats], Floats] | None = None

    def __call__(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        score = np.ravel(self.score(x, y))
        return score, score if self.calibrator is None else self.calibrator(score)


@dataclass(frozen=True)
class _Draws(Measurements):
    """Simulated cases for a scorer to learn from. The rows are x then y, Hp first in each."""

    def pairs(
        self, sizes: Sizes, most: int, rng: np.random.Generator
    ) -> tuple[ItemPairs, Pairings]:
        x, y = np.split(self.values, 2)
        return ItemPairs.rowwise(x, y), Pairings(np.arange(len(x)) < len(x) // 2)


@dataclass(frozen=True)
class _Rowwise:
    scorer: Scorer

    def __call__(self, x: Floats, y: Floats) -> Floats:
        return apply(self.scorer, ItemPairs.rowwise(x, y))


def estimated(
    model: Model, scorer: Any, calibrator: str, draws: int, seed: int, jobs: int | None
) -> Method:
    """Learn the score on one simulated set, and calibrate it on another."""
    rng = np.random.default_rng([seed, 2])
    (x, y), (other_x, other_y) = (model.draw(same, draws, rng) for same in (True, False))
    cases = _Draws(np.vstack([x, other_x, y, other_y]), np.zeros(4 * draws, int))
    learner = learner_for(scorer, cases)
    if learner.needs_sources:
        items = model.population(POPULATION_SOURCES, POPULATION_REPLICATES, rng)
        population = Measurements(items, np.arange(len(items)) // POPULATION_REPLICATES)
        score = _Rowwise(train(population, learner, [(1, 1)], [seed, 3], jobs).scorer)
    else:
        with parallel.local_cores(jobs):
            score = _Rowwise(learner.fit(cases, rng))
    same, different = (score(*model.draw(same, draws, rng)) for same in (True, False))
    fitted = calibrate(same, different, calibrator)
    return Method(f"{learner.name} score, {fitted.method} calibration", score, fitted)
