"""The likelihood ratio of each conclusion: P(conclusion | same) / P(conclusion | different)."""

from dataclasses import astuple, dataclass

import numpy as np

from probanda.stats.cost import weighted_cllr
from probanda.stats.estimate import Estimate
from probanda.study.data.study import Study


@dataclass(frozen=True)
class ConclusionLR:
    """One conclusion's LR among answered items, as log10.

    A conclusion never given under one truth is ``limited``: it gets the LR at the end of its
    interval nearer to 1, and the other end is open. ``worst_case`` is the LR nearest to 1 that any
    way of filling in the unanswered items would give.
    """

    conclusion: str
    lr: float
    log10_lr: float
    low: float
    high: float
    limited: bool
    worst_case: float


@dataclass(frozen=True)
class ConclusionLRs:
    conclusions: tuple[ConclusionLR, ...]
    cllr: float


def conclusion_lrs(study: Study) -> ConclusionLRs | None:
    """None unless the study has answers to items of both truths."""
    if len(study.arms) < 2 or not all(arm.answered.any() for arm in study.arms.values()):
        return None
    arms = study.arms["same"], study.arms["different"]
    totals = np.array([arm.tally.sum(0) for arm in arms], dtype=float)
    levels = np.flatnonzero(study.scale.answers & totals.any(0))
    assigned = np.array([arm.assigned.sum() for arm in arms])
    unanswered = assigned - [arm.answered.sum() for arm in arms]
    found = []
    for level in levels.tolist():
        value, low, high = log_ratio(*(_share(study, arm.truth, level) for arm in arms))
        least, most = totals[:, level] / assigned, (totals[:, level] + unanswered) / assigned
        with np.errstate(divide="ignore"):
            reach = np.log10(least[0] / most[1]), np.log10(most[0] / least[1])
        worst = min(max(reach[0], 0), value) if value > 0 else max(min(reach[1], 0), value)
        limited = not totals[:, level].all()
        name = study.scale.names[level]
        found.append(ConclusionLR(name, 10**value, value, low, high, limited, float(worst)))
    lrs = np.array([each.log10_lr for each in found])
    cost = weighted_cllr(lrs, totals[0, levels], lrs, totals[1, levels])
    return ConclusionLRs(tuple(found), cost)


def _share(study: Study, truth: str, level: int) -> Estimate:
    answers = study.scale.answers
    share = study.rate({truth: np.arange(len(answers)) == level}, answers)
    assert share is not None
    return share


def log_ratio(top: Estimate, bottom: Estimate) -> tuple[float, float, float]:
    """log10(top / bottom) with limits, by adding the two rates' log margins in quadrature."""
    if top.estimate == 0:
        value, low, high = log_ratio(bottom, top)
        return 0.0 - value, 0.0 - high, 0.0 - low
    if bottom.estimate == 0:
        low = float(np.log10(max(top.low, 1e-300) / bottom.high))
        return max(low, 0.0), low, max(low, 0.0)
    (a, b), lows, highs = np.log10(np.maximum([astuple(top), astuple(bottom)], 1e-300)).T
    down, up = np.hypot(a - lows[0], highs[1] - b), np.hypot(highs[0] - a, b - lows[1])
    return float(a - b), float(a - b - down), float(a - b + up)
