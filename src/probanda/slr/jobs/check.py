"""A saved model on new data of known truth: a proficiency test, a new instrument, controls."""

from dataclasses import replace

from probanda.errors import InputError
from probanda.options.slr import CheckOptions
from probanda.provenance import Provenance
from probanda.slr.data.loaded import Loaded
from probanda.slr.data.measurements import Measurements
from probanda.slr.io.inputs import load
from probanda.slr.io.table_options import TableOptions
from probanda.slr.jobs.judging import Validation, judge
from probanda.slr.results.background import drift
from probanda.slr.results.fitted import Fitted
from probanda.slr.validation.criteria import Criterion
from probanda.slr.validation.trial import on_new_data

# The columns that new comparisons are taken to share with those that the model was fitted to.
_INHERITED = "source_a", "source_b", "truth", "map"


def check(model: Fitted, options: CheckOptions) -> Validation:
    record = model.validation
    own = [each.criterion for each in record.criteria if each.group is None] if record else []
    required = [Criterion.parse(text) for text in (*own, *options.require)]
    scale = options.verbal_scale(record.scale if record else None)
    loaded = _new_data(model, options)
    notes = list(loaded.notes)
    sizes = record.replicates if record else (1, 1)
    if sizes not in loaded.data.supported_sizes():
        sizes = (1, 1)
        notes.append("The new data have fewer replicates than the model's criteria were set for.")
    if record is None:
        notes.append("This model has not been validated, so it has no criteria of its own.")
    trial = on_new_data(model.weigher, loaded, sizes, options.seed)
    made = Provenance.of(options, inputs=(model.as_input, *loaded.inputs))
    result = judge(trial, options, required, scale, made).result
    if model.background is None:
        notes.append("This model holds too little of its data to show drift. Fit it again.")
    weighed = (
        model.weigher.reduced(loaded.data) if isinstance(loaded.data, Measurements) else loaded.data
    )
    return replace(
        result,
        scorer=model.scorer_name,
        calibrator=model.calibrations[0].calibrator.method,
        method_name=record.name if record else None,
        scope=record.scope if record else None,
        drift=drift(model.background, weighed, model.weigher.features) if model.background else (),
        notes=(*notes, *result.notes),
    )


def _new_data(model: Fitted, options: CheckOptions) -> Loaded:
    if not options.data:
        raise InputError("Give the new data as ⟦data⟧.")
    values = {name: getattr(options, name) for name in options.stated}
    if measured := model.takes == "measurements":
        usual = {"source": model.source_columns, "item": model.item_columns}
        # Files that each hold one source, and transposed ones, have no column of the usual name.
        values = {k: v for k, v in usual.items() if v not in (("source",), ("sample",))} | values
    else:
        fitted_with = model.provenance.options
        values = {name: fitted_with.get(name) for name in _INHERITED} | values
    features = model.features
    if options.score:
        if len(options.score) != len(features.names):
            raise InputError(
                f"⟦score⟧ must name as many columns as the model has: {len(features.names)}."
            )
        renamed = dict(zip(features.names, options.score, strict=True))
        features = replace(
            features,
            names=options.score,
            logged=tuple(renamed[n] for n in features.logged),
            sort_by=(),
        )
    loaded = load(options.data, "data", TableOptions.among(values), features)
    if isinstance(loaded.data, Measurements) != measured:
        raise InputError(f"This model takes {model.takes}, so the new data must hold those.")
    fitted_to = {each.content for each in model.provenance.inputs if each.option in ("data", "")}
    for file in loaded.inputs:
        if file.content in fitted_to and file.option == "data" and not _selects(model, options):
            raise InputError(f"The model was fitted to {file.name}. A check needs new data.")
    return loaded


def _selects(model: Fitted, options: CheckOptions) -> bool:
    """Whether the model and the check may each take their own rows of one file."""
    own = model.provenance.options.get("where")
    return bool(own and options.where and list(options.where) != own)
