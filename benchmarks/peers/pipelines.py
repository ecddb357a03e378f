"""Thirty pipelines built from lir's parts."""

from contextlib import suppress
from itertools import product

import lir
import numpy as np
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


def every(values, sources, pairs):
    """Each pipeline's name and log10 LRs. One that fails on these data gives none."""
    found = {}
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
                found[f"{scaling}, {scoring}, {calibration}"] = steps.fit(scores).apply(unseen).llrs
    return found
