"""Commands, made from the jobs' options."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from inspect import Parameter as Slot
from inspect import Signature
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from probanda.cli.perform import Output, outputs_of, perform
from probanda.cli.terminal import metavar, spelling, warn
from probanda.jobs import Job, Replay
from probanda.messages import PYTHON, Spelling
from probanda.options import kinds
from probanda.options.base import REQUIRED, Option, Options
from probanda.options.common import Cores
from probanda.options.kinds import Value, listed
lazy from probanda.procedure import Procedure

Command = Callable[..., int]
Described = Option[Any, Any]

# Without a model to keep, fitting would be for nothing.
_NEED_OUT = "slr fit", "study simulate"
_ARGUMENTS = "Argument"
_LAST_GROUPS = ["Output", "Running"]


class _Run(Cores):
    file: Value[Path] = kinds.path("A procedure file.", REQUIRED, argument=True)


def command_for(job: Job) -> Command:
    def work(values: dict[str, Any]) -> int:
        own = {name: value for name, value in values.items() if name in job.options}
        return perform(Replay(job, own, []), Output.among(values), spelling(job.options))

    outputs = {name: Output.described()[name] for name in outputs_of(job)}
    if job.name in _NEED_OUT:
        outputs["out"] = replace(outputs["out"], default=REQUIRED)
    command = _command(work, [*job.options.values(), *outputs.values()], job.summary)
    command.__name__ = job.name.split()[-1]
    return command


def run_command() -> Command:
    summary = "Repeat the job of a procedure file, and say if an input has changed."
    command = _command(_run, _all_of(_Run, Output), summary)
    command.__name__ = "run"
    return command


def _run(values: dict[str, Any]) -> int:
    chosen, out = _Run.among(values), Output.among(values)
    replay = Replay.of(Procedure.read(chosen.file))
    if chosen.jobs and "jobs" in replay.job.options:
        replay = replace(replay, values=replay.values | {"jobs": chosen.jobs})
    for change in replay.changes:
        warn(change)
    flags = spelling({})

    def as_written(name: str, value: str | None) -> str:
        """The job's own options stand in the file, as they do in Python."""
        return (PYTHON if name in replay.job.options else flags).option(name, value)

    return perform(replay, out, Spelling(as_written, flags.job), chosen.file)


def _all_of(*sets: type[Options]) -> list[Described]:
    return [option for each in sets for option in each.described().values()]


def _command(work: Callable[[dict[str, Any]], int], options: list[Described], doc: str) -> Command:
    """A function with a parameter for each option. The options check the text that it is given."""
    signature = Signature([*_slots(options)])

    def command(*arguments: Any, **keywords: Any) -> int:
        values = signature.bind(*arguments, **keywords).arguments
        return work({name: value for name, value in values.items() if value is not None})

    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {name: slot.annotation for name, slot in signature.parameters.items()}
    command.__doc__ = doc
    return command


def _slots(options: list[Described]) -> Iterable[Slot]:
    own = [each.group for each in options if each.group not in _LAST_GROUPS and not each.argument]
    titles = [_ARGUMENTS, *own, *_LAST_GROUPS]
    groups = {
        title: Group(title, sort_key=place) for place, title in enumerate(dict.fromkeys(titles))
    }
    for option in sorted(options, key=lambda each: not each.argument):
        settings = Parameter(
            name=metavar(option) if option.argument else option.flags,
            help=_help(option),
            group=groups[_ARGUMENTS if option.argument else option.group],
            metavar=_placeholder(option),
            # Labels may start with a minus sign.
            allow_leading_hyphen=option.name in ("map", "where", "levels"),
        )
        yield Slot(
            option.name,
            Slot.POSITIONAL_ONLY if option.argument else Slot.KEYWORD_ONLY,
            default=Slot.empty if option.default is REQUIRED else None,
            annotation=Annotated[option.typed | None, settings],
        )


def _placeholder(option: Described) -> str:
    return "" if option.argument or option.typed is bool else option.placeholder


def _help(option: Described) -> str:
    if option.default in (None, (), REQUIRED) or option.typed is bool:
        return option.description
    return f"{option.description} Default: {' '.join(map(str, listed(option.default)))}."
