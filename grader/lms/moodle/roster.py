"""The people of Moodle's offline grading worksheet, with the state of their submissions."""

import re
from datetime import datetime

from msgspec.structs import replace

from grader.errors import UserError
from grader.intake.dates import parse_date
from grader.intake.roster import Person, RosterFormat, person_in
from grader.intake.tables import Row, Table
from grader.lms.moodle.download import of_two_assignments
from grader.messages import msg
from grader.support.text import fold

PARTICIPANT = re.compile(r"participant\s*([0-9]+)", re.IGNORECASE)
HEADINGS = {
    "status": "status|statut",
    "submitted": "lastmodifiedsubmission|dernieremodificationtravailremis",
    "due": "duedate|datelimite|datederemise",
    "grade": "grade|note",
    "maximum": "maximumgrade|notemaximale",
    "scale": "scale|bareme",
    "editable": "gradecanbechanged|lanotepeutetremodifiee",
    "graded": "lastmodifiedgrade|dernieremodificationnote",
    "comments": "feedbackcomments|feedbackparcommentaires",
    "workflow": "markingworkflowstate|statutdufluxdevaluation",
}


def recognises(table: Table) -> bool:
    return any(PARTICIPANT.fullmatch(table.cell(row, "id")) for row in table.rows)


def participant(table: Table, row: Row) -> Person | None:
    """The person on a row, under their participant number."""
    person = person_in(table, row, table.columns("id", "login", "email"))
    keys = (person.id, *person.keys) if person else ()
    number = next((found[1] for key in keys if (found := PARTICIPANT.fullmatch(key))), None)
    if not (person and number):
        return None
    state, *marks = re.split(" [-–—] ", fold(table.cell(row, "status")))
    extensions = (parse_date(mark) for mark in marks if re.match("extension|prolongation", mark))
    draft = state.startswith(("draft", "brouillon"))
    submitted = draft or state.startswith(("submitted", "remis"))
    nothing = state.startswith(("no submission", "pas de", "aucun"))
    return replace(
        person,
        id=number,
        keys=keys,
        submitted=True if submitted else False if nothing else None,
        draft=draft,
        late=submitted and any(re.search(r"\blate$|^en retard", mark) for mark in marks),
        time=_date(table, row, "submitted"),
        due=next(extensions, None) or _date(table, row, "due"),
    )


def _date(table: Table, row: Row, meaning: str) -> datetime | None:
    text = table.cell(row, meaning)
    date = parse_date(text)
    if date is None and any(map(str.isdigit, text)):
        raise UserError(msg("moodle.unknown-date", source=table.source, line=row.line, text=text))
    return date


ROSTER = RosterFormat(
    recognises=recognises,
    person=participant,
    has_download_numbers=True,
    groups_are_teams=True,
    of_two_assignments=of_two_assignments,
    if_foreign=msg("moodle.other-worksheet"),
)
