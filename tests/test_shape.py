"""The shape of the code: options once, messages for each interface, and parts that plug in."""

import ast
import doctest
import inspect
import re
import sys
from dataclasses import FrozenInstanceError

import matplotlib.figure
import numpy as np
import pytest
from helpers import ROOT, Page, counts_table, measured, said

import probanda
from probanda import InputError, plot, slr, study
from probanda.cli.perform import Output
from probanda.jobs import JOBS
from probanda.messages import REFERENCE
from probanda.options.slr import CALIBRATORS, SCORER, FitOptions
from probanda.slr import scorers
from probanda.slr.calibration import methods
from probanda.stats import logistic
from probanda.study import models
from probanda.study.models import climb

SOURCE = {path: path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py")}
PUBLIC = {
    f"{module.__name__}.{name}": found
    for module in (probanda, slr, study, plot)
    for name in module.__all__
    if inspect.isfunction(found := getattr(module, name))
} | {"evaluate": slr.System.evaluate, "fitted": slr.models.MultivariateNormal.fitted}


def test_no_function_is_long():
    def lines(node):
        return node.end_lineno - node.lineno + 1 - (ast.get_docstring(node) or "").count("\n")

    functions = [
        node
        for text in SOURCE.values()
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.FunctionDef)
    ]
    assert [node.name for node in functions if lines(node) > 50] == []


def lazy_names_in_closures(text):
    tree = ast.parse(text)
    imports = [node for node in tree.body if getattr(node, "is_lazy", False)]
    lazy = {(each.asname or each.name).split(".")[0] for node in imports for each in node.names}
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    inner = [each for node in functions for each in ast.walk(node) if each is not node]
    closures = [node for node in inner if isinstance(node, ast.FunctionDef | ast.Lambda)]
    return lazy & {getattr(each, "id", "") for node in closures for each in ast.walk(node)}


def test_no_closure_that_a_cluster_may_get_uses_a_lazy_name():
    assert lazy_names_in_closures("lazy import a.b, c\ndef f(): return c, lambda: a.b") == {"a"}
    for path, text in SOURCE.items():
        if not {"app", "cli", "report"} & set(path.relative_to(ROOT).parts):
            assert not lazy_names_in_closures(text), path


def test_only_the_command_line_spells_flags_and_every_reference_is_real():
    options = {name for job in JOBS.values() for name in job.options} | {
        *Output.described(),
        "inputs",
    }
    for path, text in SOURCE.items():
        if path.parent.name not in ("cli", "options"):
            assert not re.findall(r"--[a-z]+", text), path
        for found in REFERENCE.finditer(text):
            assert found["job"] in JOBS or found["option"] in options, (path, found[0])


def test_each_interface_spells_an_option_in_its_own_way(cli, simulated):
    (simulated / "matrix.csv").write_text(",a,b,c\na,1,2,3\nb,2,1,4\nc,3,4,1\n")
    with pytest.raises(InputError, match='Give `layout="matrix"`'):
        slr.fit("matrix.csv")
    assert "Give --layout matrix." in cli("slr fit matrix.csv --out model.json").err
    result, rest = study.analyse("study.csv", models=[]), ", same-source items that have no row"
    assert f"Without `assigned_same`{rest}" in said(result)
    assert f"Without --assigned-same{rest}" in said(
        cli("study analyse study.csv --models naive").out
    )
    assert f"Without “Assigned same”{rest}" in Page(result, simulated).text


def test_options_are_checked_frozen_and_shown_as_the_librarys_keywords():
    options = FitOptions("a.csv", features=["K, Ti", "Mn"], seed="7", calibrator="KDE")
    assert (options.features, options.seed, options.calibrator) == (("K", "Ti", "Mn"), 7, "kde")
    with pytest.raises(FrozenInstanceError):
        options.seed = 1
    assert set(inspect.signature(slr.fit).parameters) == set(JOBS["slr fit"].options)
    assert inspect.signature(slr.validate).parameters["folds"].default == 5
    assert tuple(methods.CALIBRATORS) == CALIBRATORS
    assert all(each.name in SCORER for each in scorers.offered(scorers.__name__, "LEARNERS"))


@pytest.mark.parametrize("job", JOBS)
def test_help_offers_every_option(cli, job):
    shown = cli(f"{job} --help").out
    flags = [each.flags[0] for each in JOBS[job].options.values() if not each.argument]
    assert [flag for flag in [*flags, "--save-procedure"] if flag not in shown] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_function_documents_its_parameters_and_its_example_runs(name, cli, simulated):
    doc = inspect.getdoc(PUBLIC[name])
    wanted = set(inspect.signature(PUBLIC[name]).parameters) - {"self"}
    assert wanted <= set(re.findall(r"^(\w+)\n    \S", doc, re.M))
    for path in list(simulated.glob("*.csv")):
        path.rename(f"simulated-{path.name}")
    names = {"probanda": probanda, "slr": slr, "study": study, "plot": plot}
    example = doctest.DocTestParser().get_doctest(
        doc, names | {"plt": matplotlib.figure.Figure()}, name, None, 0
    )
    assert example.examples
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Adds one module to a package."""
    added = []

    def add(package, text):
        (tmp_path / "added.py").write_text(inspect.cleandoc(text))
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
        added.append(f"{package.__name__}.added")

    yield add
    for name in added:
        sys.modules.pop(name, None)


def test_one_file_adds_a_scorer(plug_in):
    plug_in(
        scorers,
        """
        from probanda.slr.scorers.protocol import Learner

        def largest(pairs):
            x, y = pairs.sides()
            return abs(x - y).max(1)

        LEARNERS = [Learner("largest", lambda data, rng: largest, learned=False)]
        """,
    )
    result = slr.validate(measured(30, 3, np.random.default_rng(0), within=0.1), scorer="largest")
    assert (result.scorer, result.passed) == ("largest", True)


def test_one_file_adds_a_study_model(plug_in, tmp_path):
    plug_in(
        models,
        """
        from probanda.stats.estimate import Estimate

        class Worst:
            name = "worst"

            def fit(self, evidence):
                rate = (evidence.counts.errors / evidence.counts.responses).max()
                return {"worst": Estimate(rate, 0.1, 0.5)}

        MODELS = [Worst()]
        """,
    )
    result = study.analyse(counts_table([2, 0, 0], [8, 10, 10], 10), models="worst")
    assert Page(result, tmp_path).table("Model") == [["Worst", *["20.0% (10.0% to 50.0%)"] * 2]]
    assert "worst" in result.tables()["rates"]["figure"]


def test_a_solver_that_runs_out_of_steps_says_so(monkeypatch, tmp_path):
    def run():
        table = counts_table([1, 0, 0, 0] * 5, [19, 20, 10, 12] * 5, 20)
        result = study.analyse(table, models="nonignorable-eb", diagnostics=True)
        return Page(result, tmp_path).text

    assert "ran out of steps" not in run()
    monkeypatch.setattr(climb, "MOST_STEPS", 2)
    stopped = run()
    assert "the empirical Bayes search ran out of steps" in stopped
    assert "The search for the profile ran out of steps" in stopped
    monkeypatch.setattr(logistic, "MOST_STEPS", 1)
    with pytest.raises(InputError, match="did not settle in 1 steps"):
        slr.calibrate([1, 2, 3, 0.5], [0, -1, 0.7])
