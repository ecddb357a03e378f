"""The curves that show how held-out LRs perform, as numbers."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy

from probanda.arrays import LN10, Floats
from probanda.slr.calibration.bins import Bins
from probanda.stats.cost import weighted_ece
from probanda.stats.pav import Pav
from probanda.stats.ranked import Ranked

# Other tools' LRs can be astronomical; curves stop at this log10.
REACH = 12
PRIOR_LOG10_ODDS = np.linspace(-3, 3, 121)


class Curve(NamedTuple):
    x: Floats
    y: Floats


@dataclass(frozen=True, kw_only=True)
class Curves:
    """``span`` is the range of log10 LR to show.

    Each Tippett curve has the share that reaches each log10 LR, and ``det`` the misses against the
    false matches. The entropies and the normalised Bayes error are against log10 prior odds.
    """

    span: tuple[float, float]
    tippett_same: Curve
    tippett_different: Curve
    det: Curve
    pav: Pav
    entropy: Curve
    entropy_recalibrated: Curve
    entropy_neutral: Curve
    bayes_error: Curve

    @classmethod
    def of(cls, bins: Bins) -> Self:
        low = float(np.clip(bins.x[0], -REACH, 0)) - 0.4
        high = float(np.clip(bins.x[-1], 0, REACH)) + 0.4
        pav = Pav.of_shares(bins.x, bins.same, bins.different)
        det = Curve(x=1 - _before(bins.different), y=_before(bins.same))
        odds = np.linspace(-high - 0.5, 0.5 - low, 400)
        rejected = np.searchsorted(bins.x, -odds, "right")
        mistakes = 10**odds * det.y[rejected] + np.maximum(det.x[rejected], 0)
        return cls(
            span=(low, high),
            tippett_same=_tippett(bins.edges.clip(low, high), bins.same),
            tippett_different=_tippett(bins.edges.clip(low, high), bins.different),
            det=det,
            pav=pav,
            entropy=_entropy(bins.x, bins.same, bins.different),
            entropy_recalibrated=_entropy(pav.log10_lr.clip(-99, 99), pav.same, pav.different),
            entropy_neutral=_entropy(np.zeros(1), np.ones(1), np.ones(1)),
            bayes_error=Curve(odds, mistakes / np.minimum(10**odds, 1)),
        )


def _tippett(edges: Floats, shares: Floats) -> Curve:
    """It runs from the class's own lowest LR to its own highest."""
    held = shares > 0
    return Curve(edges[held], 1 - _before(shares[held])[:-1])


def _entropy(x: Floats, same: Floats, different: Floats) -> Curve:
    a, b = (Ranked(x[shares > 0], shares[shares > 0]) for shares in (same, different))
    priors = scipy.special.expit(LN10 * PRIOR_LOG10_ODDS)
    return Curve(PRIOR_LOG10_ODDS, weighted_ece(a, b, priors))


def _before(shares: Floats) -> Floats:
    return np.append(0, np.cumsum(shares))
