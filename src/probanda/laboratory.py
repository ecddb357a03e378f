"""A laboratory's file: its letterhead, its verbal scale and its own wording."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

lazy import tomli_w

from probanda import capacity
from probanda.errors import InputError, unknown
from probanda.paths import File, InMemory, name_of, parsed_toml, place_of, read_bytes
from probanda.sentences import ENGLISH, Sentences
from probanda.verbal import scale_named

_TEXTS = "name", "address", "logo", "scale", "language", "decimal_mark"


@dataclass(frozen=True, kw_only=True)
class Laboratory:
    name: str
    address: tuple[str, ...]
    logo: bytes | None = field(repr=False)
    scale: str | None
    sentences: Sentences
    file_name: str
    sha256: str
    path: str | None

    @classmethod
    def read(cls, file: File) -> Self:
        content, name, path = read_bytes(file, capacity.LOGO_BYTES), name_of(file), place_of(file)
        entries = parsed_toml(content, name)
        try:
            wording = entries.pop("wording", {})
            texts = _texts(entries)
            if texts.get("scale"):
                scale_named(texts["scale"])
            return cls(
                name=texts.get("name", ""),
                address=tuple(filter(None, map(str.strip, texts.get("address", "").splitlines()))),
                logo=_logo(texts["logo"], file) if texts.get("logo") else None,
                scale=texts.get("scale"),
                sentences=_sentences(wording, texts),
                file_name=name,
                sha256=hashlib.sha256(content).hexdigest(),
                path=path,
            )
        except InputError as error:
            raise InputError(f"{name}: {error.message.marked}") from None


def _texts(entries: dict[str, Any]) -> dict[str, str]:
    if isinstance(lines := entries.get("address"), list):
        entries = entries | {"address": "\n".join(map(str, lines))}
    for key, value in entries.items():
        if key not in _TEXTS:
            raise unknown("entry", key, [*_TEXTS, "wording"])
        if not isinstance(value, str):
            raise InputError(f"Put the {key} in quotation marks.")
    return entries


def _sentences(wording: Any, texts: dict[str, str]) -> Sentences:
    if not isinstance(wording, dict) or not all(isinstance(e, str) for e in wording.values()):
        raise InputError("Under [wording], give each sentence in quotation marks.")
    language, mark = texts.get("language", "en"), texts.get("decimal_mark", ".")
    if not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z]{2})?", language):
        raise InputError(f"The language must be a code such as nl or pt-BR, not {language!r}.")
    if mark not in (".", ","):
        raise InputError(f"The decimal_mark must be a point or a comma, not {mark!r}.")
    if wording and "language" not in texts:
        raise InputError(
            'Give the language of the wording, as in language = "nl", above [wording].'
        )
    return Sentences(wording, language, mark)


def _logo(name: str, file: File) -> bytes:
    """A file in memory has no folder, so it can make nothing be read from the disk."""
    place = place_of(file)
    logo: File | None = Path(place).parent / name if place else None
    if isinstance(file, InMemory):
        logo = next((each for each in file.beside if each.file_name == Path(name).name), None)
        if logo is None:
            raise InputError(f"Add its logo, {name}, beside it.")
    if logo is None:
        raise InputError(
            "A logo is found from the file's own folder, so give the file by its path."
        )
    image = read_bytes(logo, capacity.LOGO_BYTES)
    if not image.startswith((b"\x89PNG", b"\xff\xd8\xff")):
        raise InputError(f"The logo {name} must be a PNG or JPEG image.")
    return image


def template() -> str:
    """A laboratory's file with every entry, each behind a # until it is wanted."""
    examples = {
        "name": "The laboratory's name",
        "address": "Street and town",
        "logo": "logo.png",
        "scale": "evett",
        "decimal_mark": ".",
    }
    advice = "## To use a line, remove its #. Keep each {placeholder}, which is filled in for you."
    return f'{advice}\nlanguage = "en"\n{_optional(examples)}\n[wording]\n{_optional(ENGLISH)}'


def _optional(entries: dict[str, str]) -> str:
    return "".join(f"# {tomli_w.dumps({name: text})}" for name, text in entries.items())
