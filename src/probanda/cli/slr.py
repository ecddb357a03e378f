"""``probanda slr``: fit, validate, evaluate and case."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import App, Group, Parameter

from probanda.cli.common import Cores, Files, Output, Rows, Texts
from probanda.errors import InputError

app = App(name="slr", help="How strong is this evidence? Score-based likelihood ratios.")

_SCALES = "evett, enfsi, marquis, nordgaard, or your own, as in `slight>1,strong>=100`."
Scale = Annotated[str, Parameter(help=_SCALES)]
Seed = Annotated[int, Parameter(help="The seed of every random choice.")]
_SCORERS = (
    "fusion (the default), two-level, two-level-normal, forest, forest-items, mahalanobis, "
    "euclidean, squared, manhattan or cosine."
)
_CALIBRATORS = "spline, logistic, kde or isotonic."
Scorer = Annotated[str | None, Parameter(help=_SCORERS)]
Calibrator = Annotated[str, Parameter(help=_CALIBRATORS)]


@Parameter(name="*", group=Group("Comparisons", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class Comparisons:
    score: list[str] | None = None
    """The column of scores. Several are fused."""
    source_a: list[str] | None = None
    """The column, or columns, naming the first item's source."""
    source_b: list[str] | None = None
    """The same, for the second item."""
    truth: str | None = None
    """The column that says whether the sources are the same."""
    count: str | None = None
    """The column that says how often each row stands, or none."""
    diagonal: str | None = None
    """drop or keep a spike of perfect scores, which may compare items with themselves."""
    map: Texts = None
    """LABEL=same or LABEL=different, for truth labels of your own."""
    same: Path | None = None
    """A bare list of same-source scores, in place of FILE."""
    different: Path | None = None
    """A bare list of different-source scores."""
    construction: str | None = None
    """How scores without source ids were paired: common-source, specific-source, anchored,
    trace-anchored or general-match."""


@Parameter(name="*", group=Group("Measurements", sort_key=4))
@dataclass(frozen=True, kw_only=True)
class Measured:
    source: list[str] | None = None
    """The column, or columns, naming each row's source."""
    item: list[str] | None = None
    """The column naming items within a source, whose rows are averaged; or none. For comparisons,
    the two columns of item ids."""
    features: list[str] | None = None
    """Feature columns, as names or patterns: `K39,Ti49` or `cluster*`."""
    log: list[str] | None = None
    """Features to take the logarithm of."""


@Parameter(name="*", group=Group("Case statement", sort_key=6))
@dataclass(frozen=True, kw_only=True)
class Statement:
    prosecution: str | None = None
    """The prosecution's proposition, in your words."""
    defence: str | None = None
    """The defence's proposition."""
    relevant_population: str | None = None
    """The population of other possible sources."""


