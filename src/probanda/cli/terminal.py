"""Printing, progress, and how the command line spells options."""

import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

lazy from rich.console import Console
lazy from rich.progress import track

from probanda import parallel
from probanda.errors import InputError
from probanda.messages import Spelling
from probanda.options.base import Option
lazy from probanda.wording import printable


def spelling(options: Mapping[str, Option[Any, Any]]) -> Spelling:
    def as_flag(name: str, value: str | None) -> str:
        flag = f"--{name.replace('_', '-')}"
        if name in options:
            flag = metavar(options[name]) if options[name].argument else options[name].flags[0]
        return flag if value is None else f"{flag} {shlex.quote(value)}"

    return Spelling(as_flag, lambda job: f"`probanda {job}`")


def metavar(argument: Option[Any, Any]) -> str:
    return "FILE" if argument.name == "data" else argument.name.upper()


def say(text: str) -> None:
    """Print. A reader that has had enough, such as `head`, changes no exit status."""
    try:
        print(text, flush=True)
    except OSError as error:
        # What is still buffered must not fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the output: {error.strerror}.") from None


def warn(text: str) -> None:
    with suppress(OSError):
        print(f"probanda: {printable(text)}", file=sys.stderr)


@contextmanager
def progress() -> Iterator[None]:
    """Within this block, long work shows its progress on a terminal."""
    token = parallel.watcher.set(_track if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        parallel.watcher.reset(token)


def _track(results: Iterator[Any], total: int, label: str) -> Iterator[Any]:
    yield from track(results, label, total, console=Console(stderr=True), transient=True)
