"""Files and data frames, read into checked columns. Every job reads through here."""

from probanda.tables.coded import Coded
from probanda.tables.lists import read_list
from probanda.tables.read import Data, Form, read
from probanda.tables.selection import groups, where
from probanda.tables.table import Table

__all__ = ["Coded", "Data", "Form", "Table", "groups", "read", "read_list", "where"]
