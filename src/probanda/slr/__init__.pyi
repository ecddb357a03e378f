from . import models
from .calibration import Calibrator, calibrate
from .casework import case
from .evaluation import Evaluation
from .fitting import fit
from .io.model_file import load
from .metrics import auc, cllr, cllr_min, dev_pav, ece, eer, elub, iv_bounds
from .simulation.paper import reproduce_paper
from .simulation.run import Simulation, simulate
from .system import System
from .validation import Validation, validate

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
