"""How the items of one ground truth fared: in all, by examiner and by item."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from probanda.arrays import Bools, Floats, Ints
from probanda.study.data.counts import Counts
from probanda.study.data.study import RIGHT, TREATMENTS, WRONG, Study
from probanda.study.measures.items import tally


class ByExaminer(NamedTuple):
    """How many ``examiners`` answered each share of their items, to 2%, with so many errors."""

    answered: Floats
    errors: Floats
    examiners: Ints


class ByItem(NamedTuple):
    inconclusive: Floats
    drew_an_error: Bools


@dataclass(frozen=True)
class Spread:
    """``shares`` are of the assigned items, and ``by_examiner`` has each treatment."""

    shares: dict[str, float]
    by_examiner: dict[str, ByExaminer]
    by_item: ByItem | None


def spread(study: Study, truth: str) -> Spread:
    arm = study.arms[truth]
    ends = {
        "correct": arm.given(RIGHT[truth]),
        "error": arm.given(WRONG[truth]),
        "inconclusive": arm.given("inconclusive"),
        "unanswered": arm.assigned - arm.answered,
    }
    return Spread(
        shares={name: float(each.sum() / arm.assigned.sum()) for name, each in ends.items()},
        by_examiner={each: _by_examiner(arm.counts(each)) for each in TREATMENTS},
        by_item=_by_item(study, truth) if study.responses else None,
    )


def _by_examiner(counts: Counts) -> ByExaminer:
    counts = counts.select(counts.assigned > 0)
    answered = (counts.responses / counts.assigned * 50).round() / 50
    points, examiners = np.unique([answered, counts.errors], axis=1, return_counts=True)
    return ByExaminer(answered=points[0], errors=points[1], examiners=examiners)


def _by_item(study: Study, truth: str) -> ByItem:
    rows = study.first_answers(truth)
    unsure, answers = tally(rows.item, study.scale.meaning("inconclusive")[rows.conclusion])
    errors, _ = tally(rows.item, study.scale.meaning(WRONG[truth])[rows.conclusion])
    seen = answers > 0
    return ByItem(inconclusive=unsure[seen] / answers[seen], drew_an_error=errors[seen] > 0)
