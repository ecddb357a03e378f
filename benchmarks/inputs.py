"""Simulated inputs of any size."""

import numpy as np
import polars as pl

FEATURES = 10


def scores(rows, seed=0):
    """Comparisons among sources, one in ten of a source with itself."""
    rng = np.random.default_rng(seed)
    sources = max(int(3 * rows**0.5), 50)
    a, b = rng.integers(sources, size=(2, rows))
    b = np.where(rng.random(rows) < 0.1, a, b)
    return pl.DataFrame(
        {"source_a": a, "source_b": b, "score": rng.normal(3.0 * (a == b)).round(5)}
    )


def measurements(sources, replicates, seed=0, features=FEATURES):
    rng = np.random.default_rng(seed)
    source = np.repeat(np.arange(sources), replicates)
    values = rng.normal(size=(sources, features))[source]
    values += rng.normal(0, 0.4, values.shape)
    return pl.DataFrame({"source": source} | {f"x{i}": v.round(4) for i, v in enumerate(values.T)})


def spectra(sources, replicates, points, seed=0, noise=0.02):
    """Forty peaks of several widths, on a sloping baseline, at a gain that varies by replicate."""
    shapes, rng = np.random.default_rng(0), np.random.default_rng(seed + 1)
    x, source = np.linspace(0, 1, points), np.repeat(np.arange(sources), replicates)
    centres, widths = shapes.random((40, 1)), 10 ** shapes.uniform(-3.2, -1.7, (40, 1))
    peaks = np.exp(-(((x - centres) / widths) ** 2) / 2) * shapes.uniform(0.1, 1, (40, 1))
    recipes = rng.normal(0, 0.04, (sources, 4)) @ shapes.normal(size=(4, 40))
    logs = (recipes + rng.normal(0, 0.02, recipes.shape))[source]
    heights = np.exp(logs + rng.normal(0, 0.04, logs.shape) + rng.normal(0, 0.1, (len(logs), 1)))
    values = heights @ peaks + rng.normal(0, 0.03, (len(logs), 2)) @ [x, 1 - x]
    values += rng.normal(0, noise, values.shape)
    names = [f"{400 + 3600 * each:.2f}" for each in x]
    return pl.DataFrame(values.round(4), names, orient="row").with_columns(source=source)


def binned(table, bins):
    values = table.drop("source").to_numpy()
    means = values.reshape(len(values), bins, -1).mean(2)
    return pl.DataFrame(means, orient="row").with_columns(table["source"])
