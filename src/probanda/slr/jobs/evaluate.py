"""The LRs of cases, from a fitted model.

The table reader is loaded only for tables, so that one score is evaluated quickly.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from probanda.arrays import Floats, vector
from probanda.errors import InputError, listing
from probanda.options.slr import EvaluateOptions, Statement
from probanda.paths import is_table
from probanda.provenance import InputFile, Provenance, given_as
from probanda.slr.data.reduction import in_words
from probanda.slr.results.evaluation import Evaluation, Found, Method
from probanda.slr.results.fitted import Fitted
from probanda.slr.weighing.weighed import Weighed
from probanda.wording import counted
lazy from probanda import tables
lazy from probanda.slr.io.case_list import read_cases
lazy from probanda.slr.io.features import read_features
lazy from probanda.slr.jobs.compare import compare, compare_listed, read_exhibits
lazy from probanda.tables import Table

_FOR_MEASUREMENTS = {"known", "questioned", "cases", "source", "item", "detection_limit", "top"}


def evaluate(
    model: Fitted, options: EvaluateOptions, fingerprint: Callable[[], str | None]
) -> Evaluation:
    record = model.validation
    if record and not record.passed and not options.allow_failed:
        raise InputError(
            f"This model FAILED its validation ({record.failures}), so its LRs are not fit for a "
            "case. Validate a better one, or insist with ⟦allow_failed⟧."
        )
    scale = options.verbal_scale(record.scale if record else None)
    work = _of_measurements if model.takes == "measurements" else _of_rows
    whole, inputs, notes, cases = work(model, options)
    made = Provenance.of(options, inputs=(model.as_input, *inputs))
    method = Method(
        reduction=in_words(model.reduction),
        scorer=model.scorer_name,
        features=model.features,
        non_detects=model.non_detects,
        sizes=model.sizes if model.takes == "measurements" else (),
        fingerprint=cache(fingerprint),
    )

    def evaluation(found: Found, words: dict[str, str]) -> Evaluation:
        return Evaluation.of(
            found,
            [*notes, *_model_notes(model, found.weighed), *_format_notes(model, found.weighed)],
            calibrations=model.calibrations,
            construction=model.construction,
            method=method,
            scale=scale,
            validation=record,
            statement=Statement.among(options.values | words),
            provenance=replace(made, seed=model.provenance.seed),
        )

    result = evaluation(whole, {})
    if not cases:
        return result
    parts = {name: evaluation(*each) for name, each in cases.items()}
    return replace(result, cases=parts, among=np.array([len(parts[e]) for e in whole.ids["case"]]))


class _Work(NamedTuple):
    """All the comparisons; and those of each listed case, with the words of its statement."""

    whole: Found
    inputs: tuple[InputFile, ...]
    notes: list[str]
    cases: dict[str, tuple[Found, dict[str, str]]]


def _of_measurements(model: Fitted, options: EvaluateOptions) -> _Work:
    known, questioned, notes = read_exhibits(model, options)
    inputs = known.inputs + questioned.inputs
    if not options.cases:
        return _Work(compare(model, known, questioned, options), inputs, notes, {})
    listed = read_cases(options.cases, known, questioned)
    whole, parts = compare_listed(model, known, questioned, listed, options)
    cases = {name: (found, listed.words[name]) for name, found in parts.items()}
    return _Work(whole, inputs + listed.inputs, notes, cases)


def _of_rows(model: Fitted, options: EvaluateOptions) -> _Work:
    if options.scores is None or _FOR_MEASUREMENTS & {*options.stated}:
        raise InputError(
            f"This model takes {model.takes}: give ⟦score⟧ or ⟦scores⟧, and none of ⟦known⟧, "
            "⟦questioned⟧, ⟦cases⟧, ⟦source⟧, ⟦item⟧, ⟦detection_limit⟧ and ⟦top⟧."
        )
    if is_table(options.scores):
        values, table, used = _read_rows(model, options)
        ids = {name: table.text(name).to_numpy() for name in table.columns if name not in used}
        inputs, notes = given_as("scores", table.inputs), list(table.notes)
    elif model.takes == "comparison features":
        names = listing(model.features.names)
        raise InputError(f"This model needs ⟦scores⟧ with the columns {names}.")
    else:
        values, ids, inputs, notes = _as_rows(model, vector(options.scores, "scores")), {}, (), []
    score, guarded = model.weigher.weigh(values)
    found = Found(
        weighed=Weighed.of(score.copy(), guarded),
        notes=[],
        values=values if model.takes == "comparison features" else None,
        ids=ids,
    )
    return _Work(found, inputs, notes, {})


def _read_rows(model: Fitted, options: EvaluateOptions) -> tuple[Floats, Table, list[str | None]]:
    """The values, their table, and the columns that they came from."""
    names = model.features.names
    if model.takes == "scores" and not (options.layout or options.key):
        scores, table = tables.read_list(options.scores, options.sheet, names[0], every_row=True)
        return _as_rows(model, scores), table, [table.find("score", *names, *table.columns)]
    table = tables.read(options.scores, names, tables.Form.of(options), every_row=True)
    table.refuse_summary_rows(table.columns)
    if model.takes == "scores" and (column := table.find("score")):
        return _as_rows(model, table.numbers(column)), table, [column]
    return read_features(table, model.features), table, [*map(table.find, names)]


def _as_rows(model: Fitted, scores: Floats) -> Floats:
    if not model.features.logged:
        return scores[:, None]
    if (scores <= 0).any():
        raise InputError(f"This model takes logarithms, so {scores.min():g} is no score.")
    return np.log10(scores)[:, None]


def _model_notes(model: Fitted, cases: Weighed) -> Iterator[str]:
    if model.sources is None:
        yield (
            "The model was made without source ids, so its rows were taken as independent. If "
            "they share sources, the limits and intervals are too generous."
        )
    record = model.validation
    if record is None:
        yield "This model has not been validated; ⟦slr validate⟧ does that."
        return
    if not record.passed:
        yield "This model FAILED its validation; do not rely on these LRs."
    elif record.calibrated is False:
        yield "This model passed its validation, but its LRs showed some lack of fit."
    used = [model.sizes[index] for index in np.unique(cases.calibration)]
    if others := [f"{k} v {q}" for k, q in used if not record.cllr_at((k, q))]:
        yield (
            f"The validation was by {record.method}. It did not cover the calibration used here, "
            f"for {listing(others)}."
        )


def _format_notes(model: Fitted, cases: Weighed) -> Iterator[str]:
    if model.first_format > 1:
        return
    changed = int((cases.lowered | cases.atypical).sum())
    effect = f"lowered or withheld {counted(changed, 'LR')}" if changed else "changed no LR"
    yield (
        "This model was made by Probanda 0.1.0, which had no safeguards against gross differences "
        f"or unfamiliar input. Only lenient ones could be added; they {effect} here. Refit and "
        "validate the model again before using it in a case."
    )
