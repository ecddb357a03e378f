"""The LRs of a set of cases."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from probanda.arrays import Bools, Floats, Texts
from probanda.options.slr import Statement
from probanda.paths import StrPath
from probanda.plain import plain
from probanda.provenance import Provenance
from probanda.result import Result
from probanda.slr.calibration.calibration import Calibration
from probanda.slr.calibration.misleading import chance_among
from probanda.slr.results.finding import Finding
from probanda.slr.results.guarantees import guarantee
from probanda.slr.validation.criteria import Record
from probanda.slr.weighing.weighed import Weighed
from probanda.verbal import VerbalScale
from probanda.wording import counted

# Past this many results, JSON leaves out each one's paragraph.
MOST_STATEMENTS = 100
# The arrays with one number or flag for each case.
COLUMNS = (
    "score",
    "log10_lr",
    "low",
    "high",
    "limited",
    "outside",
    "atypical",
    "open_ended",
    "lowered",
)

Rows = np.ndarray | slice


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation(Result):
    """Log10 LRs with 95% intervals for the exact SLR, as arrays.

    A ``limited`` LR equals a limit of what the data support. Where ``open_ended``, the interval's
    outer end, though given as a number, is open. ``outside`` marks a score beyond the
    calibrated range. An ``atypical`` LR was withheld and stands at 1, and a ``lowered`` one is less
    than its score gave; neither has an interval, and ``findings()`` gives the cause.
    """

    log10_lr: Floats
    low: Floats
    high: Floats
    limited: Bools
    open_ended: Bools
    outside: Bools
    atypical: Bools
    lowered: Bools
    score: Floats
    known: np.ndarray | None
    questioned: np.ndarray | None
    compared: int
    construction: str
    scale: VerbalScale
    validation: Record | None
    statement: Statement
    notes: tuple[str, ...]
    provenance: Provenance
    outlying: Texts = field(repr=False)
    differs_in: Texts | None = field(repr=False)
    calibrations: tuple[Calibration, ...] = field(repr=False)
    calibration: np.ndarray = field(repr=False)

    @classmethod
    def of(
        cls,
        cases: Weighed,
        *,
        calibrations: tuple[Calibration, ...],
        construction: str,
        scale: VerbalScale,
        validation: Record | None,
        statement: Statement,
        notes: list[str],
        provenance: Provenance,
    ) -> "Evaluation":
        return cls(
            **cases.reading._asdict(),
            atypical=cases.atypical,
            lowered=cases.lowered,
            score=cases.score,
            known=cases.known,
            questioned=cases.questioned,
            compared=cases.compared or len(cases.score),
            construction=construction,
            scale=scale,
            validation=validation,
            statement=statement,
            notes=(*notes, *_notes(cases)),
            provenance=provenance,
            outlying=cases.outlying,
            differs_in=cases.differs_in,
            calibrations=calibrations,
            calibration=cases.calibration,
        )

    def __len__(self) -> int:
        return len(self.log10_lr)

    @property
    def sides(self) -> tuple[str, ...]:
        """What the columns of ``outlying`` stand for."""
        return ("comparison",) if self.known is None else ("known", "questioned")

    def misleading(self, rows: Rows = slice(None)) -> Floats:
        """How often the other proposition gave each LR or a stronger, then the upper bounds."""
        value, calibration = self.log10_lr[rows], self.calibration[rows]
        rates = np.empty((2, len(value)))
        for index in np.unique(calibration):
            own = calibration == index
            rates[:, own] = self.calibrations[index].misleading(value[own])
        return rates

    def findings(self, rows: Rows = slice(None)) -> Iterator[Finding]:
        """Each case with its verbal label, guarantee and rate of misleading evidence."""
        value, rates = self.log10_lr[rows], self.misleading(rows)
        arrays = {name: getattr(self, name) for name in (*COLUMNS, "known", "questioned")}
        arrays |= {"differs_in": self.differs_in}
        columns = {
            name: [None] * len(value) if array is None else array[rows].tolist()
            for name, array in arrays.items()
        }
        searched = (value > 0) & (self.compared > 1) & (self.construction != "general-match")
        chances = np.where(searched, chance_among(self.compared, *rates), None)  # type: ignore[call-overload]
        columns["misleading_rate"], columns["misleading_upper"] = rates.tolist()
        columns["chance_among_all"], columns["chance_among_all_upper"] = chances.tolist()
        columns["verbal"] = list(self.scale.describe(value))
        bases = [each.basis for each in self.calibrations]
        columns["basis"] = [bases[index] for index in self.calibration[rows].tolist()]
        for far, *cells in zip(self.outlying[rows].tolist(), *columns.values(), strict=True):
            row = dict(zip(columns, cells, strict=True))
            bound = guarantee(row["low"], row["high"], self.construction)
            yield Finding(
                **row,
                outlying={side: text for side, text in zip(self.sides, far, strict=True) if text},
                construction=self.construction,
                guarantee=None if row["lowered"] else bound,
            )

    def report(self, path: StrPath, *, force: bool = False, **words: str | None) -> None:
        """Write a case statement. ``words`` replace those given before, such as ``prosecution``."""
        statement = replace(self.statement, **{k: v for k, v in words.items() if v is not None})
        options = self.provenance.options | Provenance.of(statement).options
        worded = replace(
            self, statement=statement, provenance=replace(self.provenance, options=options)
        )
        Result.report(worded, path, force=force)

    def to_dict(self) -> dict[str, Any]:
        worded = len(self) <= MOST_STATEMENTS
        results = [
            vars(finding)
            | {
                "guarantee": finding.guarantee and dict(vars(finding.guarantee)),
                "statement": finding.statement if worded else None,
            }
            for finding in self.findings()
        ]
        shared = ("compared", "construction", "scale", "validation", "notes", "provenance")
        return {"results": results} | {name: plain(getattr(self, name)) for name in shared}


def _notes(cases: Weighed) -> Iterator[str]:
    flagged = {
        "with a score outside the calibrated range: no LR is stronger than at its edge": (
            cases.reading.outside
        ),
        "with input unlike the system's data, and so given no LR": cases.atypical,
        "lowered by a safeguard, and so given no interval": cases.lowered,
        "at the limit of what the system's data can support": cases.reading.limited,
    }
    for what, flags in flagged.items():
        if flags.any():
            yield f"{counted(int(flags.sum()), 'result')} {what}."
    if cases.compared and cases.compared > len(cases.score):
        yield f"These are the strongest of {cases.compared:,} comparisons."
