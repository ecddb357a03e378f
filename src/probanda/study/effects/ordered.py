"""The ordered probit model of the whole scale of conclusions, and an LR for each item.

P(conclusion ≤ k) = Φ(cut k − separation × same source − item's effect − examiner's effect).
"""

from dataclasses import dataclass, field

import numpy as np
import scipy

from probanda import capacity
from probanda.arrays import Bools, Floats, Ints
from probanda.stats.estimate import Estimate
from probanda.stats.limits import elub
from probanda.study.data.study import Study
from probanda.study.effects import sampler
from probanda.study.effects.cells import require_crossing
from probanda.study.effects.crossed import NO_ITEMS
from probanda.study.effects.outcomes import Levels, between
from probanda.study.effects.posterior import Posterior
from probanda.study.effects.sampler import Draws, summaries
from probanda.study.models.protocol import NotApplicable

GRID = 301


@dataclass(frozen=True)
class ItemLR:
    """``value`` is where the item's answers place it on the latent scale, whatever its truth."""

    item: str
    truth: str
    usual_conclusion: str
    value: float
    log10_lr: float
    limited: bool


@dataclass(frozen=True, kw_only=True)
class Ordered:
    """All on a scale on which one examiner's view of one item has a standard deviation of 1.

    ``cuts`` has the upper end of each conclusion but the last. ``limits`` are on the log10 LRs.
    """

    separation: Estimate
    item_sd: Estimate
    examiner_sd: Estimate
    cuts: dict[str, Estimate]
    limits: tuple[float, float]
    items: tuple[ItemLR, ...] = field(repr=False)


def fit(study: Study, seed: int) -> Ordered:
    _require(study)
    assert study.responses is not None
    rows = study.responses
    rows = rows.select((rows.turn == 0) & study.scale.answers[rows.conclusion])
    (examiners, examiner), (items, item), (levels, level) = (
        np.unique(each, return_inverse=True) for each in (rows.examiner, rows.item, rows.conclusion)
    )
    same, count = np.bincount(item, rows.same) > 0, len(examiners)
    outcomes = Levels(examiner, count + item, level, count + len(items))
    posterior = Posterior(outcomes, np.empty((0, count)), same[None] * 1.0, steps=1)
    draws, figures = sampler.sample(posterior, np.zeros(1), _figures, np.random.default_rng(seed))
    separation, examiner_sd, item_sd, *cuts = summaries(figures)
    leanings = draws.effects[:, 0, :count].mean(0) - draws.coefficients[:, 0, 0].mean()
    edges = np.array([-1e3, *(each.estimate for each in cuts), 1e3]) - leanings[:, None]
    grid, places = _places(item, examiner, level, edges, separation.estimate, item_sd.estimate)
    lrs = _log10_lrs(grid, places, same, np.hypot(1, examiner_sd.estimate))
    low, high = elub(lrs[same], lrs[~same])
    names = [study.scale.names[each] for each in levels]
    usual = scipy.sparse.coo_array((np.ones(len(item)), (item, level))).toarray().argmax(1)
    return Ordered(
        separation=separation,
        item_sd=item_sd,
        examiner_sd=examiner_sd,
        cuts=dict(zip(names, cuts, strict=False)),
        limits=(low, high),
        items=tuple(
            ItemLR(
                item=rows.item_names[code],
                truth="same" if same[own] else "different",
                usual_conclusion=names[usual[own]],
                value=float(grid[places[own]]),
                log10_lr=float(np.clip(lrs[own], low, high)),
                limited=not low < lrs[own] < high,
            )
            for own, code in enumerate(items)
        ),
    )


def _require(study: Study) -> None:
    if study.responses is None:
        raise NotApplicable(NO_ITEMS)
    if len(study.arms) < 2:
        raise NotApplicable("it needs items of both ground truths")
    for truth in study.arms:
        require_crossing(study.first_answers(truth))
    given = sum(arm.tally.sum(0) for arm in study.arms.values()) * study.scale.answers
    if np.count_nonzero(given) < 2:
        raise NotApplicable("every answer was the same")
    if given.sum() > capacity.CROSSED_ITEMS:
        raise NotApplicable(f"it takes at most {capacity.CROSSED_ITEMS:,} answers")


def _figures(draws: Draws) -> Floats:
    """The separation, the examiners' and the items' deviations, then the cuts."""
    *intercepts, separation = draws.coefficients[:, 0].T
    cuts = np.pad(draws.cuts, ((0, 0), (1, 0))) - np.sum(intercepts, 0)[:, None]
    return np.column_stack([separation, draws.sds[..., 0], cuts])


def _places(
    item: Ints, examiner: Ints, level: Ints, edges: Floats, separation: float, item_sd: float
) -> tuple[Floats, Ints]:
    """A grid of values, and each item's place on it. ``edges`` has each examiner's own cuts.

    The model's own effects were told each item's truth, which an LR must not be. So these come from
    the item's answers, with one prior for both truths.
    """
    standard = np.linspace(-5, 5, GRID)
    grid = separation / 2 + np.hypot(item_sd, separation / 2) * standard
    fits = np.log(between(edges[:, :-1, None] - grid, edges[:, 1:, None] - grid)).reshape(-1, GRID)
    places = item, examiner * (edges.shape[1] - 1) + level
    answers = scipy.sparse.csr_array((np.ones(len(item)), places), (item.max() + 1, len(fits)))
    weights = scipy.special.softmax(answers @ fits - standard**2 / 2, axis=1)
    return grid, np.rint(weights @ np.arange(GRID)).astype(int)


def _log10_lrs(grid: Floats, places: Ints, same: Bools, spread: float) -> Floats:
    """After Busey and Coon (2023): how dense the examiners' views of the other same-source items
    are at an item's value, over how dense those of the different-source items are."""
    kernel = np.exp(-(((grid[:, None] - grid) / spread) ** 2) / 2)
    top, bottom = (
        np.maximum((kernel @ np.bincount(places, kind, GRID))[places] - kind, 1e-12)
        / (kind.sum() - kind)
        for kind in (same * 1.0, 1.0 - same)
    )
    return np.log10(top / bottom)
