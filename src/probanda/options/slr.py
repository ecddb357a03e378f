"""The options of the jobs that give likelihood ratios."""

from pathlib import Path
from typing import Any

from probanda import capacity
from probanda.constructions import CONSTRUCTIONS
from probanda.errors import InputError
from probanda.options import kinds
from probanda.options.base import REQUIRED, Option, Options
from probanda.options.common import Cores, Reported, Rows, Scaled, Seeded, Shape
from probanda.options.kinds import (
    Anything,
    Assignments,
    Names,
    Pair,
    Several,
    Tables,
    Text,
    Value,
    above,
    between,
    finite,
    whole,
)

CALIBRATORS = ("spline", "logistic", "kde", "isotonic")
SCORER = (
    "How a comparison is scored: fusion (the default), two-level, two-level-normal, forest, "
    "forest-items, mahalanobis, euclidean, squared, manhattan or cosine. From Python, also a "
    "scikit-learn classifier or a function."
)
CALIBRATOR = "How a score becomes an LR."


class Comparisons(Options):
    GROUP = "Comparisons"
    score: Names = kinds.names("The column of scores. Several are fused.")
    source_a: Names = kinds.names("The column, or columns, naming the first item's source.")
    source_b: Names = kinds.names("The column, or columns, naming the second item's source.")
    truth: Text = kinds.text("The column that says whether the sources are the same.")
    count: Text = kinds.text("The column that says how often each row stands, or none.")
    diagonal: Text = kinds.choice(
        "What to do with a spike of perfect scores, which may compare items with themselves.",
        ["drop", "keep"],
    )
    map: Assignments = kinds.assignments("LABEL=same or LABEL=different, for your own labels.")


class SourceIds(Options):
    GROUP = "Measurements"
    source: Names = kinds.names("The column, or columns, naming each row's source.")
    item: Names = kinds.names(
        "The column naming items within a source, whose rows are averaged; or none. For "
        "comparisons, the two columns of item ids."
    )
    detection_limit: Assignments = kinds.assignments(
        "FEATURE=LIMIT, for cells such as `n.d.` that give none; a bare limit serves every feature."
    )


class Measured(SourceIds):
    GROUP = "Measurements"
    features: Names = kinds.names(
        "Feature columns, as names or patterns: `K39,Ti49` or `cluster*`."
    )
    log: Names = kinds.names("Features to take the logarithm of.")


class Statement(Options):
    GROUP = "Case statement"
    case: Text = kinds.text("The case's number.")
    known_exhibit: Text = kinds.text("The known exhibit; by default, its id in the file.")
    questioned_exhibit: Text = kinds.text("The questioned exhibit; by default, its id in the file.")
    author: Text = kinds.text("Who writes and signs the statement.")
    reviewer: Text = kinds.text("Who reviews it.")
    date: Text = kinds.text("The statement's date, as it is to be shown.")
    prosecution: Text = kinds.text("The prosecution's proposition, in your words.")
    defence: Text = kinds.text("The defence's proposition, in your words.")
    relevant_population: Text = kinds.text("The population of other possible sources.")


class IntervalRule(Options):
    GROUP = "Comparison by intervals"
    interval_sds: Value[float] = kinds.value(
        "How many standard deviations the interval reaches from the known mean.", 4.0, above(0)
    )
    sd_floor: Value[float | None] = kinds.value(
        "The least standard deviation, as a share of the mean, for every positive feature. By "
        "default 0.03, for amounts such as concentrations only.",
        None,
        between(0, 1),
    )


class _Data(Options, kw_only=False):
    data: Tables = kinds.tables(
        "Comparisons or measurements. Several files are stacked; - is standard input.",
        argument=True,
    )


class Training(_Data, Comparisons, Measured, Rows, Seeded, Cores):
    """What a system is fitted to."""

    GROUP = "Comparisons"
    same: Anything = kinds.scores("A bare list of same-source scores, in place of a table.")
    different: Anything = kinds.scores("A bare list of different-source scores.")
    construction: Text = kinds.choice(
        "How scores without source ids were paired; or, to validate it on measurements, a "
        "construction for one specific source.",
        CONSTRUCTIONS,
    )


class Method(Options):
    scorer: Anything = kinds.own_code(SCORER)
    calibrator: Value[str] = kinds.choice(CALIBRATOR, CALIBRATORS, "spline")


class FitOptions(Method, Training, Reported):
    """Fit a system to scores or measurements."""

    JOB = "slr fit"


def _scorers(_name: str, given: Any) -> tuple[Any, ...]:
    several = given if isinstance(given, list | tuple) else [given]
    split = (kinds.names_in([each]) if isinstance(each, str) else [each] for each in several)
    return tuple(scorer for each in split for scorer in each)


