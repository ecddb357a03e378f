"""The LRs of cases, from a fitted model.

The table reader is loaded only for tables, so that one score is evaluated quickly.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from probanda.arrays import Floats, vector
from probanda.errors import InputError, listing
from probanda.options.slr import EvaluateOptions, Statement
from probanda.paths import is_table
from probanda.provenance import InputFile, Provenance, given_as
from probanda.slr.results.evaluation import Evaluation
from probanda.slr.results.fitted import Fitted
from probanda.slr.weighing.weighed import Weighed
from probanda.verbal import SCALES, scale_named
from probanda.wording import counted

_Inputs = tuple[InputFile, ...]


def evaluate(model: Fitted, options: EvaluateOptions) -> Evaluation:
    record = model.validation
    if record and not record.passed and not options.allow_failed:
        raise InputError(
            f"This model FAILED its validation ({record.failures}), so its LRs are not fit for a "
            "case. Validate a better one, or insist with ⟦allow_failed⟧."
        )
    scale = scale_named(options.scale) if options.scale else record and record.scale
    if model.takes == "measurements":
        from probanda.slr.jobs.compare import weigh_measurements

        cases, inputs, notes = weigh_measurements(model, options)
    else:
        cases, inputs, notes = _weigh_rows(model, options)
    if model.sources is None:
        notes.append(
            "The model was made without source ids, so its rows were taken as independent. If "
            "they share sources, the limits and intervals are too generous."
        )
    origin = model.origin or InputFile("the model in memory", "", "model")
    made = Provenance.of(options, inputs=(origin, *inputs))
    return Evaluation.of(
        cases,
        calibrations=model.calibrations,
        construction=model.construction,
        scale=scale or SCALES["evett"],
        validation=record,
        statement=Statement.among(options.values),
        notes=[*notes, *_validation_notes(model, cases), *_format_notes(model, cases)],
        provenance=replace(made, seed=model.provenance.seed),
    )


def _weigh_rows(model: Fitted, options: EvaluateOptions) -> tuple[Weighed, _Inputs, list[str]]:
    if options.scores is None or {"known", "questioned", "source", "item", "top"} & {
        *options.stated
    }:
        raise InputError(
            f"This model takes {model.takes}: give ⟦score⟧ or ⟦scores⟧, and none of ⟦known⟧, "
            "⟦questioned⟧, ⟦source⟧, ⟦item⟧ and ⟦top⟧."
        )
    inputs: _Inputs = ()
    notes: list[str] = []
    if is_table(options.scores):
        values, inputs, notes = _read_rows(model, options)
    elif model.takes == "comparison features":
        names = listing(model.features.names)
        raise InputError(f"This model needs ⟦scores⟧ with the columns {names}.")
    else:
        values = _as_rows(model, vector(options.scores, "scores"))
    score, guarded = model.weigher.weigh(values)
    return Weighed.of(score.copy(), guarded), given_as("scores", inputs), notes


def _read_rows(model: Fitted, options: EvaluateOptions) -> tuple[Floats, _Inputs, list[str]]:
    from probanda import tables
    from probanda.slr.io.features import read_features

    names = model.features.names
    if model.takes == "scores" and not (options.layout or options.key):
        scores, table = tables.read_list(options.scores, options.sheet, names[0], every_row=True)
        return _as_rows(model, scores), table.inputs, list(table.notes)
    table = tables.read(options.scores, names, tables.Form.of(options), every_row=True)
    table.refuse_summary_rows(table.columns)
    if model.takes == "scores" and table.find("score"):
        values = _as_rows(model, table.numbers(table.column("score")))
    else:
        values = read_features(table, model.features)
    return values, table.inputs, list(table.notes)


def _as_rows(model: Fitted, scores: Floats) -> Floats:
    if not model.features.logged:
        return scores[:, None]
    if (scores <= 0).any():
        raise InputError(f"This model takes logarithms, so {scores.min():g} is no score.")
    return np.log10(scores)[:, None]


def _validation_notes(model: Fitted, cases: Weighed) -> Iterator[str]:
    record = model.validation
    if record is None:
        yield "This model has not been validated; ⟦slr validate⟧ does that."
        return
    if not record.passed:
        yield "This model FAILED its validation; do not rely on these LRs."
    elif record.calibrated is False:
        yield "This model passed its validation, but its LRs showed some lack of fit."
    used = [model.sizes[index] for index in np.unique(cases.calibration)]
    if others := [f"{k} v {q}" for k, q in used if (k, q) != record.replicates]:
        yield (
            f"The validation was by {record.method}. It did not cover the calibration used here, "
            f"for {listing(others)}; ⟦slr validate⟧ does that with ⟦replicates⟧."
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
