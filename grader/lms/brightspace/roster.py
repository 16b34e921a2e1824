"""The people of Brightspace's grade export."""

from grader.intake.roster import Person, RosterFormat, person_in
from grader.intake.tables import Row, Table, squashed

HEADINGS = {"id": "orgdefinedid|brightspaceid", "end": "endoflineindicator|indicateurdefindeligne"}


def recognises(table: Table) -> bool:
    return bool(table.columns("end")) or "orgdefinedid" in map(squashed, table.header)


def student(table: Table, row: Row) -> Person | None:
    return person_in(table, row, table.columns("id", "login", "email"))


ROSTER = RosterFormat(
    recognises=recognises,
    person=student,
    rank=1,
    if_foreign="Export it with first and last names, and check that it is this class's.",
)