class Judging(Scaled):
    require: Names = kinds.names("Criteria to meet, set in advance, such as `cllr<=0.2`.")
    by: Text = kinds.text("Break the results down by this column. Each group must pass.")
    false_match_rate: Several[float] = kinds.several(
        "The false-match rates at which to give the miss rate.", (0.01, 0.001), between(0, 1)
    )
    target_prior: Value[float] = kinds.value(
        "The prior probability of the same source, for minDCF.", 0.01, between(1e-9, 1 - 1e-9)
    )


class ValidateOptions(Judging, Training):
    """Measure a system on sources that it has never seen."""

    JOB = "slr validate"
    test: Tables = kinds.tables("A separate test file, in place of cross-validation.")
    scorer: Option[Any, tuple[Any, ...]] = Option(
        f"{SCORER} Several are compared, and the first is judged.", (), _scorers, list[str]
    )
    calibrator: Names = kinds.names(f"{CALIBRATOR} Several are compared.", ("spline",), CALIBRATORS)
    method_name: Text = kinds.text("The method's name, for its report and its statements.")
    scope: Text = kinds.text("The material and conditions for which the method is meant.")
    folds: Value[int] = kinds.value("The number of folds.", 5, whole(2, 100))
    replicates: Pair[int] = kinds.pair(
        "How many known and questioned replicates each comparison has.", (1, 1), whole(1, 1000)
    )
    lr: Text = kinds.text("A column of another tool's LRs, to be judged as they are.")
    log10_lr: Text = kinds.text("A column of another tool's log10 LRs.")
    ln_lr: Text = kinds.text("A column of the natural logarithms of another tool's LRs.")

    def __post_init__(self) -> None:
        columns = [each for each in (self.lr, self.log10_lr, self.ln_lr) if each]
        scored = self.score or self.features or self.log or self.scorer or self.test
        if len(columns) > 1 or (columns and scored):
            raise InputError(
                "⟦lr⟧, ⟦log10_lr⟧ and ⟦ln_lr⟧ judge one column as it is; give no other score."
            )

    @property
    def column_of_lrs(self) -> str | None:
        return self.lr or self.log10_lr or self.ln_lr


class ModelFile(Options):
    model: Value[Path] = kinds.path("A saved model.", REQUIRED, reads=True, argument=True)


class CheckOptions(_Data, Judging, Comparisons, SourceIds, Rows, Seeded, Cores):
    """Try a saved system on new data of known truth, under its own criteria."""

    JOB = "slr check"


class _Scores(Options, kw_only=False):
    scores: Anything = kinds.scores(
        "A table of the cases' scores, or of their comparison features. From Python, also numbers."
    )


class EvaluateOptions(_Scores, SourceIds, Shape, Statement, IntervalRule, Scaled, Cores):
    """The likelihood ratios of cases, from a saved system."""

    JOB = "slr evaluate"
    score: Several[float] = kinds.several("A case's score. Give several for several.", (), finite)
    known: Tables = kinds.tables("Measurements of known sources.")
    questioned: Tables = kinds.tables(
        "Measurements of questioned items. Each meets every known source."
    )
    cases: Tables = kinds.tables(
        "A table that lists which known goes with which questioned, and optionally their case."
    )
    top: Value[int | None] = kinds.value(
        "Keep only this many of the highest LRs.", None, whole(1, capacity.ROWS)
    )
    allow_failed: Value[bool] = kinds.flag("Use a model although it failed its validation.")

    def __post_init__(self) -> None:
        if self.score and self.scores is not None:
            raise InputError("Give either ⟦score⟧ or ⟦scores⟧, not both.")
        if self.score:
            vars(self).update(scores=list(self.score), score=())


class CaseOptions(Method, Measured, Rows, Statement, IntervalRule, Scaled, Seeded, Cores):
    """The likelihood ratio for one specific source, from its own known samples."""

    JOB = "slr case"
    known: Tables = kinds.tables(
        "Measurements of the suspected source: three or more, and better many.", REQUIRED
    )
    questioned: Tables = kinds.tables("Measurements of the trace.", REQUIRED)
    population: Tables = kinds.tables(
        "Measurements of other sources. Conditions on rows apply to these.", REQUIRED
    )
    construction: Value[str] = kinds.choice(
        "Which comparisons give the scores to calibrate with.",
        [name for name, each in CONSTRUCTIONS.items() if each.for_one_source],
        "specific-source",
    )
    validate: Value[bool] = kinds.flag(
        "First validate this construction on the population, whose sources need 4 or more items."
    )
