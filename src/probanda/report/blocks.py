"""The pieces that summaries and pages are made of. A plain string is a paragraph."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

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


Block: TypeAlias = str | Lead | Heading | Bullets | TextTable | Figure | Verbatim


@dataclass(frozen=True)
class Page:
    """The detail of a page with an ``appendix`` is called so, and starts on a new sheet."""

    title: str
    finding: Iterable[Block]
    detail: Iterable[Block]
    limits: Sequence[str]
    appendix: bool = False


@dataclass(frozen=True)
class Document:
    """A whole report: the blocks under each heading."""

    title: str
    sections: dict[str, list[Block]]
