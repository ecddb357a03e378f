import os

# The tests run side by side, so each keeps to one thread for linear algebra.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
import shutil
from typing import NamedTuple

import pytest
from helpers import DATA
from hypothesis import HealthCheck, settings

from probanda import examples
from probanda.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in a scratch folder. Text is split at spaces; the rest is not."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        status = main([*line.split(), *map(str, more)])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def simulated(tmp_path):
    """The demo's simulated files, as study.csv, scores.csv, glass.csv, known.csv and trace.csv."""
    for name, make in examples.TABLES.items():
        make().write_csv(tmp_path / f"{name}.csv")
    return tmp_path


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="Fail a test that skips, unless it needs the public data and that folder is absent.",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return refusing_skips((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return refusing_skips((yield), collector.config)


def refusing_skips(report, config):
    if report.skipped and config.getoption("--no-skips"):
        *_, reason = report.longrepr
        if DATA.is_dir() or "public data" not in reason:
            report.outcome, report.longrepr = "failed", f"No test may skip here. {reason}"
    return report


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=quiet)
