"""Who saw which item and how it ended, for one ground truth."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from probanda.arrays import Bools, Floats, Ints
from probanda.study.data.covariate import Covariate
from probanda.study.data.study import WRONG, Responses, Study
from probanda.study.effects.outcomes import Steps
from probanda.study.effects.posterior import Posterior
from probanda.study.models.protocol import NotApplicable

ANSWERED, DECIDED, ERRED = range(3)
FEWEST_UNITS, FEWEST_ANSWERS = 6, 5


def require_crossing(answers: Responses) -> None:
    """Effects of examiners and of items can be told apart only if several share each item."""
    by_examiner, by_item = (np.bincount(each) for each in (answers.examiner, answers.item))
    if min(np.count_nonzero(by_examiner), np.count_nonzero(by_item)) < FEWEST_UNITS:
        raise NotApplicable(f"it needs at least {FEWEST_UNITS} examiners and {FEWEST_UNITS} items")
    if np.median(by_item[by_item > 0]) < FEWEST_ANSWERS:
        raise NotApplicable(f"most items have fewer than {FEWEST_ANSWERS} answers")


@dataclass(frozen=True, kw_only=True)
class Cells:
    """Each cell has an ``examiner`` and an ``item``, as places among the examiners then the items.

    ``passed`` has a row for each step. ``unreturned`` counts each examiner's other items, whose ids
    are not known, and ``absent`` those of each examiner who returned none.
    """

    examiners: tuple[str, ...]
    items: tuple[str, ...]
    examiner: Ints
    item: Ints
    passed: Bools
    unreturned: Ints
    absent: Ints
    covariates: tuple[Covariate, ...]

    @classmethod
    def of(cls, study: Study, truth: str) -> Self:
        assert study.responses is not None
        arm, scale, every = study.arms[truth], study.scale, study.responses
        rows = every.select((every.turn == 0) & (every.same == (truth == "same")))
        (examiners, examiner), (items, item) = (
            np.unique(each, return_inverse=True) for each in (rows.examiner, rows.item)
        )
        steps = scale.answers, scale.meaning(*WRONG.values()), scale.meaning(WRONG[truth])
        passed = np.array(steps)[:, rows.conclusion]
        if (arm.assigned[examiners] == len(items)).all():
            # Everyone was given every item, so those without a row are known too.
            grid = np.zeros((len(steps), len(examiners), len(items)), bool)
            grid[:, examiner, item] = passed
            passed = grid.reshape(len(steps), -1)
            examiner, item = np.divmod(np.arange(passed.shape[1]), len(items))
        own = (each.among(items if each.of_items else examiners) for each in study.covariates)
        return cls(
            examiners=tuple(study.examiners[each] for each in examiners),
            items=tuple(rows.item_names[each] for each in items),
            examiner=examiner,
            item=len(examiners) + item,
            passed=passed,
            unreturned=arm.assigned[examiners] - np.bincount(examiner),
            absent=np.delete(arm.assigned, examiners),
            covariates=tuple(sorted((e for e in own if e.varies), key=lambda e: e.of_items)),
        )

    @property
    def assigned(self) -> int:
        return int(len(self.item) + self.unreturned.sum() + self.absent.sum())

    @property
    def share_with_ids(self) -> float:
        """Of the items that these examiners left unanswered. The model sees only those."""
        known = int((~self.passed[ANSWERED]).sum())
        return known / max(known + int(self.unreturned.sum()), 1)

    @cached_property
    def reached(self) -> Bools:
        return np.vstack([np.ones(len(self.item), bool), self.passed[:-1]])

    @cached_property
    def steps(self) -> list[int]:
        """Those that are modelled. One that nobody failed, before the last, is taken as sure."""
        failed = (self.reached & ~self.passed).sum(1)
        return [step for step in (ANSWERED, DECIDED, ERRED) if failed[step] or step == ERRED]

    @property
    def shares(self) -> Floats:
        """About the share that passed each modelled step."""
        return ((self.passed.sum(1) + 0.5) / (self.reached.sum(1) + 1))[self.steps]

    def posterior(self) -> Posterior:
        step, cell = np.nonzero(self.reached[self.steps])
        sizes = len(self.examiners), len(self.items)
        passed, shape = self.passed[self.steps][step, cell], (len(self.steps), sum(sizes))
        examiners, items = (
            np.vstack([np.empty((0, size)), *(c.rows for c in self.covariates if c.of_items == f)])
            for f, size in enumerate(sizes)
        )
        outcomes = Steps(self.examiner[cell], self.item[cell], step, passed, shape)
        return Posterior(outcomes, examiners, items, len(self.steps))
