"""Array types, and the check on arrays that callers pass in."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import polars as pl

from probanda.errors import InputError

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]
# Each entry is a text or None.
Texts = NDArray[np.object_]

LN10 = float(np.log(10))
# Arrays of this many numbers stay in a core's cache.
IN_CACHE = 1 << 16


def vector(values: ArrayLike, what: str, *, allow_infinite: bool = False) -> Floats:
    """Return ``values`` as a non-empty float vector without NaN. It may share their memory."""
    try:
        # A masked value is missing, as NaN is.
        known = np.where(values.mask, np.nan, values) if hasattr(values, "recordmask") else values  # type: ignore[union-attr]
        array = np.asarray(known, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be numbers: {error}.") from None
    if array.ndim > 1 and array.size != len(array):
        raise InputError(f"The {what} must be one list of numbers, not of shape {array.shape}.")
    array = array.ravel()
    if not array.size:
        raise InputError(f"There are no {what}; at least 1 is needed.")
    bad = np.isnan(array) if allow_infinite else ~np.isfinite(array)
    if bad.any():
        first = int(bad.argmax())
        raise InputError(f"Number {first + 1} of the {what} is {array[first]}; mend or remove it.")
    return array


def blocks(count: int, size: int) -> list[slice]:
    """Slices that cover ``range(count)``, at most ``size`` long."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def thinning(count: int, most: int) -> slice:
    """The slice that keeps at most ``most`` of ``count`` rows, evenly spaced."""
    return slice(None, None, -(-count // most))


def bounded(values: Floats) -> Floats:
    """Cut short so that their squares cannot overflow."""
    return np.clip(values, -1e100, 1e100)


def scale_of(values: Floats) -> Floats:
    """Each column's standard deviation, or 1 where it is constant."""
    return np.where(np.ptp(values, axis=0) > 0, values.std(0), 1.0)


def squared_distances(a: Floats, b: Floats) -> Floats:
    """From every row of ``a`` to every row of ``b``."""
    squares = a @ (-2 * b.T)
    squares += (a**2).sum(1)[:, None]
    squares += (b**2).sum(1)
    return np.maximum(squares, 0, out=squares)


def stretches(edges: Floats, items: Floats) -> Ints:
    """Which stretch between its feature's sorted ``edges`` each value of ``items`` lies in.

    The result indexes, flattened, any table with a row for each feature and one more column than
    ``edges``. All features are searched at once, which is much faster than one by one.
    """
    features, count = edges.shape
    starts = np.pad(edges, ((0, 0), (1, 0))).ravel()
    found = np.tile(np.arange(features) * (count + 1), (len(items), 1))
    for rows in blocks(len(items), IN_CACHE // 4 // features):
        place, values, left = found[rows], items[rows], count + 1
        while left > 1:
            half = left // 2
            place += half * (starts[half:].take(place) <= values)
            left -= half
    return found


def row_order(keys: Iterable[np.ndarray]) -> Ints:
    """The order that sorts rows by the first key, then the second, and so on."""
    frame = pl.DataFrame({str(index): key for index, key in enumerate(keys)})
    return frame.select(pl.arg_sort_by(frame.columns, maintain_order=True)).to_series().to_numpy()
