"""Numbers as people read them. Limits round outwards and LRs towards 1, never to look surer."""

import math
import re
from collections.abc import Callable

from probanda.stats.estimate import Estimate

Rounding = Callable[[float], int]


def figure(value: float, digits: int = 3, rounding: Rounding = round) -> str:
    """``value`` to a number of significant digits."""
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    power = math.floor(math.log10(abs(value))) - digits + 1
    if not -9 < power < 9:
        return f"{value:.{digits - 1}e}"
    rounded = rounding(round(value / 10.0**power, 6)) * 10.0**power
    # Rounding up can add a digit in front, as from 9.999 to 10.0.
    power += abs(rounded) >= 10.0 ** (power + digits) * (1 - 1e-12)
    return f"{rounded:,.{max(-power, 0)}f}"


def percent(rate: float, rounding: Rounding = round) -> str:
    digits = 2 if rate < 0.01 else 3
    if 0.999 < rate < 1 and rounding is round:
        rounding = math.floor
    return figure(100 * rate, digits, rounding) + "%"


def percent_span(low: float, high: float) -> str:
    return f"{percent(low, math.floor)} to {percent(high, math.ceil)}"


def rate(value: Estimate) -> str:
    return f"{percent(value.estimate)} ({percent_span(value.low, value.high)})"


def number(value: Estimate) -> str:
    low, high = figure(value.low, 3, math.floor), figure(value.high, 3, math.ceil)
    return f"{figure(value.estimate)} ({low} to {high})"


def one_in(bound: float) -> str:
    """An upper bound on a rate as "1 in N"."""
    return f"1 in {figure(1 / bound, 3 if bound <= 0.01 else 2, math.floor)}"


def ratio(log10_lr: float, rounding: Rounding | None = None) -> str:
    """An LR to two digits, as "1/N" when below 1. By default it is rounded towards 1."""
    if log10_lr < 0:
        opposite: dict[Rounding | None, Rounding] = {math.floor: math.ceil, math.ceil: math.floor}
        inverse = ratio(-log10_lr, opposite.get(rounding, rounding))
        return inverse if inverse == "1" else f"1/{inverse}"
    if log10_lr >= 9:
        return f"10^{(rounding or math.floor)(min(log10_lr, 1e9))}"
    return figure(10**log10_lr, 2, rounding or math.floor).removesuffix(".0")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Users' text without the control codes that could steer a terminal or reorder a page."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", " ", text)
