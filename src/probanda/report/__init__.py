"""Results as people read them: in a terminal, a notebook, a report or a spreadsheet.

A view says what is said, as blocks, and a renderer gives those a form. Each renderer is loaded when
it is first needed.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from probanda.messages import PYTHON, Spelling
from probanda.report import views
from probanda.result import Result

if TYPE_CHECKING:
    import polars as pl

_RENDERERS = {"html": "html", "pdf": "pdf", "docx": "word"}


def as_text(result: Result, spelling: Spelling = PYTHON) -> str:
    from probanda.report.render import text

    return text.render(views.summary(result, spelling))


def as_fragment(result: Result) -> str:
    from probanda.report.render import html

    return html.fragment(views.summary(result, PYTHON))


def as_document(result: Result, form: str) -> bytes:
    renderer = import_module(f"{__name__}.render.{_RENDERERS[form]}")
    return renderer.document(views.document(result))


def tables(result: Result, with_empty: bool = False) -> "dict[str, pl.DataFrame]":
    from probanda.report.render import frames

    return frames.of(views.view_of(result).tables(result), with_empty)


def as_csv(made: "dict[str, pl.DataFrame]", name: str | None) -> str:
    from probanda.report.render import frames

    return frames.csv(made, name)
