"""Results as people read them: in a terminal, a notebook, a report or a spreadsheet.

A view says what is said, as blocks, and a renderer gives those a form. Each renderer is loaded when
it is first needed.
"""

lazy import polars as pl

from probanda.messages import PYTHON, Spelling
from probanda.report import views
from probanda.result import Result
lazy from probanda.report.render import frames, html, pdf, text, word


def as_text(result: Result, spelling: Spelling = PYTHON) -> str:
    return text.render(views.summary(result, spelling))


def as_fragment(result: Result) -> str:
    return html.fragment(views.summary(result, PYTHON))


def as_document(result: Result, form: str) -> bytes:
    renderer = pdf if form == "pdf" else word if form == "docx" else html
    return renderer.document(views.document(result))


def tables(result: Result, with_empty: bool = False) -> dict[str, pl.DataFrame]:
    return frames.of(views.view_of(result).tables(result), with_empty)


def as_csv(made: dict[str, pl.DataFrame], name: str | None) -> str:
    return frames.csv(made, name)
