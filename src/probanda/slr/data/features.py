"""The columns that a system measures."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Features:
    """Column names, and those of them whose logarithm is taken.

    Rows are sorted by the columns ``sort_by``, or else by all in the order of their names, so that
    neither the order of a file's rows nor that of its columns matters.
    """

    names: tuple[str, ...]
    logged: tuple[str, ...] = ()
    sort_by: tuple[str, ...] = ()
    detection_limits: tuple[tuple[str, float], ...] = ()

    @property
    def sorting(self) -> list[int]:
        place = {name: index for index, name in enumerate(self.names)}
        return [place[name] for name in self.sort_by or sorted(self.names, key=_letters)]


def _letters(name: str) -> str:
    """A heading, however its words are written."""
    return re.sub(r"[\W_]", "", name.casefold())
