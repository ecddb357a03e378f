"""The simulated examples that ``probanda demo`` writes. None of it is real data."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl

from probanda.arrays import Floats
from probanda.paths import InMemory
from probanda.study import simulate
lazy from probanda import slr

STUDY_DESIGN: dict[str, Any] = {"assigned_same": 20, "assigned_different": 40, "enrolled": 100}
PROPOSITIONS: dict[str, Any] = {
    "prosecution": "The simulated fragment came from the simulated window.",
    "defence": "It came from some other glass object.",
    "relevant_population": "Simulated float glass.",
}

# Log concentrations of each element: the mean, and the spread between and within sources.
ELEMENTS = {
    "K": (2.8, 0.3, 0.06),
    "Ti": (2.4, 0.2, 0.04),
    "Mn": (2.0, 0.3, 0.05),
    "Sr": (1.7, 0.15, 0.04),
}
_MEAN, _BETWEEN, _WITHIN = np.array(list(ELEMENTS.values())).T


def _fragments(names: list[str], means: Floats, each: int, seed: int) -> pl.DataFrame:
    values = np.random.default_rng(seed).normal(np.repeat(means, each, axis=0), _WITHIN).round(4)
    return pl.DataFrame(
        {"source": np.repeat(names, each), **dict(zip(ELEMENTS, values.T, strict=True))}
    )


def _glass(letter: str, count: int, seed: int) -> pl.DataFrame:
    means = np.random.default_rng(seed).normal(_MEAN, _BETWEEN, (count, len(ELEMENTS)))
    return _fragments([f"{letter}{n + 1:03}" for n in range(count)], means, 4, seed + 1)


def _of_the_window(name: str, count: int, seed: int) -> pl.DataFrame:
    return _fragments([name], (_MEAN + 0.3 * _BETWEEN)[None], count, seed)


def _scores() -> pl.DataFrame:
    """Every pair of 60 firearms, each of which also shifts its own scores a little."""
    rng = np.random.default_rng(5)
    a, b = np.triu_indices(60)
    shift = rng.normal(0, 0.02, 60)
    score = (
        rng.normal(np.where(a == b, 0.62, 0.3), np.where(a == b, 0.12, 0.07)) + shift[a] + shift[b]
    )
    names = np.array([f"F{number:02}" for number in range(1, 61)])
    return pl.DataFrame({"source_a": names[a], "source_b": names[b], "score": score.round(4)})


TABLES: dict[str, Callable[[], pl.DataFrame]] = {
    "study": partial(simulate, dropout=0.1, skip_odds=4, seed=3),
    "scores": _scores,
    "glass": partial(_glass, "G", 150, seed=1),
    "controls": partial(_glass, "C", 60, seed=6),
    "known": partial(_of_the_window, "window", 12, seed=3),
    "trace": partial(_of_the_window, "jacket", 1, seed=4),
}


@cache
def glass_model() -> bytes:
    table = InMemory("simulated-glass.csv", TABLES["glass"]().write_csv().encode())
    system = slr.validate(table, method_name="Simulated glass").system
    assert system is not None
    return system.to_bytes()
