"""Timing calls and whole commands."""

import os
import pickle
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def timed(call, budget=0.6):
    """The best time of as many calls as fit the budget, and the answer."""
    best, spent = float("inf"), 0.0
    while spent < budget:
        start = time.perf_counter()
        answer = call()
        took = time.perf_counter() - start
        best, spent = min(best, took), spent + took
    return best, answer


@cache
def _peers():
    command = [os.environ["PEER_PYTHON"], "-m", "benchmarks.peers"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def peer(name, *arguments):
    """Call a function of ``benchmarks.peers``, in the peers' process."""
    pickle.dump((name, arguments), _peers().stdin)
    _peers().stdin.flush()
    return pickle.load(_peers().stdout)


def fields(value, *names):
    """These attributes alone, for a peer, which knows none of our classes."""
    return SimpleNamespace({name: getattr(value, name) for name in names})


# A small parent in between keeps this process's own memory out of the child's peak.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*arguments, folder=None, python=sys.executable):
    """Seconds and peak megabytes of a whole Python process, start-up included."""
    command = [sys.executable, "-c", _WATCHER, python, *map(str, arguments)]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    seconds, peak = map(float, output.split())
    return seconds, peak / (1 << (20 if os.uname().sysname == "Darwin" else 10))


def command(line, folder):
    return process("-m", "probanda", *line.split(), folder=folder)


def agree(what, ours, theirs, tolerance):
    import numpy as np

    gap = np.abs(np.subtract(ours, theirs)).max()
    if not gap <= tolerance:
        raise SystemExit(f"{what}: the answers differ by {gap:.3g}, more than {tolerance:g}")


def seconds(value):
    return f"{1000 * value:.3g} ms" if value < 1 else f"{value:.3g} s"


def times(ratio, target):
    return f"{ratio:,.{0 if ratio >= 10 else 1}f}×" + ("" if ratio >= target else " (miss)")
