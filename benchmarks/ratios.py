"""Calibrators and metrics against lir, llreval and scikit-learn, through the public functions."""

from functools import partial
from types import SimpleNamespace

import numpy as np

from benchmarks.measure import agree, peer, seconds, timed, times
from probanda import slr

SHAPES = {
    "Balanced": (0.5, False),
    "1 in 50": (0.02, False),
    "Tied": (0.5, True),
    "Both": (0.02, True),
}
HEADER = "Task", "Peer", "Size", "Target", "Peer's time", *SHAPES


def scores(size, share, tied):
    """Normal scores whose true log10 LR is ``llr``; tied ones are rounded to one decimal."""
    y = (np.arange(size) < size * share).astype(int)
    s = np.random.default_rng(size).normal(2 * y - 1)
    s = s.round(1) if tied else s
    llr = 2 * s / np.log(10)
    return SimpleNamespace(
        y=y,
        s=s,
        llr=llr,
        same=s[y == 1],
        different=s[y == 0],
        lrs=(llr[y == 1], llr[y == 0]),
        middle=abs(s) < 1,
        priors=np.linspace(0.001, 0.999, 600),
        at=np.linspace(-1, 1, 11),
    )


def kernel(d):
    return slr.calibrate(d.same, d.different, "kde")(d.s)[d.middle]


def line(d):
    return slr.calibrate(d.same, d.different, "logistic")(d.s)[:1000][d.middle[:1000]]


def interval(d):
    found = slr.fit(same=d.same, different=d.different).evaluate(d.at)
    return found.low, found.high


# By the name of the peer's function: our call, and how far the two answers may differ.
OURS = {
    "kernel": (kernel, 0.1),
    "line": (line, 0.005),
    "least_cost": (lambda d: slr.cllr_min(*d.lrs), 1e-9),
    "cost": (lambda d: slr.cllr(*d.lrs), 1e-9),
    "deviation": (lambda d: slr.dev_pav(*d.lrs), 1e-3),
    "elub": (lambda d: slr.elub(*d.lrs), 0.021),
    "iv": (lambda d: slr.iv_bounds(*d.lrs), 0.0021),
    "entropy": (lambda d: slr.ece(*d.lrs, d.priors), 1e-6),
    # Ours is a 95% interval for a spline, and theirs a 90% one for a line.
    "interval": (interval, 0.15),
}
TASKS = [
    ("KDE, fit and apply", "lir", 10**4, 1000, "kernel"),
    ("Logistic, fit and apply", "scikit-learn", 10**6, 3, "line"),
    ("Cllr_min", "llreval", 10**6, 5, "least_cost"),
    ("Cllr", "llreval", 10**6, 1, "cost"),
    ("devPAV", "lir", 10**5, 50, "deviation"),
    ("ELUB limits", "lir", 10**5, 100, "elub"),
    ("IV limits", "lir", 10**4, 100, "iv"),
    ("ECE at 600 priors", "llreval", 10**6, 20, "entropy"),
    ("Fit with an interval", "lir bootstrap", 10**5, 50, "interval"),
]


def race(task, ours, tolerance, *data):
    ours()
    (fast, answer), (slow, reference) = timed(ours), peer(f"ratios:{task}", *data)
    agree(task, answer, reference, tolerance)
    return slow, slow / fast


def two_level():
    rng = np.random.default_rng(0)
    source = np.repeat(np.arange(200), 5)
    values = rng.normal(size=(200, 5))[source] + rng.normal(0, 0.5, (1000, 5))
    known, trace = rng.normal(size=(2, 100, 5))

    def table(ids, items):
        return {"source": ids, **{f"x{i}": column for i, column in enumerate(items.T)}}

    system = slr.fit(table(source, values), scorer="two-level")
    samples = {
        "known": table(np.arange(100, 200), known),
        "questioned": table(np.arange(100, 200), trace),
    }

    def ours():
        # Our within-source covariance is shrunk a little, which shows in the far tail.
        return system.evaluate(**samples).score.clip(-3)

    return race("two_level", ours, 0.02, values, source, known, trace)


def rows():
    for name, other, size, target, task in TASKS:
        ours, tolerance = OURS[task]
        inputs = (scores(size, *shape) for shape in SHAPES.values())
        races = [race(task, partial(ours, d), tolerance, d) for d in inputs]
        ratios = (times(ratio, target) for _, ratio in races)
        yield name, other, f"{size:,}", f"{target:,}×", seconds(races[0][0]), *ratios
    slow, ratio = two_level()
    cells = "Two-level model, pairs", "lir", "10,000", "100×", seconds(slow), times(ratio, 100)
    yield *cells, "", "", ""
