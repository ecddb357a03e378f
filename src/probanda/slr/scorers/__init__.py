"""Scorers turn two items, or a row of comparison features, into a score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, get_args

import numpy as np

from probanda.arrays import Floats, blocks
from probanda.errors import InputError, choose
from probanda.slr.data.measurements import ItemPairs, Measurements
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.scorers.fusion import Blend, FeatureViews, ItemViews
from probanda.slr.scorers.simple import Classifier, Distance, Forest, Function, Given, Metric
from probanda.slr.scorers.two_level import TwoLevel

Dataset: TypeAlias = Measurements | ScoreTable
Scorer: TypeAlias = Callable[[Any], Floats]


@dataclass(frozen=True)
class Committee:
    """The mean score of several scorers, each fitted without some of the sources."""

    members: tuple[Scorer, ...]

    def __call__(self, inputs: ItemPairs | Floats) -> Floats:
        return np.mean([member(inputs) for member in self.members], axis=0)


# The scorers that a model file can hold.
Saved: TypeAlias = Given | Distance | TwoLevel | Forest | Blend | Committee


SLOW, QUICK, INSTANT = 150, 1000, 10_000


@dataclass(frozen=True)
class Learner:
    """How to make a scorer. A ``learned`` one must be calibrated on sources that it never saw.

    One that ``needs_sources`` learns from a population's replicates, not just from labelled pairs.
    ``effort`` says how often a split may be repeated, as in ``folds.deal``: less for a slow one.
    """

    name: str
    fit: Callable[[Any, np.random.Generator], Scorer]
    learned: bool = True
    needs_sources: bool = False
    effort: int = SLOW


def _plain(make: Callable[..., Scorer], **options: Any) -> Callable[..., Scorer]:
    return lambda data, _rng: make(data, **options)


_FOR_ITEMS = [
    Learner("fusion", ItemViews.fit, needs_sources=True, effort=QUICK),
    *(
        Learner(metric, _plain(Distance.scaled, metric=metric), learned=False, effort=QUICK)
        for metric in get_args(Metric)
    ),
    Learner("mahalanobis", _plain(Distance.mahalanobis), needs_sources=True, effort=QUICK),
    Learner("two-level", _plain(TwoLevel.fit), needs_sources=True, effort=QUICK),
    Learner(
        "two-level-normal", _plain(TwoLevel.fit, kernel=False), needs_sources=True, effort=QUICK
    ),
    Learner("forest", Forest.fit),
    Learner("forest-items", partial(Forest.fit, both_items=True)),
]
_FOR_FEATURES = [Learner("fusion", FeatureViews.fit), Learner("forest", Forest.fit)]
_GIVEN = Learner("given", lambda _data, _rng: Given(), learned=False, effort=INSTANT)


def learner_for(scorer: Any, data: Dataset) -> Learner:
    """``scorer`` is a name, a scikit-learn classifier, a function, or None for the default."""
    if hasattr(scorer, "fit"):
        return Learner(type(scorer).__name__, partial(Classifier.fit, template=scorer))
    if callable(scorer):
        name = getattr(scorer, "__name__", "function")
        return Learner(name, lambda _data, _rng: Function(scorer), learned=False, effort=QUICK)
    if isinstance(data, ScoreTable) and data.values.shape[1] == 1:
        if scorer not in (None, "given"):
            raise InputError(
                "A single score needs no --scorer. Leave it out, or name more columns."
            )
        return _GIVEN
    known = {
        each.name: each for each in (_FOR_FEATURES if isinstance(data, ScoreTable) else _FOR_ITEMS)
    }
    learner = known[choose("scorer", scorer or "fusion", known)]
    if learner.name == "cosine" and data.values.shape[1] < 2:
        raise InputError("The cosine scorer needs at least 2 features; choose another --scorer.")
    return learner


def apply(scorer: Scorer, inputs: ItemPairs | Floats) -> Floats:
    """Score in blocks, so that memory does not grow with pairs × features."""
    if not len(inputs):
        return np.empty(0)
    if isinstance(inputs, ItemPairs):
        parts = [scorer(part) for _, part in inputs.blocks()]
    else:
        parts = [scorer(inputs[rows]) for rows in blocks(len(inputs), (1 << 20) // inputs.shape[1])]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
