"""Scores from scorers that never saw the sources they score."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from probanda import parallel
from probanda.arrays import Bools, Floats, Ints, scale_of
from probanda.errors import InputError
from probanda.slr.data.folds import FOLDS, deal, without
from probanda.slr.data.loaded import Dataset
from probanda.slr.data.measurements import Measurements, Sizes
from probanda.slr.data.pairings import Pairings
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.scorers import Learner, Scorer, apply
from probanda.slr.scorers.committee import Committee
from probanda.slr.scorers.fusion import Blend, FeatureViews, ItemViews
from probanda.stats.logistic import Line, ridge_lines

FEWEST_TO_LEARN = 6
# Different-source pairs that are drawn from measurements for one calibration, and for one blend.
MOST_PAIRS, MOST_BLENDED = 100_000, 3000
BLEND_PENALTY = 0.3
# With fewer sources, a scorer fitted to them all would score on another scale than the folds'
# scorers, to which the calibration belongs. So those of one round are kept instead.
SOURCES_PER_FEATURE = 5
# A fit inside a validation is one of dozens, so it repeats its own split less.
NESTED_SAVING, FEW_ROUNDS = 10, 3
# The fit that is kept repeats it even for a slow learner, as more pairs allow wider limits.
LEAST_EFFORT = 450

Scored = tuple[Floats, Pairings]


@dataclass(frozen=True)
class Trained:
    """A scorer fitted to all sources, and the scores to calibrate it with.

    ``folds`` holds each scorer that gave those scores, with the sources that it never saw.
    """

    scorer: Scorer
    scored: dict[Sizes, Scored]
    folds: list[tuple[Scorer, Ints]]

    def drift(self, data: Measurements) -> float:
        """How far the scorer strays from those of the folds, on same-source pairs.

        It is half the median difference, as much of that is noise which leaves the scale alone.
        """
        gaps = []
        for scorer, unseen in self.folds[:FOLDS]:
            inputs, _ = data.only(unseen).neighbours()
            inputs = inputs[:: len(inputs) // MOST_BLENDED + 1]
            gaps.append(apply(self.scorer, inputs) - apply(scorer, inputs))
        return float(np.median(abs(np.concatenate(gaps)))) / 2


def require_sources(data: Dataset, fewest: int, purpose: str) -> None:
    if len(data.replicated) >= fewest:
        return
    unit = "sources with two or more items each"
    if isinstance(data, ScoreTable):
        unit = "same-source scores" if data.rows.a is None else "sources compared with themselves"
    advice = " A source's replicates must all have the same id."
    raise InputError(
        f"{purpose} needs at least {fewest} {unit}; found {len(data.replicated)}."
        + advice * (isinstance(data, Measurements) and not len(data.replicated))
    )


def train(
    data: Dataset,
    learner: Learner,
    sizes: list[Sizes],
    seed: list[int],
    jobs: int | None,
    nested: bool = False,
) -> Trained:
    rng = np.random.default_rng(seed)
    if not learner.learned:
        scorer = learner.fit(data, rng)
        scored = {each: score(scorer, data, each, MOST_PAIRS, rng) for each in sizes}
        return Trained(scorer, scored, [(scorer, data.sources)])

    require_sources(data, FEWEST_TO_LEARN, f"The {learner.name} scorer, which is learned,")
    effort = learner.effort // NESTED_SAVING if nested else max(learner.effort, LEAST_EFFORT)
    rounds = deal(data, FOLDS, effort, rng)
    few = nested or learner.effort < LEAST_EFFORT
    held_out = [fold for each in (rounds[:FEW_ROUNDS] if few else rounds) for fold in each]
    most = MOST_PAIRS // len(held_out)
    work = partial(_fold, data=data, learner=learner, sizes=sizes, seed=seed, most=most)
    tasks = list(enumerate([np.empty(0, int), *held_out]))
    (scorer, _), *folds = parallel.run(work, tasks, learner.cores(data, jobs), "Learning the score")
    scorers = [each for each, _ in folds]
    if isinstance(scorer, ItemViews | FeatureViews):
        views, pairs = joined([scored[sizes[0]] for _, scored in folds])
        whole, *own = _blend_lines(views, pairs, held_out, scorer.SIGNS)
        scorer = Blend(scorer, *whole)
        for index, (fold_views, scored) in enumerate(folds):
            assert isinstance(fold_views, ItemViews | FeatureViews)
            scorers[index] = blend = Blend(fold_views, *own[index])
            scored.update({k: (blend.of_views(v), p) for k, (v, p) in scored.items() if len(p)})
    if learner.needs_sources and len(data.sources) < SOURCES_PER_FEATURE * data.values.shape[1]:
        scorer = Committee(tuple(scorers[: len(rounds[0])]))
    pooled = {each: joined([scored[each] for _, scored in folds]) for each in sizes}
    return Trained(scorer, pooled, list(zip(scorers, held_out, strict=True)))


def score(
    scorer: Scorer, data: Dataset, sizes: Sizes, most: int, rng: np.random.Generator
) -> Scored:
    inputs, pairs = data.pairs(sizes, most, rng)
    return apply(scorer, inputs), pairs


def joined(parts: list[Scored]) -> Scored:
    parts = [part for part in parts if len(part[1])] or parts
    return np.concatenate([v for v, _ in parts]), Pairings.joined([pairs for _, pairs in parts])


def _fold(
    task: tuple[int, Ints],
    data: Dataset,
    learner: Learner,
    sizes: list[Sizes],
    seed: list[int],
    most: int,
) -> tuple[Scorer, dict[Sizes, Scored]]:
    index, held_out = task
    rng = np.random.default_rng([*seed, index + 1])
    scorer = learner.fit(without(data, held_out), rng)
    if not len(held_out):
        return scorer, {}
    unseen = data.only(held_out)
    return scorer, {each: score(scorer, unseen, each, most, rng) for each in sizes}


def _blend_lines(
    views: Floats, pairs: Pairings, held_out: list[Ints], signs: tuple[int, ...]
) -> list[Line]:
    """One line from all the pairs, then one for each fold from the pairs without it."""
    pairs.require(purpose="With sources held out, fusion")
    size = min(pairs.supported)
    weights = np.ones(len(pairs)) if pairs.weights is None else pairs.weights
    rough = (views / scale_of(views)) @ signs
    rows, stands_for = _telling(np.where(pairs.same, -rough, rough).round(9), pairs.same)
    views, pairs, weights = views[rows], pairs.select(rows), weights[rows] * stands_for
    ends = pairs.units
    unseen = [~(np.isin(ends[0], fold) | np.isin(ends[1], fold)) for fold in held_out]
    weightings = weights * np.array([np.ones(len(rows)), *unseen])
    return ridge_lines(views, pairs.same, weightings, size, BLEND_PENALTY, np.array(signs))


def _telling(hardness: Floats, same: Bools) -> tuple[Ints, Floats]:
    """Each class's hardest rows, which decide a fit, and a weighted sample of the rest."""
    rows, weights = [], []
    for own in np.flatnonzero(same), np.flatnonzero(~same):
        ranked = own[np.argsort(-hardness[own], kind="stable")]
        hard, rest = ranked[:MOST_BLENDED], ranked[MOST_BLENDED:]
        step = len(rest) // MOST_BLENDED + 1
        rest = rest[step // 2 :: step]
        rows += [hard, rest]
        weights += [np.ones(len(hard)), np.full(len(rest), step)]
    return np.concatenate(rows), np.concatenate(weights)
