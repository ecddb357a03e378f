"""A draft as the fields of its form, all made from its job's options."""

from dataclasses import dataclass, field

from probanda import slr
from probanda.app import preview, roles
from probanda.app.draft import SPELLING, Described, Draft, help_of, title_of
from probanda.app.preview import Preview
from probanda.errors import InputError
from probanda.options.base import REQUIRED
from probanda.options.kinds import listed
from probanda.paths import InMemory
from probanda.tables import Table
from probanda.tables.workbook import sheets_in

_ONE_COLUMN = "examiner", "item", "truth", "decision", "order", "study", "source"
_COLUMNS = "score", "source_a", "source_b", "features", "log", "by", "covariate", "count"
_LINES = "where", "map", "detection_limit", "prosecution", "defence", "relevant_population"
_OF_MEASUREMENTS = {"known", "questioned", "cases", "source", "item", "features", "log"}
_OF_MEASUREMENTS |= {"detection_limit", "top", "interval_sds", "sd_floor"}
_GUESSED = " This one was guessed from what it holds: check it."
_OF_COMPARISONS = {"scores", "score", "source_a", "source_b", "truth"}


@dataclass(frozen=True)
class File:
    name: str
    sheet: str | None
    sheets: list[str]
    about: str = ""
    preview: Preview | None = None
    error: str = ""


@dataclass(frozen=True, kw_only=True)
class Field:
    """``kind`` is files, check, select, lines or text. ``blank`` is what stands for no entry."""

    name: str
    label: str
    help: str
    kind: str
    value: str
    blank: str
    required: bool
    choices: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    takes_cells: bool = False


@dataclass(frozen=True)
class Form:
    """``rest`` has the folded fields, by their groups."""

    inputs: list[Field]
    columns: list[Field]
    facts: list[Field]
    rest: dict[str, list[Field]]
    unknown_labels: list[tuple[str, str, tuple[str, ...]]]


def form_of(draft: Draft) -> Form:
    task, main = draft.task, preview.main_tables(draft)
    columns = [*dict.fromkeys(column for table in main for column in table.columns)]
    fields = {name: _field(draft, name, each, columns) for name, each in draft.options.items()}
    # A field that holds something stays in sight, whether or not it applies.
    aside = {name for name in _aside(draft) & {*fields} if not draft.value(name)}

    def taken(names: tuple[str, ...]) -> list[Field]:
        return [fields.pop(name) for name in names if name not in aside]

    reading = ("layout",) if "data" in task.inputs else ()
    named = task.columns + reading if main or draft.files.get("model") else ()
    shown = taken(task.inputs), taken(named or reading * bool(draft.files)), taken(task.facts)
    rest: dict[str, list[Field]] = {}
    for name, each in fields.items():
        rest.setdefault(draft.options[name].group, []).append(each)
    return Form(*shown, rest, [*roles.unknown_labels(draft)])


def _aside(draft: Draft) -> set[str]:
    """The options for the other kind of data: measurements, or comparisons."""
    if isinstance(method := preview.method_of(draft), slr.System):
        return _OF_COMPARISONS if method.takes == "measurements" else _OF_MEASUREMENTS
    if draft.kind == "case":
        return _OF_COMPARISONS
    if draft.kind != "method":
        return set()
    if "source" in draft.guessed:
        return set()
    if draft.texts.get("source") or roles.found(draft, "source"):
        return _OF_COMPARISONS
    return {"source"} if roles.found(draft, "source_a") or roles.found(draft, "truth") else set()


def _field(draft: Draft, name: str, option: Described, columns: list[str]) -> Field:
    value, required = draft.texts.get(name, ""), option.default is REQUIRED
    usual = [] if required or option.default is None else listed(option.default)
    blank, kind, choices = ", ".join(map(str, usual)), "text", [*option.choices]
    if option.reads:
        kind = "files"
    elif option.typed is bool:
        kind = "check"
    elif name in _LINES:
        kind = "lines"
    elif choices and option.typed is str:
        kind, blank = "select", f"{blank} (usual)" if blank else "Not stated"
    elif name in _ONE_COLUMN + _COLUMNS and option.placeholder != "N" and columns:
        found = roles.found(draft, name)
        choices, blank = columns, f"{found} (found by its name)" if found else ""
        if name in _ONE_COLUMN:
            kind, blank = "select", blank or "Not chosen"
    return Field(
        name=name,
        label=title_of(name),
        help=help_of(name, option) + _GUESSED * (bool(value) and draft.guessed.get(name) == value),
        kind=kind,
        value=value,
        blank="One row for each record (usual)" if name == "layout" else blank,
        required=required,
        choices=[*dict.fromkeys([*choices, *[value] * bool(value and kind == "select")])],
        files=[_file(draft, name, each) for each in draft.files.get(name, ())],
        takes_cells=name not in ("model", "laboratory", "procedure", "inputs"),
    )


def _file(draft: Draft, name: str, file: InMemory) -> File:
    read = preview.method_of(draft) if name == "model" else preview.table_of(draft, name, file)
    head = file.file_name, file.sheet, sheets_in(file) if file.sheet else []
    if isinstance(read, InputError):
        return File(*head, error=read.message.spelt(SPELLING))
    if isinstance(read, Table):
        problem = draft.problem
        shown = preview.preview(
            read, problem.row if problem and problem.file == file.name else None
        )
        return File(*head, about=shown.size, preview=shown)
    if isinstance(read, slr.System):
        record = read.validation
        state = "not validated" if not record else "validated" if record.passed else "FAILED"
        return File(*head, about=f"{state}; takes {read.takes}")
    return File(*head)