@app.command
def fit(
    file: Files | None = None,
    /,
    *,
    model: Annotated[Path, Parameter(name="--out")],
    scorer: Scorer = None,
    calibrator: Calibrator = "spline",
    seed: Seed = 0,
    comparisons: Comparisons = Comparisons(),
    measured: Measured = Measured(),
    rows: Rows = Rows(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> None:
    """Fit a system to scores or measurements, and save it.

    Parameters
    ----------
    file
        Comparisons or measurements. Several files are stacked; - is standard input.
    model
        The model file to write.
    """
    with out.working(cores, file, comparisons.same, comparisons.different, rows.key, model=model):
        from probanda import slr

        options = vars(comparisons) | vars(measured) | vars(rows)
        system = slr.fit(
            file, scorer=scorer, calibrator=calibrator, seed=seed, jobs=cores.jobs, **options
        )
    system.save(model, force=out.force)
    out.show(system)


@app.command
def validate(
    file: Files | None = None,
    /,
    *,
    test: list[Path] | None = None,
    model: Annotated[Path | None, Parameter(name="--out")] = None,
    scorer: Annotated[list[str] | None, Parameter(help=f"{_SCORERS} Several are compared.")] = None,
    calibrator: Annotated[tuple[str, ...], Parameter(help=_CALIBRATORS)] = ("spline",),
    require: list[str] | None = None,
    folds: int = 5,
    replicates: tuple[int, int] = (1, 1),
    by: str | None = None,
    lr: str | None = None,
    log10_lr: str | None = None,
    ln_lr: str | None = None,
    scale: Scale = "evett",
    seed: Seed = 0,
    comparisons: Comparisons = Comparisons(),
    measured: Measured = Measured(),
    rows: Rows = Rows(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> int:
    """Measure a system on sources that it has never seen.

    Parameters
    ----------
    file
        Comparisons or measurements. Several files are stacked; - is standard input.
    test
        A separate test file, in place of cross-validation.
    model
        Also save the system, fitted to all of FILE, with a record of this validation.
    require
        A criterion such as `cllr<=0.2`. With any, a failure exits with status 1.
    folds
        The number of folds.
    replicates
        How many known and questioned replicates each comparison has.
    by
        Break the results down by this column. Each group must meet the criteria.
    lr
        A column of another tool's LRs, to be judged as they are.
    log10_lr
        The same, for log10 LRs.
    ln_lr
        The same, for natural logarithms.
    """
    if model and (lr or log10_lr or ln_lr):
        raise InputError("Another tool's LRs give no model to save; leave out --out.")
    with out.working(
        cores, file, test, comparisons.same, comparisons.different, rows.key, model=model
    ):
        from probanda import slr

        result = slr.validate(
            file,
            test=test,
            scorer=scorer,
            calibrator=calibrator,
            require=require,
            folds=folds,
            replicates=replicates,
            by=by,
            lr=lr,
            log10_lr=log10_lr,
            ln_lr=ln_lr,
            scale=scale,
            seed=seed,
            jobs=cores.jobs,
            **vars(comparisons) | vars(measured) | vars(rows),
        )
        if model and result.system:
            result.system.save(model, force=out.force)
        out.show(result)
    return 1 if require and not result.passed else 0


@app.command
def evaluate(
    model: Path,
    /,
    *,
    score: list[float] | None = None,
    scores: Path | None = None,
    known: list[Path] | None = None,
    questioned: list[Path] | None = None,
    source: list[str] | None = None,
    item: list[str] | None = None,
    top: int | None = None,
    scale: Annotated[str | None, Parameter(help=f"{_SCALES} By default, the model's.")] = None,
    allow_failed: bool = False,
    sheet: str | None = None,
    layout: str | None = None,
    key: Files | None = None,
    statement: Statement = Statement(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> None:
    """The likelihood ratios of cases, from a saved system.

    Parameters
    ----------
    model
        A model file from fit or validate.
    score
        A case's score. Repeat it for several.
    scores
        A file of scores, or of comparison features.
    known
        Measurements of known sources.
    questioned
        Measurements of questioned items. Each meets every known source.
    source
        The column of source ids in those two files, if it is not the model's.
    item
        The same, for items whose rows are averaged.
    top
        Keep only this many of the highest LRs.
    allow_failed
        Use a model although it failed its validation.
    sheet
        The sheet to read, in a workbook that has several. BOOK.xlsx#SHEET does so for one input.
    layout
        transposed, if samples are in columns; or matrix, for scores.
    key
        A table of facts, such as sources, joined on the ids that it shares with the inputs.
    """
    if score and scores:
        raise InputError("Give either --score or --scores, not both.")
    with out.working(cores, model, scores, known, questioned, key):
        from probanda import slr

        result = slr.load(model).evaluate(
            score or scores,
            known=known,
            questioned=questioned,
            source=source,
            top=top,
            scale=scale,
            allow_failed=allow_failed,
            item=item,
            sheet=sheet,
            layout=layout,
            key=key,
            jobs=cores.jobs,
        )
    out.show(result, **vars(statement))


@app.command
def case(
    *,
    known: list[Path],
    questioned: list[Path],
    population: list[Path],
    construction: str = "specific-source",
    scorer: Scorer = None,
    calibrator: Calibrator = "spline",
    scale: Scale = "evett",
    seed: Seed = 0,
    measured: Measured = Measured(),
    rows: Rows = Rows(),
    statement: Statement = Statement(),
    out: Output = Output(),
    cores: Cores = Cores(),
) -> None:
    """The likelihood ratio for one specific source, from its own known samples.

    Parameters
    ----------
    known
        Measurements of the suspected source: three or more, and better many.
    questioned
        Measurements of the trace.
    population
        Measurements of other sources. --where selects among these.
    construction
        specific-source, anchored, trace-anchored or general-match.
    """
    with out.working(cores, known, questioned, population, rows.key):
        from probanda import slr

        result = slr.case(
            known=known,
            questioned=questioned,
            population=population,
            construction=construction,
            scorer=scorer,
            calibrator=calibrator,
            scale=scale,
            seed=seed,
            jobs=cores.jobs,
            **vars(measured) | vars(rows),
        )
    out.show(result, **vars(statement))
