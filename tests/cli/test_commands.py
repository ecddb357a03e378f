import os
import subprocess
import sys

import polars as pl
import pytest

from probanda import slr, study

pytestmark = pytest.mark.usefixtures("simulated")
ESTIMATE = {"estimate", "low", "high"}


def run_apart(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, **options)


def test_study_json_has_the_documented_keys_and_equals_the_library(cli):
    line = "study analyse study.csv --assigned-different 40 --where truth=different --json"
    assert cli(line).json["false_positive"]["inconclusive_missing"]["nonignorable_eb"] is None
    every = "naive,ignorable,nonignorable,nonignorable-eb"
    found = cli(line, "--models", every).json
    expected = study.analyse(
        "study.csv", assigned_different=40, where="truth=different", models=every
    )
    assert found == expected.to_dict()
    analysis = found["false_positive"]["inconclusive_missing"]
    models = "naive", "ignorable", "nonignorable_eb", "placebo_eb", "nonignorable", "placebo"
    for name in (
        "observed",
        "clustered",
        "examiners_and_items",
        "new_examiners",
        "if_answered",
        *models,
    ):
        assert analysis[name].keys() >= ESTIMATE
    assert analysis["range"].keys() == {"low", "high"}
    assert analysis["nonignorable_eb"]["log_likelihood"] < 0


def test_the_study_summary_leads_with_the_answer(cli):
    first = " ".join(
        cli("study analyse study.csv --assigned-different 40 --models naive")
        .out.split("\n\n")[0]
        .split()
    )
    assert first.startswith(
        "False positives: 24 of 3,255 answers on different-source items, which is 0.74%"
    )
    assert "For other examiners and items like these, the rate lies from" in first


def test_fit_then_evaluate(cli, tmp_path):
    assert cli("slr fit scores.csv --out model.json").status == 0
    found = cli("slr evaluate model.json --score -0.2 --score 0.55 --json --csv lrs.csv").json
    assert found == slr.load("model.json").evaluate([-0.2, 0.55]).to_dict()
    assert [each["limited"] for each in found["results"]] == [True, False]
    assert pl.read_csv(tmp_path / "lrs.csv")["log10_lr"].to_list() == [
        r["log10_lr"] for r in found["results"]
    ]
    assert "or less" in " ".join(cli("slr evaluate model.json --score -0.2").out.split())


def test_the_exit_status_tells_pass_from_fail(cli):
    assert cli("slr validate scores.csv --require cllr<=0.5").status == 0
    failed = cli("slr validate scores.csv --require cllr<=0.001")
    assert failed.status == 1
    assert "FAILED" in failed.out


def test_simulate_case_and_plan(cli, tmp_path):
    found = cli("slr simulate normal --mu-x -2 --sigma-w 0.1 -n 20000 --json").json
    assert found["bin_agreement"]["hd"] == pytest.approx(0.93, abs=0.01)
    assert found["bound_coverage"]["hp"]["10"] > 0.9
    line = "slr simulate mvn --mu-x 0,1 --cov-w 1,0.3;0.3,1 --scorer squared -n 500 --json"
    assert cli(line).json["provenance"]["options"]["cov_w"] == [[1, 0.3], [0.3, 1]]
    line = "slr case --known known.csv --questioned trace.csv --population glass.csv"
    assert cli(line, "--scorer", "squared", "--json").json["results"][0]["known"] == "window"
    assert cli("study plan --bound 0.05 --items 10 --items 30 --tables plan").status == 0
    assert pl.read_csv(tmp_path / "plan" / "designs.csv")["items"].to_list() == [10, 30]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("study analyse missing.csv", "Cannot read missing.csv"),
        ("study analyse study.csv --decision decison", "Did you mean 'decision'"),
        ("study analyse study.csv --enroled 5", "--enroled"),
        ("study analyse study.csv --jobs 0", "--jobs"),
        ("study analyse study.csv --seed -1", "--seed"),
        ("slr fit scores.csv", "--out"),
        ("slr fit study.csv --out new.json", "no column 'score'"),
        ("slr fit scores.csv --out scores.csv", "also an input"),
        ("slr fit scores.csv --out new.json --report new.json", "another output"),
        ("slr fit glass.csv --out nowhere/new.json", "does not exist"),
        ("slr validate scores.csv --report .", "is a folder"),
        ("slr evaluate scores.csv --score 1", "not a Probanda model"),
        ("slr evaluate scores.csv --score abc", "abc"),
        ("slr simulate mvn --cov-w 1,2;3", "equally long rows"),
        ("slr simulate normal --alpha 0.5", "above 1"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_the_folder_as_it_was(cli, tmp_path, line, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = cli(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("line", ["--help", "slr evaluate model.json --score 0.5"])
def test_quick_commands_load_no_heavy_library(cli, line):
    cli("slr fit scores.csv --out model.json")
    done = run_apart("-X", "importtime", "-m", "probanda", *line.split(), text=True)
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "cyclopts" in loaded
    assert not loaded & {"matplotlib", "sklearn", "polars", "scipy.special", "joblib"}


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_console_that_is_not_utf8(tmp_path, encoding):
    rows = "examiner,truth,decision,site\n李,N,ID,Łódź\nB,N,Excl,Köln\n".encode()
    options = {"env": os.environ | {"PYTHONIOENCODING": encoding}, "input": rows, "cwd": tmp_path}
    done = run_apart("-m", "probanda", "study", "analyse", "-", "--by", "site", **options)
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\u0141" in done.stdout
    assert run_apart("-m", "probanda", "slr", "fit", "--help", **options).returncode == 0


def test_long_work_shows_progress_only_on_a_terminal(cli, monkeypatch):
    line = "slr simulate normal -n 400000"
    assert cli(line).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "Simulating cases" in cli(line).err
