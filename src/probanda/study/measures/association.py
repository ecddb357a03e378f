"""Whether examiners who answer more of their items err more or less often on those they answer."""

from dataclasses import dataclass

import numpy as np

from probanda.arrays import Floats, blocks
from probanda.study.data.counts import Counts
from probanda.study.models.quadrature import BetaPosterior

REPLICATES = 999
# Two-sided. It lies under 5% because the null distribution is itself estimated.
LEVEL = 0.04
# With fewer errors, or fewer examiners who made them, a finding would be about one or two people.
FEWEST_ERRORS, FEWEST_ERRING = 5, 3

_CAVEAT = "no count can show whether the unanswered items would have gone like the answered ones."


@dataclass(frozen=True)
class Association:
    found: bool
    p_value: float | None
    sentence: str


def association(counts: Counts, posterior: BetaPosterior, seed: int) -> Association:
    """A score test of error rate against response rate, with examiners as the units.

    Its null distribution comes from studies with the same response counts whose examiners differ
    in error rate as much as these do, but independently of how much they answer.
    """
    counts = counts.select(np.flatnonzero(counts.responses))
    counts = counts.select(np.lexsort((counts.errors, counts.skipped, counts.responses)))
    responses = counts.responses
    response_rate = responses / counts.assigned
    if not counts.errors.any() or not counts.correct.any() or np.ptp(response_rate) == 0:
        sentence = "These data cannot show whether errors are associated with examiners' response"
        return Association(False, None, f"{sentence} rates, and {_CAVEAT}")
    if counts.errors.sum() < FEWEST_ERRORS or np.count_nonzero(counts.errors) < FEWEST_ERRING:
        sentence = "There are too few errors to tell whether they are associated with examiners'"
        return Association(False, None, f"{sentence} response rates, and {_CAVEAT}")
    correlation = posterior.weights @ (1 / (1 + np.exp(posterior.log_tau)))
    weight = 1 / (1 + (responses - 1) * correlation)
    centred = response_rate - np.average(response_rate, weights=weight * responses)

    def statistic(errors: np.ndarray) -> Floats:
        rate = (errors @ weight) / (responses @ weight)
        residual = (errors - rate[:, None] * responses) * weight
        return residual @ centred / np.sqrt(np.maximum((residual**2).sum(1), 1e-300))

    rng = np.random.default_rng(seed)
    observed = statistic(counts.errors[None])[0]
    gap = np.empty(0)
    for block in blocks(REPLICATES, min((1 << 20) // len(responses), 100)):
        a, b = posterior.draw(block.stop - block.start, rng)
        errors = rng.binomial(responses, rng.beta(a, b, (len(a), len(responses))))
        gap = np.append(gap, statistic(errors) - observed)
        fewest = min((gap >= -1e-12).sum(), (gap <= 1e-12).sum())
        # The verdict is settled once this many replicates lie on each side.
        if 2 * (fewest + 1) > LEVEL * (REPLICATES + 1):
            break
    p_value = min(2 * float(fewest + 1) / (len(gap) + 1), 1.0)
    if p_value > LEVEL:
        sentence = "No association between errors and examiners' response rates was detected"
        return Association(False, p_value, f"{sentence}, but {_CAVEAT}")
    sentence = (
        "Errors are associated with examiners' response rates (those who answered more erred "
        f"{'more' if np.median(gap) < 0 else 'less'} often on what they answered)"
    )
    return Association(True, p_value, f"{sentence}, though {_CAVEAT}")
