"""Several studies in one table: each one's error rates, and what they say together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from probanda import tables
from probanda.errors import InputError
from probanda.options.study import AnalyseOptions
from probanda.provenance import Provenance, given_as
from probanda.result import Result
from probanda.stats.estimate import Estimate
from probanda.study.data.study import ERROR_TYPES, RIGHT, TREATMENTS, Study
from probanda.study.io.inputs import holds_totals, read_study, repeats_across
from probanda.study.measures.pooling import LogitFit, pool
from probanda.tables import Table

STUDY = "study", "study_id", "study_name", "paper", "publication", "reference", "citation", "author"
_CITATION = r"\p{L}.*\b(19|20)\d\d[a-z]?\b"
_FOR_ONE = re.compile("assigned_|^Totals allow")


@dataclass(frozen=True)
class StudyRate:
    """The limits of ``rate`` are the headline's, or for totals as if answers were independent."""

    study: str
    errors: int
    responses: int
    rate: Estimate
    from_totals: bool


@dataclass(frozen=True, kw_only=True)
class Pooled:
    """One error type under one treatment of inconclusives, in all the rows or in one ``group``.

    ``rate`` is that of the median study, and ``new_study`` the true rate in a further one. Both are
    None for a lone study.
    """

    error_type: str
    treatment: str
    group: str | None
    studies: tuple[StudyRate, ...]
    rate: Estimate | None = None
    new_study: Estimate | None = None
    fit: LogitFit | None = None


@dataclass(frozen=True)
class PooledStudies(Result):
    """What ``analyse`` gives for several studies. It has no figure that would stack them."""

    pooled: tuple[Pooled, ...]
    notes: tuple[str, ...]
    provenance: Provenance


def with_studies(table: Table, options: AnalyseOptions) -> tuple[Table, str] | None:
    """The table, and the column that tells its studies apart, if it has several."""
    if not (options.study or holds_totals(table, options)):
        return None
    if len(table.files) > 1 and not table.find("file"):
        table = table.with_file_names("file")
    if options.study:
        column = table.column(options.study, option="study")
        return (table, column) if len(tables.groups(table, column)) > 1 else None
    cited = (c for c in table.columns if table.text(c).str.contains(_CITATION).mean() == 1)
    named = table.find(*STUDY)
    for column in [named] if named else [*cited, *filter(None, [table.find("file")])]:
        # One study may keep its two truths, or its conclusions, in separate files.
        if repeats_across(table, column, options):
            return table, column
    return None


def analyse_several(table: Table, column: str, options: AnalyseOptions) -> PooledStudies:
    for name in "assigned_same", "assigned_different", "enrolled", "covariate":
        if getattr(options, name):
            raise InputError(
                f"⟦{name}⟧ is for one study, and the column {column!r} names several. Choose one "
                "with ⟦where⟧."
            )
    if "ordered" in map(str.lower, options.models):
        raise InputError("The ordered model is for one study. Choose one with ⟦where⟧.")
    studies = _studies(table, column, options)
    pooled = [*_pooled(studies, None)]
    for by in (table.column(name, option="by") for name in options.by):
        for value, rows in tables.groups(table, by) if by != column else ():
            pooled += _pooled(_studies(table.rows(rows), column, options), f"{by} = {value}")
    found = (
        f"The column {column!r} names {len(studies)} studies, so they were pooled, not added up."
    )
    own = (note for each in studies.values() for note in each.notes if not _FOR_ONE.search(note))
    notes = *table.notes, *[found] * (not options.study), *dict.fromkeys(own), *_unreported(studies)
    made = Provenance.of(options, inputs=given_as("data", table.inputs))
    return PooledStudies(tuple(pooled), notes, made)


def _studies(table: Table, column: str, options: AnalyseOptions) -> dict[str, Study]:
    table.refuse_summary_rows([column], anywhere=True)
    table.id_text([column])
    one = replace(options, by=(*options.by, column))
    return {name: read_study(table.rows(rows), one) for name, rows in tables.groups(table, column)}


def _pooled(studies: dict[str, Study], group: str | None) -> Iterator[Pooled]:
    for truth, error_type in ERROR_TYPES.items():
        for treatment in TREATMENTS:
            if not (rates := tuple(_rates(studies, truth, treatment))):
                continue
            counts = np.array([(each.errors, each.responses) for each in rates], float).T
            together = vars(pool(*counts)) if len(rates) > 1 else {}
            yield Pooled(
                error_type=error_type, treatment=treatment, group=group, studies=rates, **together
            )


def _rates(studies: dict[str, Study], truth: str, treatment: str) -> Iterator[StudyRate]:
    for name, study in studies.items():
        if _reports(study, truth) and (rate := study.rate(*study.errors(truth, treatment))):
            counts = study.arms[truth].counts(treatment)
            errors, responses = int(counts.errors.sum()), int(counts.responses.sum())
            yield StudyRate(name, errors, responses, rate, from_totals=not study.examiners)


def _reports(study: Study, truth: str) -> bool:
    """Totals without one right decision have most likely left those out."""
    return truth in study.arms and bool(
        study.examiners or study.arms[truth].given(RIGHT[truth]).any()
    )


def _unreported(studies: dict[str, Study]) -> Iterator[str]:
    for name, study in studies.items():
        for truth in (each for each in study.arms if not _reports(study, each)):
            yield f"{name} is left out for {truth}-source items, as it counts no right decision."


def advice_to_pool(table: Table) -> Iterator[str]:
    column = table.find(*STUDY)
    if column and table.text(column).n_unique() > 1:
        yield (
            f"The column {column!r} has several values, and its rows were taken as one study. If "
            f"they are of several, give ⟦study={column}⟧."
        )
