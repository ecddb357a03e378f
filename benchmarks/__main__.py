"""Run the named parts, or all of them, and print each as a Markdown table."""

import os
import platform
import sys
from importlib import import_module

PARTS = "ratios", "studies", "commands", "scale", "accuracy", "coverage", "intervals"
PARTS += "crossed", "hiding", "calibration", "baseline", "wide", "pipelines", "interfaces"

# Peers and Probanda alike get one thread for linear algebra.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for part in sys.argv[1:] or PARTS:
    module = import_module(f"benchmarks.{part}")
    print(f"\n## {part}\n\n| {' | '.join(module.HEADER)} |\n{'|---' * len(module.HEADER)}|")
    for row in module.rows():
        print(f"| {' | '.join(map(str, row))} |", flush=True)
