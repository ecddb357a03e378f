"""Writing files so that nothing is lost.

Unless forced, an output replaces only what is plainly Probanda's own earlier output of that kind.
"""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from probanda.errors import InputError
from probanda.paths import StrPath, file_and_sheet

__all__ = ["StrPath"]

Kind = Literal["model", "report", "table", "procedure", "data"]

# How each kind of output starts. The group tells one report, or one table, from another. A table
# that a spreadsheet has saved again has other line endings, and so is the user's own.
_STARTS = {
    "model": re.compile(rb'\{"format": "(probanda-slr-model)", "format_version": \d+, "sha256"'),
    "report": re.compile(
        rb'(?=.*(?:content="Probanda"|>Probanda version<))<!DOCTYPE html>\n<html lang="[\w-]+">\n'
        rb"<head>\n.*?img-src data:; style-src.*?<title>([^<]*)</title>",
        re.DOTALL,
    ),
    "table": re.compile(
        rb"\xef\xbb\xbf([a-z0-9_]+)((,[a-z0-9_]+)+|,[^\r\n]*,misleading_upper,[a-z_,]+)\n"
    ),
}
# The columns that a table has only when there is something to put in them.
_OPTIONAL = re.compile(
    rb".*_(estimate|low|high|examiners|items|residual)|outlying_.*|estimate|assigned|group|value"
    rb"|non_detects|threshold|known_sd|difference|.*_share|low|high|inside"
    rb"|examiners|distinct_items|monte_carlo_error|expectation|(bound|observed|overstated)_.*"
)
# The hashes of the tables that were last written to a folder.
RECORD = ".probanda-tables"
_HEAD = 20_000_000
# A PDF or Word report carries the hashes of its title and of all its other bytes, so saving it
# again, signing it or adding a note to it makes it the user's own.
_REPORT_SEAL = re.compile(rb"Probanda report ([0-9a-f]{16}) ([0-9a-f]{64})")


def check_outputs(
    outputs: Iterable[tuple[StrPath | None, Kind]], inputs: Iterable[StrPath | None], force: bool
) -> None:
    """Refuse, before any long work, a path that cannot be written or must not be."""
    taken = [file_and_sheet(path)[0] for path in inputs if path is not None]
    for path, kind in ((Path(path), kind) for path, kind in outputs if path is not None):
        if any(_same_file(path, other) for other in taken):
            raise InputError(f"{path} is also an input or another output; choose another name.")
        check(path, kind, None, (), force)
        taken.append(path)


def check(
    path: StrPath, kind: Kind, content: bytes | None, input_hashes: Collection[str], force: bool
) -> None:
    """Refuse to write there. Without ``content``, any report may replace any other, and so on."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a device; give the name of a file.")
        if not path.resolve().parent.is_dir():
            raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
        probe = _draft(path)
        probe.touch()
        probe.unlink()
        if path.exists():
            _check_replaceable(path, kind, content, input_hashes, force)
    except OSError as error:
        sentences = [f"Cannot write {path}: {error.strerror}."]
        if isinstance(error, PermissionError):
            sentences.append("If it is open in another program, close it.")
        raise InputError(" ".join(sentences)) from None


def write(
    path: StrPath,
    kind: Kind,
    text: str | bytes,
    input_hashes: Collection[str] = (),
    force: bool = False,
) -> None:
    """Replace the file in one step, so an interrupt or a full disk leaves the old one whole."""
    content = text.encode() if isinstance(text, str) else text
    check(path, kind, content, input_hashes, force)
    target = Path(path).resolve()
    draft = _draft(target)
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def write_tables(
    path: StrPath, tables: dict[str, str | None], input_hashes: Collection[str], force: bool
) -> None:
    """Write all the tables or none. An earlier one is removed if there is None in its place.

    Only its recorded hash can show that such a table is as we left it.
    """
    record = folder(path) / RECORD
    texts = {Path(path, f"{name}.csv"): text for name, text in tables.items() if text is not None}
    for each, text in texts.items():
        check(each, "table", text.encode(), input_hashes, force)
    earlier = record.read_bytes().split() if record.is_file() else []
    for each, text in texts.items():
        write(each, "table", text, input_hashes, force)
    for stale in (Path(path, f"{name}.csv") for name, text in tables.items() if text is None):
        digest = hashlib.sha256(stale.read_bytes()).hexdigest() if stale.is_file() else ""
        if digest.encode() in earlier and digest not in input_hashes:
            stale.unlink()
    lines = (f"{hashlib.sha256(t.encode()).hexdigest()}  {p.name}\n" for p, t in texts.items())
    write(record, "data", "".join(lines), force=True)


def check_folder(path: StrPath) -> None:
    """Refuse, before any long work, a folder that cannot be written or that has a table open."""
    check(_draft(folder(path) / "table"), "table", None, (), True)
    for table in Path(path).glob("*.csv"):
        with suppress(OSError), table.open("rb") as file:
            if not _mark("table", file.readline()):
                continue
        check(table, "table", None, (), True)


def folder(path: StrPath) -> Path:
    """The folder at ``path``, made if need be."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from None
    return Path(path)


