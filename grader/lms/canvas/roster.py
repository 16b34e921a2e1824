"""The people of Canvas's gradebook export."""

import re

from grader.intake.roster import Person, RosterFormat, person_in
from grader.intake.tables import Row, Table, squashed

COLUMN_ID = re.compile(r" \([0-9]+\)\Z")
"""What ends the heading of an assignment's column."""
HEADINGS = {"id": "canvasuserid|sisuserid", "login": "sisloginid"}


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
    return person_in(table, row, ids) if row.cells[ids[0]] else None


ROSTER = RosterFormat(recognises=recognises, person=student, rank=3, has_download_numbers=True)
