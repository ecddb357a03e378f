"""The difference between two groups' error rates, where the groups share examiners or items.

Its limits combine each rate's exact limits (Newcombe 1998), and are widened by the ratio of the
difference's variance over examiners and items to the variance that independent answers would give.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from probanda.arrays import Floats
from probanda.stats.estimate import Estimate, clopper_pearson, t_quantile
from probanda.study.data.headline import Tally
from probanda.study.data.study import Study


@dataclass(frozen=True)
class Contrast:
    """The level's error rate less the reference's, among answers and ``among_decisions``."""

    column: str
    level: str
    reference: str
    error_type: str
    difference: Estimate | None
    among_decisions: Estimate | None


def difference(level: Study, reference: Study, truth: str, treatment: str) -> Estimate | None:
    groups = level, reference
    examiners, items = zip(*(g.tallies(*g.errors(truth, treatment)) for g in groups), strict=True)
    if not all(each.answers.any() for each in examiners):
        return None
    sides = [(examiners, [each.examiners for each in groups])] if level.examiners else []
    if level.responses and reference.responses:
        sides.append((items, [level.responses.item_names, reference.responses.item_names]))
    fewest = min((int(each.units) for tallies, _ in sides for each in tallies), default=np.inf)
    if fewest < 2:
        return _combined([each.rate(*each.errors(truth, treatment)) for each in groups], None)
    rates = [clopper_pearson(each.events.sum(), each.answers.sum()) for each in examiners]
    independent = sum(
        rate.estimate * (1 - rate.estimate) / each.answers.sum()
        for rate, each in zip(rates, examiners, strict=True)
    )
    variance = independent
    for tallies, names in sides:
        variance += max(_variance(tallies, names) * _student(tallies) ** 2 - independent, 0)
    return _combined(rates, np.sqrt(variance / independent) if independent else 1.0)


def _combined(rates: Sequence[Estimate | None], widening: float | None) -> Estimate:
    """With no ``widening`` the margins are added, which holds however the rates are related."""
    a, b = rates
    assert a is not None
    assert b is not None
    margins = np.array(
        [[a.estimate - a.low, a.high - a.estimate], [b.high - b.estimate, b.estimate - b.low]]
    )
    down, up = margins.sum(0) if widening is None else widening * np.hypot(*margins)
    value = float(a.estimate - b.estimate)
    return Estimate(value, max(value - float(down), -1), min(value + float(up), 1))


def _variance(tallies: Sequence[Tally], names: Sequence[tuple[str, ...]]) -> float:
    """By leaving out each examiner, or each item, from both groups at once."""
    _, unit = np.unique(np.concatenate(names), return_inverse=True)
    first, second = map(_moves, tallies)
    return float((np.bincount(unit, np.append(first, -second)) ** 2).sum())


def _moves(tally: Tally) -> Floats:
    total = tally.answers.sum()
    return (tally.events - tally.answers * tally.events.sum() / total) / (total - tally.answers)


def _student(tallies: Sequence[Tally]) -> float:
    """How much wider Student's limits are than normal ones, for the group with fewer units."""
    units = min(each.answers.sum() / each.usual_size for each in tallies)
    return float(t_quantile(units - 1) / t_quantile(np.inf))
