"""How often are examiners wrong? Error rates from black-box studies."""

from probanda.study.analysis import analyse
from probanda.study.planning import Plan, plan
from probanda.study.results import StudyResult
from probanda.study.several import PooledStudies
from probanda.study.simulation import simulate

__all__ = ["Plan", "PooledStudies", "StudyResult", "analyse", "plan", "simulate"]
