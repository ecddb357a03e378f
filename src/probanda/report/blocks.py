"""The pieces that summaries and pages are made of. A plain string is a paragraph."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from probanda.sentences import Sentences

NOT_ASSESSED, NOT_STATED = "not assessed", "not stated"


@dataclass(frozen=True)
class Lead:
    """A paragraph that gives the answer."""

    text: str


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    title: str
    items: Sequence[str]


@dataclass(frozen=True)
class TextTable:
    """Cells of text. A table without a header lists names and their values."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""


@dataclass(frozen=True)
class Figure:
    """``panels`` each draw on one Matplotlib axis. ``height`` is in inches, for each row."""

    panels: Sequence[Callable[[Any], object]]
    alt: str
    caption: str
    height: float = 3.0
    columns: int = 1


@dataclass(frozen=True)
class Verbatim:
    """Lines that are shown as they are."""

    text: str


@dataclass(frozen=True)
class Signatures:
    """For each (role, name), lines to write on under the two ``labels``: signature and date."""

    people: Sequence[tuple[str, str]]
    labels: tuple[str, str]


type Block = str | Lead | Heading | Bullets | TextTable | Figure | Verbatim | Signatures


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence[Block]
    new_page: bool = False


@dataclass(frozen=True)
class Page:
    """The detail of a page with an ``appendix`` is called so, and starts on a new sheet."""

    title: str
    finding: Iterable[Block]
    detail: Iterable[Block]
    limits: Sequence[str]
    appendix: bool = False
    stamp: str = ""
    words: Sentences = field(default_factory=Sentences)
    date: datetime.date | None = None


@dataclass(frozen=True)
class Letterhead:
    """``logo`` is a PNG or JPEG file."""

    name: str
    address: Sequence[str]
    logo: bytes | None


@dataclass(frozen=True, kw_only=True)
class Document:
    """A whole report. A ``stamp``, such as DRAFT, stands at the head of every page.

    ``page_label`` holds ``{page}`` and ``{pages}``, and ``figure_label`` goes before each figure's
    number. ``date`` is the one that the user gave, if it can be read as a date.
    """

    title: str
    sections: Sequence[Section]
    letterhead: Letterhead | None = None
    stamp: str = ""
    language: str = "en"
    page_label: str = "Page {page} of {pages}"
    figure_label: str = "Figure"
    date: datetime.date | None = None
