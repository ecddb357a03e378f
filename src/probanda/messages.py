"""Errors and notes that refer to options and jobs, which each interface spells in its own way.

A sentence marks an option as ⟦source_a⟧, one with a value as ⟦layout=wide⟧, and a job as
⟦slr case⟧.
"""

import re
from collections.abc import Callable
from typing import NamedTuple, Self

REFERENCE = re.compile(r"⟦(?P<job>[a-z]+ [a-z]+)⟧|⟦(?P<option>\w+)(?:=(?P<value>[^⟧]*))?⟧")


class Spelling(NamedTuple):
    """How an interface writes an option, with its value if it has one, and a job."""

    option: Callable[[str, str | None], str]
    job: Callable[[str], str]

    def of(self, marked: str) -> str:
        def spelt(found: re.Match[str]) -> str:
            if found["job"]:
                return self.job(found["job"])
            return self.option(found["option"], found["value"])

        return REFERENCE.sub(spelt, marked)


def label(option: str) -> str:
    """An option's name as a form or a report shows it."""
    return re.sub(r"\b([Ll]r|[ab])\b", lambda word: word[0].upper(), _words(option))


def _words(option: str) -> str:
    return option.replace("_", " ").capitalize()


def _as_keyword(option: str, value: str | None) -> str:
    return f"`{option}`" if value is None else f'`{option}="{value}"`'


def _in_words(option: str, value: str | None) -> str:
    return f"“{label(option)}”" if value is None else f"“{label(option)}: {value}”"


PYTHON = Spelling(_as_keyword, lambda job: f"`{job.replace(' ', '.')}`")
WORDS = Spelling(_in_words, lambda job: f"“{_words(job.split()[-1])}”")


class Message(str):
    """Text as Python spells it, which can still be spelt for another interface."""

    marked: str

    def __new__(cls, text: str) -> Self:
        marked = text.marked if isinstance(text, Message) else text
        message = super().__new__(cls, PYTHON.of(marked))
        message.marked = marked
        return message

    def spelt(self, spelling: Spelling) -> str:
        return spelling.of(self.marked)
