"""``probanda app``."""

from probanda.cli.terminal import say
from probanda.errors import check_range
lazy from probanda.app.server import serve


def page(*, port: int = 0, no_browser: bool = False) -> None:
    """Open Probanda in your browser. It runs on this machine, and nothing leaves it.

    Parameters
    ----------
    port
        The port to listen on; by default, any free one.
    no_browser
        Only print the address.
    """
    check_range("The port", port, 0, 65_535)
    serve(port, not no_browser, say)
