"""The peers' own process, as lir and nutpie have no build for Python 3.15.

It takes calls from ``measure.peer``. Each is timed here, so the pipe costs a peer nothing.
"""

import logging
import os
import pickle
import sys
import warnings
from pkgutil import resolve_name

logging.disable(logging.WARNING)
warnings.simplefilter("ignore")
answers = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)  # What a peer prints must not enter the pipe.
while sys.stdin.buffer.peek():
    name, arguments = pickle.load(sys.stdin.buffer)
    pickle.dump(resolve_name(f"benchmarks.peers.{name}")(*arguments), answers)
    answers.flush()
