from . import models
from .calibration.calibration import Calibrator, calibrate
from .jobs.case import case
from .jobs.fit import fit
from .jobs.judging import Validation
from .jobs.system import System, load
from .jobs.validate import validate
from .metrics import auc, cllr, cllr_min, dev_pav, ece, eer, elub, iv_bounds
from .results.evaluation import Evaluation
from .simulation.paper import reproduce_paper
from .simulation.run import Simulation, simulate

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
