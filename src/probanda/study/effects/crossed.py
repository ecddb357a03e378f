"""The crossed model: an item is answered, then decided, then wrong, by probit steps.

Each examiner and each item has an effect at each step, and a unit's effects are correlated. So
items that many skip, or leave undecided, can be those on which the rest err.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

import numpy as np
import scipy

from probanda import capacity
from probanda.arrays import Floats
from probanda.options.study import AnalyseOptions
from probanda.stats import chains
from probanda.stats.estimate import Estimate
from probanda.study.data.study import Study
from probanda.study.effects import sampler
from probanda.study.effects.cells import ANSWERED, DECIDED, ERRED, Cells, require_crossing
from probanda.study.effects.chances import Chances
from probanda.study.effects.sampler import Draws, by_chain, summaries, summary
from probanda.study.models.protocol import NotApplicable

STEPS = "answered", "decided", "wrong"
NO_ITEMS = "the data do not say who saw which item"
# A hyperparameter is shown only with this many effective draws.
SETTLED = 50
# The rates need fewer than other figures, as their limits owe much to fresh draws of the cells.
FOR_RATES = 100


@dataclass(frozen=True)
class CrossedRate(Estimate):
    """``monte_carlo_error`` is that of the estimate."""

    monte_carlo_error: float


@dataclass(frozen=True)
class Unit:
    """What was seen; then the shares of answers expected to be right decisions, and wrong.

    For an examiner they are over the study's items, and for an item over its examiners.
    """

    errors: int
    answers: int
    correct_rate: Estimate
    error_rate: Estimate


@dataclass(frozen=True)
class CovariateEffect:
    """Changes from the ``reference`` to the ``level``, as fractions: 0.01 is a percentage point.

    An outcome of which the data say too little has None.
    """

    covariate: str
    level: str
    reference: str
    unanswered: Estimate | None
    inconclusive: Estimate | None
    error: Estimate | None


@dataclass(frozen=True, kw_only=True)
class Crossed:
    """One error type under the crossed model. All limits are conditional on the model.

    ``if_decided`` is an extrapolation. ``skipped_hardness`` is the ratio of the error rates, if
    decided, of the unanswered items and the answered ones, if most have ids.
    A hyperparameter whose chains have not
    settled is None.
    """

    if_answered: CrossedRate
    if_decided: CrossedRate
    skipped_hardness: Estimate | None
    covariates: tuple[CovariateEffect, ...]
    hyperparameters: dict[str, Estimate | None]
    draws: int
    items: dict[str, Unit] = field(repr=False)
    examiners: dict[str, Unit] = field(repr=False)


def fit(study: Study, truth: str, options: AnalyseOptions) -> Crossed:
    cells = _cells(study, truth, asked_for=options.asks_for_crossed)
    rng = np.random.default_rng([options.seed, truth == "same"])
    intercepts = 1.4 * scipy.special.ndtri(cells.shares)
    enough = sampler.EFFECTIVE_DRAWS if cells.covariates else FOR_RATES
    watched = partial(_figures, cells)
    draws, figures = sampler.sample(cells.posterior(), intercepts, watched, rng, enough)
    chances = Chances(cells, draws)
    answered, decided = map(_rate, figures.T[:2], chances.rates(rng).T, strict=True)
    # Only the names are wanted here, so one draw will do.
    one = Chances(cells, Draws(**{name: each[:1] for name, each in vars(draws).items()}))
    effects = iter(figures[:, 2:].reshape(len(figures), -1, 3).swapaxes(0, 1))
    return Crossed(
        if_answered=answered,
        if_decided=decided,
        skipped_hardness=_hardness(chances),
        covariates=tuple(
            _effect(names, changes, cells)
            for (names, _), changes in zip(one.covariate_effects(), effects, strict=True)
        ),
        hyperparameters={name: _settled(each) for name, each in _hyperparameters(cells, draws)},
        draws=len(figures),
        items=_units(cells.items, chances, items=True),
        examiners=_units(cells.examiners, chances, items=False),
    )


def _cells(study: Study, truth: str, asked_for: bool) -> Cells:
    arm = study.arms[truth]
    if study.responses is None:
        raise NotApplicable(NO_ITEMS)
    if not asked_for and arm.answered.sum() == arm.assigned.sum():
        raise NotApplicable("no item is known to be unanswered")
    most = capacity.CROSSED_ITEMS if asked_for else capacity.CROSSED_ITEMS_BY_DEFAULT
    if arm.assigned[~arm.dropped_out].sum() > most:
        unless = "" if asked_for else ", unless it is asked for"
        raise NotApplicable(f"it takes at most {most:,} assigned items{unless}")
    require_crossing(study.first_answers(truth))
    cells = Cells.of(study, truth)
    if not cells.passed[DECIDED].any():
        raise NotApplicable("no item was decided")
    return cells


def _figures(cells: Cells, draws: Draws) -> Floats:
    """Those that must converge: the two rates, then three changes for each covariate's level."""
    chances = Chances(cells, draws)
    return np.hstack([chances.rates(), *(changes for _, changes in chances.covariate_effects())])


