"""``fit``: from scores, comparison features or measurements to a system."""

from dataclasses import dataclass
from typing import Any, Literal, cast

import numpy as np

from probanda import tables
from probanda.errors import InputError, check_seed, choose, listing
from probanda.result import Provenance, given
from probanda.slr.calibration.calibration import fit_calibration
from probanda.slr.calibration.methods import CALIBRATORS
from probanda.slr.data.measurements import Measurements, Sizes
from probanda.slr.data.pairings import FEWEST_UNITS
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.io.inputs import load
from probanda.slr.io.layout import Layout, Loaded
from probanda.slr.io.read_comparisons import load_lists
from probanda.slr.jobs.system import System
from probanda.slr.results.guarantees import BOUNDED_LR
from probanda.slr.safeguards import ItemSafeguards, RowSafeguards, Safeguards
from probanda.slr.scorers import Dataset, Learner, Saved, learner_for
from probanda.slr.weighing.training import require_sources, train
from probanda.slr.weighing.weigher import Weigher
from probanda.tables import Names, labels


@dataclass(frozen=True)
class Recipe:
    """How to make a system: one scorer of these features, under each of the calibrators."""

    features: tuple[str, ...]
    learner: Learner
    calibrators: list[str]


def fit(
    data: tables.Data = None,
    *,
    same: Any = None,
    different: Any = None,
    score: Names = None,
    source_a: Names = None,
    source_b: Names = None,
    truth: str | None = None,
    count: str | None = None,
    diagonal: str | None = None,
    source: Names = None,
    item: Names = None,
    features: Names = None,
    log: Names = None,
    map: labels.LabelMap = None,
    where: tables.Conditions = None,
    sheet: str | None = None,
    layout: str | None = None,
    key: tables.Data = None,
    scorer: Any = None,
    calibrator: str = "spline",
    construction: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> System:
    """Fit a system that turns scores or measurements into LRs.

    ``data`` is a path, a data frame or a list of them, holding comparisons (``source_a, source_b,
    score`` and/or ``truth``) or measurements (``source`` and numeric columns). Two bare lists go
    in ``same`` and ``different`` instead. ``scorer`` is a name, a scikit-learn classifier or a
    function. The other options are those of ``probanda slr fit``.
    """
    check_seed(seed)
    method = choose("calibrator", calibrator, CALIBRATORS)
    columns = Layout.of(
        score=score,
        source_a=source_a,
        source_b=source_b,
        truth=truth,
        count=count,
        diagonal=diagonal,
        source=source,
        item=item,
        features=features,
        log=log,
        map=map,
        where=where,
        sheet=sheet,
        layout=layout,
        key=key,
    )
    loaded = load_input(data, same, different, columns)
    return build(
        loaded, columns, learner_for(scorer, loaded.data), method, construction, seed, jobs
    )


def load_input(data: tables.Data, same: Any, different: Any, layout: Layout) -> Loaded:
    if data is not None and same is None and different is None:
        return load(data, layout)
    if data is not None or same is None or different is None:
        raise InputError("Give either one table, or both --same and --different.")
    if unused := [name for name in layout.options if name not in ("sheet", "diagonal")]:
        raise InputError(f"--{unused[0].replace('_', '-')} does not apply to two bare lists.")
    return load_lists(same, different, layout)


def build(
    loaded: Loaded,
    layout: Layout,
    learner: Learner,
    method: str,
    construction: str | None,
    seed: int,
    jobs: int | None,
) -> System:
    data = loaded.data
    takes: Literal["scores", "comparison features", "measurements"] = "measurements"
    if isinstance(data, ScoreTable):
        takes = "scores" if data.values.shape[1] == 1 else "comparison features"
        data.rows.require()
    require_sources(data, FEWEST_UNITS, "Calibration")
    construction = construction_of(loaded, construction)
    recipe = Recipe(loaded.features.names, learner, [method])
    (weigher,) = fit_weighers(data, recipe, data.supported_sizes(), [seed], jobs)
    notes = list(loaded.notes)
    notes += _wild_sources(loaded, weigher.safeguards)
    if weigher.calibrations[0].calibrator.limits == (0, 0):
        notes.append("The data show no evidence either way, so every LR of this model is 1.")
    options = given(**layout.options, scorer=learner.name, calibrator=method)
    return System(
        takes=takes,
        features=loaded.features,
        source_columns=loaded.source,
        item_columns=loaded.item,
        scorer_name=learner.name,
        scorer=cast(Saved, weigher.scorer),
        safeguards=weigher.safeguards,
        sizes=weigher.sizes,
        calibrations=weigher.calibrations,
        construction=construction,
        sources=None if loaded.names is None else len(data.sources),
        validation=None,
        notes=tuple(notes),
        provenance=Provenance(loaded.inputs, options, seed),
    )


def _wild_sources(loaded: Loaded, safeguards: Safeguards) -> list[str]:
    if not isinstance(safeguards, ItemSafeguards) or loaded.names is None:
        return []
    data = cast(Measurements, loaded.data)
    pairs, _ = data.neighbours()
    sources = np.unique(data.source[pairs.left[safeguards.gaps.sizes(pairs).max(1) > 1]])
    names = listing(loaded.names.gather(sources))
    return [f"Sources whose items differ grossly, and may hold a mistake: {names}."] * bool(names)


def fit_weighers(
    data: Dataset,
    recipe: Recipe,
    sizes: list[Sizes],
    seed: list[int],
    jobs: int | None,
    nested: bool = False,
) -> list[Weigher]:
    """One for each calibrator. Those ``nested`` in a validation need no intervals."""
    trained = train(data, recipe.learner, sizes, seed, jobs, nested)
    if nested:
        trained.scored[sizes[0]][1].require(purpose="With a fold held out, calibration")
    usable = {
        each: scored
        for each, scored in trained.scored.items()
        if each == sizes[0] or min(scored[1].supported) >= FEWEST_UNITS
    }
    for_items = ItemSafeguards.fit(data) if isinstance(data, Measurements) else None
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
            Weigher(trained.scorer, safeguards, recipe.features, tuple(usable), calibrations)
        )
    return weighers


def construction_of(loaded: Loaded, stated: str | None) -> str:
    """Pairs within and across sources are the common-source construction."""
    evident = "unknown" if loaded.names is None else "common-source"
    construction = choose("construction", stated or evident, BOUNDED_LR)
    if loaded.names is not None and construction not in (evident, "unknown"):
        raise InputError(
            f"These data pair items within and across sources, so they are not {construction}. "
            "For a specific source, use `probanda slr case`."
        )
    return construction
