"""Results as people read them: in a terminal, a notebook, a web page or a spreadsheet.

Each kind of result has a view: a module with ``summary``, ``page`` and ``tables``. Views choose
words and layout, and compute no figure of their own.
"""

from importlib import import_module
from types import ModuleType

from probanda.report.blocks import Block, Bullets
from probanda.result import Result

_VIEWS = {
    "StudyResult": "study",
    "Plan": "plan",
    "System": "system",
    "Evaluation": "case",
    "Validation": "validation",
    "Simulation": "simulation",
    "Reproduction": "paper",
}


def view_of(result: Result) -> ModuleType:
    return import_module(f"{__name__}.views.{_VIEWS[type(result).__name__]}")


def summary(result: Result) -> list[Block]:
    return [*view_of(result).summary(result), Bullets("Notes", result.notes)]
