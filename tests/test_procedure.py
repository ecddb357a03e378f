"""A job, saved as a procedure and run again, gives the same result."""

import html
import io
import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import all_pairs, measured, said
from hypothesis import given, settings
from hypothesis import strategies as st

import probanda
from probanda import InputError, procedure, slr, study
from probanda.jobs import JOBS
from probanda.provenance import Provenance

among = st.sampled_from
WORDS = st.text(max_size=12)
SHARE = st.floats(0, 0.3)
SEED = st.integers(0, 2**32 - 1)
SCALE = among(["enfsi", "slight>1,strong>=30"])
CALIBRATOR = among(["logistic", "KDE", "isotonic"])
MEASURED = {
    "source": st.just("source"),
    "item": st.just("none"),
    "features": among(["x*", "x0,x1", ["x1", "x2"]]),
    "where": among(["source!=3", ["source!=1", "source!=2"]]),
}
STATEMENT = {
    "prosecution": WORDS,
    "defence": WORDS,
    "relevant_population": WORDS,
    "author": WORDS,
    "laboratory": st.just("lab.toml"),
}
METHOD = {"scorer": among(["euclidean", "two-level"]), "calibrator": CALIBRATOR, "seed": SEED}
RUN = {"alphas": st.lists(st.floats(1.5, 50), min_size=1, max_size=3), "scale": SCALE, "seed": SEED}
QUICK = {
    "n": st.integers(100, 400),
    "scorer": st.just("squared"),
    "training": st.integers(100, 300),
}


def values(required, optional):
    fixed = {k: v if isinstance(v, st.SearchStrategy) else st.just(v) for k, v in required.items()}
    return st.fixed_dictionaries(fixed, optional=optional)


