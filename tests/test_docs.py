"""Every example in the README and docs is run, page by page, in the folder that the demo makes.

The README's two set-up commands are the exception: ``.ci/run`` runs them, and one runs these tests.
"""

import contextlib
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, public, said

from probanda import capacity, plot, slr, study
from probanda.cli import app, main

# One worker takes them all, so that the demo is run once.
pytestmark = pytest.mark.xdist_group("docs")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--out", str(folder)]) == 0
    return folder


def test_the_demo_writes_one_report_of_each_kind_and_keeps_changed_files(demo, cli, tmp_path):
    titles = {re.search("<h1>(.*?)<", page.read_text("utf-8"))[1] for page in demo.glob("*.html")}
    assert titles == {
        "Black-box study report",
        "Validation report",
        "Case statement",
        "Simulation report",
    }
    (tmp_path / "simulated-study.csv").write_text("my own rows")
    assert cli("demo --out .").status == 2
    assert (tmp_path / "simulated-study.csv").read_text() == "my own rows"


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name
)
def test_the_examples_run_and_print_what_is_shown(page, demo, tmp_path):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    commands = "".join(
        each for each in blocks(page, "sh") if not each.startswith("python3 -m venv")
    )
    for name in set(re.findall(r"glass-\w+\.csv", commands)):
        shutil.copy(public(name), tmp_path)
    script = f"{commands}\npython - <<'END'\n{''.join(blocks(page, 'python'))}\nEND\n"
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        script = script.replace("8786", str(free.getsockname()[1]))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with (tmp_path / "printed").open("w") as printed:
        shell = subprocess.Popen(
            ["bash", "-ec", script],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "MPLBACKEND": "agg"},
            stdout=printed,
            start_new_session=True,
        )
        try:
            assert shell.wait(300) == 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    for shown in blocks(page, "text"):
        assert said(shown) in said((tmp_path / "printed").read_text("utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target
        assert linked.exists()
        if anchor:
            headings = linked.read_text("utf-8").lower().replace("-", " ")
            assert f"# {anchor.replace('-', ' ')}\n" in headings


def test_the_api_table_and_the_limits_are_complete():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    names = [
        *(f"slr.{n}" for n in slr.__all__),
        *(f"study.{n}" for n in study.__all__),
        *plot.__all__,
    ]
    assert [name for name in names if f"`{name}`" not in text] == []
    limits = [v for k, v in vars(capacity).items() if k.isupper() and not k.endswith("BYTES")]
    assert [limit for limit in limits if f" {limit:,}" not in text] == []


def test_the_benchmarks_commands_are_valid(monkeypatch):
    """Running them takes many minutes and the peers, so they are only parsed here."""
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import commands, scale

    for line in [*(line for line, _ in commands.COMMANDS), *scale.JOBS.values()]:
        filled = line.format(bound=0.01, draws=100, few=100)
        command, *_ = app.parse_args(shlex.split(filled), exit_on_error=False)
        assert command.__name__ in line
    parts = re.findall(
        r"`benchmarks/run (\w+)`", (ROOT / "docs" / "performance.md").read_text("utf-8")
    )
    assert parts
    assert all((ROOT / "benchmarks" / f"{part}.py").exists() for part in parts)
