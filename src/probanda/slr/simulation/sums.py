"""Sums over simulated cases. They add up across chunks, so memory does not grow with the draws."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from probanda.arrays import LN10, Floats
from probanda.verbal import VerbalScale

# Conditioning on the score is done within these bins of log10 SLR.
SLR_EDGES = np.arange(-4, 4.5, 0.5)
# The histogram of log10(SLR / LR) has this step, and its last cells take in all beyond the reach.
STEP, REACH = 0.05, 30
GAP_EDGES = np.arange(-REACH / STEP, REACH / STEP + 1) * STEP
LARGE_GAP = 10 / LN10


@dataclass(frozen=True)
class CaseSums:
    """Cases under one hypothesis. The gap is log10(SLR / LR).

    ``within[bin, k]`` counts the cases of an SLR bin whose gap lies in the k-th stretch between
    ±log10 α. ``ratio`` sums LR/SLR under Hp, and SLR/LR under Hd, and then their squares.
    """

    bands: Floats
    within: Floats
    gaps: Floats
    ratio: Floats
    largest_ratio: Floats
    moments: Floats
    events: Floats

    @classmethod
    def of(cls, lr: Floats, slr: Floats, same: bool, scale: VerbalScale, alphas: Floats) -> Self:
        gap = slr - lr
        sides, bins = 2 * len(scale.edges) + 1, len(SLR_EDGES) + 1
        cell = (scale.band(slr) * sides + scale.band(lr)) + sides**2 // 2
        slr_bin = np.clip(np.ceil((slr - SLR_EDGES[0]) * 2), 0, bins - 1).astype(np.intp)
        cuts = np.concatenate([-np.log10(alphas[::-1]), np.log10(alphas)])
        stretch = slr_bin * (len(cuts) + 1) + np.searchsorted(cuts, gap)
        ratio = np.exp(np.clip(-gap if same else gap, -100, 100) * LN10)
        largest = np.zeros(bins)
        np.maximum.at(largest, slr_bin, ratio)
        steps = np.clip((gap + REACH) / STEP, 0, len(GAP_EDGES) - 2).astype(np.intp)
        logs = np.stack([lr, slr])
        with np.errstate(invalid="ignore"):
            moments = np.append(logs.sum(1), np.einsum("in,jn->ij", logs, logs))
            opposite = lr * slr < 0
        return cls(
            np.bincount(cell, minlength=sides**2).reshape(sides, sides) * 1.0,
            np.bincount(stretch, minlength=bins * (len(cuts) + 1)).reshape(bins, -1) * 1.0,
            np.bincount(steps, minlength=len(GAP_EDGES) - 1) * 1.0,
            np.stack([np.bincount(slr_bin, ratio, bins), np.bincount(slr_bin, ratio**2, bins)]),
            largest,
            moments,
            np.array([np.count_nonzero(opposite), np.count_nonzero(gap > LARGE_GAP)], float),
        )

    def __add__(self, other: Self) -> Self:
        sums = {f.name: getattr(self, f.name) + getattr(other, f.name) for f in fields(self)}
        largest = np.maximum(self.largest_ratio, other.largest_ratio)
        return type(self)(**sums | {"largest_ratio": largest})

    @property
    def count(self) -> float:
        return float(self.gaps.sum())

    @property
    def in_bin(self) -> Floats:
        return self.within.sum(1)

    @property
    def at_least(self) -> Floats:
        """Cases with LR ≥ SLR/α, by SLR bin and α."""
        alphas = self.within.shape[1] // 2
        return np.cumsum(self.within, axis=1)[:, alphas:-1]

    @property
    def at_most(self) -> Floats:
        """Cases with LR ≤ α·SLR, by SLR bin and α."""
        alphas = self.within.shape[1] // 2
        return np.cumsum(self.within[:, ::-1], axis=1)[:, alphas:-1]
