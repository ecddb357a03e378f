"""``case``: the SLR for one specific source, from its own known samples and a population."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from probanda import tables
from probanda.errors import InputError
from probanda.options.base import takes
from probanda.options.slr import CaseOptions, Judging, Statement
from probanda.provenance import Provenance, given_as
from probanda.slr.calibration.calibration import Calibration
from probanda.slr.data.folds import FOLDS
from probanda.slr.data.loaded import Loaded
from probanda.slr.data.measurements import Measurements
from probanda.slr.data.reduction import in_words
from probanda.slr.io.exhibits import Exhibits, copied_rows, notes_on, rows_among
from probanda.slr.io.read_measurements import load_measurements
from probanda.slr.io.table_options import TableOptions
from probanda.slr.jobs.compare import shown
from probanda.slr.jobs.judging import Judged, judge
from probanda.slr.results.background import Background
from probanda.slr.results.evaluation import Evaluation, Method
from probanda.slr.scorers import learner_for
from probanda.slr.validation.trial import for_specific_sources
from probanda.slr.weighing.fitting import Recipe
from probanda.slr.weighing.non_detects import TREATMENT
from probanda.slr.weighing.specific import SpecificSource
from probanda.slr.weighing.weighed import Weighed
from probanda.wording import ratio

FEW_KNOWN = 10


@takes(CaseOptions)
def case(options: CaseOptions) -> Evaluation:
    """The SLR that each questioned source is the known one, against one from the population.

    Every score compares single items, as the calibration scores do. The LR is the geometric mean
    over the case's scores, which is conservative.

    References
    ----------
    Garton, Ommen, Niemi and Carriquiry (2020), "Score-based likelihood ratios to evaluate forensic
    pattern evidence".

    Examples
    --------
    >>> found = slr.case(
    ...     known="simulated-known.csv",
    ...     questioned="simulated-trace.csv",
    ...     population="simulated-glass.csv",
    ... )
    >>> bool(found.log10_lr[0] > 0)
    True
    """
    scale, columns = options.verbal_scale(), TableOptions.among(options.values)
    loaded = load_measurements(columns.read(options.population), columns)
    loaded = replace(loaded, inputs=given_as("population", loaded.inputs))
    known, questioned, notes = _exhibits(loaded, options)
    assert isinstance(loaded.data, Measurements)
    others = _without_known(loaded.data, known.data, notes)
    _require_enough(known, others)
    if options.scorer is None:
        options = replace(options, scorer=_default(others, notes))
    features = loaded.features
    recipe = Recipe(features.names, learner_for(options.scorer, others), [options.calibrator])
    made = Provenance.of(options, inputs=known.inputs + questioned.inputs + loaded.inputs)
    judged = (
        _validated(replace(loaded, data=others), recipe, options, made)
        if options.validate
        else None
    )
    system = SpecificSource.fit(others, recipe, options.construction, options.seed, options.jobs)
    weighed, calibrations = _weigh(system, known.data, questioned.data, judged)
    wide = system.reduction is not None
    treatment = None if others.hidden is None else TREATMENT
    return Evaluation.of(
        shown(weighed, known, questioned, features, Background.of(system.measured), options, wide),
        [*loaded.notes, *notes, *_cautions(known, judged)],
        calibrations=calibrations,
        construction=options.construction,
        method=Method(
            scorer=recipe.learner.name,
            features=features,
            non_detects=treatment,
            reduction=in_words(system.reduction),
        ),
        scale=scale,
        validation=judged and judged.record,
        statement=Statement.among(options.values),
        provenance=made,
    )


def _exhibits(loaded: Loaded, options: CaseOptions) -> tuple[Exhibits, Exhibits, list[str]]:
    item, form = options.item or loaded.item, tables.Form(options.sheet, options.layout)
    known, questioned = (
        Exhibits.read(data, role, loaded.features, loaded.source, item, form)
        for role, data in (("known", options.known), ("questioned", options.questioned))
    )
    return (
        known,
        questioned,
        [*notes_on(known, questioned, options.sheet), *copied_rows(known, questioned)],
    )


def _validated(
    population: Loaded, recipe: Recipe, options: CaseOptions, made: Provenance
) -> Judged:
    construction, seed = options.construction, options.seed
    trial = for_specific_sources(population, recipe, construction, FOLDS, seed, options.jobs)
    judged = judge(trial, Judging(), [], options.verbal_scale(), made)
    if not judged.record.passed:
        raise InputError(
            f"The {construction} construction FAILED its validation on this population "
            f"({judged.record.failures}), so its LRs are not fit for a case."
        )
    return judged


def _require_enough(known: Exhibits, population: Measurements) -> None:
    if (fewest := int(known.data.counts.min())) < 3:
        name = known.names[int(known.data.counts.argmin())]
        sentences = [
            f"{known.table.name}: a specific source needs at least 3 known samples to show its own "
            f"variation; {name!r} has {fewest}.",
            *(note for note in known.notes if "copies" in note),
            "Add samples, or use ⟦slr fit⟧ and ⟦slr evaluate⟧, which learn variation from the "
            "population.",
        ]
        raise InputError(" ".join(sentences))
    if (sources := len(population.sources)) < 3:
        raise InputError(f"The population needs at least 3 sources; found {sources}.")


def _cautions(known: Exhibits, judged: Judged | None) -> Iterator[str]:
    if (fewest := int(known.data.counts.min())) < FEW_KNOWN:
        yield (
            f"Only {fewest} known samples: they show little of the source's own variation, so the "
            f"interval is wide, and no LR below {ratio(-np.log10(fewest + 1))} can be supported."
        )
    if judged is None:
        yield "This case-specific system has not been validated; ⟦validate⟧ does that."


def _weigh(
    system: SpecificSource, known: Measurements, traces: Measurements, judged: Judged | None
) -> tuple[Weighed, tuple[Calibration, ...]]:
    def held(calibration: Calibration) -> Calibration:
        if judged is None:
            return calibration
        limits, rates = judged.shown[judged.record.replicates]
        return calibration.within(limits, rates, *calibration.rates)

    parts: list[Weighed] = []
    calibrations: list[Calibration] = []
    places = np.arange(len(traces.starts))
    for place in range(len(known.starts)):
        part, own = system.weigh(known.of_source(place), traces, held)
        index = part.calibration + len(calibrations)
        parts.append(replace(part, calibration=index, known=0 * places + place, questioned=places))
        calibrations += own
    return Weighed.joined(parts), tuple(calibrations)


def _default(population: Measurements, notes: list[str]) -> str:
    if len(population.replicated) >= 6:
        return "fusion"
    notes.append("The population has too few replicates to learn a score, so it is Euclidean.")
    return "euclidean"


def _without_known(population: Measurements, known: Measurements, notes: list[str]) -> Measurements:
    """The one population source that holds a suspect's own samples is no alternative to it.

    Sources that match by chance, or match the trace, are the defence's best alternatives, and stay.
    """
    if len(np.unique(population.values, axis=0)) < 0.9 * len(population.values):
        return population
    own = set()
    for samples in known.by_source:
        found = np.add.reduceat(rows_among(population.values, samples) * 1, population.starts)
        inside = np.flatnonzero((found == population.counts) | (found >= 3))
        own |= set(inside) if len(inside) == 1 else set()
    if own:
        notes.append(f"Population sources left out for being the known source itself: {len(own)}.")
    return population.only(np.delete(population.sources, list(own)))
