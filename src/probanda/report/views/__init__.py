"""What is said of each kind of result.

Each has a view: a module with ``summary``, ``page`` and ``tables``. Views choose words and layout,
and compute no figure of their own.
"""

from importlib import import_module
from types import ModuleType

from probanda.messages import WORDS, Message, Spelling
from probanda.report.blocks import Block, Bullets, Document, Letterhead, Section, Verbatim
from probanda.result import Result
lazy from probanda import procedure

_VIEWS = {
    "StudyResult": "study",
    "PooledStudies": "several",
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
    page = view_of(result).page(result)
    words, laboratory = page.words, result.provenance.laboratory
    repeating = Verbatim(procedure.text(result.provenance))
    letterhead = None
    if laboratory and (laboratory.name or laboratory.address or laboratory.logo):
        letterhead = Letterhead(laboratory.name, laboratory.address, laboratory.logo)
    return Document(
        title=page.title,
        sections=[
            Section(words("finding"), [*page.finding]),
            Section(
                "Appendix" if page.appendix else words("detail"), [*page.detail], page.appendix
            ),
            Section(
                words("limits"), [Bullets("", page.limits), _notes(words("notes"), result, WORDS)]
            ),
            Section(words("reproducing"), [words("procedure"), repeating]),
        ],
        letterhead=letterhead,
        stamp=page.stamp,
        language=words.language,
        page_label=words("page", page="{page}", pages="{pages}"),
        figure_label=words("figure"),
        date=page.date,
    )


def _notes(title: str, result: Result, spelling: Spelling) -> Bullets:
    return Bullets(title, [Message(note).spelt(spelling) for note in result.notes])
