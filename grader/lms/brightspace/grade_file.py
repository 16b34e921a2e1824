"""Brightspace's grade export, and its zip of feedback files."""

import re
from collections.abc import Sequence

from grader.delivery.export.grade_file import (
    FilledRow,
    GradeColumn,
    GradeFile,
    as_csv,
    maximum_in,
    with_points,
)
from grader.errors import UserError
from grader.intake.roster import Person, Roster
from grader.intake.tables import Table, squashed
from grader.results import Submission

ITEM = re.compile(r"(?P<title>.*?)\s*Points Grade\s*(<.*>)?", re.IGNORECASE)
MAXIMUM = re.compile(r"MaxPoints:\s*([0-9]+([\s.,][0-9]+)*)", re.IGNORECASE)


def columns(table: Table) -> list[GradeColumn]:
    found = []
    for at, heading in enumerate(table.header):
        if item := ITEM.fullmatch(heading):
            maximum = MAXIMUM.search(heading)
            found.append(
                GradeColumn(at, item["title"], maximum_in(maximum[1]) if maximum else None)
            )
    return found


def fill(table: Table, column: GradeColumn, filled: Sequence[FilledRow]) -> tuple[str, bytes]:
    keys = [at for at, h in enumerate(table.header) if squashed(h) in ("orgdefinedid", "username")]
    if not (keys and table.columns("end")):
        raise UserError(
            f"{table.source} needs `OrgDefinedId` or `Username`, and `End-of-Line Indicator`. "
            "Give the file as Brightspace wrote it."
        )
    kept = [*keys, *table.columns("last", "first"), column.at, *table.columns("end")]
    return "csv", as_csv(table, kept, (with_points(column, entry) for entry in filled)).encode()


def page_name(roster: Roster, person: Person, handed: Submission) -> tuple[str, bool] | None:
    """The folder of the download. For a team, we cannot tell whose it is or who will see it."""
    prefix = handed.origin.prefix
    return (f"{prefix}/feedback.html", True) if prefix else None


def steps(roster: Roster, grades: str, feedback: str) -> list[str]:
    lines = [f"In Grades, choose “Import” and give {grades}. Students see these grades at once."]
    if feedback:
        lines.append(
            f"In the assignment's submissions, choose “Add Feedback Files” and give {feedback}. "
            "Look at one student's feedback before you publish."
        )
    return lines


GRADE_FILE = GradeFile(
    how_to_get="in Grades, choose “Export”, with the points grade, first and last names, "
    "and this item",
    columns=columns,
    fill=fill,
    steps=steps,
    page_name=page_name,
)
