"""Procedure files: a job's inputs and options as TOML that a person can read and edit."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import tomli_w

from probanda import capacity, output
from probanda.errors import InputError, listing
from probanda.paths import File, StrPath, file_and_sheet, name_of, parsed_toml, place_of, read_bytes
from probanda.provenance import OWN_CODE, InputFile, Provenance
from probanda.version import __version__

_SECTIONS = "inputs", "options", "sha256"
# These jobs make no random choice of their own.
_UNSEEDED = ("slr evaluate",)


def text(made: Provenance, folder: Path | None = None) -> str:
    """Inputs are named by their paths from ``folder``, or else as if they lay beside the file."""
    inputs: dict[str, list[str]] = {}
    hashes: dict[str, str] = {}
    for file in made.inputs:
        option = file.option or "data"
        place = file.name if folder is None else _relative(file, folder)
        places = inputs.setdefault(option, [])
        if hashes.get(place, file.sha256) != file.sha256:
            place = f"{option}-{len(places) + 1}/{place}"  # Another input has the same name.
        places.append(place)
        if file.sha256:
            hashes[place] = file.sha256
    options = made.options | ({} if made.job in _UNSEEDED else {"seed": made.seed})
    head = {"job": made.job, "version": made.version} if made.job else {"version": made.version}
    paragraphs = [_lines(head)]
    sections: list[dict[str, Any]] = [inputs, options, hashes]
    for name, entries in zip(_SECTIONS, sections, strict=True):
        if entries:
            paragraphs.append(f"[{name}]\n{_lines(entries)}")
    return "\n".join(paragraphs)


def save(made: Provenance, path: StrPath, force: bool) -> None:
    if not made.job or OWN_CODE in str(made.options):
        raise InputError(
            "A procedure file holds only plain data, so it cannot repeat a job that uses your own "
            "code, or a model that does not record its job."
        )
    if lost := [file.name for file in made.inputs if file.path is None]:
        raise InputError(
            f"A procedure file names its inputs by their paths, and none is known for: "
            f"{listing(lost)}. Save each as a file, and give, or load, that file."
        )
    body = text(made, Path(path).resolve().parent)
    output.write(path, "procedure", output.sealed(body), made.hashes, force)


@dataclass(frozen=True)
class Procedure:
    """A procedure as read. The paths in ``values`` and ``hashes`` start at its own folder."""

    name: str
    job: str
    values: dict[str, Any]
    hashes: dict[str, str]
    version: str
    folder: Path

    @classmethod
    def read(cls, path: File) -> Self:
        name = name_of(path)
        file = parsed_toml(read_bytes(path, capacity.PROCEDURE_BYTES), name)
        inputs, options, hashes = (file.pop(section, {}) for section in _SECTIONS)
        job, version = file.pop("job", None), file.pop("version", __version__)
        if not (isinstance(job, str) and all(type(e) is dict for e in (inputs, options, hashes))):
            raise InputError(f'{name} is no procedure. It must start as in job = "slr validate".')
        values: dict[str, Any] = {}
        for key, value in (*file.items(), *inputs.items(), *options.items()):
            if (option := key.lower().replace("-", "_")) in values:
                raise InputError(f"{name} gives {option} twice. Keep one.")
            values[option] = value
        return cls(
            name, job, values, hashes, str(version), Path(place_of(path) or "").resolve().parent
        )

    def located(self, value: Any) -> Any:
        """An input's value, with its paths made whole."""
        if isinstance(value, list):
            return [self.located(each) for each in value]
        return str(self.folder / value) if isinstance(value, str) else value

    def changes(self, places: list[str]) -> list[str]:
        """How the inputs at these paths, and the program, have changed since it was saved."""
        found = []
        for place in places if self.hashes else ():
            if place not in self.hashes:
                found.append(f"The input {place} is not one that {self.name} was saved with.")
            elif self.digest(place) not in (self.hashes[place], None):
                found.append(f"The input {place} has changed since {self.name} was saved.")
        if self.version != __version__:
            found.append(
                f"{self.name} was saved by Probanda {self.version}; this is {__version__}."
            )
        return found

    def digest(self, place: str) -> str | None:
        """None for a file that cannot be read, which the job itself reports."""
        with suppress(OSError), file_and_sheet(self.located(place))[0].open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return None


def _relative(file: InputFile, folder: Path) -> str:
    assert file.path is not None
    with suppress(ValueError):  # Windows has no relative path to another drive.
        return Path(os.path.relpath(file.path, folder)).as_posix()
    return Path(file.path).as_posix()


def _lines(entries: dict[str, Any]) -> str:
    """Each entry on one line, and a list of one name as that name."""
    lines = []
    for key, value in entries.items():
        if value is None:
            continue
        if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
            (value,) = value
        lines.append(tomli_w.dumps({key: 0}).removesuffix("0\n") + _inline(value) + "\n")
    return "".join(lines)


def _inline(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, dict):
        return _inline([f"{key}={each}" for key, each in value.items()])
    return tomli_w.dumps({"v": value}).removeprefix("v = ").strip()
