"""The one error that bad input raises, and the checks that every part shares."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from probanda.messages import Message


class InputError(ValueError):
    """The input cannot be analysed. The message names the cause and the mend."""

    def __init__(self, message: str) -> None:
        self.message = Message(message)
        super().__init__(self.message)


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items for a message, and count those past the first ``most``."""
    words = [str(item) for item in items]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def choose(what: str, name: str, options: Collection[str]) -> str:
    """Return the option that ``name`` spells, in any letter case."""
    spelt = str(name).strip().lower().replace("_", "-")
    for option in options:
        if option.replace("_", "-") == spelt:
            return option
    raise unknown(what, name, options)


def unknown(what: str, name: str, options: Collection[str]) -> InputError:
    sentences = [f"Unknown {what} {name!r}."]
    if nearest := get_close_matches(str(name).strip().lower(), options, 1):
        sentences.append(f"Did you mean {nearest[0]!r}?")
    return InputError(" ".join([*sentences, f"Choose from: {', '.join(options)}."]))


def check_range(what: str, value: float, low: float, high: float) -> None:
    """Refuse a value outside [low, high], and NaN."""
    if not low <= value <= high:
        raise InputError(f"{what} must be from {low:,} to {high:,}, not {value}.")


def check_count(what: str, value: float, low: int, high: int) -> None:
    check_range(what, value, low, high)
    if value % 1:
        raise InputError(f"{what} must be a whole number, not {value}.")
