"""``case``: the SLR for one specific source, from its own known samples and a population."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from probanda import tables
from probanda.arrays import Floats, Ints
from probanda.errors import InputError, check_seed, choose
from probanda.result import Provenance, given
from probanda.slr.calibration.calibration import Calibration, fit_calibration
from probanda.slr.calibration.methods import CALIBRATORS
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.data.pairings import Pairings
from probanda.slr.io.exhibits import Exhibits, notes_on, rows_among
from probanda.slr.io.layout import Layout
from probanda.slr.io.read_measurements import load_measurements
from probanda.slr.results.evaluation import Evaluation
from probanda.slr.safeguards import ItemSafeguards
from probanda.slr.safeguards.items import Move
from probanda.slr.scorers import Scorer, apply, learner_for
from probanda.slr.weighing.training import MOST_PAIRS, Scored, Trained, joined, train
from probanda.slr.weighing.weighed import Weighed
from probanda.tables import Names
from probanda.verbal import scale_named
from probanda.wording import ratio

CONSTRUCTIONS = ("specific-source", "anchored", "trace-anchored", "general-match")
FEW_KNOWN = 10


def case(
    *,
    known: tables.Data,
    questioned: tables.Data,
    population: tables.Data,
    construction: str = "specific-source",
    source: Names = None,
    item: Names = None,
    features: Names = None,
    log: Names = None,
    where: tables.Conditions = None,
    sheet: str | None = None,
    layout: str | None = None,
    key: tables.Data = None,
    scorer: Any = None,
    calibrator: str = "spline",
    scale: str = "evett",
    seed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """The SLR that each questioned source is the known one, against one from the population.

    ====================  ==========================  =================================
    construction          same-source scores          different-source scores
    ====================  ==========================  =================================
    ``specific-source``   known × known               known × population
    ``anchored``          known set × one left out    known set × population
    ``trace-anchored``    known × known               trace × population
    ``general-match``     known × known               population × population
    ====================  ==========================  =================================

    Every score compares single items, as the calibration scores do. The LR is the geometric mean
    over the case's scores, which is conservative.
    """
    check_seed(seed)
    construction = choose("construction", construction, CONSTRUCTIONS)
    method, verbal = choose("calibrator", calibrator, CALIBRATORS), scale_named(scale)
    stated = Layout.of(
        source=source,
        item=item,
        features=features,
        log=log,
        where=where,
        sheet=sheet,
        layout=layout,
        key=key,
    )
    loaded = load_measurements(stated.read(population), stated)
    columns = loaded.features, loaded.source, stated.item or loaded.item, tables.Form(sheet, layout)
    suspects = Exhibits.read(known, "known", *columns)
    marks = Exhibits.read(questioned, "questioned", *columns)
    samples, notes = suspects.data, notes_on(suspects, marks, sheet)
    assert isinstance(loaded.data, Measurements)
    others = _without_known(loaded.data, samples, notes)
    if (fewest := int(samples.counts.min())) < 3:
        copies = "".join(f" ({note})" for note in suspects.notes if "copies" in note)
        raise InputError(
            f"{suspects.table.name}: a specific source needs at least 3 known samples to show its "
            f"own variation; {suspects.names[int(samples.counts.argmin())]!r} has {fewest}"
            f"{copies}. Add samples, or use `probanda slr fit` and `evaluate`, which learn "
            "variation from the population."
        )
    if len(others.sources) < 3:
        raise InputError(f"The population needs at least 3 sources; found {len(others.sources)}.")

    learner = learner_for(scorer if scorer is not None else _default(others, notes), others)
    trained = train(others, learner, [(1, 1)], [seed], jobs)
    builder = _Builder(others, trained, construction, method, seed)
    cases, calibrations = _weigh(builder, suspects, marks, loaded.features.names)
    if fewest < FEW_KNOWN:
        notes.append(
            f"Only {fewest} known samples: they show little of the source's own variation, so the "
            f"interval is wide, and no LR below {ratio(-np.log10(fewest + 1))} can be supported."
        )
    notes.append("This case-specific system has no separate validation.")
    options = given(
        **stated.options, construction=construction, scorer=learner.name, calibrator=method
    )
    inputs = suspects.table.inputs + marks.table.inputs + loaded.inputs
    return Evaluation.of(
        cases,
        calibrations=calibrations,
        construction=construction,
        scale=verbal,
        validation=None,
        notes=[*loaded.notes, *notes],
        provenance=Provenance(inputs, options | {"scale": scale}, seed),
    )


def _weigh(
    builder: "_Builder", suspects: Exhibits, marks: Exhibits, features: tuple[str, ...]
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


@dataclass(frozen=True)
class _Builder:
    """Scores come from each fold's scorer, against the population sources that it never saw.

    The independent units are the known samples and the population's sources.
    """

    population: Measurements
    trained: Trained
    construction: str
    method: str
    seed: int

    def reweigh(self, known: Floats, trace: Floats, _rows: Ints, move: Move) -> Floats:
        """The log10 LR, were the whole case moved within the population."""
        known, trace = move(known[None])[0], move(trace[None])[0]
        return self.calibration(known, trace).read(self.case_scores(known, trace)[None]).log10_lr

    def calibration(self, known: Floats, trace: Floats, excluded: float = 0.0) -> Calibration:
        folds, rng = self.trained.folds, np.random.default_rng(self.seed)
        same = [self._same(scorer, known, rng) for scorer, _ in folds]
        if self.construction == "general-match":
            scores, pairs = self.trained.scored[1, 1]
            rows = pairs.select(~pairs.same)
            assert rows.a is not None
            assert rows.b is not None
            different = [
                (scores[~pairs.same], Pairings(rows.same, rows.a + len(known), rows.b + len(known)))
            ]
        else:
            different = [self._different(*fold, known, trace, rng) for fold in folds]
        scores, pairs = joined(same + different)
        support = len(known), len(self.population.sources)
        return fit_calibration(scores, replace(pairs, support=support), self.method, excluded)

    def case_scores(self, known: Floats, trace: Floats) -> Floats:
        scores = [_matrix(scorer, known, trace) for scorer, _ in self.trained.folds]
        if self.construction == "anchored":
            scores = [_means_without_each(each) for each in scores]
        return np.concatenate(scores).ravel()

    def _same(self, scorer: Scorer, known: Floats, rng: np.random.Generator) -> Scored:
        units = np.arange(len(known))
        if self.construction == "anchored":
            scores = _means_without_each(_matrix(scorer, known, known)).diagonal()
            return scores, Pairings(units >= 0, units, units)
        most = MOST_PAIRS // len(self.trained.folds)
        contrast, pairs = Measurements(known, units).pairs((1, 1), most, rng)
        return apply(scorer, contrast), replace(pairs, same=~pairs.same)

    def _different(
        self, scorer: Scorer, unseen: Ints, known: Floats, trace: Floats, rng: np.random.Generator
    ) -> Scored:
        others = self.population.only(unseen)
        units = others.source + len(known)
        anchors = trace if self.construction == "trace-anchored" else known
        if self.construction == "anchored":
            left_out = rng.integers(len(known), size=len(units))
            scores = _means_without_each(_matrix(scorer, known, others.values))
            return scores[left_out, np.arange(len(units))], Pairings(units < 0, units, units)
        each = min(len(anchors), max(MOST_PAIRS // len(self.population.values), 1))
        right = np.repeat(np.arange(len(units)), each)
        left = rng.permutation(len(anchors))[np.arange(len(right)) % len(anchors)]
        if self.construction == "trace-anchored":
            contrast, first = ItemPairs(others.values, trace, right, left), units[right]
        else:
            contrast, first = ItemPairs(known, others.values, left, right), left
        return apply(scorer, contrast), Pairings(right < 0, first, units[right])


def _matrix(scorer: Scorer, x: Floats, y: Floats) -> Floats:
    return apply(scorer, ItemPairs.crossed(x, y)).reshape(len(x), len(y))


def _means_without_each(scores: Floats) -> Floats:
    """The anchored score: an item's mean score against all the known samples but one."""
    return (scores.sum(0) - scores) / (len(scores) - 1)
