"""An option, a frozen set of options, and functions that take such a set as keywords."""

import inspect
import re
import textwrap
from annotationlib import Format
from collections.abc import Callable
from dataclasses import MISSING, dataclass
from functools import wraps
from typing import Any, ClassVar, Concatenate, Self, dataclass_transform, get_args

from probanda.errors import InputError

REQUIRED = MISSING


@dataclass
class Option[Given, Held]:
    """A field that takes a ``Given``, or typed text, and holds it checked as a ``Held``.

    ``typed`` is the shape of that text, and ``placeholder`` what it holds; an option that is not
    ``typed`` exists only in Python. ``reads`` marks an input, and ``argument`` the one that a
    command takes without a flag.
    """

    doc: str
    default: Any
    clean: Callable[[str, Any], Held]
    typed: Any = str
    choices: tuple[str, ...] = ()
    placeholder: str = "TEXT"
    flags: tuple[str, ...] = ()
    reads: bool = False
    argument: bool = False
    recorded: bool = True
    name: str = ""
    group: str = ""

    def __set_name__(self, owner: type[Options], name: str) -> None:
        self.name, self.group = name, vars(owner).get("GROUP", Options.GROUP)
        self.flags = self.flags or (f"--{name.replace('_', '-')}",)

    def __get__(self, options: Options | None, owner: type) -> Held:
        if options is not None:
            return vars(options)[self.name]
        if self.default is REQUIRED:
            raise AttributeError(self.name)  # This tells `dataclass` that there is no default.
        return self.default

    def __set__(self, options: Options, value: Given) -> None:
        # A blank field says nothing, and nor does False for an option that takes names.
        unset = value is None or (isinstance(value, str) and not value)
        unset = unset or (value is False and self.default == ())
        held = self.default if unset else self.clean(self.name, value)
        if self.default is REQUIRED and (held is REQUIRED or held == ()):
            raise InputError(f"⟦{self.name}⟧ must be given.")
        vars(options)[self.name] = held

    @property
    def description(self) -> str:
        return f"{self.doc} One of: {', '.join(self.choices)}." if self.choices else self.doc


# Were it told that they are frozen, mypy would give inherited options the wrong type.
@dataclass_transform(kw_only_default=True)
class Options:
    """Each subclass is a frozen dataclass. ``GROUP`` heads its own options in help and forms."""

    GROUP: ClassVar[str] = "Options"
    JOB: ClassVar[str] = ""

    def __init_subclass__(cls, kw_only: bool = True) -> None:
        dataclass(frozen=True, eq=False, kw_only=kw_only)(cls)

    @classmethod
    def described(cls) -> dict[str, Option[Any, Any]]:
        """The class's own options first, and then those of its bases."""
        found: dict[str, Option[Any, Any]] = {}
        for each in (value for base in cls.__mro__ for value in vars(base).values()):
            if isinstance(each, Option):
                found.setdefault(each.name, each)
        return found

    @classmethod
    def among(cls, values: dict[str, Any]) -> Self:
        """From those of the values that are this class's options."""
        return cls(**{name: values[name] for name in cls.described() if name in values})

    @property
    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.described()}

    @property
    def stated(self) -> list[str]:
        """The options that are not at their defaults."""
        return [
            name
            for name, option in self.described().items()
            if type(value := getattr(self, name)) is not type(option.default)
            or value != option.default
        ]


def takes[**Keywords, Chosen: Options, Out](
    kind: Callable[Keywords, Chosen],
) -> Callable[[Callable[[Chosen], Out]], Callable[Keywords, Out]]:
    """Give a function of one options object the parameters of that object, and their docs."""

    def decorate(function: Callable[[Chosen], Out]) -> Callable[Keywords, Out]:
        @wraps(function)
        def public(*args: Keywords.args, **keywords: Keywords.kwargs) -> Out:
            return function(kind(*args, **keywords))

        _document(public, kind)
        return public

    return decorate


def method_takes[**Keywords, Chosen: Options, Owner, Out](
    kind: Callable[Keywords, Chosen],
) -> Callable[[Callable[[Owner, Chosen], Out]], Callable[Concatenate[Owner, Keywords], Out]]:
    """``takes``, for a method."""

    def decorate(
        method: Callable[[Owner, Chosen], Out],
    ) -> Callable[Concatenate[Owner, Keywords], Out]:
        @wraps(method)
        def public(owner: Owner, /, *args: Keywords.args, **keywords: Keywords.kwargs) -> Out:
            return method(owner, kind(*args, **keywords))

        _document(public, kind)
        return public

    return decorate


def parameters_section(kind: Any) -> str:
    """The options, as the Parameters of a docstring."""
    lines = ["Parameters", "----------"]
    for name in inspect.signature(kind).parameters:
        description = kind.described()[name].description
        lines += [name, textwrap.indent(textwrap.fill(description, 92), " " * 4)]
    return "\n".join(lines)


def _document(function: Any, kind: Any) -> None:
    own = inspect.signature(function, annotation_format=Format.FORWARDREF)
    offered = [
        each.replace(annotation=get_args(each.annotation)[0])
        for each in inspect.signature(kind).parameters.values()
    ]
    function.__signature__ = own.replace(parameters=[*own.parameters.values()][:-1] + offered)
    summary, *sections = re.split(r"\n\n(?=\w+\n---)", inspect.getdoc(function) or "")
    function.__doc__ = "\n\n".join([summary, parameters_section(kind), *sections])
