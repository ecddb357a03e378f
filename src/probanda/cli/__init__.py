"""The command line. It passes options to the library and shows the results, and computes nothing.

The library is imported inside each command, so that ``--help`` starts at once.
"""

import io
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import get_args

from cyclopts import App, CycloptsError, Parameter

from probanda.cli import demo, simulate, slr, study
from probanda.errors import InputError
from probanda.version import __version__

app = App(
    name="probanda",
    help="Forensic statistics: how strong pattern evidence is, and how often examiners err.",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
app.command(demo.demo)
app.command(study.app)
app.command(slr.app)
slr.app.command(simulate.app)


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 0 on success, 1 if a validation fails the user's criteria, and 2 on bad input."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _refuse_fractions(arguments)
        status = app(arguments, exit_on_error=False, print_error=False)
    except (InputError, CycloptsError) as error:
        return _refused(str(error))
    except MemoryError:
        return _refused("out of memory. Analyse a part of the input.")
    return status or 0


def _refuse_fractions(arguments: Sequence[str] | None) -> None:
    """The parser would round 6.6 to 7 for an option that takes whole numbers."""
    words = [
        part
        for word in (sys.argv[1:] if arguments is None else arguments)
        for part in word.split("=", 1)
    ]
    fractions = [
        (option, word)
        for option, word in pairwise(words)
        if re.fullmatch(r"\d*\.\d*[1-9]\d*", word)
    ]
    _, (*_, command), _ = app.parse_commands(words)
    for argument in (
        command.assemble_argument_collection() if fractions and command.default_command else ()
    ):
        for option, word in fractions:
            if option in argument.names and int in (argument.hint, *get_args(argument.hint)):
                raise InputError(f"{option} must be a whole number, not {word}.")


def _refused(message: str) -> int:
    from probanda.wording import printable

    with suppress(OSError):
        print(f"probanda: {printable(message)}", file=sys.stderr)
    return 2
