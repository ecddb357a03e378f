"""The shared metrics, under the names that ``probanda.slr`` offers."""

from probanda.stats.cost import cllr, ece
from probanda.stats.limits import elub, iv_bounds
from probanda.stats.pav import auc, cllr_min, dev_pav, eer

__all__ = ["auc", "cllr", "cllr_min", "dev_pav", "ece", "eer", "elub", "iv_bounds"]