VALUES = {
    "study analyse": values(
        {"data": "data/study.csv", "models": among([[], "naive", ["ignorable", "nonignorable"]])},
        {
            "assigned_different": st.integers(8, 12),
            "enrolled": st.integers(12, 20),
            "dropout": st.just("pooled"),
            "by": st.just("truth"),
            "map": st.just({"inconclusive": "no-value"}),
            "where": st.just({"truth": "different"}),
            "prior_mu": st.tuples(st.floats(0.5, 3), st.floats(0.5, 3)),
            "tipping_rate": SHARE,
            "prevalence": st.floats(0.1, 0.9),
            "diagnostics": st.booleans(),
            "name": WORDS,
            "item_set": st.just("Open"),
            "key": st.just("data/key.csv"),
            "seed": SEED,
        },
    ),
    "study plan": values(
        {"bound": st.floats(0.1, 0.3), "items": among([5, [4, 9]])},
        {"error_rate": st.floats(0, 0.03), "dropout": SHARE, "correlation": SHARE, "seed": SEED},
    ),
    "study simulate": values(
        {}, {"examiners": st.integers(1, 9), "skip_odds": st.floats(1, 9), "seed": SEED}
    ),
    "slr fit": values({"data": "data/items.csv"}, MEASURED | METHOD)
    | values(
        {"same": "data/same.txt", "different": among(["data/different.txt", [-1, 0, 0.5, -2]])},
        {"construction": among(["anchored", "general-match"]), "calibrator": CALIBRATOR},
    ),
    "slr validate": values(
        {"data": "data/items.csv", "folds": st.integers(2, 3)},
        MEASURED | METHOD | {"replicates": st.just((2, 1)), "test": st.just("data/test.csv")},
    )
    | values(
        {"data": "data/scores.csv"},
        {
            "log10_lr": st.just("score"),
            "require": among(["cllr<0.01", "eer<40%,auc>0.5"]),
            "scale": SCALE,
        },
    ),
    "slr evaluate": values(
        {"model": "items.json", "known": "data/test.csv", "questioned": "data/known.csv"},
        STATEMENT | {"top": st.integers(1, 5), "scale": SCALE, "allow_failed": st.booleans()},
    )
    | values({"model": "scores.json", "score": st.lists(st.floats(-3, 3), min_size=1)}, {})
    | values({"model": "scores.json", "scores": "data/same.txt"}, STATEMENT),
    "slr check": values(
        {"model": "items.json", "data": "data/test.csv"},
        {"require": st.just("cllr<0.5"), "target_prior": st.floats(0.01, 0.5), "seed": SEED},
    ),
    "slr case": values(
        {"known": "data/known.csv", "questioned": "data/trace.csv", "population": "data/items.csv"},
        MEASURED | METHOD | STATEMENT | {"construction": among(["anchored", "trace-anchored"])},
    ),
    "slr simulate normal": values(
        {"n": 500}, RUN | {"mu_x": st.floats(-2, 2), "sigma_w": st.floats(0.1, 1)}
    ),
    "slr simulate mvn": values(
        QUICK,
        RUN
        | {"mu_x": among(["0,1", 1]), "cov_w": st.just("1,.3;.3,1"), "by_dimension": st.booleans()},
    ),
    "slr simulate beta": values(QUICK, RUN | {"known_shapes": st.just((3, 1.5))}),
    "slr simulate fitted": values(
        QUICK | {"data": "data/items.csv"}, RUN | MEASURED | {"known_source": st.just("7")}
    ),
    "slr simulate paper": values({}, {"seed": SEED}),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, data = np.random.default_rng(0), Path("data")
    data.mkdir()
    Path("procedures").mkdir()
    measured(14, 3, rng).write_csv(data / "items.csv")
    measured(9, 3, rng).write_csv(data / "test.csv")
    window = measured(1, 6, rng).with_columns(source=pl.lit("window"))
    window.head(5).write_csv(data / "known.csv")
    window.tail(1).write_csv(data / "trace.csv")
    all_pairs(12, rng).write_csv(data / "scores.csv")
    np.savetxt(data / "same.txt", rng.normal(2, size=20))
    np.savetxt(data / "different.txt", rng.normal(size=30))
    rows = study.simulate(examiners=12, items_same=4, items_different=8, false_positive_rate=0.2)
    rows.write_csv(data / "study.csv")
    rows.select("item", kind=pl.col("item") > "I06").unique().write_csv(data / "key.csv")
    Path("lab.toml").write_text('name = "A laboratory"\nscale = "marquis"')
    slr.fit(data / "items.csv").save("items.json")
    slr.fit(data / "scores.csv").save("scores.json")
    return tmp_path


def test_every_job_is_replayed():
    assert VALUES.keys() == JOBS.keys()


@pytest.mark.parametrize("name", [name for name in VALUES if name != "slr simulate paper"])
@settings(max_examples=10)
@given(data=st.data())
def test_random_options_replay_through_a_procedure_file(folder, name, data):
    chosen, path = data.draw(VALUES[name]), folder / "procedures" / "job.toml"
    first = JOBS[name].run(chosen)
    if name == "study simulate":
        procedure.save(Provenance.of(*JOBS[name].checked(chosen)), path, force=False)
        assert probanda.run(path).equals(first)
    else:
        first.save_procedure(path)
        assert probanda.run(path, jobs=2).to_dict() == first.to_dict()


@given(seed=SEED)
@settings(max_examples=3)
def test_the_reproduction_of_garton_et_al_replays(folder, monkeypatch, seed):
    """Its simulations take a minute, so each is cut short."""
    from probanda.slr.simulation import paper

    def brief(model, _n=None, **rest):
        return slr.simulate(model, 200, scorer="squared", training=100, **rest)

    monkeypatch.setattr(paper, "simulate", brief)
    first = slr.reproduce_paper(seed=seed)
    first.save_procedure("paper.toml")
    assert probanda.run("paper.toml").to_dict() == first.to_dict()


def test_a_procedure_moves_with_its_folder_and_says_what_changed(folder, cli, tmp_path_factory):
    line = "slr validate data/scores.csv --log10-lr score --require cllr<0.01 --json"
    first = cli(line, "--save-procedure", "procedures/job.toml")
    saved = tomllib.loads(Path("procedures/job.toml").read_text("utf-8"))
    assert (saved["job"], saved["inputs"]) == ("slr validate", {"data": "../data/scores.csv"})
    moved = shutil.copytree(folder, tmp_path_factory.mktemp("elsewhere") / "moved")
    assert cli("run --json", moved / "procedures/job.toml") == first
    assert first.status == 1

    (moved / "data/scores.csv").write_text(Path("data/scores.csv").read_text() + "0,1,0.5\n")
    changed = "The input ../data/scores.csv has changed since job.toml was saved."
    assert cli("run", moved / "procedures/job.toml").err == f"probanda: {changed}\n"
    assert probanda.run(moved / "procedures/job.toml").notes[0] == changed


def test_the_provenance_alone_repeats_a_failed_validation(folder):
    first = slr.validate("data/scores.csv", log10_lr="score", require="cllr<0.01", seed=4)
    made = first.provenance
    again = slr.validate("data/scores.csv", **made.options, seed=made.seed)
    assert (again.passed, again.to_dict()) == (False, first.to_dict())


def test_the_procedure_in_a_report_runs_and_names_no_folder(folder):
    first = study.analyse(
        folder / "data/study.csv", key="data/key.csv", by="kind", name='a "b" <c>'
    )
    page = first.render().decode()
    assert str(folder) not in page
    Path("data/cut.toml").write_text(html.unescape(re.search("<pre>(.*)</pre>", page, re.S)[1]))
    assert probanda.run("data/cut.toml").to_dict() == first.to_dict()


def test_a_sheet_stays_with_its_workbook(folder):
    pl.read_csv("data/scores.csv").write_excel("data/book.xlsx", "Scores")
    first = slr.fit("data/book.xlsx#Scores")
    first.save_procedure("procedures/job.toml")
    assert probanda.run("procedures/job.toml").to_dict() == first.to_dict()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_procedure_as_a_person_types_it(folder, encoding):
    text = (
        'job = "Study Analyse"\r\ndata = "data/study.csv"\r\nname = "Zürich"\r\nitem-set = "open"'
    )
    Path("typed.toml").write_bytes(text.encode(encoding))
    design = probanda.run("typed.toml").design
    assert (design.name, design.item_set) == ("Zürich", "open")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('job = "slr valdate"', "Did you mean 'slr validate'?"),
        ('job = "study plan"\nbond = 0.1', "Did you mean 'bound'?"),
        ('job = "study plan"', "`bound` must be given."),
        ('job = "study plan"\nbound = "small"', "`bound` must be a number, not 'small'."),
        ('job = "study plan"\nbound = 0.1\n[options]\nbound = 0.2', "gives bound twice"),
        ('job = "slr fit"\ndata = "C:\\data\\a.csv"', "forward slashes"),
        ('job = "slr fit"\ndata = 5', "Expected a path"),
        ('job = "slr fit"\ndata = "data/items.csv"\nsheet = ["a", "b"]', "one piece of text"),
        ("bound = 0.1", "is no procedure"),
    ],
)
def test_a_bad_procedure_is_refused_in_its_own_terms(folder, cli, text, cause):
    Path("bad.toml").write_text(text)
    refused = cli("run bad.toml")
    assert (refused.status, cause in refused.err) == (2, True), refused.err


