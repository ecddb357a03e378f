"""BFGS from many starting points at once, so that each step is one vectorised evaluation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from probanda.arrays import Bools, Floats

Objective = Callable[[Floats], tuple[Floats, Floats]]

LONGEST_STEP, MOST_STEPS = 2.0, 600


class Climb(NamedTuple):
    """The points reached and their values. One that is not ``settled`` ran out of steps."""

    points: Floats
    values: Floats
    settled: Bools


def climb(objective: Objective, starts: Floats, tolerance: float) -> Climb:
    """Maximise from each row of ``starts``.

    A climb ends after three steps in a row that each gain less than ``tolerance``.
    """
    x = starts.copy()
    value, gradient = objective(x)
    identity = np.eye(x.shape[1])
    inverse = identity / np.maximum(np.abs(gradient).max(1), 10)[:, None, None]
    length, idle = np.ones(len(x)), np.zeros(len(x), int)
    for _ in range(MOST_STEPS):
        active = np.flatnonzero((idle < 3) & (length > 1e-6))
        if not len(active):
            break
        step = np.einsum("kij,kj->ki", inverse[active], gradient[active])
        step *= (length[active] / np.maximum(np.abs(step).max(1) / LONGEST_STEP, 1))[:, None]
        new_value, new_gradient = objective(x[active] + step)
        gain = new_value - value[active]
        better = gain >= 1e-4 * (step * gradient[active]).sum(1)
        length[active] = np.where(better, 1, length[active] / 4)

        moved, step = active[better], step[better]
        change = gradient[moved] - new_gradient[better]
        x[moved] += step
        value[moved], gradient[moved] = new_value[better], new_gradient[better]
        idle[moved] = np.where(gain[better] < tolerance, idle[moved] + 1, 0)

        curvature = (step * change).sum(1)
        curved = curvature > 1e-14
        inverse[moved[~curved]] *= 2
        moved, step, change = moved[curved], step[curved], change[curved]
        scaled = (step / curvature[curved, None])[:, :, None]
        left = identity - scaled * change[:, None, :]
        inverse[moved] = left @ inverse[moved] @ left.mT + scaled * step[:, None, :]
    return Climb(x, value, (idle >= 3) | (length <= 1e-6))
