"""How often examiners were inconclusive, and the error rate under each way of scoring that."""

from dataclasses import dataclass

from probanda.arrays import Floats
from probanda.stats.estimate import Estimate
from probanda.study.data.study import WRONG, Study
from probanda.study.measures.items import Variation, variation


@dataclass(frozen=True)
class Treatments:
    """Rates among answered items."""

    inconclusive_rate: Estimate | None
    dropped: Estimate | None
    as_correct: Estimate | None
    as_half_error: Estimate | None
    as_error: Estimate | None
    variation: Variation | None


@dataclass(frozen=True)
class Inconclusives:
    """``same_source_as_error`` pools both truths, counting only same-source inconclusives."""

    different: Treatments | None
    same: Treatments | None
    pooled: Treatments | None
    same_source_as_error: Estimate | None


def inconclusives(study: Study) -> Inconclusives:
    by_truth = {truth: _treatments(study, [truth]) for truth in study.arms}
    if len(by_truth) == 1:
        return Inconclusives(by_truth.get("different"), by_truth.get("same"), None, None)
    scale = study.scale
    missed = {
        "different": scale.meaning("identification"),
        "same": scale.meaning("exclusion", "inconclusive"),
    }
    pooled = _treatments(study, list(study.arms))
    return Inconclusives(
        by_truth["different"], by_truth["same"], pooled, study.rate(missed, scale.answers)
    )


def _treatments(study: Study, truths: list[str]) -> Treatments:
    scale, unsure = study.scale, study.scale.meaning("inconclusive")

    def errors(weight: float) -> dict[str, Floats]:
        return {truth: scale.meaning(WRONG[truth]) + weight * unsure for truth in truths}

    shares = None
    if study.responses and len(truths) == 1:
        rows = study.first_answers(truths[0])
        shares = variation(rows, unsure[rows.conclusion])
    return Treatments(
        inconclusive_rate=study.rate(dict.fromkeys(truths, unsure), scale.answers),
        dropped=study.rate(errors(0.0), scale.answers & ~unsure),
        as_correct=study.rate(errors(0.0), scale.answers),
        as_half_error=study.rate(errors(0.5), scale.answers),
        as_error=study.rate(errors(1.0), scale.answers),
        variation=shares,
    )
