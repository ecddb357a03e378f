"""The record of how a result was made, from which it can be made again."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from probanda.laboratory import Laboratory
from probanda.options.base import Option, Options
from probanda.options.common import Reported
from probanda.plain import NOT_IN_JSON, plain
from probanda.version import __version__

# How an option that holds a function or a classifier is recorded.
OWN_CODE = "your own code: "
# More numbers than this are recorded by their hash.
MOST_NUMBERS = 200


@dataclass(frozen=True)
class InputFile:
    """``option`` is the one that named it. ``path`` has any sheet, and is None off the disk."""

    name: str
    sha256: str
    option: str = ""
    path: str | None = field(default=None, compare=False, repr=False, metadata=NOT_IN_JSON)

    @property
    def content(self) -> tuple[str, str]:
        """What tells this input from another: its bytes, and the sheet named after a #."""
        return self.sha256, self.name.partition("#")[2].casefold()


def given_as(option: str, files: Iterable[InputFile]) -> tuple[InputFile, ...]:
    return tuple(replace(file, option=file.option or option) for file in files)


@dataclass(frozen=True)
class Provenance:
    """``options`` holds the job's keywords, defaults included, but for its inputs and seed."""

    inputs: tuple[InputFile, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    version: str = __version__
    job: str = ""
    laboratory: Laboratory | None = field(
        default=None, compare=False, repr=False, metadata=NOT_IN_JSON
    )

    @classmethod
    def of(cls, *parts: Options, inputs: Iterable[InputFile] = ()) -> Self:
        files, options = list(dict.fromkeys(inputs)), {}
        for part in parts:
            for name, option in part.described().items():
                value = getattr(part, name)
                if not _is_recorded(option, value):
                    continue
                if not option.reads:
                    options[name] = _recorded(value)
                elif len(numbers := np.ravel(np.asarray(value, float))) <= MOST_NUMBERS:
                    options[name] = numbers.tolist()
                else:
                    digest = hashlib.sha256(numbers.data).hexdigest()
                    files.append(InputFile("the array", digest, name))
        job = next((part.JOB for part in parts if part.JOB), "")
        seed = options.pop("seed", 0)
        laboratory = next((part.laboratory for part in parts if isinstance(part, Reported)), None)
        if laboratory:
            files.append(
                InputFile(laboratory.file_name, laboratory.sha256, "laboratory", laboratory.path)
            )
        return cls(tuple(files), options, seed, job=job, laboratory=laboratory)

    @property
    def hashes(self) -> list[str]:
        return [file.sha256 for file in self.inputs]


def _is_recorded(option: Option[Any, Any], value: Any) -> bool:
    """Tables are recorded as they are read, and an option that says nothing is left out."""
    if value is None or not option.recorded:
        return False
    if isinstance(value, tuple):
        return not option.reads and bool(value or option.default)
    return not option.reads or option.default is None


def _recorded(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_recorded(each) for each in value]
    if isinstance(value, str | int | float):
        return plain(value)
    return OWN_CODE + getattr(value, "__name__", type(value).__name__)
