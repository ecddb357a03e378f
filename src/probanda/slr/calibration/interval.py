"""The 95% interval for the exact SLR, at each bin of the scores.

It comes from the spline whatever the calibrator, as only a flexible curve covers the exact SLR.
Where one class has no scores the spline's error is huge in both directions, though the counts rule
one out. There, two consequences of a rising SLR tighten it, each at a stricter level.
"""

import numpy as np

from probanda.arrays import Floats
from probanda.slr.calibration.bins import Bins
from probanda.slr.calibration.methods import rising
from probanda.slr.calibration.spline import Regression
from probanda.slr.data.pairings import Pairings
from probanda.stats.estimate import upper_bound

# The interval comes from a fit this much freer than the estimate's, so shrinkage does not bias it.
FREEDOM = 3.0
STRICTER_MARGIN, STRICTER_TAIL = 1.4, 0.01


def interval(bins: Bins, scores: Floats, pairs: Pairings) -> tuple[Floats, Floats]:
    spline = Regression.spline(bins, FREEDOM)
    left_out = None if pairs.a is None else pairs.leave_one_out(bins.index(scores), len(bins.x))
    margin = spline.margin(left_out, min(pairs.supported))
    centres = spline.log10_lr, rising(spline.log10_lr, bins.mass)
    least, most = np.minimum(*centres), np.maximum(*centres)
    units = pairs.independent
    high = _high(most, margin, bins.same, bins.different, units)
    mirrored = -least[::-1], margin[::-1], bins.different[::-1], bins.same[::-1]
    return -_high(*mirrored, (units[1], units[0]))[::-1], high


def _high(
    centre: Floats, margin: Floats, same: Floats, different: Floats, units: tuple[int, int]
) -> Floats:
    # The SLR here is at most what it is at any higher score.
    further = np.minimum.accumulate((centre + STRICTER_MARGIN * margin)[::-1])[::-1]
    high = np.minimum(centre + margin, further)
    # It is also at most the ratio of the classes' shares of any stretch that starts here.
    same_below, different_below = (np.append(0, np.cumsum(s)).clip(0, 1) for s in (same, different))
    for end in np.searchsorted(same_below, [1e-12, 0.05, 0.2]) - 1:
        outside = 1 - (different_below[end] - different_below[:end])
        top = upper_bound(same_below[end] * units[0], units[0], STRICTER_TAIL)
        bottom = 1 - upper_bound(outside * units[1], units[1], STRICTER_TAIL)
        high[:end] = np.minimum(high[:end], np.log10(top / np.maximum(bottom, 1e-300)))
    return high
