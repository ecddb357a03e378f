"""Files and data frames, read into checked columns. Every command reads through here."""

from probanda.tables.lists import read_list
from probanda.tables.read import Data, Form, read
from probanda.tables.selection import Conditions, groups, where
from probanda.tables.table import Coded, Names, Table, names_in

__all__ = [
    "Coded",
    "Conditions",
    "Data",
    "Form",
    "Names",
    "Table",
    "groups",
    "names_in",
    "read",
    "read_list",
    "where",
]
