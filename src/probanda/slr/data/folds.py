"""Folds that hold out whole sources, and between them every pair of sources."""

import numpy as np

from probanda.arrays import Ints
from probanda.slr.data.loaded import Dataset

FOLDS = 5
# A split is not repeated past this many folds in all, nor past this many rows times rounds.
MOST_FOLDS, MOST_ROWS = 200, 2_000_000


def deal(data: Dataset, folds: int, effort: int, rng: np.random.Generator) -> list[list[Ints]]:
    """Rounds of folds. Each round holds out every source once.

    The sources are dealt into twice as many groups as folds, with an equal share of the replicated
    ones in each, and the groups meet as in a round-robin tournament. After 2 × folds − 1 rounds
    every pair of sources has been held out together. Large data need fewer rounds, as one already
    holds out many pairs; ``effort`` is the most that sources × rounds may come to.
    """
    folds = min(folds, len(data.replicated) // 2)
    single = np.setdiff1d(data.sources, data.replicated, assume_unique=True)
    order = np.concatenate([rng.permutation(data.replicated), rng.permutation(single)])
    groups = [order[group :: 2 * folds] for group in range(2 * folds)]
    last = len(groups) - 1
    affordable = min(effort // len(order), MOST_FOLDS // folds, MOST_ROWS // len(data.values))

    def meetings(turn: int) -> list[tuple[int, int]]:
        others = [((turn + step) % last, (turn - step) % last) for step in range(1, folds)]
        return [(turn, last), *others]

    return [
        [np.concatenate([groups[a], groups[b]]) for a, b in meetings(turn)]
        for turn in range(min(last, max(affordable, 1)))
    ]


def without(data: Dataset, held_out: Ints) -> Dataset:
    keep = np.ones(data.sources[-1] + 1, bool)
    keep[held_out] = False
    return data.only(data.sources[keep[data.sources]])
