"""Calibrating for one specific source, from its own known samples and a population."""

from dataclasses import dataclass, replace

import numpy as np

from probanda.arrays import Floats, Ints
from probanda.slr.calibration.calibration import Calibration, fit_calibration
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.data.pairings import Pairings
from probanda.slr.safeguards.items import Move
from probanda.slr.scorers import Scorer, apply
from probanda.slr.weighing.training import MOST_PAIRS, Scored, Trained, joined


@dataclass(frozen=True)
class SpecificSource:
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
