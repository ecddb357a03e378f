"""``fit``: from scores, comparison features or measurements to a system."""

from dataclasses import replace

import numpy as np
import polars as pl

from probanda.errors import InputError, listing
from probanda.options.base import takes
from probanda.options.slr import FitOptions, Training
from probanda.provenance import Provenance
from probanda.slr.data.loaded import Dataset, Loaded
from probanda.slr.data.measurements import Measurements
from probanda.slr.data.pairings import FEWEST_UNITS
from probanda.slr.data.reduction import in_words
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.io.inputs import load_training
from probanda.slr.io.table_options import TableOptions
from probanda.slr.jobs.system import System
from probanda.slr.results.background import Background
from probanda.slr.results.fitted import Takes
from probanda.slr.safeguards import ItemSafeguards
from probanda.slr.scorers import learner_for
from probanda.slr.weighing.fitting import Recipe, fit_weighers
from probanda.slr.weighing.non_detects import TREATMENT
from probanda.slr.weighing.training import require_sources
from probanda.slr.weighing.weigher import Weigher


@takes(FitOptions)
def fit(options: FitOptions) -> System:
    """Fit a system that turns scores or measurements into LRs.

    The data hold comparisons (``source_a, source_b, score`` and/or ``truth``) or measurements
    (``source`` and numeric columns). Two bare lists go in ``same`` and ``different`` instead.

    References
    ----------
    Garton, Ommen, Niemi and Carriquiry (2020), "Score-based likelihood ratios to evaluate forensic
    pattern evidence".
    Vergeer et al. (2016), "Numerical likelihood ratios outputted by LR systems are often based on
    extrapolation: when to stop extrapolating?".

    Examples
    --------
    >>> slr.fit("simulated-glass.csv").features.names
    ('K', 'Ti', 'Mn', 'Sr')
    """
    loaded = load_training(options, TableOptions.among(options.values))
    learner = learner_for(options.scorer, loaded.data)
    if options.scorer is None:
        options = replace(options, scorer=learner.name)
    recipe = Recipe(loaded.features.names, learner, [options.calibrator])
    return build(loaded, recipe, options, Provenance.of(options, inputs=loaded.inputs))


def build(loaded: Loaded, recipe: Recipe, options: Training, provenance: Provenance) -> System:
    """A system of all the data, with the recipe's first calibrator."""
    data = loaded.data
    kind: Takes = "measurements"
    if isinstance(data, ScoreTable):
        kind = "scores" if data.values.shape[1] == 1 else "comparison features"
        data.rows.require()
    require_sources(data, FEWEST_UNITS, "Calibration")
    construction = construction_of(loaded, options.construction)
    first = replace(recipe, calibrators=recipe.calibrators[:1])
    (weigher,) = fit_weighers(data, first, data.supported_sizes(), [options.seed], options.jobs)
    if isinstance(data, Measurements):
        data = weigher.reduced(data)
    notes = [*loaded.notes, *_wild_sources(data, loaded.names, weigher)]
    notes += filter(None, [in_words(weigher.reduction)])
    if weigher.calibrations[0].calibrator.limits == (0, 0):
        notes.append("The data show no evidence either way, so every LR of this model is 1.")
    return System(
        takes=kind,
        features=loaded.features,
        source_columns=loaded.source,
        item_columns=loaded.item,
        scorer_name=recipe.learner.name,
        scorer=weigher.scorer,
        safeguards=weigher.safeguards,
        sizes=weigher.sizes,
        calibrations=weigher.calibrations,
        construction=construction,
        sources=None if loaded.names is None else len(data.sources),
        validation=None,
        notes=tuple(notes),
        provenance=provenance,
        reduction=weigher.reduction,
        background=Background.of(data),
        non_detects=TREATMENT if getattr(data, "hidden", None) is not None else None,
    )


def _wild_sources(data: Dataset, ids: pl.Series | None, weigher: Weigher) -> list[str]:
    safeguards = weigher.safeguards
    if not isinstance(safeguards, ItemSafeguards) or ids is None:
        return []
    assert isinstance(data, Measurements)
    pairs, _ = data.neighbours()
    sources = np.unique(data.source[pairs.left[safeguards.gaps.sizes(pairs).max(1) > 1]])
    names = listing(ids.gather(sources))
    return [f"Sources whose items differ grossly, and may hold a mistake: {names}."] * bool(names)


def construction_of(loaded: Loaded, stated: str | None) -> str:
    """Pairs within and across sources are the common-source construction."""
    evident = "unknown" if loaded.names is None else "common-source"
    construction = stated or evident
    if loaded.names is not None and construction not in (evident, "unknown"):
        raise InputError(
            f"These data pair items within and across sources, so they are not {construction}. "
            "For a specific source, use ⟦slr case⟧."
        )
    return construction
