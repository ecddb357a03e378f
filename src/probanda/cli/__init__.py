"""The command line. It passes options to the library and shows the results."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from probanda.cli.commands import command_for, run_command
from probanda.cli.demo import demo
from probanda.cli.laboratory import laboratory
from probanda.cli.page import page
from probanda.cli.terminal import spelling, warn
from probanda.errors import InputError
from probanda.jobs import JOBS
from probanda.version import __version__

_HELP = "Forensic statistics: how strong pattern evidence is, and how often examiners err."
_FAMILIES = {
    "study": "How often are examiners wrong? Error rates from black-box studies.",
    "slr": "How strong is this evidence? Score-based likelihood ratios.",
    "slr simulate": "How far is an SLR from the ideal LR?",
}


def _assembled() -> App:
    apps = {
        "": App(
            name="probanda",
            help=_HELP,
            help_format="plaintext",
            version=__version__,
            default_parameter=Parameter(negative=()),
            result_action="return_value",
        )
    }
    for family, summary in _FAMILIES.items():
        parent, _, name = family.rpartition(" ")
        apps[family] = apps[parent].command(App(name=name, help=summary))
    for job in JOBS.values():
        apps[job.name.rpartition(" ")[0]].command(command_for(job))
    apps[""].command(page, name="app")
    apps[""].command(demo)
    apps[""].command(laboratory)
    apps[""].command(run_command())
    return apps[""]


app = _assembled()


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 0 on success, 1 if a validation fails the user's criteria, and 2 on bad input."""
    # Python's last search for garbage would take a tenth of a short command.
    atexit.register(gc.freeze)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return app(arguments, exit_on_error=False, print_error=False) or 0
    except InputError as error:
        warn(error.message.spelt(spelling({})))
    except CycloptsError as error:
        warn(str(error))
    except MemoryError:
        warn("out of memory. Analyse a part of the input.")
    return 2
