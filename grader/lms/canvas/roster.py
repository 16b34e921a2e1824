"""The people of Canvas's gradebook export."""

import re

from msgspec.structs import replace

from grader.intake.roster import Person, RosterFormat, person_in
from grader.intake.tables import Row, Table, squashed

COLUMN_ID = re.compile(r" \([0-9]+\)\Z")
"""What ends the heading of an assignment's column."""
HEADINGS = {"id": "canvasuserid|sisuserid", "login": "sisloginid"}
HASHED_LOGIN = re.compile("[0-9a-f]{40}")


def recognises(table: Table) -> bool:
    headings = {squashed(heading) for heading in table.header}
    named = "student" in headings or "lastname" in headings
    # A plain list may have these three headings too, but none of the others.
    own = any(h.startswith("sis") for h in headings) or any(map(COLUMN_ID.search, table.header))
    return named and own and {"id", "section"} <= headings


def student(table: Table, row: Row) -> Person | None:
    """The person on a row, under Canvas's own number. `Points Possible` has none."""
    ids = table.columns("id", "login", "email")
    ids.sort(key=lambda at: squashed(table.header[at]) != "id")
    person = person_in(table, row, ids) if row.cells[ids[0]] else None
    return person and replace(person, is_test=_is_test_student(table, row, person))


def _is_test_student(table: Table, row: Row, person: Person) -> bool:
    """Whether this is the account of Student View, for which the export has no mark.

    It has no SIS id, and Canvas makes its login with SHA-1. That tells it under any name, unless
    the school's own logins look the same.
    """

    def is_hashed(each: Row) -> bool:
        return HASHED_LOGIN.fullmatch(table.cell(each, "login")) is not None

    if any(row.cells[at] for at in table.columns("id") if squashed(table.header[at]) != "id"):
        return False
    if squashed(person.name) in ("studenttest", "teststudent"):
        return True
    return is_hashed(row) and not any(is_hashed(other) for other in table.rows if other != row)


ROSTER = RosterFormat(recognises=recognises, person=student, rank=3, has_download_numbers=True)
