"""Forensic statistics for pattern evidence.

``probanda.slr`` answers "how strong is this evidence?", and ``probanda.study`` answers "how
often are examiners wrong?".
"""

from probanda.errors import InputError
from probanda.jobs import run
from probanda.parallel import cluster
from probanda.version import __version__

__all__ = ["InputError", "__version__", "cluster", "run"]
