"""``probanda laboratory``."""

from pathlib import Path

from probanda import output
from probanda.cli.terminal import say
lazy from probanda.laboratory import template


def laboratory(*, out: Path = Path("laboratory.toml"), force: bool = False) -> None:
    """Write a file for a laboratory's letterhead, verbal scale and own wording, to edit.

    Parameters
    ----------
    out
        The TOML file to write.
    force
        Replace the file if it exists.
    """
    output.write(out, "data", template(), force=force)
    say(f"Wrote {out}. Edit it, and give it to any job as --laboratory.")
