"""The people of Brightspace's grade export."""

from grader.intake.roster import Person, RosterFormat, person_in
from grader.intake.tables import Row, Table, squashed
from grader.messages import msg

HEADINGS = {"id": "orgdefinedid|brightspaceid", "end": "endoflineindicator|indicateurdefindeligne"}


def recognises(table: Table) -> bool:
    return bool(table.columns("end")) or "orgdefinedid" in map(squashed, table.header)


def student(table: Table, row: Row) -> Person | None:
    return person_in(table, row, table.columns("id", "login", "email"))


ROSTER = RosterFormat(
    recognises=recognises,
    person=student,
    rank=1,
    if_foreign=msg("brightspace.other-list"),
)
