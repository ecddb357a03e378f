"""Class-balanced logistic regression with a Gaussian prior, for many weightings at once."""

from typing import NamedTuple

import numpy as np

from probanda.arrays import Bools, Floats, Ints, scale_of
from probanda.errors import InputError
from probanda.stats.cost import softplus

MOST_STEPS = 100


def fit_logistic(
    design: Floats, same: Floats, different: Floats, precision: Floats, start: Floats | None = None
) -> Floats:
    """Coefficients for each row of the class weights ``same`` and ``different``.

    Newton's method, halving any step that does not lower the cost.
    """
    same, different = np.atleast_2d(same), np.atleast_2d(different)
    coefficients = np.zeros((len(same), design.shape[1])) + (0 if start is None else start)

    def cost(trial: Floats) -> tuple[Floats, Floats]:
        log_odds = trial @ design.T
        against = softplus(-log_odds)
        fit = ((same + different) * against + different * log_odds).sum(1)
        return fit + trial**2 @ precision / 2, np.exp(-against)

    current, p = cost(coefficients)
    for _ in range(MOST_STEPS):
        gradient = (same * (1 - p) - different * p) @ design - coefficients * precision
        hessian = information(design, (same + different) * p * (1 - p), precision)
        step = np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        # On millions of rows, rounding keeps the gain from falling below a fixed size.
        if ((step * gradient).sum(1) < np.maximum(1e-7, 1e-12 * abs(current))).all():
            return coefficients + step
        for _ in range(40):
            trial, p = cost(coefficients + step)
            worse = trial > current + 1e-9 * abs(current)
            if not worse.any():
                break
            step[worse] /= 2
        coefficients, current = coefficients + step, trial
    raise InputError(
        f"A logistic regression did not settle in {MOST_STEPS} steps, so no LR is given. Look for "
        "extreme values in the data, or choose another ⟦calibrator⟧."
    )


def information(design: Floats, weights: Floats, precision: Floats) -> Floats:
    """Xᵀ diag(w) X + diag(precision), for each row w of ``weights``."""
    if len(weights) == 1:
        return ((design.T * weights) @ design + np.diag(precision))[None]
    width = design.shape[1]
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    return (weights @ products).reshape(-1, width, width) + np.diag(precision)


class Line(NamedTuple):
    slopes: Floats
    intercept: float


def ridge_lines(
    columns: Floats,
    same: Bools,
    weightings: Floats,
    size: int,
    penalty: float,
    signs: Ints | None = None,
) -> list[Line]:
    """Log odds, with slopes penalised per standard deviation, for each weighting of rows.

    Each class weighs ``size`` in all. With ``signs``, columns whose slope has the wrong sign under
    the first weighting are dropped, the worst first.
    """
    scale = np.maximum(scale_of(columns), 1e-9)
    design = np.column_stack([np.ones(len(columns)), (columns - columns.mean(0)) / scale])
    precision = np.append(0.01, np.full(columns.shape[1], penalty))
    a, b = (
        side * size / np.maximum(side.sum(1, keepdims=True), 1e-9)
        for side in (weightings * same, weightings * ~same)
    )
    expected = np.append(0, np.zeros(columns.shape[1]) if signs is None else signs)
    kept, fit = np.arange(design.shape[1]), np.zeros(design.shape[1])
    while True:
        fit = fit_logistic(design[:, kept], a[0], b[0], precision[kept], fit)[0]
        if (agreement := fit * expected[kept]).min() >= 0:
            break
        kept, fit = np.delete(kept, agreement.argmin()), np.delete(fit, agreement.argmin())
    slopes = np.zeros((len(a), design.shape[1]))
    slopes[:, kept] = fit_logistic(design[:, kept], a, b, precision[kept], fit)
    slopes[slopes * expected < 0] = 0
    raw = slopes[:, 1:] / scale
    return [*map(Line, raw, (slopes[:, 0] - raw @ columns.mean(0)).tolist(), strict=True)]
