"""Repeatability (an examiner with themselves) and reproducibility (with other examiners).

Each figure is a function of sums over pairs of responses, so taking an examiner or an item out
only subtracts its part of the sums. The jackknife variances for examiners and for items add up.
"""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from probanda.arrays import Floats, Ints
from probanda.stats.estimate import (
    TAIL,
    Estimate,
    jackknife_variance,
    t_quantile,
    upper_bound,
    widened,
)
from probanda.study.data.study import WRONG, Responses, Study


@dataclass(frozen=True)
class Agreement:
    """Exact agreement on the study's own scale, where no-value is a conclusion like any other.

    Kappa corrects for chance within one ground truth; across both, merely getting the truth right
    would pass as agreement. ``kappa`` is the mean of the two, weighted by their pairs. The
    ``reproduced`` figures are the chance that an error is met with the same error.
    """

    pairs: int
    agreeing: int
    agreement: Estimate
    kappa: Estimate | None
    kappa_same: Estimate | None
    kappa_different: Estimate | None
    false_positives_reproduced: Estimate | None
    false_negatives_reproduced: Estimate | None


def repeatability(study: Study) -> Agreement | None:
    rows = study.responses
    if rows is None or not rows.turn.any():
        return None
    rows = rows.select(rows.turn < 2)
    pair = rows.examiner.astype(np.int64) * len(rows.item_names) + rows.item
    return _by_truth(study, rows, np.unique(pair, return_inverse=True)[1])


def reproducibility(study: Study) -> Agreement | None:
    if study.responses is None:
        return None
    rows = study.responses.select(study.responses.turn == 0)
    return _by_truth(study, rows, rows.item)


def _by_truth(study: Study, rows: Responses, group: Ints) -> Agreement | None:
    if (whole := _agreement(study, rows, group)) is None:
        return None
    same, different = (
        _agreement(study, rows.select(own), group[own]) for own in (rows.same, ~rows.same)
    )
    found = [(astuple(each.kappa), each.pairs) for each in (same, different) if each and each.kappa]
    mean = None
    if found:
        kappas, pairs = zip(*found, strict=True)
        mean = Estimate(*np.average(kappas, axis=0, weights=pairs).tolist())
    return replace(
        whole,
        kappa=mean,
        kappa_same=same.kappa if same else None,
        kappa_different=different.kappa if different else None,
    )


def _agreement(study: Study, rows: Responses, group: Ints) -> Agreement | None:
    """Agreement between the responses within each group."""
    levels = len(study.scale.names)
    paired = np.bincount(group)[group] > 1
    if not paired.any():
        return None
    rows, group = rows.select(paired), group[paired].astype(np.int64)
    within_examiner = bool(rows.turn.any())

    def others(chosen: np.ndarray, by: Ints = group) -> Floats:
        """For each response, how many other responses in its group are among the chosen."""
        return np.bincount(by, chosen)[by] - chosen

    def sums(own: list[Floats], theirs: list[Floats]) -> list[Floats]:
        """The whole sums, then with each examiner and with each item left out.

        ``own`` are a response's ordered pairs, and ``theirs`` those that end at it, which also go
        with its examiner unless the partner is that examiner too.
        """
        whole = np.array([part.sum() for part in own])
        both = own if within_examiner else [a + b for a, b in zip(own, theirs, strict=True)]
        return [whole[None], whole - _by(rows.examiner, both), whole - _by(rows.item, own)]

    everyone = np.ones(len(group))
    partners, alike = others(everyone), others(everyone, group * levels + rows.conclusion)
    pair_sums = sums([alike, partners], [alike, partners])
    shares = [(rows.conclusion == level).astype(float) for level in range(levels)]
    level_sums = sums(shares, [np.zeros(1)] * levels)

    def reproduced(truth: str) -> Estimate | None:
        error = study.scale.meaning(WRONG[truth])[rows.conclusion] & (
            rows.same == (truth == "same")
        )
        wrong = error.astype(float)
        again = wrong * others(wrong)
        totals = sums([again, wrong * partners], [again, others(wrong)])
        return _proportion(totals, int(error.sum())) if error.any() else None

    agreement = _proportion(pair_sums, len(group) // 2)
    return Agreement(
        pairs=int(partners.sum()) // 2,
        agreeing=int(alike.sum()) // 2,
        agreement=agreement,
        kappa=_kappa(pair_sums, level_sums, agreement),
        kappa_same=None,
        kappa_different=None,
        false_positives_reproduced=reproduced("different"),
        false_negatives_reproduced=reproduced("same"),
    )


def _kappa(
    pair_sums: list[Floats], level_sums: list[Floats], agreement: Estimate
) -> Estimate | None:
    def kappa(totals: Floats) -> Floats:
        pairs, levels = totals[:, :2], totals[:, 2:]
        chance = ((levels / levels.sum(1, keepdims=True)) ** 2).sum(1)
        return (_ratio(pairs) - chance) / (1 - chance)

    joined = [np.hstack(both) for both in zip(pair_sums, level_sums, strict=True)]
    value, variance = _jackknife(kappa, joined)
    if not np.isfinite(value):
        return None
    # The margins are at least those of the agreement, which allow for seeing no disagreement.
    scale = (1 - value) / (1 - agreement.estimate) if agreement.estimate < 1 else 2.0
    margin = float(t_quantile(_fewest_units(pair_sums) - 1) * np.sqrt(variance))
    down = max(margin, scale * (agreement.estimate - agreement.low))
    return Estimate(value, max(value - down, -1.0), min(value + margin, 1.0))


def _fewest_units(sums: list[Floats]) -> int:
    _, by_examiner, by_item = sums
    return min(len(by_examiner), len(by_item))


def _by(units: Ints, parts: Sequence[Floats]) -> np.ndarray:
    return np.column_stack([np.bincount(units, part) for part in parts])[np.bincount(units) > 0]


def _ratio(totals: Floats) -> Floats:
    return totals[:, 0] / totals[:, 1]


def _jackknife(statistic: Callable[[Floats], Floats], sums: list[Floats]) -> tuple[float, float]:
    """The statistic and its variance, which is infinite if one unit carries it all."""
    with np.errstate(divide="ignore", invalid="ignore"):
        value, *replicates = (statistic(totals) for totals in sums)
        variance = float(sum(jackknife_variance(each) for each in replicates))
    return float(value[0]), variance if np.isfinite(variance) else np.inf


def _proportion(sums: list[Floats], most_trials: int) -> Estimate:
    """Clopper–Pearson limits for as many trials as the jackknife variance is worth."""
    value, variance = _jackknife(_ratio, sums)
    units = _fewest_units(sums)
    variance = widened(variance, units)
    measured = variance > 1e-20 and 0 < value < 1
    trials = max(value * (1 - value) / variance if measured else min(most_trials, units), 1)
    low = 1 - upper_bound((1 - value) * trials, trials, TAIL)
    return Estimate(value, float(low), float(upper_bound(value * trials, trials, TAIL)))
