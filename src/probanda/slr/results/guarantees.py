"""What an SLR guarantees about the ideal LR (Garton, Ommen, Niemi and Carriquiry 2020).

If the items share a source, LR ≥ SLR/α with probability at least 1 − 1/α (inequality 1). If they
do not, LR ≤ α·SLR with the same probability (inequality 3). Neither says anything when the other
proposition is true; the rate of misleading evidence does (inequality 9).
"""

import math
from dataclasses import dataclass

from probanda.constructions import CONSTRUCTIONS

ALPHA = 10
# The least log10 bound that is not shown as 1.
LEAST_BOUND = math.log10(1.1)


@dataclass(frozen=True)
class Guarantee:
    inequality: int
    ideal_lr: str
    log10_bound: float
    probability: float


def guarantee(low: float, high: float, construction: str) -> Guarantee | None:
    """The inequalities are for the exact SLR, so they start from the interval's end nearer to 1.

    A bound that does not even give the LR's direction says nothing, and is left out.
    """
    bounded, slack = CONSTRUCTIONS[construction].bounds, math.log10(ALPHA)
    if bounded is not None and low - slack >= LEAST_BOUND:
        return Guarantee(1, bounded, low - slack, 1 - 1 / ALPHA)
    if bounded is not None and high + slack <= -LEAST_BOUND:
        return Guarantee(3, bounded, high + slack, 1 - 1 / ALPHA)
    return None
