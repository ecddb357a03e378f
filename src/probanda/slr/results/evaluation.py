"""The LRs of a set of cases."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from probanda import output
from probanda.arrays import Bools, Floats, Ints, Texts
from probanda.errors import InputError
from probanda.options.slr import Statement
from probanda.paths import StrPath, form_of, path_for_case
from probanda.plain import NOT_IN_JSON, plain
from probanda.provenance import Provenance
from probanda.result import Result
from probanda.slr.calibration.calibration import Calibration
from probanda.slr.calibration.misleading import chance_among
from probanda.slr.data.features import Features
from probanda.slr.data.measurements import Sizes
from probanda.slr.results.evidence import Evidence
from probanda.slr.results.finding import Finding
from probanda.slr.results.guarantees import guarantee
from probanda.slr.validation.criteria import Record
from probanda.slr.weighing.weighed import Weighed
from probanda.verbal import VerbalScale
from probanda.wording import counted

# Past this many results, JSON leaves out each one's paragraph, and only the highest has evidence.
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


@dataclass(frozen=True, kw_only=True)
class Method:
    """What a statement says of the system. ``sizes`` has each calibration's replicate counts, and
    ``fingerprint`` gives the SHA-256 of its model file, if it has one."""

    scorer: str
    features: Features
    non_detects: str | None
    reduction: str | None
    sizes: tuple[Sizes, ...] = ()
    fingerprint: Callable[[], str | None] = field(default=lambda: None, metadata=NOT_IN_JSON)


@dataclass(frozen=True, kw_only=True)
class Found:
    """Weighed comparisons, with what is shown beside them. See ``Evaluation``."""

    weighed: Weighed
    notes: list[str]
    evidence: dict[int, Evidence] = field(default_factory=dict)
    values: Floats | None = None
    ids: dict[str, Texts] = field(default_factory=dict)
    one_by_one: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation(Result):
    """Log10 LRs with 95% intervals for the exact SLR, as arrays.

    A ``limited`` LR equals a limit of what the data support. Where ``open_ended``, the interval's
    outer end, though given as a number, is open. ``outside`` marks a score beyond the
    calibrated range. An ``atypical`` LR was withheld and stands at 1, and a ``lowered`` one is less
    than its score gave. Those, and LRs with ``non_detects``, have no interval; ``findings()`` gives
    the cause.

    ``evidence`` has the measurements behind a result, by its place, and ``values`` each one's
    comparison features. ``ids`` holds the user's own columns. If a list of cases was given,
    ``cases`` has an evaluation for each.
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
    method: Method
    scale: VerbalScale
    validation: Record | None
    statement: Statement
    notes: tuple[str, ...]
    provenance: Provenance
    one_by_one: bool
    outlying: Texts = field(repr=False)
    differs_in: Texts | None = field(repr=False)
    non_detects: Texts = field(repr=False)
    evidence: dict[int, Evidence] = field(repr=False)
    values: Floats | None = field(repr=False)
    ids: dict[str, Texts] = field(repr=False)
    calibrations: tuple[Calibration, ...] = field(repr=False)
    calibration: np.ndarray = field(repr=False)
    cases: dict[str, Evaluation] = field(default_factory=dict, repr=False)
    # How many comparisons each result's own case has, where there are several cases.
    among: Ints | None = field(default=None, repr=False)

    @classmethod
    def of(cls, found: Found, notes: list[str], **context: Any) -> Evaluation:
        """``context`` holds the fields that describe the system and the job."""
        weighed = found.weighed
        return cls(
            **weighed.reading._asdict(),
            atypical=weighed.atypical,
            lowered=weighed.lowered,
            score=weighed.score,
            known=weighed.known,
            questioned=weighed.questioned,
            compared=weighed.compared or len(weighed.score),
            outlying=weighed.outlying,
            differs_in=weighed.differs_in,
            non_detects=weighed.non_detects,
            calibration=weighed.calibration,
            evidence=found.evidence,
            values=found.values,
            ids=found.ids,
            one_by_one=found.one_by_one,
            notes=(*found.notes, *notes, *_notes(weighed)),
            **context,
        )

    def __len__(self) -> int:
        return len(self.log10_lr)

    @property
    def sides(self) -> tuple[str, ...]:
        """What the columns of ``outlying`` stand for."""
        return ("comparison",) if self.known is None else ("known", "questioned")

    @property
    def draft(self) -> bool:
        """Whether its statement is marked as a draft, for want of a validation that passed."""
        return not (self.validation and self.validation.passed)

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
        names = (*COLUMNS, "known", "questioned", "differs_in", "non_detects")
        columns = {
            name: [None] * len(value) if array is None else array[rows].tolist()
            for name, array in ((name, getattr(self, name)) for name in names)
        }
        among = self.compared if self.among is None else self.among[rows]
        searched = (value > 0) & (among > 1) & (self.construction != "general-match")
        chances = np.where(searched, chance_among(among, *rates), None)  # type: ignore[call-overload]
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
                guarantee=None if row["lowered"] or row["non_detects"] else bound,
            )

    def report(self, path: StrPath, *, force: bool = False, **words: str | None) -> list[Path]:
        """Write a case statement, and return the paths written.

        Each of several ``cases`` gets its own, with its name added to that of ``path``.

        Parameters
        ----------
        path
            The file to write, as .html, .pdf or .docx.
        force
            Replace a file that is not Probanda's own earlier statement of this case.
        words
            These replace the ones given before, such as ``prosecution`` or ``author``.
        """
        parts = {path_for_case(Path(path), name): each for name, each in self.cases.items()}
        if len({str(each).casefold() for each in parts}) < len(self.cases):
            raise InputError("Two cases would give one file name. Make their names differ more.")
        files = {
            place: each._worded(words).render(form_of(place))
            for place, each in (parts or {Path(path): self}).items()
        }
        for step in output.check, output.write:
            for place, content in files.items():
                step(place, "report", content, self.provenance.hashes, force)
        return list(files)

    def to_dict(self) -> dict[str, Any]:
        worded = len(self) <= MOST_STATEMENTS
        results = [
            vars(finding)
            | {
                "guarantee": finding.guarantee and dict(vars(finding.guarantee)),
                "statement": finding.statement if worded else None,
                "evidence": plain(self.evidence.get(row)),
                "ids": {name: cells[row] for name, cells in self.ids.items()},
            }
            for row, finding in enumerate(self.findings())
        ]
        shared = ("compared", "construction", "draft", "scale", "validation", "notes", "provenance")
        method = plain(self.method) | {"sha256": self.method.fingerprint()}
        return {"results": results, "method": method} | {n: plain(getattr(self, n)) for n in shared}

    def _worded(self, words: dict[str, str | None]) -> Evaluation:
        given = {name: text for name, text in words.items() if text is not None}
        options = self.provenance.options | Provenance.of(Statement(**given)).options
        made = replace(self.provenance, options=options)
        return replace(self, statement=replace(self.statement, **given), provenance=made)


def _notes(cases: Weighed) -> Iterator[str]:
    flagged = {
        "with a score outside the calibrated range: no LR is stronger than at its edge": (
            cases.reading.outside
        ),
        "with input unlike the system's data, and so given no LR": cases.atypical,
        "lowered by a safeguard, and so given no interval": cases.lowered,
        "with non-detects, and so given no interval": cases.non_detects.astype(bool),
        "at the limit of what the system's data can support": cases.reading.limited,
    }
    for what, flags in flagged.items():
        if flags.any():
            yield f"{counted(int(flags.sum()), 'result')} {what}."
    if cases.compared and cases.compared > len(cases.score):
        yield f"These are the strongest of {cases.compared:,} comparisons."
