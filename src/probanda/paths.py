"""Inputs as users give them: paths, bytes, open files and frames."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
lazy import tomllib

lazy from bs4 import UnicodeDammit

from probanda import capacity
from probanda.errors import InputError


@dataclass(frozen=True)
class InMemory:
    """A named file that is not on the disk, with its chosen sheet and the files ``beside`` it."""

    file_name: str
    content: bytes = field(repr=False)
    sheet: str | None = None
    beside: tuple[InMemory, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.file_name}#{self.sheet}" if self.sheet else self.file_name

    def read(self, _most: int = -1) -> bytes:
        return self.content


StrPath = str | os.PathLike[str]
# A file on disk or in memory.
File = StrPath | bytes | IO[bytes] | InMemory
FORMS = "html", "pdf", "docx"


def form_of(report: StrPath) -> str:
    """The form that a report's name asks for."""
    ending = Path(report).suffix.lower().removeprefix(".")
    if ending in ("doc", "odt", "rtf", "xls", "xlsx"):
        raise InputError(f"{report} cannot hold a report; end its name with .html, .pdf or .docx.")
    return ending if ending in FORMS else "html"


def path_for_case(path: Path, case: str) -> Path:
    safe = re.sub(r"[^\w.-]+", "-", case).strip("-.")[:80]
    return path.with_name(f"{path.stem}-{safe}{path.suffix}")


def is_file(data: Any) -> bool:
    whole = isinstance(data, str | os.PathLike | bytes | bytearray)
    return whole or callable(getattr(data, "read", None))


def is_table(data: Any) -> bool:
    """Whether ``data`` is a file or a frame, as opposed to an array of numbers."""
    if isinstance(data, list | tuple):
        return bool(data) and is_table(data[0])
    return is_file(data) or isinstance(data, Mapping) or hasattr(data, "columns")


def file_and_sheet(path: StrPath) -> tuple[Path, str | None]:
    """``BOOK.xlsx#SHEET`` names a sheet, unless a file has that very name."""
    text = os.fspath(path)
    if not Path(text).exists():
        for place in (index for index, sign in enumerate(text) if sign == "#"):
            if Path(text[:place]).is_file():
                return Path(text[:place]), text[place + 1 :]
    return Path(text), None


def name_of(file: File) -> str:
    """What messages and reports call a file. It never shows a folder."""
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    return Path(name).name if isinstance(name, str | os.PathLike) else "the file in memory"


def place_of(file: File) -> str | None:
    """The whole path of a file on disk."""
    if not isinstance(file, str | os.PathLike):
        return None
    return str(Path(file).parent.resolve() / Path(file).name)


def read_bytes(file: File, limit: int) -> bytes:
    """A file's content. One past the limit is refused unread."""
    try:
        if isinstance(file, str | os.PathLike):
            capacity.check(name_of(file), Path(file).stat().st_size, limit, "bytes")
            content = Path(file).read_bytes()
        else:
            content = bytes(file) if isinstance(file, bytes | bytearray) else file.read(limit + 1)
    except OSError as error:
        place = file if isinstance(file, str | os.PathLike) else name_of(file)
        raise InputError(f"Cannot read {place}: {error.strerror}. Check the path.") from None
    if not isinstance(content, bytes):
        raise InputError(f"{name_of(file)} is open as text. Open it in binary mode, with 'rb'.")
    capacity.check(name_of(file), len(content), limit, "bytes")
    return content


def decoded(content: bytes) -> str | None:
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup


def parsed_toml(content: bytes, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(decoded(content) or "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{name} is not readable as TOML: {error}. Put text in straight quotation marks, and "
            "write paths with forward slashes."
        ) from None
