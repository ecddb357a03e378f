"""The measurements behind one LR, and the conventional comparison by intervals.

No LR depends on anything here.
"""

from dataclasses import dataclass

import numpy as np

from probanda.arrays import Bools, Floats
from probanda.options.slr import IntervalRule
from probanda.slr.data.features import Features
from probanda.slr.data.measurements import Measurements
from probanda.slr.results.background import Background

# As in the comparison of glass by its elements, the deviation is at least this share of the mean.
USUAL_FLOOR = 0.03
FEW_FEATURES = 15


@dataclass(frozen=True, kw_only=True)
class Measured:
    """One feature, in the units of the user's files. What cannot be known is None.

    ``difference`` is questioned less known, in within-source deviations, and each ``share`` is that
    of the population below. A side that is ``hidden`` has a non-detect, so its mean is less than
    shown. ``inside`` says whether the questioned mean lies in the interval ``low`` to ``high``.
    """

    feature: str
    known_mean: float
    known_sd: float | None
    known_hidden: bool
    questioned: float
    questioned_hidden: bool
    difference: float | None
    known_share: float | None
    questioned_share: float | None
    low: float | None
    high: float | None
    floored: bool
    inside: bool | None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The interval is the known mean ± ``sds`` deviations, each at least ``floor`` of the mean.

    A ``wide`` comparison has no intervals, as some of so many features would always lie outside.
    """

    features: tuple[Measured, ...]
    known_items: int
    questioned_items: int
    sds: float
    floor: float
    wide: bool

    @property
    def compared(self) -> bool:
        return any(each.inside is not None for each in self.features)

    @property
    def outside(self) -> list[str]:
        """The features that the interval comparison tells apart."""
        return [each.feature for each in self.features if each.inside is False]

    @property
    def skipped(self) -> list[str]:
        return [each.feature for each in self.features if each.inside is None]

    @property
    def in_order(self) -> list[Measured]:
        """As in the model; of many, first those outside and then the largest differences."""
        if len(self.features) <= FEW_FEATURES:
            return list(self.features)
        return sorted(self.features, key=lambda e: (e.inside is not False, -abs(e.difference or 0)))

    def disagrees_with(self, log10_lr: float) -> bool:
        return bool(log10_lr > 0 if self.outside else log10_lr < 0 and not self.skipped)


def evidence(
    known: Measurements,
    questioned: Measurements,
    features: Features,
    background: Background | None,
    rule: IntervalRule,
    wide: bool,
) -> Evidence:
    """Each side holds the items of one source. The background of ``wide`` data is not of these."""
    background = None if wide else background
    logged = np.isin(features.names, features.logged)
    x, y = (
        np.where(logged, 10 ** (side.values * logged), side.values) for side in (known, questioned)
    )
    x_hidden, y_hidden = known.hidden_means[0] > 0, questioned.hidden_means[0] > 0
    mean, value, unknown = x.mean(0), y.mean(0), np.full(len(logged), np.nan)
    sd = np.where(x_hidden, np.nan, x.std(0, ddof=1)) if len(x) > 1 else unknown
    floor = USUAL_FLOOR if rule.sd_floor is None else rule.sd_floor
    applies = mean > 0 if rule.sd_floor is not None else _are_amounts(mean, logged, background)
    least = floor * mean * applies
    reach = rule.interval_sds * np.maximum(sd, least)
    # A questioned non-detect can be compared only if even its limit lies below the interval.
    reach[wide | (y_hidden & (value >= mean - reach))] = np.nan
    difference = known_share = questioned_share = unknown
    if background:
        difference = background.difference(known.means[0], questioned.means[0])
        known_share = background.share_below(known.means[0])
        questioned_share = background.share_below(questioned.means[0])
    rows = tuple(
        Measured(
            feature=name,
            known_mean=float(mean[i]),
            known_sd=_known(sd[i]),
            known_hidden=bool(x_hidden[i]),
            questioned=float(value[i]),
            questioned_hidden=bool(y_hidden[i]),
            difference=None if x_hidden[i] or y_hidden[i] else _known(difference[i]),
            known_share=_known(known_share[i]),
            questioned_share=_known(questioned_share[i]),
            low=_known(mean[i] - reach[i]),
            high=_known(mean[i] + reach[i]),
            floored=bool(least[i] > sd[i]),
            inside=None if np.isnan(reach[i]) else bool(abs(value[i] - mean[i]) <= reach[i]),
        )
        for i, name in enumerate(features.names)
    )
    counts = {"known_items": len(x), "questioned_items": len(y)}
    return Evidence(features=rows, **counts, sds=rule.interval_sds, floor=floor, wide=wide)


def _are_amounts(mean: Floats, logged: Bools, background: Background | None) -> Bools:
    """The floor is for amounts, such as concentrations. It would swamp a refractive index, and
    means nothing for a logarithm."""
    if background is None:
        return logged
    by_factors = logged | (background.logs.units > 0)
    positive = (background.quantiles[:, 0] > 0) & (mean > 0)
    varied = background.spread > USUAL_FLOOR * background.at(0.5)
    return by_factors | (positive & varied & (by_factors.mean() >= 0.5))


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
