"""Each conclusion's rate under each truth, and the measures of a diagnostic test."""

from dataclasses import dataclass

import numpy as np
import scipy

from probanda.arrays import LN10
from probanda.stats.estimate import Estimate
from probanda.study.data.study import RIGHT, Study
from probanda.study.measures.conclusions import log_ratio


@dataclass(frozen=True)
class ConclusionRate:
    """``of_answers`` leaves no-value out of the denominator, and ``of_returned`` has it in."""

    truth: str
    conclusion: str
    count: int
    of_answers: Estimate | None
    of_returned: Estimate | None


@dataclass(frozen=True)
class Accuracy:
    """Among answers, inconclusive ones included.

    The predictive values are the shares of identifications and of exclusions that would be right,
    were a share ``prevalence`` of all comparisons of the same source.
    """

    prevalence: float
    sensitivity: Estimate | None
    specificity: Estimate | None
    positive_predictive_value: Estimate | None
    negative_predictive_value: Estimate | None


def conclusion_rates(study: Study) -> tuple[ConclusionRate, ...]:
    answers = study.scale.answers
    return tuple(
        ConclusionRate(
            truth=truth,
            conclusion=name,
            count=int(arm.tally[:, level].sum()),
            of_answers=study.rate({truth: level}, answers) if answers[level].all() else None,
            of_returned=study.rate({truth: level}, np.ones_like(answers)),
        )
        for truth, arm in study.arms.items()
        for name, level in zip(study.scale.names, np.eye(len(answers), dtype=bool), strict=True)
    )


def accuracy(study: Study, prevalence: float) -> Accuracy:
    def share(truth: str, meaning: str) -> Estimate | None:
        if truth not in study.arms:
            return None
        return study.rate({truth: study.scale.meaning(meaning)}, study.scale.answers)

    def predictive(truth: str, other: str, prior: float) -> Estimate | None:
        right, wrong = (share(each, RIGHT[truth]) for each in (truth, other))
        if not (right and wrong and right.estimate + wrong.estimate):
            return None
        _, *ends = log_ratio(right, wrong)
        low, high = scipy.special.expit(scipy.special.logit(prior) + LN10 * np.array(ends)).tolist()
        value = prior * right.estimate / (prior * right.estimate + (1 - prior) * wrong.estimate)
        return Estimate(value, min(low, value), max(high, value))

    return Accuracy(
        sensitivity=share("same", "identification"),
        specificity=share("different", "exclusion"),
        prevalence=prevalence,
        positive_predictive_value=predictive("same", "different", prevalence),
        negative_predictive_value=predictive("different", "same", 1 - prevalence),
    )
