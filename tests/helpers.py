"""Public data, and simulated data that several tests use."""

from html.parser import HTMLParser
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl
import pytest

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
LN10 = np.log(10)
CALIBRATORS = ["spline", "logistic", "kde", "isotonic"]
LATENT_2025 = {"decision": "LPIP-04_CONC", "assigned_same": 20, "assigned_different": 80}


def public(name):
    """The path of a public data file. They are not ours to copy, so without them a test skips."""
    found = list(DATA.glob(f"*/{name}"))
    if not found:
        pytest.skip(f"the public data file {name} is not in ../shared/data")
    return found[0]


def all_pairs(sources, rng, shift=2.0):
    """One score for every pair of sources, and for each with itself."""
    a, b = np.triu_indices(sources)
    return pl.DataFrame({"source_a": a, "source_b": b, "score": rng.normal(shift * (a == b))})


def items(values, source):
    columns = {f"x{i}": column for i, column in enumerate(np.reshape(values, (len(values), -1)).T)}
    return pl.DataFrame({"source": np.broadcast_to(source, len(values)).copy(), **columns})


def measured(sources, replicates, rng, features=3, within=0.3, between=1.0):
    source = np.repeat(np.arange(sources), replicates)
    means = rng.normal(0, between, (sources, features))
    return items(rng.normal(means[source], within), source)


def counts_table(errors, correct, assigned, inconclusive=0):
    columns = np.broadcast_arrays(assigned, errors, correct, inconclusive)
    names = "assigned", "errors", "correct", "inconclusive"
    examiners = [f"E{i}" for i in range(len(columns[0]))]
    return pl.DataFrame(
        {"examiner": examiners, **{n: c.copy() for n, c in zip(names, columns, strict=True)}}
    )


def small_input(name):
    """One of the made-up files that the tests keep."""
    return ROOT / "tests" / "inputs" / name


def said(result):
    """A result's summary, or any text, on one line."""
    return " ".join(str(result).split())


class Page(HTMLParser):
    """A report as a reader meets it: its paragraphs, and its tables by row and column."""

    def __init__(self, result, folder, **statement):
        super().__init__()
        self.paragraphs, self.grids, self._text = [], [], []
        # Each figure is drawn, but its image is left empty: only the words are read here.
        with mock.patch("matplotlib.figure.Figure.savefig"):
            result.report(folder / "page.html", force=True, **statement)
        self.feed((folder / "page.html").read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self._text = []
        if tag == "table":
            self.grids.append([])
        if tag == "tr":
            self.grids[-1].append([])

    def handle_data(self, data):
        self._text.append(data)

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.grids[-1][-1].append("".join(self._text))
        if tag in ("p", "li", "caption", "figcaption", "h3"):
            self.paragraphs.append("".join(self._text))

    @property
    def text(self):
        return " ".join(self.paragraphs)

    def table(self, *header, which=0):
        """The rows under a header that starts with these cells."""
        found = [grid for grid in self.grids if grid[0][: len(header)] == list(header)]
        return found[which][1:]

    def value(self, name):
        """What a table of names and values gives for a name."""
        return next(row[1] for grid in self.grids for row in grid if row[0] == name)
