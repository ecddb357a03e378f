from .calibration import case_scores, curve, scores
from .evidence import differences, overlay, places
from .performance import bayes_error, det, ece, pav, tippett
from .pooling import forest
from .simulation import (
    bin_matrix,
    information,
    log_ratio,
    simulated_scores,
    slr_against_lr,
    surface,
)
from .study import (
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
]  # fmt: skip
