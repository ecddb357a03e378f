"""A study as checked arrays, whatever form its file had."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from probanda.arrays import Bools, Ints
from probanda.stats.estimate import Estimate, clopper_pearson
from probanda.study.data import headline
from probanda.study.data.counts import Counts
from probanda.study.data.covariate import Covariate
from probanda.study.data.headline import Tally
from probanda.study.data.scale import ConclusionScale

# For each ground truth: its error type, the wrong decision and the right one.
ERROR_TYPES = {"different": "false_positive", "same": "false_negative"}
WRONG = {"different": "identification", "same": "exclusion"}
RIGHT = {"different": "exclusion", "same": "identification"}
TREATMENTS = ("inconclusive_correct", "inconclusive_missing")


@dataclass(frozen=True)
class Responses:
    """One entry for each row. ``turn`` is 0 for an examiner's first look at an item, then 1, …"""

    examiner: Ints
    item: Ints
    same: Bools
    conclusion: Ints
    turn: Ints
    item_names: tuple[str, ...]

    def select(self, chosen: Bools) -> Responses:
        columns: Any = {k: v[chosen] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **columns)


@dataclass(frozen=True)
class Arm:
    """The items of one ground truth: first responses by examiner and conclusion.

    ``by_item`` counts the same responses by item, if the file names the items. Unless
    ``assigned_known``, ``assigned`` is only the rows in the file. ``dropped_out`` marks examiners
    who enrolled and returned nothing at all.
    """

    truth: str
    scale: ConclusionScale
    tally: Ints
    by_item: Ints | None
    assigned: Ints
    assigned_known: bool
    dropped_out: Bools

    def given(self, *meanings: str) -> Ints:
        """How often each examiner gave a conclusion with one of these meanings."""
        return self.tally[:, self.scale.meaning(*meanings)].sum(1)

    @property
    def answered(self) -> Ints:
        return self.given("identification", "exclusion", "inconclusive")

    def counts(self, treatment: str, pool_dropouts: bool = False) -> Counts:
        errors, correct = self.given(WRONG[self.truth]), self.given(RIGHT[self.truth])
        if treatment == "inconclusive_correct":
            correct = correct + self.given("inconclusive")
        unanswered = self.assigned - errors - correct
        absent = unanswered * (self.dropped_out & (not pool_dropouts))
        return Counts(errors, correct, unanswered - absent, absent)


@dataclass(frozen=True)
class Study:
    """``examiners`` names those in the file. It is empty for published totals, whose arms have
    one row. ``responses`` is there only if the file names the items. ``dropouts`` counts those
    who enrolled and returned nothing, if that is known."""

    examiners: tuple[str, ...]
    arms: dict[str, Arm]
    responses: Responses | None
    notes: tuple[str, ...]
    dropouts: int | None = None
    covariates: tuple[Covariate, ...] = ()

    @property
    def scale(self) -> ConclusionScale:
        return next(iter(self.arms.values())).scale

    def tallies(self, events: Mapping[str, np.ndarray], among: Bools) -> tuple[Tally, Tally | None]:
        """By examiner and by item. ``events`` has each conclusion's weight under each truth."""

        def tally(counts: Mapping[str, Any]) -> Tally:
            hits = sum(counts[truth] @ (weights * 1.0) for truth, weights in events.items())
            return Tally(
                np.asarray(hits), np.asarray(sum(counts[truth] @ (among * 1.0) for truth in events))
            )

        by_item = (
            tally({t: arm.by_item for t, arm in self.arms.items()}) if self.responses else None
        )
        return tally({truth: arm.tally for truth, arm in self.arms.items()}), by_item

    def rate(self, events: Mapping[str, np.ndarray], among: Bools) -> Estimate | None:
        """With the headline interval; for totals, which allow no other, the pooled one."""
        examiners, items = self.tallies(events, among)
        if not examiners.answers.any():
            return None
        if self.examiners:
            return headline.estimate(examiners, items)
        return clopper_pearson(float(examiners.events.sum()), float(examiners.answers.sum()))

    def errors(self, truth: str, treatment: str) -> tuple[dict[str, Bools], Bools]:
        """The arguments of ``rate`` and ``tallies`` for an error rate."""
        decided = self.scale.meaning("identification", "exclusion")
        among = self.scale.answers if treatment == "inconclusive_correct" else decided
        return {truth: self.scale.meaning(WRONG[truth])}, among

    def first_answers(self, truth: str) -> Responses:
        """First responses to items of one truth, without no-value."""
        rows = self.responses
        assert rows is not None
        counted = self.scale.answers[rows.conclusion]
        return rows.select(counted & (rows.turn == 0) & (rows.same == (truth == "same")))
