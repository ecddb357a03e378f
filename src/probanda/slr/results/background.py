"""What a system's data looked like in each feature, to set a case or new data beside."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from probanda.arrays import Floats, bounded, scale_of
from probanda.slr.data.loaded import Dataset
from probanda.slr.data.measurements import Measurements
from probanda.slr.scorers.logs import Logs
from probanda.slr.weighing.non_detects import imputed

LEVELS = np.linspace(0, 1, 51)


@dataclass(frozen=True)
class Background:
    """Each feature's ``quantiles`` at ``LEVELS``, and its deviation within sources, after ``logs``.

    Of ready-made comparisons, each feature stands twice: among the same-source rows, then among
    the others. ``degrees`` are the deviations' degrees of freedom.
    """

    logs: Logs
    quantiles: Floats
    deviations: Floats
    sources: int
    degrees: int

    @classmethod
    def of(cls, data: Dataset, logs: Logs | None = None) -> Self:
        if isinstance(data, Measurements):
            data = imputed(data)
            logs = logs or Logs.fit(data)
            values = logs(data.values)
            deviations = Measurements(values, data.source).deviations(robust=True)
            sources, degrees = len(data.sources), data.degrees
            return cls(logs, np.quantile(values, LEVELS, axis=0).T, deviations, sources, degrees)
        classes = [data.values[each] for each in (data.rows.same, ~data.rows.same)]
        sources = len(data.replicated)
        # Order statistics of a few hundred thousand rows are as good as those of millions.
        classes = [each[:: len(each) // 200_000 + 1] for each in classes]
        quantiles = np.vstack([np.quantile(each, LEVELS, axis=0).T for each in classes])
        deviations = np.concatenate([scale_of(each) for each in classes])
        return cls(Logs(np.zeros(len(deviations))), quantiles, deviations, sources, sources - 1)

    def share_below(self, item: Floats) -> Floats:
        """For each feature, the share of the population below the item; ties count half."""
        shares = [
            (np.interp(value, known, LEVELS) + 1 - np.interp(-value, -known[::-1], LEVELS)) / 2
            for value, known in zip(self.logs(item), self.quantiles, strict=True)
        ]
        return np.array(shares)

    def difference(self, known: Floats, questioned: Floats) -> Floats:
        """In within-source deviations."""
        return (self.logs(bounded(questioned)) - self.logs(bounded(known))) / self.deviations

    def at(self, level: float) -> Floats:
        return self.quantiles[:, round(level * (len(LEVELS) - 1))]

    @property
    def spread(self) -> Floats:
        """About the population's standard deviation, whatever its tails."""
        return np.maximum((self.at(0.84) - self.at(0.16)) / 2, self.deviations)


@dataclass(frozen=True)
class Drift:
    """One feature in new data, against the system's own.

    ``scatter`` is the ratio of the deviations within sources, and ``shift`` the move of the median
    in standard deviations of the population. Each ``changed`` only if large and beyond chance.
    """

    feature: str
    scatter: float
    shift: float
    scatter_changed: bool
    level_changed: bool


# What counts as large, and as beyond chance among a few features, in standard errors.
LARGE_SCATTER, LARGE_SHIFT, BEYOND_CHANCE, FEW = 1.5, 0.5, 3.5, 20


def drift(old: Background, data: Dataset, names: tuple[str, ...]) -> tuple[Drift, ...]:
    new = Background.of(data, old.logs)
    if not isinstance(data, Measurements):
        names = tuple(
            f"{n} ({kind})" for kind in ("same source", "different sources") for n in names
        )
    scatter, shift = new.deviations / old.deviations, (new.at(0.5) - old.at(0.5)) / old.spread
    # Both errors are half as large again as for normal data, to allow for long tails.
    scatter_error = 1.5 * np.sqrt(0.5 / max(old.degrees, 1) + 0.5 / max(new.degrees, 1))
    shift_error = 1.5 * np.sqrt(1 / old.sources + 1 / new.sources)
    # Among more features, chance reaches further.
    chance = np.sqrt(BEYOND_CHANCE**2 + 2 * np.log(max(len(names) / FEW, 1)))
    scattered = abs(np.log(scatter)) > max(np.log(LARGE_SCATTER), chance * scatter_error)
    moved = abs(shift) > max(LARGE_SHIFT, chance * shift_error)
    rows = zip(scatter.tolist(), shift.tolist(), scattered.tolist(), moved.tolist(), strict=True)
    return tuple(Drift(name, *row) for name, row in zip(names, rows, strict=True))
