"""The options of the jobs on black-box studies."""

from probanda import capacity
from probanda.errors import InputError, check_range
from probanda.options import kinds
from probanda.options.base import REQUIRED, Options
from probanda.options.common import Cores, Reported, Rows, Seeded
from probanda.options.kinds import (
    Assignments,
    Names,
    Pair,
    Several,
    Tables,
    Text,
    Value,
    between,
    whole,
)

# Khan and Carriquiry's priors.
PRIOR_MU, PRIOR_TAU = (1.0, 1.0), (2.0, 0.5)
USUAL_MODELS = "naive", "ignorable", "nonignorable", "crossed"
_SHARE = between(0, 0.99)
_ITEMS = whole(1, capacity.ITEMS_PER_EXAMINER)


class Columns(Options):
    GROUP = "Columns"
    examiner: Text = kinds.text("The column of examiner ids; or several, as in file,examiner.")
    item: Text = kinds.text("The column of item ids.")
    truth: Text = kinds.text("The column that says whether the sources are the same.")
    decision: Text = kinds.text("The column of conclusions.")
    count: Text = kinds.text("The column of counts, in published totals; or none.")
    order: Text = kinds.text(
        "The column that tells which of an examiner's responses to one item came first."
    )
    map: Assignments = kinds.assignments(
        "LABEL=MEANING, where MEANING is same, different, identification, "
        "probable-identification, inconclusive, probable-exclusion, exclusion or no-value."
    )
    levels: Names = kinds.names(
        "The conclusions in order, from the strongest exclusion to the strongest identification."
    )
    error_type: Text = kinds.choice(
        "What per-examiner counts hold; by default, false positives.",
        ["false-positive", "false-negative"],
    )


class Models(Options):
    GROUP = "Models"
    models: Names = kinds.names(
        "The models to fit, from naive, ignorable, nonignorable, nonignorable-eb, crossed and "
        "ordered.",
        USUAL_MODELS,
    )
    covariate: Names = kinds.names(
        "A column that describes the items or the examiners, whose effect the crossed model gives."
    )
    dropout: Value[str] = kinds.choice(
        "Whether dropping out is modelled apart from skipping items. Khan and Carriquiry (2023) "
        "pool the two.",
        ["separate", "pooled"],
        "separate",
    )
    prior_mu: Pair[float] = kinds.pair(
        "A and B of the Beta prior on each mean rate.", PRIOR_MU, between(0.1, 100_000)
    )
    prior_tau: Pair[float] = kinds.pair(
        "The shape and rate of the Gamma prior on each concentration.",
        PRIOR_TAU,
        between(1e-6, 100_000),
    )
    tipping_rate: Value[float] = kinds.value(
        "The error rate whose tipping point is wanted.", 0.05, between(0, 1)
    )
    prevalence: Value[float] = kinds.value(
        "The share of comparisons that are of the same source, for the predictive values.",
        0.5,
        between(1e-9, 1 - 1e-9),
    )
    diagnostics: Value[bool] = kinds.flag(
        "Run the slower model checks. The command line does so for every report."
    )


class Facts(Options):
    """What the user states about the study's design. None is "not stated"."""

    GROUP = "Facts for the report"
    name: Text = kinds.text("The study's name.")
    item_set: Text = kinds.choice(
        "The set is closed if examiners knew that the source was among the items.",
        ["open", "closed"],
    )
    recruitment: Text = kinds.text("How the examiners were recruited, in your words.")
    blinding: Text = kinds.text("What the examiners did not know, in your words.")


class _Responses(Options, kw_only=False):
    data: Tables = kinds.tables(
        "Responses, per-examiner counts or published totals. Several files are stacked; - is "
        "standard input.",
        REQUIRED,
        argument=True,
    )


