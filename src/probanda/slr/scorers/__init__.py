"""Scorers turn two items, or a row of comparison features, into a score."""

from functools import partial
from typing import Any

import numpy as np

from probanda.arrays import Floats, blocks
from probanda.discovery import offered
from probanda.errors import InputError, choose
from probanda.slr.data.loaded import Dataset
from probanda.slr.data.measurements import ItemPairs
from probanda.slr.data.score_table import ScoreTable
from probanda.slr.scorers.protocol import INSTANT, QUICK, Learner, Scorer
from probanda.slr.scorers.simple import Classifier, Function, Given

__all__ = ["Learner", "Scorer", "apply", "learner_for"]

_GIVEN = Learner("given", lambda _data, _rng: Given(), ScoreTable, learned=False, effort=INSTANT)


def learner_for(scorer: Any, data: Dataset) -> Learner:
    """``scorer`` is a name, a scikit-learn classifier, a function, or None for the default."""
    if hasattr(scorer, "fit"):
        return Learner(
            type(scorer).__name__, partial(Classifier.fit, template=scorer), own_code=True
        )
    if callable(scorer):
        name = getattr(scorer, "__name__", "function")
        return Learner(
            name, lambda _data, _rng: Function(scorer), learned=False, effort=QUICK, own_code=True
        )
    if isinstance(data, ScoreTable) and data.values.shape[1] == 1:
        if scorer not in (None, "given"):
            raise InputError(
                "A single score needs no ⟦scorer⟧. Leave it out, or name more columns."
            )
        return _GIVEN
    known = {
        each.name: each for each in offered(__name__, "LEARNERS") if isinstance(data, each.takes)
    }
    learner = known[choose("scorer", scorer or "fusion", known)]
    if learner.name == "cosine" and data.values.shape[1] < 2:
        raise InputError("The cosine scorer needs at least 2 features; choose another ⟦scorer⟧.")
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
