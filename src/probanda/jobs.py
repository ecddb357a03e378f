"""Every job by name, for the command line and for procedure files.

The library is imported inside each job, so that listing them costs nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from operator import attrgetter
from typing import Any

from probanda.errors import InputError, choose, unknown
from probanda.options import simulation, slr, study
from probanda.options.base import REQUIRED, Option, Options
from probanda.options.kinds import listed
from probanda.paths import StrPath
lazy from probanda.procedure import Procedure


@dataclass(frozen=True)
class Job:
    """``work`` takes the values of each of the ``parts`` as a dict."""

    parts: tuple[type[Options], ...]
    work: Callable[..., Any]

    @property
    def _named(self) -> type[Options]:
        return next(part for part in self.parts if part.JOB)

    @property
    def name(self) -> str:
        return self._named.JOB

    @property
    def summary(self) -> str:
        return self._named.__doc__ or ""

    @property
    def options(self) -> dict[str, Option[Any, Any]]:
        """Those that can be typed."""
        return {
            n: each for part in self.parts for n, each in part.described().items() if each.typed
        }

    def checked(self, values: dict[str, Any]) -> list[Options]:
        for name in values:
            if name not in self.options:
                raise unknown("option", name, self.options)
        for name, option in self.options.items():
            if option.default is REQUIRED and name not in values:
                raise InputError(f"⟦{name}⟧ must be given.")
        return [part.among(values) for part in self.parts]

    def run(self, values: dict[str, Any]) -> Any:
        return self.work(*(part.values for part in self.checked(values)))


def _library(name: str) -> Any:
    half, _, rest = name.partition(".")
    return attrgetter(rest)(import_module(f"probanda.{half}"))


def _calling(name: str) -> Callable[..., Any]:
    return lambda values: _library(name)(**values)


def _simulating(model: str) -> Callable[..., Any]:
    def work(parameters: dict[str, Any], values: dict[str, Any]) -> Any:
        made = _library(f"slr.models.{model}")(**parameters)
        return _library("slr.simulate")(**values | {"model": made})

    return work


def _with_model(method: str) -> Callable[..., Any]:
    return lambda file, values: getattr(_library("slr.load")(file["model"]), method)(**values)


_RUN = simulation.SimulationOptions
JOBS = {
    job.name: job
    for job in (
        Job((study.AnalyseOptions,), _calling("study.analyse")),
        Job((study.PlanOptions,), _calling("study.plan")),
        Job((study.SimulateOptions,), _calling("study.simulate")),
        Job((slr.FitOptions,), _calling("slr.fit")),
        Job((slr.ValidateOptions,), _calling("slr.validate")),
        Job((slr.ModelFile, slr.EvaluateOptions), _with_model("evaluate")),
        Job((slr.ModelFile, slr.CheckOptions), _with_model("check")),
        Job((slr.CaseOptions,), _calling("slr.case")),
        Job((simulation.NormalOptions, _RUN), _simulating("Normal")),
        Job((simulation.MvnOptions, _RUN), _simulating("MultivariateNormal")),
        Job((simulation.BetaOptions, _RUN), _simulating("Beta")),
        Job((simulation.FittedOptions, _RUN), _simulating("MultivariateNormal.fitted")),
        Job((simulation.PaperOptions,), _calling("slr.reproduce_paper")),
    )
}


@dataclass(frozen=True)
class Replay:
    """A procedure's job and values, and what has changed since it was saved."""

    job: Job
    values: dict[str, Any]
    changes: list[str]

    @classmethod
    def of(cls, procedure: Procedure) -> Replay:
        job = JOBS[choose("job", procedure.job, JOBS)]
        inputs = {n: v for n, v in procedure.values.items() if n in job.options}
        inputs = {name: value for name, value in inputs.items() if job.options[name].reads}
        places = [each for value in inputs.values() for each in listed(value)]
        located = {name: procedure.located(value) for name, value in inputs.items()}
        changes = procedure.changes([each for each in places if isinstance(each, str)])
        return cls(job, procedure.values | located, changes)

    def run(self) -> Any:
        result = self.job.run(self.values)
        if self.changes and hasattr(result, "provenance"):
            return replace(result, notes=(*self.changes, *result.notes))
        return result


def run(path: StrPath, *, jobs: int | None = None) -> Any:
    """Repeat the job of a procedure file.

    The result's first notes say if an input has changed since the file was saved.

    Parameters
    ----------
    path
        A file from a result's ``save_procedure``. Its inputs are found from its own folder.
    jobs
        How many cores to use; by default, all.

    Examples
    --------
    >>> study.plan(bound=0.05, items=20).save_procedure("plan.toml")
    >>> probanda.run("plan.toml").bound
    0.05
    """
    replay = Replay.of(Procedure.read(path))
    cores = {"jobs": jobs} if jobs is not None and "jobs" in replay.job.options else {}
    return replace(replay, values=replay.values | cores).run()