class AnalyseOptions(_Responses, Columns, Models, Facts, Rows, Reported, Seeded, Cores):
    """Error rates that account for unanswered and inconclusive items."""

    JOB = "study analyse"
    assigned_same: Value[int | None] = kinds.value(
        "Same-source items assigned to each examiner.", None, _ITEMS
    )
    assigned_different: Value[int | None] = kinds.value(
        "Different-source items assigned to each examiner.", None, _ITEMS
    )
    enrolled: Value[int | None] = kinds.value(
        "Examiners who enrolled, including those who returned nothing.",
        None,
        whole(1, capacity.EXAMINERS),
    )
    by: Names = kinds.names("Break the observed rates down by this column, with contrasts.")
    study: Text = kinds.text("The column that names each row's study, or file, to pool several.")

    def __post_init__(self) -> None:
        check_range("The shape in ⟦prior_tau⟧", self.prior_tau[0], 0.1, 100_000)

    @property
    def asks_for_crossed(self) -> bool:
        """Otherwise it is fitted only where it is needed, and quick."""
        return bool(self.covariate) or self.models != USUAL_MODELS

    @property
    def assigned(self) -> dict[str, int | None]:
        return {"same": self.assigned_same, "different": self.assigned_different}


class Examiners(Seeded):
    correlation: Value[float] = kinds.value(
        "How much examiners differ: the correlation of one examiner's outcomes.", 0.05, _SHARE
    )
    dropout: Value[float] = kinds.value("The share of examiners who return nothing.", 0.0, _SHARE)


_UNANSWERED = "The share of items left unanswered."
_INCONCLUSIVE = "The share of answers that are inconclusive."


class PlanOptions(Examiners, Reported, Cores):
    """How many examiners and items a study needs to bound an error rate."""

    JOB = "study plan"
    bound: Value[float] = kinds.value(
        "The upper bound to be shown, as a fraction: 0.01 is 1%.", REQUIRED, between(1e-6, 0.5)
    )
    error_rate: Value[float] = kinds.value(
        "The true error rate that you expect, among conclusive decisions.", 0.0, between(0, 0.5)
    )
    items: Several[int] = kinds.several(
        "Items for each examiner. Give several to compare designs.", (10, 20, 50, 100), _ITEMS
    )
    unanswered: Value[float] = kinds.value(_UNANSWERED, 0.0, _SHARE)
    inconclusive: Value[float] = kinds.value(_INCONCLUSIVE, 0.0, _SHARE)
    item_correlation: Value[float] = kinds.value(
        "How much items differ: the correlation of one item's outcomes.", 0.0, _SHARE
    )
    level: Value[float] = kinds.value("The confidence of the bound.", 0.95, between(0.6, 0.9999))
    power: Value[float] = kinds.value(
        "The chance that the study succeeds.", 0.8, between(0.5, 0.99)
    )

    def __post_init__(self) -> None:
        if self.error_rate >= self.bound:
            raise InputError(
                "⟦error_rate⟧ must be below ⟦bound⟧: no study shows less than the truth."
            )


class SimulateOptions(Examiners):
    """A simulated study whose true error rates are known."""

    JOB = "study simulate"
    examiners: Value[int] = kinds.value("Examiners who enrol.", 100, whole(1, capacity.EXAMINERS))
    items_same: Value[int] = kinds.value(
        "Same-source items for each.", 20, whole(0, capacity.ITEMS_PER_EXAMINER)
    )
    items_different: Value[int] = kinds.value(
        "Different-source items for each.", 40, whole(0, capacity.ITEMS_PER_EXAMINER)
    )
    false_positive_rate: Value[float] = kinds.value(
        "The examiners' mean rate among conclusive decisions, had every item been answered.",
        0.01,
        _SHARE,
    )
    false_negative_rate: Value[float] = kinds.value("The same, for false negatives.", 0.05, _SHARE)
    unanswered: Value[float] = kinds.value(_UNANSWERED, 0.1, _SHARE)
    skip_odds: Value[float] = kinds.value(
        "How many times the odds of skipping rise for an item that would have been an error.",
        1.0,
        between(1e-6, 1e6),
    )
    inconclusive: Value[float] = kinds.value(_INCONCLUSIVE, 0.15, _SHARE)
