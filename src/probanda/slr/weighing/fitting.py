"""From data to a weigher: a trained scorer, its calibrations and its safeguards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from probanda import capacity
from probanda.slr.calibration.calibration import fit_calibration
from probanda.slr.data.loaded import Dataset
from probanda.slr.data.measurements import Measurements, Sizes
from probanda.slr.data.pairings import FEWEST_UNITS
from probanda.slr.data.reduction import WIDE, Reduction
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.safeguards import ItemSafeguards, RowSafeguards, Safeguards
from probanda.slr.safeguards.gaps import Gaps
from probanda.slr.scorers import Learner
from probanda.slr.weighing.non_detects import imputed
from probanda.slr.weighing.training import train
from probanda.slr.weighing.weigher import Weigher


@dataclass(frozen=True)
class Recipe:
    """How to make a system: one scorer of these features, under each of the calibrators."""

    features: tuple[str, ...]
    learner: Learner
    calibrators: Sequence[str]

    def reduction(self, data: Dataset) -> Reduction | None:
        """Other scorers than the default take the features as they are, for as long as they can."""
        if not isinstance(data, Measurements):
            return None
        by_default = self.learner.name == "fusion" and data.hidden is None
        if len(self.features) <= (WIDE if by_default else capacity.FEATURES):
            return None
        if self.learner.own_code:
            capacity.check("Your own scorer", len(self.features), capacity.FEATURES, "features")
        return Reduction.fit(data, self.features)


def fit_weighers(
    data: Dataset,
    recipe: Recipe,
    sizes: list[Sizes],
    seed: list[int],
    jobs: int | None,
    nested: bool = False,
) -> list[Weigher]:
    """One for each calibrator. Those ``nested`` in a validation need no intervals."""
    reduction = recipe.reduction(data)
    names = reduction.names(recipe.features) if reduction else recipe.features
    if isinstance(data, Measurements):
        data = imputed(reduction(data) if reduction else data)
    trained = train(data, recipe.learner, sizes, seed, jobs, nested)
    if nested:
        trained.scored[sizes[0]][1].require(purpose="With a fold held out, calibration")
    usable = {
        each: scored
        for each, scored in trained.scored.items()
        if each == sizes[0] or min(scored[1].supported) >= FEWEST_UNITS
    }
    for_items = None
    if isinstance(data, Measurements):
        for_items = ItemSafeguards.fit(data, Gaps.fit(data, reduction.peaks if reduction else 0))
    excluded = for_items.gaps.exceeded if for_items else 0.0
    drifts = recipe.learner.needs_sources and not nested
    drift = trained.drift(cast(Measurements, data)) if drifts else 0.0
    weighers = []
    for method in recipe.calibrators:
        calibrations = tuple(
            fit_calibration(*scored, method, excluded, drift, with_interval=not nested)
            for scored in usable.values()
        )
        safeguards: Safeguards = for_items or RowSafeguards.fit(
            cast(ScoreTable, data), calibrations[0]
        )
        weighers.append(
            Weigher(trained.scorer, safeguards, names, tuple(usable), calibrations, reduction)
        )
    return weighers
