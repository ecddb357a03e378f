"""The result of analysing a black-box study."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from probanda.messages import label
from probanda.options.study import Facts
from probanda.plain import NOT_IN_JSON
from probanda.provenance import Provenance
from probanda.result import Result
from probanda.stats.estimate import Estimate
from probanda.study.data.study import ERROR_TYPES, TREATMENTS, Study
from probanda.study.effects.crossed import Crossed, CrossedRate
from probanda.study.effects.ordered import Ordered
from probanda.study.measures.accuracy import Accuracy, ConclusionRate
from probanda.study.measures.agreement import Agreement
from probanda.study.measures.association import Association
from probanda.study.measures.concentration import Concentration
from probanda.study.measures.conclusions import ConclusionLRs
from probanda.study.measures.contrasts import Contrast
from probanda.study.measures.inconclusives import Inconclusives
from probanda.study.measures.sensitivity import Sensitivity
from probanda.study.measures.spread import Spread
from probanda.study.models.diagnostics import Diagnostics
from probanda.study.models.fits import EmpiricalBayesFit, FullBayesFit, ModelFit

NOT_RETURNED = "not returned"

# The estimates of an analysis, from fewest assumptions to most.
ESTIMATES = {
    "observed": "Pooled, as if independent",
    "clustered": "Headline",
    "new_examiners": "Predicted for new examiners",
    "if_answered": "If all had been answered",
    "crossed": "Crossed model",
    "naive": "Naive model",
    "ignorable": "Ignorable model",
    "nonignorable": "Non-ignorable, full Bayes",
    "placebo": "Its placebo, full Bayes",
    "nonignorable_eb": "Non-ignorable, empirical Bayes",
    "placebo_eb": "Its placebo, empirical Bayes",
}


def title(estimate: str) -> str:
    return ESTIMATES.get(estimate) or label(estimate)


@dataclass(frozen=True)
class Range:
    """The error proportion if no unanswered item, or every one, would have been an error."""

    low: float
    high: float


@dataclass(frozen=True)
class Bound:
    """A one-sided 95% upper bound on a rate, and the same as "1 in N"."""

    upper: float
    one_in: float


@dataclass(frozen=True)
class Analysis:
    """One error type under one treatment of inconclusives.

    A figure is None if it was not asked for, or for the reason in ``not_applicable``. Unless
    ``assigned_known``, ``assigned`` and all that rests on it speak only of the rows in the file.
    ``clustered`` is the headline; ``examiners_and_items`` repeats it if items went into it.
    ``other_models`` holds the figures that have no field of their own.
    """

    errors: int
    responses: int
    assigned: int
    assigned_known: bool
    range: Range
    unanswered_share: float
    unit_nonresponse: float | None = None
    item_nonresponse: float | None = None
    observed: Estimate | None = None
    pcast: Bound | None = None
    clustered: Estimate | None = None
    clustered_bound: Bound | None = None
    examiners_and_items: Estimate | None = None
    new_examiners: Estimate | None = None
    if_answered: Estimate | None = None
    crossed: CrossedRate | None = None
    naive: ModelFit | None = None
    ignorable: ModelFit | None = None
    nonignorable: FullBayesFit | None = None
    placebo: Estimate | None = None
    nonignorable_eb: EmpiricalBayesFit | None = None
    placebo_eb: Estimate | None = None
    association: Association | None = None
    sensitivity: Sensitivity | None = None
    diagnostics: Diagnostics | None = None
    other_models: dict[str, Estimate] = field(default_factory=dict)
    not_applicable: dict[str, str] = field(default_factory=dict)

    def estimates(self) -> Iterator[tuple[str, Estimate]]:
        """Each estimate that was made, with the name of its field."""
        yield from ((name, found) for name in ESTIMATES if (found := getattr(self, name)))
        yield from self.other_models.items()

    def models(self) -> dict[str, ModelFit]:
        """The models that were fitted."""
        return {name: fit for name, fit in self.estimates() if isinstance(fit, ModelFit)}


@dataclass(frozen=True)
class ErrorType:
    """``wrong_leanings`` counts "probable" conclusions on the wrong side. They are inconclusive in
    the error rates; ``with_wrong_leanings`` is the rate among answers if they are errors too."""

    inconclusive_correct: Analysis
    inconclusive_missing: Analysis
    items: int | None
    wrong_leanings: int
    with_wrong_leanings: Estimate | None
    examiners_with_most_errors: tuple[Concentration, ...]
    items_with_most_errors: tuple[Concentration, ...]
    crossed: Crossed | None
    spread: Spread = field(repr=False, compare=False, metadata=NOT_IN_JSON)

    @property
    def treatments(self) -> tuple[Analysis, Analysis]:
        return self.inconclusive_correct, self.inconclusive_missing


@dataclass(frozen=True)
class Group:
    """One error type among the rows that share a value of the ``by`` column."""

    column: str
    value: str
    error_type: str
    errors: int
    responses: int
    inconclusive: int
    inconclusive_correct: Estimate | None
    inconclusive_missing: Estimate | None


@dataclass(frozen=True)
class StudyResult(Result):
    """``table`` counts the assigned items by ground truth and by what became of them.

    It has those not returned only where the number assigned is known.
    """

    false_positive: ErrorType | None
    false_negative: ErrorType | None
    design: Facts
    examiners: int | None
    enrolled: int | None
    dropout_rate: Estimate | None
    table: dict[str, dict[str, int]]
    conclusion_rates: tuple[ConclusionRate, ...]
    accuracy: Accuracy
    inconclusives: Inconclusives
    conclusion_lrs: ConclusionLRs | None
    repeatability: Agreement | None
    reproducibility: Agreement | None
    breakdown: tuple[Group, ...]
    contrasts: tuple[Contrast, ...]
    ordered: Ordered | None
    notes: tuple[str, ...]
    provenance: Provenance
    data: Study = field(repr=False, compare=False, metadata=NOT_IN_JSON)

    def error_types(self) -> Iterator[tuple[str, ErrorType]]:
        """Each error type that the study has, with its name."""
        return ((name, both) for name in ERROR_TYPES.values() if (both := getattr(self, name)))

    def analyses(self) -> Iterator[tuple[str, str, Analysis]]:
        """Each (error type, treatment, analysis) that the study has."""
        for name, both in self.error_types():
            for treatment, analysis in zip(TREATMENTS, both.treatments, strict=True):
                yield name, treatment, analysis
