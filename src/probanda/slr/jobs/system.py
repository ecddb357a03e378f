"""A fitted SLR system: a scorer, and a calibration for each supported pair of replicate counts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from probanda import output
from probanda.arrays import Floats, is_table, vector
from probanda.errors import InputError, listing
from probanda.result import InputFile, Provenance, Result, given, plain
from probanda.slr.calibration.calibration import Calibration
from probanda.slr.calibration.misleading import MisleadingRates
from probanda.slr.data.measurements import Sizes
from probanda.slr.data.pairings import INDEPENDENT
from probanda.slr.io.features import Features
from probanda.slr.results.evaluation import Evaluation
from probanda.slr.safeguards import Safeguards
from probanda.slr.scorers import Saved
from probanda.slr.validation.criteria import Record
from probanda.slr.weighing.matching import Matcher
from probanda.slr.weighing.weighed import Weighed
from probanda.slr.weighing.weigher import Weigher
from probanda.verbal import SCALES, scale_named
from probanda.wording import counted

FORMAT_VERSION = 2

_Inputs = tuple[InputFile, ...]


@dataclass(frozen=True, eq=False)
class System(Result):
    """Made by ``fit``, ``validate`` or ``load``. ``first_format`` is that of its first file."""

    takes: Literal["scores", "comparison features", "measurements"]
    features: Features
    source_columns: tuple[str, ...]
    item_columns: tuple[str, ...]
    scorer_name: str
    scorer: Saved = field(repr=False)
    safeguards: Safeguards = field(repr=False)
    sizes: tuple[Sizes, ...]
    calibrations: tuple[Calibration, ...] = field(repr=False)
    construction: str
    sources: int | None
    validation: Record | None
    notes: tuple[str, ...]
    provenance: Provenance
    first_format: int = FORMAT_VERSION
    origin: InputFile | None = None

    @property
    def weigher(self) -> Weigher:
        names = self.features.names
        return Weigher(self.scorer, self.safeguards, names, self.sizes, self.calibrations)

    def evaluate(
        self,
        scores: Any = None,
        *,
        known: Any = None,
        questioned: Any = None,
        source: str | Iterable[str] | None = None,
        item: str | Iterable[str] | None = None,
        top: int | None = None,
        scale: str | None = None,
        allow_failed: bool = False,
        sheet: str | None = None,
        layout: str | None = None,
        key: Any = None,
        jobs: int | None = None,
    ) -> Evaluation:
        """The LRs of cases.

        ``scores`` is a number, an array, or a table with a ``score`` column or the comparison
        features. For measurements, every ``known`` source meets every ``questioned`` one, and
        ``top`` keeps only that many of the strongest results. ``source`` and ``item`` name their
        columns of ids, if they are not the model's. ``scale`` is by default that of the model's
        validation. A model that failed its validation is refused, unless ``allow_failed``.
        """
        record = self.validation
        if record and not record.passed and not allow_failed:
            raise InputError(
                f"This model FAILED its validation ({record.failures}), so its LRs are not fit for "
                "a case. Validate a better one, or insist with --allow-failed."
            )
        verbal = scale_named(scale) if scale else (record and record.scale) or SCALES["evett"]
        if self.takes == "measurements":
            if known is None or questioned is None or scores is not None:
                raise InputError("This model compares measurements: give --known and --questioned.")
            from probanda.slr.io.exhibits import Exhibits, compare, notes_on
            from probanda.tables import Form, names_in

            ids = names_in(source) or self.source_columns, names_in(item) or self.item_columns
            columns = self.features, *ids, Form(sheet, layout, key)
            a = Exhibits.read(known, "known", *columns)
            b = Exhibits.read(questioned, "questioned", *columns)
            if source and a.pooled and b.pooled:
                a.table.column(names_in(source)[0], option="--source")
            notes = notes_on(a, b, sheet)
            cases, found = compare(Matcher(self.weigher), a, b, top, jobs)
            notes += found
            inputs = a.table.inputs + b.table.inputs
        else:
            if scores is None or any(
                each is not None for each in (known, questioned, source, item, top)
            ):
                raise InputError(
                    f"This model takes {self.takes}: give --score or --scores, and none of "
                    "--known, --questioned, --source, --item and --top."
                )
            values, inputs, notes = self._values(scores, sheet, layout, key)
            score, guarded = self.weigher.weigh(values)
            cases = Weighed.of(score.copy(), guarded)
        if self.sources is None:
            notes.append(INDEPENDENT)
        notes += [*self._validation_notes(cases), *self._format_notes(cases)]
        made = self.provenance
        options = given(
            scale=scale,
            source=source,
            item=item,
            layout=layout,
            sheet=sheet,
            top=top,
            allow_failed=allow_failed or None,
            model=made,
        )
        return Evaluation.of(
            cases,
            calibrations=self.calibrations,
            construction=self.construction,
            scale=verbal,
            validation=record,
            notes=notes,
            provenance=Provenance((*filter(None, [self.origin]), *inputs), options, made.seed),
        )

    def validated(
        self, record: Record, limits: tuple[float, float], rates: MisleadingRates
    ) -> "System":
        """This system, claiming no more than its validation showed.

        Replicate counts that were not tested also keep their own rates, where those are higher.
        """
        calibrations = []
        for sizes, each in zip(self.sizes, self.calibrations, strict=True):
            lower, upper = each.calibrator.limits
            held = replace(each.calibrator, limits=(max(lower, limits[0]), min(upper, limits[1])))
            own = () if sizes == record.replicates else each.rates
            calibrations.append(replace(each, calibrator=held, rates=(rates, *own)))
        return replace(self, calibrations=tuple(calibrations), validation=record)

    def save(self, path: output.StrPath, *, force: bool = False) -> None:
        """Write the model as one file of plain data, which ``load`` opens."""
        if not isinstance(self.scorer, Saved):
            raise InputError(
                f"The scorer {self.scorer_name!r} is your own code, and a model file holds only "
                "plain data. Use a built-in scorer, or fit a model to that scorer's scores."
            )
        from probanda.slr.io import model_file

        model_file.save(self, path, force)

    def to_dict(self) -> dict[str, Any]:
        """A summary; ``save`` writes the whole model."""
        calibrations = [
            {
                "replicates": sizes,
                "direction": "higher" if each.calibrator.direction > 0 else "lower",
                "limits": dict(zip(("low", "high"), each.calibrator.limits, strict=True)),
                "same_source_units": each.support[0],
                "different_source_units": each.support[1],
            }
            for sizes, each in zip(self.sizes, self.calibrations, strict=True)
        ]
        summary = {
            "takes": self.takes,
            "features": self.features.names,
            "scorer": self.scorer_name,
            "calibrator": self.calibrations[0].calibrator.method,
            "calibrations": calibrations,
        }
        shared = ("construction", "sources", "validation", "notes", "provenance")
        return plain(summary | {name: getattr(self, name) for name in shared})

    def _validation_notes(self, cases: Weighed) -> Iterator[str]:
        record = self.validation
        if record is None:
            yield "This model has not been validated; `probanda slr validate` does that."
            return
        if not record.passed:
            yield "This model FAILED its validation; do not rely on these LRs."
        elif record.calibrated is False:
            yield "This model passed its validation, but its LRs showed some lack of fit."
        used = [self.sizes[index] for index in np.unique(cases.calibration)]
        if others := [f"{k} v {q}" for k, q in used if (k, q) != record.replicates]:
            yield (
                f"The validation was by {record.method}. It did not cover the calibration "
                f"used here, for {listing(others)}; `validate --replicates` does that."
            )

    def _format_notes(self, cases: Weighed) -> Iterator[str]:
        if self.first_format > 1:
            return
        changed = int((cases.lowered | cases.atypical).sum())
        effect = f"lowered or withheld {counted(changed, 'LR')}" if changed else "changed no LR"
        yield (
            "This model was made by Probanda 0.1.0, which had no safeguards against gross "
            f"differences or unfamiliar input. Only lenient ones could be added; they {effect} "
            "here. Refit and validate the model again before using it in a case."
        )

    def _values(
        self, scores: Any, sheet: str | None, layout: str | None, key: Any
    ) -> tuple[Floats, _Inputs, list[str]]:
        """The table reader is loaded only for tables, so that one score is evaluated quickly."""
        names = self.features.names
        inputs: _Inputs = ()
        notes: list[str] = []
        if is_table(scores):
            from probanda import tables

            if self.takes == "comparison features" or layout or key is not None:
                table = tables.read(scores, names, tables.Form(sheet, layout, key), every_row=True)
                table.refuse_summary_rows(table.columns)
                if self.takes == "comparison features" or not table.find("score"):
                    return self.features.read(table), table.inputs, list(table.notes)
                scores = table.numbers(table.column("score"))
            else:
                scores, table = tables.read_list(scores, sheet, names[0], every_row=True)
            inputs, notes = table.inputs, list(table.notes)
        elif self.takes == "comparison features":
            raise InputError(f"This model needs --scores with the columns {listing(names)}.")
        values = vector(scores, "scores")
        if self.features.logged:
            if (values <= 0).any():
                raise InputError(f"This model takes logarithms, so {values.min():g} is no score.")
            values = np.log10(values)
        return values[:, None], inputs, notes
