"""What the error-rate models see: four counts for each examiner."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from probanda.arrays import Floats, Ints

DEALS_RANKED = 21


@dataclass(frozen=True)
class Counts:
    """Items of one ground truth, by examiner.

    ``skipped`` items were left unanswered by someone who took part. ``absent`` items belong to
    someone who dropped out: they count as assigned, but tell the models nothing.
    """

    errors: Ints
    correct: Ints
    skipped: Ints
    absent: Ints

    @property
    def responses(self) -> Ints:
        return self.errors + self.correct

    @property
    def unanswered(self) -> Ints:
        return self.skipped + self.absent

    @property
    def assigned(self) -> Ints:
        return self.responses + self.unanswered

    @cached_property
    def groups(self) -> Groups:
        table = np.column_stack([self.errors, self.correct, self.skipped, self.absent])
        rows, member, size = np.unique(table, axis=0, return_inverse=True, return_counts=True)
        return Groups(Counts(*rows.T), size.astype(float), member)

    def select(self, chosen: np.ndarray) -> Counts:
        return Counts(
            self.errors[chosen], self.correct[chosen], self.skipped[chosen], self.absent[chosen]
        )

    def dealt(self, deals: int) -> list[Self]:
        """Placebos: the same response counts, with the same errors dealt out at random.

        A fit turns on whether the errors fall on those who answer little. So of many deals, ranked
        by that, evenly spaced ones are taken: a few then stand for all, and need no seed.
        """
        # Dealing in sorted order makes the result independent of how examiners are named.
        ordered = self.select(np.lexsort((self.absent, self.skipped, self.responses)))
        many = np.random.default_rng(0).multivariate_hypergeometric(
            ordered.responses, int(self.errors.sum()), DEALS_RANKED * deals
        )
        ranked = np.argsort(many @ ordered.skipped, kind="stable")
        return [
            type(self)(errors, ordered.responses - errors, ordered.skipped, ordered.absent)
            for errors in many[ranked[DEALS_RANKED // 2 :: DEALS_RANKED]]
        ]


@dataclass(frozen=True)
class Groups:
    """Examiners with equal counts, who share every calculation."""

    counts: Counts
    size: Floats
    member: Ints
