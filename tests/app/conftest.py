import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def started(folder, *arguments):
    """``probanda app`` as a user starts it. Gives its process, its address and what it printed."""
    command = [sys.executable, "-m", "probanda", "app", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while not (found := re.search(r"http://\S+", printed)):
                printed += process.stdout.readline() or pytest.fail(printed)
            yield process, found[0], printed
        finally:
            process.terminate()


@pytest.fixture
def start():
    return started


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with started(tmp_path_factory.mktemp("app")) as (_, address, _):
        yield address
