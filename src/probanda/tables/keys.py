"""Joining a key: a table with the truth, or with other facts about items, examiners or sources."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from probanda.errors import InputError, listing
from probanda.provenance import given_as
from probanda.tables.header import key
from probanda.tables.table import Table

# The names that a column of ids may have, the user's own first.
Role = Sequence[str]


def joined(table: Table, facts: Table, roles: Sequence[Role]) -> Table:
    """The table with the key's other columns, on the ids that the two share."""
    keys = (*table.keys, *given_as("key", facts.inputs))
    table = replace(table, keys=keys, notes=(*table.notes, *facts.notes))
    if links := [(a, b) for role in roles if (a := table.find(*role)) and (b := facts.find(*role))]:
        return _with_columns(table, facts, links, "")
    sides = table.find("item_a"), table.find("item_b")
    if sides[0] and sides[1] and (item := facts.find("item")):
        table = _with_columns(table, facts, [(sides[0], item)], "_a")
        return _with_columns(table, facts, [(sides[1], item)], "_b")
    shared = [(own, column) for column in facts.columns if (own := table.find(column))]
    if len(shared) != 1:
        raise InputError(
            f"The key {facts.name} must share one column of ids with {table.name}, such as item or "
            f"examiner. Its columns are: {listing(facts.columns, 12)}."
        )
    return _with_columns(table, facts, shared, "")


def _with_columns(table: Table, facts: Table, links: list[tuple[str, str]], suffix: str) -> Table:
    own, theirs = zip(*links, strict=True)
    wanted, offered = table.id_text(own), facts.id_text(theirs)
    others = [column for column in facts.columns if column not in theirs]
    if not others:
        raise InputError(f"The key {facts.name} has no column besides its ids.")
    rows = facts.frame.select(others).with_columns(offered.alias(" id"))
    first = rows.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    facts.refuse(
        (first & ~offered.is_first_distinct()).to_numpy(),
        theirs[0],
        "has a second row that differs. Keep one",
    )
    table.refuse(
        (~wanted.is_in(offered.implode())).to_numpy(),
        own[0],
        f"is not in the key {facts.name}. Add it there",
    )
    found = wanted.to_frame(" id").join(rows.filter(first), " id", "left", maintain_order="left")
    frame = table.frame
    for column in others:
        if not (twin := table.find(column + suffix)):
            frame = frame.with_columns(found[column].alias(column + suffix))
            continue
        pairs = pl.DataFrame({"a": table.text(twin), "b": replace(facts, frame=found).text(column)})
        clashes = [(a, b) for a, b in pairs.unique().rows() if key(a or "") != key(b or "")]
        if clashes:
            raise InputError(
                f"{table.name} and its key {facts.name} both have the column {twin!r}, and differ "
                f"in it. Remove it from one of them."
            )
    return replace(table, frame=frame)
