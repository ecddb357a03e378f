"""How strong is this evidence? Score-based likelihood ratios. LRs are always log10."""

lazy from probanda.slr import models
lazy from probanda.slr.calibration.calibration import Calibrator, calibrate
lazy from probanda.slr.jobs.case import case
lazy from probanda.slr.jobs.fit import fit
lazy from probanda.slr.jobs.judging import Validation
lazy from probanda.slr.jobs.system import System, load
lazy from probanda.slr.jobs.validate import validate
lazy from probanda.slr.metrics import auc, cllr, cllr_min, dev_pav, ece, eer, elub, iv_bounds
lazy from probanda.slr.results.evaluation import Evaluation
lazy from probanda.slr.simulation.paper import reproduce_paper
lazy from probanda.slr.simulation.run import Simulation, simulate

__all__ = [
    "Calibrator",
    "Evaluation",
    "Simulation",
    "System",
    "Validation",
    "auc",
    "calibrate",
    "case",
    "cllr",
    "cllr_min",
    "dev_pav",
    "ece",
    "eer",
    "elub",
    "fit",
    "iv_bounds",
    "load",
    "models",
    "reproduce_paper",
    "simulate",
    "validate",
]
