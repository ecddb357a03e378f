import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from probanda import InputError, output, slr


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_full_disk_or_an_interrupt_leaves_the_earlier_file_whole(
    tmp_path, monkeypatch, failure, raised
):
    path = tmp_path / "model.json"
    path.write_text("earlier")

    def fail(_):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        output.write(path, "model", "later", force=True)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("model.json", "earlier")
    ]


@pytest.mark.parametrize("method", ["save", "report", "to_csv"])
def test_a_result_never_replaces_its_input(simulated, method):
    path = simulated / "scores.csv"
    before = path.read_bytes()
    with pytest.raises(InputError, match="is an input"):
        getattr(slr.fit(path), method)(path, force=True)
    assert path.read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_links_are_seen_through_and_private_files_stay_private(tmp_path):
    path, link = tmp_path / "data.csv", tmp_path / "link.csv"
    path.touch(0o600)
    link.symlink_to(path)
    with pytest.raises(InputError, match="also an input"):
        output.check_outputs([(link, "data")], [path], force=True)
    output.write(link, "data", "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "slr fit --out glass.csv scores.csv",
        "study analyse --csv scores.csv study.csv",
        "study analyse --report scores.csv study.csv",
        "study simulate --out study.csv",
        "study analyse study.csv --models naive --tables .",
    ],
)
def test_a_users_file_is_replaced_only_by_force(cli, simulated, line):
    # As Excel saves it: with the mark and the headings of ours, but other line endings.
    (simulated / "examiners.csv").write_bytes(b"\xef\xbb\xbferror_type,treatment\r\nmy,own\r\n")
    before = contents(simulated)
    refused = cli(line)
    assert (refused.status, "--force" in refused.err) == (2, True)
    assert contents(simulated) == before
    assert cli(line, "--force").status == 0
    assert contents(simulated) != before


def test_our_own_output_is_replaced_only_by_its_own_kind(simulated):
    one, other = (slr.validate(simulated / "scores.csv", seed=seed) for seed in (0, 1))
    case = one.system.evaluate(0.5)
    for method, name in ("report", "page.html"), ("to_csv", "table.csv"):
        getattr(one, method)(simulated / name)
        first = (simulated / name).read_bytes()
        getattr(other, method)(simulated / name)
        assert (simulated / name).read_bytes() != first
        with pytest.raises(InputError, match=r"no earlier .* of this kind"):
            getattr(case, method)(simulated / name)
        with pytest.raises(InputError, match="no earlier model"):
            one.system.save(simulated / name)
    for each in one, other:
        each.system.save(simulated / "model.json")
    assert slr.load(simulated / "model.json").provenance.seed == 1


def test_stale_tables_go_and_a_users_stay(cli, simulated):
    line = "study analyse study.csv --models naive --tables out"
    cli(line, "--by", "truth")
    assert "breakdown.csv" in contents(simulated / "out")
    assert cli(line).status == 0
    assert "breakdown.csv" not in contents(simulated / "out")
    cli(line, "--by", "truth")
    annotated = contents(simulated / "out")["breakdown.csv"].replace(b"\n", b",my_notes\n")
    (simulated / "out" / "breakdown.csv").write_bytes(annotated)
    assert cli(line).status == 0
    assert contents(simulated / "out")["breakdown.csv"] == annotated


@pytest.mark.parametrize("option", ["--csv measures.csv", "--tables ."])
def test_an_open_output_is_found_before_the_work(cli, simulated, option):
    cli("slr validate scores.csv --csv measures.csv")
    (simulated / "~$measures.csv").touch()
    assert "is open in another program" in cli(f"slr validate missing.csv {option}").err


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_exit_statuses_stay_true(simulated):
    line = [
        sys.executable,
        "-m",
        "probanda",
        "slr",
        "validate",
        "scores.csv",
        "--require",
        "cllr<0",
    ]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(line, cwd=simulated, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(line, cwd=simulated, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr == b"probanda: Cannot write the output: No space left on device.\n"


def test_a_table_with_the_users_own_column_is_kept(cli, simulated):
    line = "study analyse study.csv --models naive --assigned-same 20 --tables out"
    assert cli(line).status == cli(line, "--where", "truth=different").status == 0
    path = simulated / "out" / "examiner-counts.csv"
    path.write_bytes(path.read_bytes().replace(b"\n", b",my_notes\n"))
    assert "examiner-counts.csv exists" in cli(line).err
