"""The examiners and items on which errors gather."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from probanda.arrays import Ints

LISTED = 10


@dataclass(frozen=True)
class Concentration:
    """``beyond_chance``: were all alike, under 5% of studies would have any one this extreme."""

    name: str
    errors: int
    responses: int
    rate: float
    share_of_errors: float
    beyond_chance: bool

    @property
    def dominant(self) -> bool:
        """Whether a reader of the overall rate should be told of this one."""
        return self.beyond_chance and self.share_of_errors > 0.1


def most_errors(names: Sequence[str], errors: Ints, responses: Ints) -> tuple[Concentration, ...]:
    total = int(errors.sum())
    top = [i for i in np.argsort(-errors, kind="stable")[:LISTED] if errors[i]]
    if not top:
        return ()
    chance = scipy.special.bdtrc(errors[top] - 1, responses[top], total / responses.sum())
    rare = chance * np.count_nonzero(responses) < 0.05
    return tuple(
        Concentration(
            name=names[i],
            errors=int(errors[i]),
            responses=int(responses[i]),
            rate=float(errors[i] / responses[i]),
            share_of_errors=float(errors[i] / total),
            beyond_chance=bool(flag),
        )
        for i, flag in zip(top, rare, strict=True)
    )