def test_an_edited_procedure_is_the_users_own(folder, cli):
    line = "study plan --bound 0.2 --items 5 --save-procedure plan.toml"
    assert cli(line).status == cli(line, "--seed", 1).status == 0
    Path("plan.toml").write_bytes(Path("plan.toml").read_bytes().replace(b"0.2", b"0.25"))
    assert "plan.toml exists, and may be your own work" in cli(line).err
    assert "at 25.0%" in said(cli("run plan.toml").out)


def test_a_simulated_study_is_written_again(folder, cli):
    assert cli("study simulate --examiners 3 --out a.csv --save-procedure a.toml").status == 0
    assert "--out must be given" in cli("run a.toml").err
    assert cli("run a.toml --out b.csv").status == 0
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


def test_what_a_procedure_cannot_hold_is_refused(folder):
    with pytest.raises(InputError, match="none is known for: the data frame"):
        slr.fit(pl.read_csv("data/items.csv")).save_procedure("job.toml")
    with pytest.raises(InputError, match="your own code"):
        slr.fit("data/items.csv", scorer=lambda x, y: abs(x - y).sum(1)).save_procedure("job.toml")
    assert not Path("job.toml").exists()


def test_inputs_models_and_reports_can_be_bytes(folder):
    content = Path("data/items.csv").read_bytes()
    system = slr.load(slr.fit(content).to_bytes())
    with Path("data/known.csv").open("rb") as known:
        found = system.evaluate(known=known, questioned=io.BytesIO(content))
    expected = slr.load("items.json").evaluate(known="data/known.csv", questioned="data/items.csv")
    assert found.log10_lr.tolist() == expected.log10_lr.tolist()
    assert found.provenance.inputs[1].name == "known.csv"
    found.report("case.html")
    assert found.render() == Path("case.html").read_bytes()


def test_two_inputs_of_one_name_stay_apart_in_a_report(folder):
    shutil.copy("data/trace.csv", "known.csv")
    found = slr.load("items.json").evaluate(known="data/known.csv", questioned="known.csv")
    shown = tomllib.loads(procedure.text(found.provenance))
    assert shown["inputs"]["questioned"] == "questioned-1/known.csv"
    assert list(shown["sha256"].values()) == found.provenance.hashes


def test_a_blank_says_nothing_and_a_frame_is_a_matrix(folder):
    assert slr.validate("data/scores.csv", by="", log=False, construction="").breakdown == ()
    covariance = pd.DataFrame([[0.5, 0.1], [0.1, 0.4]], columns=[1, 2])
    assert slr.models.MultivariateNormal(cov_w=covariance).cov_w == ((0.5, 0.1), (0.1, 0.4))


def test_a_saved_models_notes_are_still_spelt_for_the_reader(folder):
    assert "Choose others with “Features”." in slr.load("items.json").render().decode()


def test_another_jobs_procedure_is_kept(folder, cli):
    cli("study plan --bound 0.2 --items 5 --save-procedure job.toml")
    assert "job.toml exists" in cli("slr validate data/scores.csv --save-procedure job.toml").err
