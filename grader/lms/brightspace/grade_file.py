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
from grader.messages import msg, tell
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
        raise UserError(msg("brightspace.columns-missing", source=table.source))
    kept = [*keys, *table.columns("last", "first"), column.at, *table.columns("end")]
    return "csv", as_csv(table, kept, (with_points(column, entry) for entry in filled)).encode()


def page_name(roster: Roster, person: Person, handed: Submission) -> tuple[str, bool] | None:
    """The folder of the download. For a team, we cannot tell whose it is or who will see it."""
    prefix = handed.origin.prefix
    return (f"{prefix}/feedback.html", True) if prefix else None


def steps(roster: Roster, grades: str, feedback: str) -> list[str]:
    lines = [tell("brightspace.step-grades", grades=grades)]
    if feedback:
        lines.append(tell("brightspace.step-feedback", feedback=feedback))
    return lines


GRADE_FILE = GradeFile(
    how_to_get=msg("brightspace.how-to-get"),
    columns=columns,
    fill=fill,
    steps=steps,
    page_name=page_name,
)
