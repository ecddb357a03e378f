"""A table that lists which known goes with which questioned."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from probanda import tables
from probanda.arrays import Ints, Texts
from probanda.errors import InputError
from probanda.options.slr import Statement
from probanda.provenance import InputFile, given_as
from probanda.slr.io.exhibits import Exhibits
from probanda.tables.coded import as_typed

_CASE = (
    "case",
    *(f"case {e}" for e in ("id", "number", "no", "nr", "#", "ref", "reference", "name")),
)


@dataclass(frozen=True)
class CaseList:
    """For each row: its case, and its sources' places. ``ids`` has the table's other columns, and
    ``words`` those of each case that fill in its statement."""

    case: Texts
    known: Ints
    questioned: Ints
    ids: dict[str, Texts]
    words: dict[str, dict[str, str]]
    inputs: tuple[InputFile, ...]


def read_cases(data: tables.Data, known: Exhibits, questioned: Exhibits) -> CaseList:
    """Without a column of cases, each row is a case."""
    table = tables.read(data, ["case", "known", "questioned"])
    sides = table.column("known"), table.column("questioned")
    a, b = _places(table, sides[0], known), _places(table, sides[1], questioned)
    if column := table.optional_role(None, _CASE, "cases"):
        (coded,) = table.ids([column])
        case = coded.names.gather(coded.codes)
    else:
        case = known.names.gather(a) + " v " + questioned.names.gather(b)
    again = ~pl.DataFrame({"case": case, "a": a, "b": b}).to_struct().is_first_distinct()
    table.refuse(again.to_numpy(), sides[1], "is listed twice with this known. Remove one row")
    others = [each for each in table.columns if each not in (*sides, column)]
    return CaseList(
        case=case.to_numpy(),
        known=a,
        questioned=b,
        ids={"case": case.to_numpy()} | {each: table.text(each).to_numpy() for each in others},
        words=_words(table, case),
        inputs=given_as("cases", table.inputs),
    )


def _places(table: tables.Table, column: str, exhibits: Exhibits) -> Ints:
    places = {name: place for place, name in enumerate(as_typed(exhibits.names))}
    found = np.array([places.get(name, -1) for name in as_typed(table.id_text([column]))])
    table.refuse(found < 0, column, f"is no source in {exhibits.table.name}. Mend the id")
    return found


def _words(table: tables.Table, case: pl.Series) -> dict[str, dict[str, str]]:
    words: dict[str, dict[str, str]] = {name: {"case": name} for name in case}
    for option in Statement.described():
        if option == "case" or not (column := table.find(option)):
            continue
        given: dict[str, list[str]] = {name: [] for name in words}
        for row, (name, text) in enumerate(zip(case, table.text(column), strict=True)):
            if not text or text in given[name]:
                continue
            if given[name] and not option.endswith("exhibit"):
                raise InputError(f"{table.at(row, column)} differs from this case's earlier row.")
            given[name].append(text)
            words[name][option] = ", ".join(given[name])
    return words
