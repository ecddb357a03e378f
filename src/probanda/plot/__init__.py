"""Every figure of the reports, as a function of a result and a Matplotlib axis.

Each draws on the axis that it is given, and changes no global setting. Series differ in line or
marker as well as in colour, so they survive greyscale.
"""

lazy from probanda.plot.calibration import case_scores, curve, scores
lazy from probanda.plot.evidence import differences, overlay, places
lazy from probanda.plot.performance import bayes_error, det, ece, pav, tippett
lazy from probanda.plot.pooling import forest
lazy from probanda.plot.simulation import (
    bin_matrix,
    information,
    log_ratio,
    simulated_scores,
    slr_against_lr,
    surface,
)
lazy from probanda.plot.study import (
    designs,
    destinations,
    estimates,
    examiners,
    headline,
    items,
    profile,
    responses,
    sensitivity,
)

__all__ = [
    "bayes_error",
    "bin_matrix",
    "case_scores",
    "curve",
    "designs",
    "destinations",
    "det",
    "differences",
    "ece",
    "estimates",
    "examiners",
    "forest",
    "headline",
    "information",
    "items",
    "log_ratio",
    "overlay",
    "pav",
    "places",
    "profile",
    "responses",
    "scores",
    "sensitivity",
    "simulated_scores",
    "slr_against_lr",
    "surface",
    "tippett",
]
