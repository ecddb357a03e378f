"""What is said of each kind of result.

Each has a view: a module with ``summary``, ``page`` and ``tables``. Views choose words and layout,
and compute no figure of their own.
"""

from importlib import import_module
from types import ModuleType

from probanda.messages import WORDS, Message, Spelling
from probanda.report.blocks import Block, Bullets, Document, Section, Verbatim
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
    return import_module(f"{__name__}.{_VIEWS[type(result).__name__]}")


def summary(result: Result, spelling: Spelling) -> list[Block]:
    return [*view_of(result).summary(result), _notes("Notes", result, spelling)]


def document(result: Result) -> Document:
    from probanda import procedure

    page = view_of(result).page(result)
    limits = [Bullets("", page.limits), _notes("Notes on this input", result, WORDS)]
    repeating: list[Block] = [
        "This procedure gives the inputs, the options and each input's SHA-256 fingerprint. "
        "Saved as a file beside the inputs, it lets Probanda repeat the analysis.",
        Verbatim(procedure.text(result.provenance)),
    ]
    sections = [
        Section("Finding", [*page.finding]),
        Section("Appendix" if page.appendix else "Detail", [*page.detail], page.appendix),
        Section("Assumptions and limits", limits),
        Section("Reproducing this report", repeating),
    ]
    return Document(title=page.title, sections=sections)


def _notes(title: str, result: Result, spelling: Spelling) -> Bullets:
    return Bullets(title, [Message(note).spelt(spelling) for note in result.notes])
