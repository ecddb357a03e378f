"""Calibrators and metrics in lir, llreval and scikit-learn. Each gives seconds, and its answer."""

import lir
import numpy as np
from lir.algorithms import bayeserror, bootstraps, devpav, invariance_bounds, kde
from lir.algorithms.logistic_regression import LogitCalibrator
from lir.lrsystems.two_level import TwoLevelModelNormalKDE
from llreval import cllr as llreval
from llreval.pav_rocch import PAV
from sklearn.linear_model import LogisticRegression

from benchmarks.measure import timed

LN10 = np.log(10)


def features(d):
    return lir.FeatureData(features=d.s[:, None], hypothesis=d.y)


def llr_data(d):
    return lir.LLRData(features=d.llr, hypothesis=d.y)


def kernel(d):
    data = features(d)
    return timed(
        lambda: kde.KDECalibrator(bandwidth="silverman").fit(data).apply(data).llrs[d.middle]
    )


def line(d):
    def fit_and_apply():
        model = LogisticRegression(class_weight="balanced").fit(d.s[:, None], d.y)
        return model.decision_function(d.s[:, None])[:1000][d.middle[:1000]] / LN10

    return timed(fit_and_apply)


def least_cost(d):
    return timed(lambda: llreval.min_cllr(PAV(d.llr, d.y)))


def cost(d):
    natural = [LN10 * each for each in d.lrs]
    return timed(lambda: llreval.cllr(*natural))


def deviation(d):
    data = llr_data(d)
    return timed(lambda: devpav.devpav(data))


def elub(d):
    data = llr_data(d)
    return timed(lambda: bayeserror.elub(data))


def iv(d):
    data = llr_data(d)
    return timed(lambda: invariance_bounds.calculate_invariance_bounds(data)[:2])


def entropy(d):
    natural = [LN10 * each for each in d.lrs]
    return timed(lambda: [llreval.cross_entropy(*natural, prior) for prior in d.priors])


def interval(d):
    data = features(d)

    def fit_and_apply():
        fitted = bootstraps.BootstrapEquidistant([("c", LogitCalibrator())], seed=0).fit(data)
        return fitted.apply(lir.FeatureData(features=d.at[:, None])).llr_intervals.T

    return timed(fit_and_apply)


def two_level(values, source, known, trace):
    model = TwoLevelModelNormalKDE().fit_on_unpaired_instances(values, source)
    pairs = np.tile(trace, (len(known), 1))[:, None], np.repeat(known, len(trace), axis=0)[:, None]
    return timed(lambda: model.transform(*pairs).clip(-3))
