"""The people of Blackboard's Grade Center file."""

import re

from grader.intake.roster import Person, RosterFormat, person_in
from grader.intake.tables import Row, Table

COLUMN_ID = re.compile(r"\|[0-9]+\Z")
"""What ends the heading of a column of grades."""


def recognises(table: Table) -> bool:
    return bool(table.columns("login")) and any(map(COLUMN_ID.search, table.header))


def student(table: Table, row: Row) -> Person | None:
    """The person on a row, under their username, as in a download."""
    return person_in(table, row, table.columns("login", "id", "email"))


ROSTER = RosterFormat(recognises=recognises, person=student, rank=2)
