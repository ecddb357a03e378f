"""Calibrating for one specific source, from its own known samples and a population."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from probanda.arrays import Floats, Ints
from probanda.slr.calibration.calibration import Calibration, fit_calibration
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.data.pairings import Pairings
from probanda.slr.data.reduction import Reduction
from probanda.slr.safeguards import Guarded, ItemSafeguards
from probanda.slr.safeguards.gaps import Gaps
from probanda.slr.safeguards.items import Move
from probanda.slr.scorers import Scorer, apply
from probanda.slr.weighing.fitting import Recipe
from probanda.slr.weighing.non_detects import fills, imputed, weaker
from probanda.slr.weighing.training import MOST_PAIRS, Scored, Trained, joined, train
from probanda.slr.weighing.weighed import Weighed

Held = Callable[[Calibration], Calibration]


@dataclass(frozen=True)
class SpecificSource:
    """Scores come from each fold's scorer, against the population sources that it never saw.

    The independent units are the known samples and the population's sources. ``population`` is
    ``measured`` with its non-detects filled in.
    """

    measured: Measurements
    population: Measurements
    trained: Trained
    features: tuple[str, ...]
    reduction: Reduction | None
    construction: str
    method: str
    seed: int

    @classmethod
    def fit(
        cls,
        population: Measurements,
        recipe: Recipe,
        construction: str,
        seed: int,
        jobs: int | None,
    ) -> Self:
        if reduction := recipe.reduction(population):
            population = reduction(population)
        filled = imputed(population)
        return cls(
            measured=population,
            population=filled,
            trained=train(filled, recipe.learner, [(1, 1)], [seed], jobs),
            features=reduction.names(recipe.features) if reduction else recipe.features,
            reduction=reduction,
            construction=construction,
            method=recipe.calibrators[0],
            seed=seed,
        )

    def weigh(
        self, known: Measurements, traces: Measurements, held: Held = lambda each: each
    ) -> tuple[Weighed, list[Calibration]]:
        """One known source against each source of ``traces``. ``held`` may limit a calibration."""
        if self.reduction:
            known, traces = self.reduction(known), self.reduction(traces)
        samples = self._filled(known)
        safeguards = ItemSafeguards.for_source(
            self.population, samples, self.reduction.peaks if self.reduction else 0
        )
        by_trace = np.split(self.scores(known.values, traces.values), traces.starts[1:], axis=1)
        parts: list[Weighed] = []
        calibrations: list[Calibration] = []
        for place, scores in enumerate(by_trace):
            trace = traces.of_source(place)
            if not calibrations or self.construction == "trace-anchored":
                excluded = safeguards.gaps.exceeded
                calibrations.append(held(self.calibration(samples, self._filled(trace), excluded)))
            guard = partial(self._guarded, calibrations[-1], safeguards)
            hidden = known.hidden_means + trace.hidden_means > 0
            if hidden.any():
                closest, apart = (
                    guard(x, y, self.scores(x, y)) for x, y in _fills(safeguards.gaps, known, trace)
                )
                limits = calibrations[-1].calibrator.limits
                guarded = weaker(closest, apart, hidden, limits, self.features)
            else:
                guarded = guard(known.values, trace.values, scores)
            parts.append(Weighed.of(np.atleast_1d(scores.mean()), guarded, len(calibrations) - 1))
        return Weighed.joined(parts), calibrations

    def _filled(self, items: Measurements) -> Floats:
        """Values to calibrate with. The population shows how far non-detects scatter."""
        if items.hidden is None:
            return items.values
        others = self.measured
        unhidden = np.zeros(others.values.shape) if others.hidden is None else others.hidden
        both = Measurements(
            values=np.vstack([others.values, items.values]),
            source=np.append(others.source, items.source + others.source[-1] + 1),
            hidden=np.vstack([unhidden, items.hidden]),
        )
        return imputed(both).values[len(others.values) :]

    def _guarded(
        self,
        calibration: Calibration,
        safeguards: ItemSafeguards,
        known: Floats,
        trace: Floats,
        scores: Floats,
    ) -> Guarded:
        return safeguards.guard(
            calibration.read(scores.reshape(1, -1)),
            calibration.calibrator.limits,
            ItemPairs.rowwise(known.mean(0)[None], trace.mean(0)[None]),
            self.features,
            partial(self.reweigh, known, trace),
        )

    def reweigh(self, known: Floats, trace: Floats, _rows: Ints, move: Move) -> Floats:
        """The log10 LR, were the whole case moved within the population."""
        known, trace = move(known[None])[0], move(trace[None])[0]
        return (
            self.calibration(known, trace).read(self.scores(known, trace).reshape(1, -1)).log10_lr
        )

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

    def scores(self, known: Floats, trace: Floats) -> Floats:
        """A column for each item of the trace."""
        scores = [_matrix(scorer, known, trace) for scorer, _ in self.trained.folds]
        if self.construction == "anchored":
            scores = [_means_without_each(each) for each in scores]
        return np.concatenate(scores)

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


def _fills(gaps: Gaps, known: Measurements, trace: Measurements) -> Iterator[tuple[Floats, Floats]]:
    def filled(side: Measurements, depth: Floats) -> Floats:
        return side.values if side.hidden is None else side.values - side.hidden * depth

    for fill in fills(gaps, known.means, trace.means, known.hidden_means, trace.hidden_means):
        yield filled(known, fill.known), filled(trace, fill.questioned)


def _matrix(scorer: Scorer, x: Floats, y: Floats) -> Floats:
    return apply(scorer, ItemPairs.crossed(x, y)).reshape(len(x), len(y))


def _means_without_each(scores: Floats) -> Floats:
    """The anchored score: an item's mean score against all the known samples but one."""
    return (scores.sum(0) - scores) / (len(scores) - 1)
