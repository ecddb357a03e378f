"""The default system against the best of many lir pipelines, on the same held-out pairs."""

import warnings
from collections import defaultdict
from contextlib import suppress
from itertools import product

import lir
import numpy as np
import polars as pl
from lir.algorithms.bayeserror import ELUBBounder
from lir.algorithms.kde import KDECalibrator
from lir.algorithms.logistic_regression import LogitCalibrator
from lir.algorithms.percentile_rank import PercentileRankTransformer
from lir.data.models import PairedFeatureData
from lir.lrsystems.two_level import TwoLevelModelNormalKDE
from lir.transform.distance import ElementWiseDifference, EuclideanDistance, ManhattanDistance
from lir.transform.pairing import InstancePairing
from lir.transform.pipeline import Pipeline
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from benchmarks.accuracy import MEASURED, WRITERS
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
SCALINGS = {
    "standardised": StandardScaler,
    "square roots": lambda: make_pipeline(FunctionTransformer(signed_root), StandardScaler()),
    "ranks": PercentileRankTransformer,
}
CALIBRATORS = {"logistic": LogitCalibrator, "KDE": lambda: KDECalibrator(bandwidth="silverman")}


def signed_root(values):
    return np.sign(values) * np.sqrt(abs(values))


def paired(items):
    return InstancePairing(1500, 3000, seed=0).pair(items)


def distance(kind):
    return lambda items: (lambda pairs: kind().apply(pairs).features.ravel(), items)


def two_level(items):
    model = TwoLevelModelNormalKDE().fit_on_unpaired_instances(items.features, items.source_ids_1d)
    return lambda pairs: model.transform(pairs.features_trace, pairs.features_ref), items


def learned(classifier):
    """It is calibrated on a third of the sources, which it never saw."""

    def fit(items):
        kept = items.source_ids_1d % 3 == 0
        pairs = ElementWiseDifference().apply(paired(items[~kept]))
        model = classifier.fit(pairs.features, pairs.hypothesis)

        def score(pairs):
            share = model.predict_proba(ElementWiseDifference().apply(pairs).features)[:, 1]
            return np.log10((share + 1e-3) / (1 - share + 1e-3))

        return score, items[kept]

    return fit


# Each gives a scorer, and the items to calibrate it on.
SCORERS = {
    "Manhattan": distance(ManhattanDistance),
    "Euclidean": distance(EuclideanDistance),
    "two-level": two_level,
    "logistic regression": learned(LogisticRegression(max_iter=1000)),
    "forest": learned(RandomForestClassifier(random_state=0)),
}


def theirs(training, known, traces, pairs):
    """Each pipeline's name and log10 LRs. One that fails on these data gives none."""
    values = [each.drop("source", "id").to_numpy() for each in (training, known, traces)]
    sources = training["source"].to_numpy()
    for (scaling, scaler), (scoring, scorer) in product(SCALINGS.items(), SCORERS.items()):
        own, x, y = map(scaler().fit(values[0]).transform, values)
        sides = np.stack([x[pairs[0]], y[pairs[1]]], axis=1)
        tested = PairedFeatureData(features=sides, n_trace_instances=1, n_ref_instances=1)
        with suppress(ValueError):
            score, items = scorer(lir.FeatureData(features=own, source_ids=sources))
            seen = paired(items)
            scores = lir.FeatureData(features=score(seen)[:, None], hypothesis=seen.hypothesis)
            unseen = lir.FeatureData(features=score(tested)[:, None])
            for calibration, calibrator in CALIBRATORS.items():
                steps = Pipeline([("calibrator", calibrator()), ("limits", ELUBBounder())])
                yield f"{scaling}, {scoring}, {calibration}", steps.fit(scores).apply(unseen).llrs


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
    warnings.simplefilter("ignore")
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
