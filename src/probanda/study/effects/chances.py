"""What draws of the crossed model say of cells, examiners and items."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from probanda.arrays import Bools, Floats
from probanda.study.effects.cells import ANSWERED, DECIDED, ERRED, Cells
from probanda.study.effects.sampler import Draws

# The effect of every unit at a step that is taken as sure.
SURE = 5.0


def both_below(h: Floats, k: Floats, correlation: Floats) -> Floats:
    """The bivariate normal distribution function, by Owen (1956)."""
    h, k, rest = h + (h == 0) * 1e-9, k + (k == 0) * 1e-9, np.sqrt(1 - correlation**2)
    halves = (
        scipy.special.ndtr(x) / 2 - scipy.special.owens_t(x, (y / x - correlation) / rest)
        for x, y in ((h, k), (k, h))
    )
    return np.clip(sum(halves) - (h * k < 0) / 2, 0, 1)


def _total(chances: Floats, rng: np.random.Generator | None) -> np.ndarray:
    """Of each row's independent events: as expected, or drawn."""
    return (chances if rng is None else rng.random(chances.shape) < chances).sum(1)


@dataclass(frozen=True)
class Chances:
    """Every array has a row for each draw."""

    cells: Cells
    draws: Draws

    @cached_property
    def effects(self) -> Floats:
        """(draw, step, unit), for all three steps."""
        effects = np.full((len(self.draws.effects), 3, self.draws.effects.shape[-1]), SURE)
        effects[:, self.cells.steps] = self.draws.effects
        return effects

    def _units(self, items: bool) -> slice:
        count = len(self.cells.examiners)
        return slice(count, None) if items else slice(count)

    def _passing(self, effects: Floats, step: int, chosen: Bools | slice) -> Floats:
        own = effects[:, step]
        sums = own.take(self.cells.examiner[chosen], 1) + own.take(self.cells.item[chosen], 1)
        return scipy.special.ndtr(sums)

    def over_the_others(self, items: bool) -> tuple[Floats, Floats, Floats]:
        """Each examiner's chances of deciding, of a wrong answer, and of erring if made to decide.

        They are over items like the study's; or, for each of the ``items``, over such examiners.
        """
        return self._of_items if items else self._of_examiners

    @cached_property
    def _of_items(self) -> tuple[Floats, Floats, Floats]:
        return self._averaged(items=True)

    @cached_property
    def _of_examiners(self) -> tuple[Floats, Floats, Floats]:
        return self._averaged(items=False)

    def _averaged(self, items: bool) -> tuple[Floats, Floats, Floats]:
        own, others = (self.effects[:, DECIDED:, self._units(each)] for each in (items, not items))
        mean = others.mean(-1, keepdims=True)
        spread = np.sqrt(1 + others.var(-1, keepdims=True))
        correlation = ((others - mean) / spread).prod(1).mean(-1, keepdims=True)
        deciding, erring = ((own + mean) / spread).swapaxes(0, 1)
        wrong = both_below(deciding, erring, correlation)
        return scipy.special.ndtr(deciding), wrong, scipy.special.ndtr(erring)

    def rates(self, rng: np.random.Generator | None = None) -> Floats:
        """The error rate had every item been answered, and had every one been decided.

        The errors seen are kept. The others are drawn or, without ``rng``, are as expected.
        """
        cells = self.cells
        unanswered, undecided = ~cells.passed[ANSWERED], ~cells.passed[DECIDED]
        erring = self._passing(self.effects, ERRED, undecided)
        wrong = erring[:, unanswered[undecided]] * self._passing(self.effects, DECIDED, unanswered)
        unseen = np.column_stack([_total(each, rng) for each in (wrong, erring)])
        if cells.assigned > len(cells.item):
            _, *by_examiner = self.over_the_others(items=False)
            unseen = unseen + np.column_stack([self._without_ids(p, rng) for p in by_examiner])
        return (cells.passed[ERRED].sum() + unseen) / cells.assigned

    def _without_ids(self, chances: Floats, rng: np.random.Generator | None) -> Floats:
        """Someone who returned nothing is taken to be like one of the rest."""
        unreturned, absent = self.cells.unreturned, self.cells.absent
        if rng is None:
            return chances @ unreturned + chances.mean(1) * absent.sum()
        alike = rng.integers(len(unreturned), size=(len(chances), len(absent)))
        everyone = np.hstack([chances, np.take_along_axis(chances, alike, 1)])
        return rng.binomial(np.append(unreturned, absent), everyone).sum(1) * 1.0

    def hardness_of_skipped(self) -> Floats:
        """How many times as often examiners would err on the unanswered items as on the answered,
        if made to decide. It is the items that are compared, and not those who skipped them."""
        cells, (*_, erring) = self.cells, self.over_the_others(items=True)
        item, answered = cells.item - len(cells.examiners), cells.passed[ANSWERED]
        skipped, rest = (
            (erring + 1e-300) @ np.bincount(item, each) / each.sum()
            for each in (~answered, answered)
        )
        return skipped / rest

    def covariate_effects(self) -> Iterator[tuple[tuple[str, str, str], Floats]]:
        """For each (covariate, level, reference): the changes in three shares, which are of items
        unanswered, answers inconclusive and answers wrong, with all else as it was."""
        start = 1
        for covariate in self.cells.covariates:
            # The items' columns follow an intercept of their own.
            columns = start + covariate.of_items + np.arange(len(covariate.rows))
            start += len(columns)
            coefficients = self.draws.coefficients[..., columns]
            for level, reference, *both in covariate.comparisons():
                shifts = (coefficients @ (rows - covariate.rows) for rows in both)
                at_level, at_reference = (self._shares(s, covariate.of_items) for s in shifts)
                yield (covariate.name, level, reference), at_level - at_reference

    def _shares(self, shift: Floats, items: bool) -> Floats:
        effects = self.effects.copy()
        effects[:, self.cells.steps, self._units(items)] += shift
        answering, deciding, erring = (self._passing(effects, s, slice(None)) for s in range(3))
        return np.column_stack(
            [e.mean(1) for e in (1 - answering, 1 - deciding, deciding * erring)]
        )