def _effect(names: tuple[str, str, str], changes: Floats, cells: Cells) -> CovariateEffect:
    unanswered, inconclusive, error = summaries(changes)
    covariate = next(each for each in cells.covariates if each.name == names[0])
    values = covariate.values[
        cells.item - len(cells.examiners) if covariate.of_items else cells.examiner
    ]

    def seen(step: int) -> bool:
        """Whether the step is modelled, and both levels reached it."""
        levels = (covariate.levels.index(each) for each in names[1:] if covariate.levels)
        return step in cells.steps and all(cells.reached[step, values == e].any() for e in levels)

    return CovariateEffect(
        *names,
        unanswered=unanswered if seen(ANSWERED) and cells.share_with_ids > 0.95 else None,
        inconclusive=inconclusive if seen(DECIDED) else None,
        error=error if seen(ERRED) else None,
    )


def _rate(expected: Floats, drawn: Floats) -> CrossedRate:
    mean, limits = float(expected.mean()), summary(drawn)
    error = float(expected.std() / np.sqrt(chains.effective_draws(by_chain(expected))))
    return CrossedRate(mean, min(limits.low, mean), max(limits.high, mean), error)


def _settled(values: Floats) -> Estimate | None:
    return summary(values) if chains.effective_draws(by_chain(values)) >= SETTLED else None


def _hardness(chances: Chances) -> Estimate | None:
    if chances.cells.share_with_ids < 0.5:
        return None
    logs = _settled(np.log(chances.hardness_of_skipped()))
    return logs and Estimate(*np.exp([logs.estimate, logs.low, logs.high]).tolist())


def _hyperparameters(cells: Cells, draws: Draws) -> Iterator[tuple[str, Floats]]:
    names = [STEPS[step] for step in cells.steps]
    for factor, unit in enumerate(("examiner", "item")):
        sds = draws.sds[:, factor]
        yield from ((f"{unit}_sd_{name}", each) for name, each in zip(names, sds.T, strict=True))
        for a, b in combinations(range(len(names)), 2):
            correlation = draws.covariances[:, factor, a, b] / (sds[:, a] * sds[:, b])
            yield f"{unit}_correlation_{names[a]}_{names[b]}", correlation


def _units(names: tuple[str, ...], chances: Chances, items: bool) -> dict[str, Unit]:
    deciding, wrong, _ = chances.over_the_others(items)
    cells = chances.cells
    unit = cells.item - len(cells.examiners) if items else cells.examiner
    seen = (np.bincount(unit, cells.passed[e]).astype(int).tolist() for e in (ERRED, ANSWERED))
    units = map(
        Unit, *seen, summaries(np.maximum(deciding - wrong, 0)), summaries(wrong), strict=True
    )
    return dict(zip(names, units, strict=True))
