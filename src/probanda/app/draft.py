"""What a person has entered for one task. It lives in memory, and so goes when the page stops."""

import re
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any

from probanda import examples
from probanda.app.tasks import HELP, LABELS, TASKS, Task
from probanda.errors import InputError
from probanda.jobs import JOBS
from probanda.messages import REFERENCE, WORDS, Spelling, label
from probanda.options import kinds
from probanda.options.base import REQUIRED, Option
from probanda.paths import InMemory

Described = Option[Any, Any]

# Each file has its own choice of sheet, and all cores are used.
_NOT_OFFERED = "sheet", "jobs"
_OF_A_PROCEDURE = {
    "procedure": kinds.tables("The .toml file that was saved with a result.", REQUIRED),
    "inputs": kinds.tables("The tables, and any saved method, that it names."),
}
_ONE_FILE = "model", "procedure"
_ELSEWHERE = re.compile(r"[^.]*(Python|command line)[^.]*\.|; - is standard input|`")


def title_of(option: str) -> str:
    return LABELS.get(option) or label(option)


def help_of(name: str, option: Described) -> str:
    return HELP.get(name) or _ELSEWHERE.sub("", option.doc)


SPELLING = Spelling(
    lambda name, value: f"“{title_of(name)}{'' if value is None else f': {value}'}”",
    lambda job: next((f"“{t.title}”" for t in TASKS.values() if t.job == job), WORDS.job(job)),
)


@dataclass(frozen=True)
class Problem:
    """An error, with the option that it stands beside and any cell that it names."""

    text: str
    option: str | None = None
    file: str | None = None
    row: int | None = None
    column: str | None = None


@dataclass
class Draft:
    """``texts`` are the fields as typed, and ``meanings`` the entries chosen for unknown labels."""

    kind: str
    texts: dict[str, str] = field(default_factory=dict)
    files: dict[str, list[InMemory]] = field(default_factory=dict)
    meanings: list[str] = field(default_factory=list)
    # The texts that were filled in from what a column holds.
    guessed: dict[str, str] = field(default_factory=dict)
    problem: Problem | None = None

    @property
    def task(self) -> Task:
        return TASKS[self.kind]

    @property
    def options(self) -> dict[str, Described]:
        every = JOBS[self.task.job].options if self.task.job else _OF_A_PROCEDURE
        return {name: each for name, each in every.items() if name not in _NOT_OFFERED}

    def add(self, name: str, files: list[InMemory], mended: str | None = None) -> None:
        """A file with an earlier one's name is numbered, unless that one is the ``mended`` one."""
        for file in files:
            held = [] if name in _ONE_FILE else self.files.get(name, [])
            held = [each for each in held if not file.file_name == each.file_name == mended]
            path, taken = PurePosixPath(file.file_name), {each.file_name for each in held}
            numbered = (f"{path.stem} ({n}){path.suffix}" for n in count(2))
            own = next(each for each in chain([file.file_name], numbered) if each not in taken)
            self.files[name] = [*held, replace(file, file_name=own)]

    def copied(self) -> Draft:
        return replace(self, texts={**self.texts}, files={**self.files}, guessed={**self.guessed})

    def fill_with_the_example(self) -> None:
        for name, value in self.task.example.items():
            if not self.options[name].reads:
                self.texts[name] = str(value)
            elif name == "model":
                self.add(name, [InMemory("simulated-method.json", examples.glass_model())])
            else:
                content = examples.TABLES[str(value)]().write_csv().encode()
                self.add(name, [InMemory(f"simulated-{value}.csv", content)])

    def value(self, name: str) -> Any:
        """An option's value as its job takes it; None, or empty, if nothing was entered."""
        option, text = self.options[name], self.texts.get(name, "").strip()
        if option.reads:
            files = self.files.get(name, [])
            if files and name in (*_ONE_FILE, "laboratory"):
                main = next((each for each in files if each.name.endswith(".toml")), files[0])
                return replace(main, beside=tuple(files))
            return files or None
        if option.typed is bool:
            return bool(text)
        if option.typed is str:
            return text or None
        # A comma between two digits is left to be refused, as it may be a decimal mark.
        parts = re.split(r",?\s+|;", text) if option.placeholder == "N" else text.splitlines()
        return [*filter(str.strip, parts), *(self.meanings if name == "map" else ())] or None

    def values(self) -> dict[str, Any] | None:
        """Those entered, or None after setting the ``problem`` with one of them."""
        found = {}
        for name, option in self.options.items():
            try:
                if (value := self.value(name)) is not None:
                    found[name] = value
                    option.clean(name, value)
                elif option.default is REQUIRED:
                    raise InputError(f"⟦{name}⟧ must be given.")
            except InputError as error:
                self.problem = Problem(error.message.spelt(SPELLING), name)
                return None
        return found

    def placed(self, marked: str) -> Problem:
        """A cell goes before an option that would mend it, and that before a whole file."""
        text = SPELLING.of(marked)
        named = [(f.name, o) for o, files in self.files.items() for f in files if f.name in text]
        file, holder = min(
            named, key=lambda e: (text.index(e[0]), -len(e[0])), default=(None, None)
        )
        cell = file and re.search(re.escape(file) + r", rows? (\d+)(?:, column '(.*?)'[: ])?", text)
        if cell:
            if "where" in self.options and holder in ("data", "population"):
                text += SPELLING.of(" To leave out such rows, use ⟦where⟧.")
            return Problem(text, holder, file, int(cell[1]), cell[2])
        options = (each["option"] for each in REFERENCE.finditer(marked))
        return Problem(text, next((e for e in options if e in self.options), holder), file)
