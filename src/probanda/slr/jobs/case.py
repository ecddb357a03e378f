"""``case``: the SLR for one specific source, from its own known samples and a population."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from probanda import tables
from probanda.errors import InputError
from probanda.options.base import takes
from probanda.options.slr import CaseOptions, Statement
from probanda.provenance import Provenance, given_as
from probanda.slr.calibration.calibration import Calibration
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.io.exhibits import Exhibits, notes_on, rows_among
from probanda.slr.io.read_measurements import load_measurements
from probanda.slr.io.table_options import TableOptions
from probanda.slr.results.evaluation import Evaluation
from probanda.slr.safeguards import ItemSafeguards
from probanda.slr.scorers import learner_for
from probanda.slr.weighing.specific import SpecificSource
from probanda.slr.weighing.training import train
from probanda.slr.weighing.weighed import Weighed
from probanda.verbal import scale_named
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
    scale, columns = scale_named(options.scale), TableOptions.among(options.values)
    loaded = load_measurements(columns.read(options.population), columns)
    item, form = options.item or loaded.item, tables.Form(options.sheet, options.layout)
    known = Exhibits.read(options.known, "known", loaded.features, loaded.source, item, form)
    questioned = Exhibits.read(
        options.questioned, "questioned", loaded.features, loaded.source, item, form
    )
    notes = notes_on(known, questioned, options.sheet)
    assert isinstance(loaded.data, Measurements)
    others = _without_known(loaded.data, known.data, notes)
    _require_enough(known, others)
    if options.scorer is None:
        options = replace(options, scorer=_default(others, notes))
    learner = learner_for(options.scorer, others)
    trained = train(others, learner, [(1, 1)], [options.seed], options.jobs)
    builder = SpecificSource(
        others, trained, options.construction, options.calibrator, options.seed
    )
    cases, calibrations = _weigh(builder, known, questioned, loaded.features.names)
    inputs = known.inputs + questioned.inputs + given_as("population", loaded.inputs)
    return Evaluation.of(
        cases,
        calibrations=calibrations,
        construction=options.construction,
        scale=scale,
        validation=None,
        statement=Statement.among(options.values),
        notes=[*loaded.notes, *notes, *_cautions(known)],
        provenance=Provenance.of(options, inputs=inputs),
    )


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


def _cautions(known: Exhibits) -> Iterator[str]:
    if (fewest := int(known.data.counts.min())) < FEW_KNOWN:
        yield (
            f"Only {fewest} known samples: they show little of the source's own variation, so the "
            f"interval is wide, and no LR below {ratio(-np.log10(fewest + 1))} can be supported."
        )
    yield "This case-specific system has no separate validation."


def _weigh(
    builder: SpecificSource, suspects: Exhibits, marks: Exhibits, features: tuple[str, ...]
) -> tuple[Weighed, tuple[Calibration, ...]]:
    parts: list[Weighed] = []
    calibrations: list[Calibration] = []
    samples, traces = suspects.data, marks.data
    for k, known in enumerate(samples.by_source):
        safeguards = ItemSafeguards.for_source(builder.population, known)
        for q, trace in enumerate(traces.by_source):
            if q == 0 or builder.construction == "trace-anchored":
                calibrations.append(builder.calibration(known, trace, safeguards.gaps.exceeded))
            scores = builder.case_scores(known, trace)
            guarded = safeguards.guard(
                calibrations[-1].read(scores[None]),
                calibrations[-1].calibrator.limits,
                ItemPairs.rowwise(samples.means[[k]], traces.means[[q]]),
                features,
                partial(builder.reweigh, known, trace),
            )
            parts.append(
                replace(
                    Weighed.of(scores.mean(keepdims=True), guarded, len(calibrations) - 1),
                    known=np.array([suspects.names[k]], object),
                    questioned=np.array([marks.names[q]], object),
                )
            )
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
