"""The kinds of option. Each takes Python values, and text as it is typed, and checks them."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from probanda.errors import InputError, check_count, check_range, choose
from probanda.options.base import Option
from probanda.paths import InMemory, is_table

Same = TypeVar("Same")
Check = Callable[[str, Any], Any]

# Not `type` statements: signatures show the first argument of each, with `Same` filled in.
Value = Option[Same, Same]
Text = Option[str | None, str | None]
Names = Option[str | Iterable[str] | None, tuple[str, ...]]
Assignments = Option[str | Iterable[str] | Mapping[str, Any] | None, tuple[str, ...]]
Several = Option[Same | Iterable[Same], tuple[Same, ...]]
Pair = Option[Same | Iterable[Same], tuple[Same, Same]]
# A path, "-" for standard input, bytes, an open file, a data frame, a dict of columns, or a list.
Tables = Option[Any, tuple[Any, ...]]
Anything = Option[Any, Any]


def text(doc: str, default: Any = None) -> Anything:
    return Option(doc, default, _text)


def choice(doc: str, choices: Collection[str], default: str | None = None) -> Anything:
    def clean(name: str, value: Any) -> str:
        return choose(name.replace("_", " "), value, choices)

    return Option(doc, default, clean, choices=tuple(choices))


def flag(doc: str) -> Anything:
    def clean(name: str, value: Any) -> bool:
        if value not in (True, False):
            raise InputError(f"⟦{name}⟧ must be true or false, not {value!r}.")
        return bool(value)

    return Option(doc, False, clean, bool)


def value(doc: str, default: Any, check: Check, **more: Any) -> Anything:
    return Option(doc, default, check, placeholder="N", **more)


def several(doc: str, default: tuple[Any, ...], check: Check, **more: Any) -> Anything:
    def clean(name: str, given: Any) -> tuple[Any, ...]:
        return tuple(check(name, each) for each in listed(given))

    return Option(doc, default, clean, list[str], placeholder="N", **more)


def pair(doc: str, default: tuple[Any, Any], check: Check) -> Anything:
    """One number stands for both."""

    def clean(name: str, given: Any) -> tuple[Any, ...]:
        both = [check(name, each) for each in listed(given)]
        if len(both) not in (1, 2):
            raise InputError(f"⟦{name}⟧ takes two numbers, not {len(both)}.")
        return both[0], both[-1]

    return Option(doc, default, clean, tuple[str, str], placeholder="N")


def names(doc: str, default: tuple[str, ...] = (), choices: Collection[str] = ()) -> Anything:
    """It may be repeated, or hold a list with commas."""

    def clean(name: str, given: Any) -> tuple[str, ...]:
        found = names_in([_text(name, each) for each in listed(given)])
        return tuple(choose(name, each, choices) for each in found) if choices else found

    return Option(doc, default, clean, list[str], tuple(choices))


def assignments(doc: str) -> Anything:
    """Entries such as LABEL=MEANING, or a dict of them."""

    def clean(name: str, given: Any) -> tuple[str, ...]:
        if isinstance(given, Mapping):
            return tuple(f"{key}={each}" for key, some in given.items() for each in listed(some))
        return tuple(_text(name, each) for each in listed(given))

    return Option(doc, (), clean, list[str])


def tables(doc: str, default: Any = (), argument: bool = False) -> Anything:
    def clean(_name: str, given: Any) -> tuple[Any, ...]:
        return tuple(given) if isinstance(given, list | tuple) else (given,)

    return Option(doc, default, clean, list[str], placeholder="FILE", reads=True, argument=argument)


def scores(doc: str) -> Anything:
    """Tables, held as a tuple, or else numbers, held as they are."""

    def clean(_name: str, given: Any) -> Any:
        if not is_table(given):
            return list(given) if isinstance(given, tuple) else given
        return tuple(given) if isinstance(given, list | tuple) else (given,)

    return Option(doc, None, clean, placeholder="FILE", reads=True)


def path(doc: str, default: Any = None, **more: Any) -> Anything:
    def clean(name: str, given: Any) -> Path | InMemory:
        if isinstance(given, InMemory) and more.get("reads"):
            return given
        if not isinstance(given, str | os.PathLike):
            raise InputError(f"⟦{name}⟧ must be one path, not {given!r}.")
        return Path(given)

    return Option(doc, default, clean, placeholder="PATH", **more)


def matrix(doc: str, default: float) -> Anything:
    """A number, a vector or a matrix; as text, ``1,0.3;0.3,1``."""

    def clean(name: str, given: Any) -> Any:
        if isinstance(given, str):
            typed = [row.split(",") for row in given.split(";")]
            given = typed if len(typed) > 1 else typed[0]
        elif hasattr(given, "__array__"):
            given = given.__array__().tolist()
        rows = [tuple(finite(name, cell) for cell in listed(row)) for row in listed(given)]
        if len({len(row) for row in rows}) != 1:
            raise InputError(
                f"⟦{name}⟧ must be numbers with commas between them, and semicolons between "
                "equally long rows."
            )
        cells = tuple(row[0] if len(row) == 1 else row for row in rows)
        return cells[0] if len(cells) == 1 else cells

    return Option(doc, default, clean)


def own_code(doc: str, default: Any = None, **more: Any) -> Anything:
    """A name, or in Python an object of the user's own."""
    return Option(doc, default, lambda _name, given: given, **more)


def between(low: float, high: float) -> Check:
    def check(name: str, given: Any) -> float:
        check_range(f"⟦{name}⟧", _number(name, given), low, high)
        return float(given)

    return check


def whole(low: int, high: int) -> Check:
    def check(name: str, given: Any) -> int:
        check_count(f"⟦{name}⟧", number := _number(name, given), low, high)
        return int(number)

    return check


def above(least: float) -> Check:
    def check(name: str, given: Any) -> float:
        if not finite(name, given) > least:
            raise InputError(f"⟦{name}⟧ must be above {least:g}, not {given}.")
        return float(given)

    return check


def finite(name: str, given: Any) -> float:
    if not abs(_number(name, given)) < 1e300:
        raise InputError(f"⟦{name}⟧ must be a finite number, not {given}.")
    return float(given)


def listed(given: Any) -> list[Any]:
    """One value, or several, as a list."""
    single = isinstance(given, str) or not isinstance(given, Iterable) or _is_scalar(given)
    return [given] if single else list(given)


def names_in(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(name.strip() for part in parts for name in part.split(",") if name.strip())


def _is_scalar(given: Any) -> bool:
    return getattr(given, "ndim", None) == 0


def _text(name: str, given: Any) -> str:
    if len(listed(given)) != 1 or listed(given)[0] is not given:
        raise InputError(f"⟦{name}⟧ must be one piece of text, not {given!r}.")
    return str(given)


def _number(name: str, given: Any) -> float:
    try:
        number = float(str(given) if isinstance(given, bool) else given)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"⟦{name}⟧ must be a number, not {given!r}.") from None
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
