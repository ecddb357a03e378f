"""The default system against the best of many lir pipelines, on the same held-out pairs."""

from collections import defaultdict

import numpy as np
import polars as pl

from benchmarks.accuracy import MEASURED, WRITERS
from benchmarks.measure import peer
from probanda import slr

HEADER = "Data", "Same-source pairs", "Others", "lir's best pipeline", "Its Cllr", "Ours"
FOLDS, TRACES = 5, 2
# Different-source pairs of each fold. lir's KDE would take hours over them all.
MOST_PAIRS = 4000
# Files, the column of sources, and a pattern for the features.
SETS = {
    "Glass": ([MEASURED / "glass-training.csv"], "Item", r"^[A-Z][a-z]?\d+$"),
    "Handwriting": (WRITERS, "writer", r"^cluster\d+$"),
    "MDMA": ([MEASURED / "mdma.csv"], "batchnumber", "^(Diameter|Thickness|Weight|Purity)$"),
}


def theirs(training, known, traces, pairs):
    values = [each.drop("source", "id").to_numpy() for each in (training, known, traces)]
    return peer("pipelines:every", values, training["source"].to_numpy(), pairs).items()


def ours(training, known, traces, pairs):
    known, traces = (each.with_columns(source="id").drop("id") for each in (known, traces))
    found = slr.fit(training.drop("id")).evaluate(known=known, questioned=traces)
    order = np.lexsort((found.questioned.astype(int), found.known.astype(int)))
    yield "ours", found.log10_lr[order].reshape(len(known), -1)[pairs]


def splits(files, source, features):
    """Each held-out source's first item meets the next few of every held-out source."""
    table = pl.concat(
        pl.read_csv(f).select(pl.col(features).cast(float), source=source) for f in files
    )
    table = table.sample(fraction=1, shuffle=True, seed=0).with_row_index("id")
    table = table.with_columns(pl.col("source").rank("dense"))
    turn = pl.int_range(pl.len()).over("source")
    for fold in range(FOLDS):
        held = pl.col("source") % FOLDS == fold
        yield (
            table.filter(~held),
            *(table.filter(held & r) for r in (turn == 0, turn.is_between(1, TRACES))),
        )


def rows():
    for name, data in SETS.items():
        lrs, truths, rng = defaultdict(list), [], np.random.default_rng(0)
        for training, known, traces in splits(*data):
            same = np.equal.outer(known["source"].to_numpy(), traces["source"].to_numpy())
            pairs = np.nonzero(same | (rng.random(same.shape) < MOST_PAIRS / same.size))
            truths.append(same[pairs])
            for system in ours, theirs:
                for each, found in system(training, known, traces, pairs):
                    lrs[each].append(found)
        same = np.concatenate(truths)
        whole = {each: np.concatenate(parts) for each, parts in lrs.items() if len(parts) == FOLDS}
        costs = {e: slr.cllr(v[same], v[~same]) for e, v in whole.items() if not np.isnan(v).any()}
        own = costs.pop("ours")
        best = min(costs, key=costs.get)
        counts = f"{same.sum():,}", f"{(~same).sum():,}"
        yield name, *counts, f"{best} (of {len(costs)})", f"{costs[best]:.3f}", f"{own:.3f}"
