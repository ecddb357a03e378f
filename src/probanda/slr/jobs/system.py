"""``System``: a fitted model that weighs cases, and can be saved and loaded."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from probanda import output
from probanda.errors import InputError
from probanda.options.base import method_takes
from probanda.options.slr import CheckOptions, EvaluateOptions
from probanda.paths import File, StrPath
from probanda.plain import plain
from probanda.result import Result
from probanda.slr.jobs.evaluate import evaluate
from probanda.slr.results.evaluation import Evaluation
from probanda.slr.results.fitted import Fitted
lazy from probanda.slr.io import model_file
lazy from probanda.slr.jobs.check import check

if TYPE_CHECKING:
    from probanda.slr.jobs.judging import Validation


@dataclass(frozen=True, eq=False, kw_only=True)
class System(Fitted, Result):
    """Made by ``fit``, ``validate`` or ``load``."""

    @method_takes(EvaluateOptions)
    def evaluate(self, options: EvaluateOptions) -> Evaluation:
        """The LRs of cases: of scores, or of every known source against every questioned one.

        References
        ----------
        Garton, Ommen, Niemi and Carriquiry (2020), "Score-based likelihood ratios to evaluate
        forensic pattern evidence".

        Examples
        --------
        >>> found = slr.fit("simulated-scores.csv").evaluate([0.2, 0.55])
        >>> (found.log10_lr > 0).tolist()
        [False, True]
        """
        return evaluate(self, options, self.fingerprint)

    @method_takes(CheckOptions)
    def check(self, options: CheckOptions) -> Validation:
        """Try the system on new data of known truth, under its own criteria and any more.

        The result's ``drift`` says which features have changed.

        Examples
        --------
        >>> import polars as pl
        >>> glass = pl.read_csv("simulated-glass.csv")
        >>> slr.validate(glass.head(400)).system.check(glass.tail(200)).passed
        True
        """
        return check(self, options)

    def fingerprint(self) -> str | None:
        """The SHA-256 of the model's file; None if your own scorer keeps it from having one."""
        if self.origin:
            return self.origin.sha256
        with suppress(InputError):
            return hashlib.sha256(self.to_bytes()).hexdigest()
        return None

    def to_bytes(self) -> bytes:
        """The model as one file of plain data, which ``load`` opens."""
        return model_file.encoded(self)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write ``to_bytes()`` to ``path``.

        Parameters
        ----------
        path
            The file to write.
        force
            Replace a file that is not Probanda's own earlier output of this kind.
        """
        output.write(path, "model", self.to_bytes(), self.provenance.hashes, force)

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
        shared = ("construction", "sources", "validation", "non_detects", "notes", "provenance")
        return plain(summary | {name: getattr(self, name) for name in shared})


def load(path: File) -> System:
    """Open a saved model. The file is plain data, and opening it runs no code from it.

    Parameters
    ----------
    path
        A model file: its path, its bytes, or the open file.

    Examples
    --------
    >>> slr.fit("simulated-scores.csv").save("model.json")
    >>> slr.load("model.json").takes
    'scores'
    """
    return System(**vars(model_file.read(path)))