def _check_replaceable(
    path: Path, kind: Kind, content: bytes | None, input_hashes: Collection[str], force: bool
) -> None:
    # Excel and LibreOffice mark an open file with another beside it; Windows also locks it.
    if any(path.with_name(lock).exists() for lock in (f"~${path.name}", f".~lock.{path.name}#")):
        raise InputError(f"{path} is open in another program. Close it, or choose another name.")
    with path.open("r+b") as file:
        if input_hashes and hashlib.file_digest(file, "sha256").hexdigest() in input_hashes:
            raise InputError(f"{path} is an input of this result; choose another name.")
        file.seek(0)
        old = file.read(_HEAD)
    if force or not old or old == content:
        return
    if _mark(kind, old) is None or (content is not None and not _same_kind(kind, old, content)):
        mend = "Choose another name, or replace it with ⟦force⟧."
        if kind in ("data", "procedure"):
            raise InputError(f"{path} exists, and may be your own work. {mend}")
        raise InputError(
            f"{path} exists, and is no earlier {kind} of this kind from Probanda. {mend}"
        )


def _same_kind(kind: Kind, old: bytes, new: bytes) -> bool:
    """A table with a column that we did not write is the user's work."""
    if _mark(kind, old) != _mark(kind, new):
        return False
    if kind != "table":
        return True
    before, now = (set(each.partition(b"\n")[0].split(b",")) for each in (old, new))
    return all(_OPTIONAL.fullmatch(heading) for heading in before - now)


def sealed(procedure: str) -> bytes:
    """With a first line that tells whether a person has edited the rest."""
    return _seal(body := procedure.encode(errors="replace")) + b"\n" + body


def _seal(body: bytes) -> bytes:
    digest = hashlib.sha256(body).hexdigest()[:8]
    return f"# A Probanda procedure ({digest}), which `probanda run` repeats.".encode()


def blank_seal(title: str) -> bytes:
    """What a PDF or Word report holds in a comment at its end, for ``sealed_report`` to fill in."""
    name = hashlib.sha256(title.encode(errors="replace")).hexdigest()[:16]
    return f"Probanda report {name} {'0' * 64}".encode()


def sealed_report(content: bytes) -> bytes:
    start, end = [*_REPORT_SEAL.finditer(content)][-1].span(2)
    digest = hashlib.sha256(content[:start] + content[end:]).hexdigest()
    return content[:start] + digest.encode() + content[end:]


def _mark(kind: Kind, content: bytes) -> bytes | None:
    if kind == "report" and content.startswith((b"%PDF-", b"PK")):
        seals = _REPORT_SEAL.findall(content)
        return seals[-1][0] if seals and sealed_report(content) == content else None
    if kind == "procedure":
        first, _, body = content.partition(b"\n")
        job, _, _ = body.partition(b"\n")
        return job if first == _seal(body) else None
    found = _STARTS[kind].match(content) if kind in _STARTS else None
    return found[1] if found else None


def _draft(path: Path) -> Path:
    return path.resolve().with_name(f".probanda-{secrets.token_hex(6)}.tmp")


def _same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()
