"""Paths as users give them."""

import os
from pathlib import Path

StrPath = str | os.PathLike[str]


def file_and_sheet(path: StrPath) -> tuple[Path, str | None]:
    """``BOOK.xlsx#SHEET`` names a sheet, unless a file has that very name."""
    text = os.fspath(path)
    if not Path(text).exists():
        for place in (index for index, sign in enumerate(text) if sign == "#"):
            if Path(text[:place]).is_file():
                return Path(text[:place]), text[place + 1 :]
    return Path(text), None
