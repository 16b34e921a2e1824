"""Canvas's gradebook CSV, and its re-upload of submissions."""

from collections.abc import Sequence

from grader.delivery.export.grade_file import (
    FilledRow,
    GradeColumn,
    GradeFile,
    as_csv,
    number_in,
    with_points,
)
from grader.delivery.export.placing import Placed
from grader.intake.enrolment import under_other_names
from grader.intake.matching import same_name
from grader.intake.roster import Person, Roster
from grader.intake.tables import Row, Table, squashed
from grader.lms.canvas.roster import COLUMN_ID
from grader.messages import msg, tell
from grader.results import Submission

# Canvas finds these by their position.
WHO = (
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
    "section",
)
GRADE_APART = msg("canvas.grade-apart")


def _points_possible(table: Table) -> list[Row]:
    return [row for row in table.rows[:3] if "pointspossible" in map(squashed, row.cells)]


def columns(table: Table) -> list[GradeColumn]:
    maxima = _points_possible(table)
    return [
        GradeColumn(
            at, heading, number_in(maxima[0].cells[at]) if maxima else None, heading[: id.start()]
        )
        for at, heading in enumerate(table.header)
        if (id := COLUMN_ID.search(heading))
    ]


def closed(table: Table, column: GradeColumn, row: Row) -> str | None:
    reasons = {"EX": tell("canvas.excused"), "N/A": tell("canvas.not-assigned")}
    return reasons.get(row.cells[column.at].upper())


def fill(table: Table, column: GradeColumn, filled: Sequence[FilledRow]) -> tuple[str, bytes]:
    headings = [squashed(heading) for heading in table.header]
    kept = [*(headings.index(heading) for heading in WHO if heading in headings), column.at]
    maxima = list(_points_possible(table)[0].cells)
    maxima[kept[0]] = "    Points Possible"
    rows = [maxima, *(with_points(column, entry) for entry in filled)]
    return "csv", as_csv(table, kept, rows).encode()


def page_name(roster: Roster, person: Person, handed: Submission) -> tuple[str, bool] | None:
    """Canvas takes a file only in answer to an attachment of that student's."""
    attachment = handed.origin.attachment
    if not attachment or handed.origin.number != person.id:
        return None
    name = "".join(filter(str.isalpha, person.name.lower()))[:80] or "student"
    shared = not same_name(handed.origin.name, person.name)
    return f"{name}_{person.id}_{attachment}_feedback.html", shared


def remarks(going: Sequence[Placed]) -> list[str]:
    alone = (row for row in going if not row.sending.grade.partners)
    return under_other_names((row.submission.origin.name, row.person) for row in alone)


def steps(roster: Roster, grades: str, feedback: str) -> list[str]:
    lines = [tell("canvas.step-grades", grades=grades)]
    if feedback:
        lines.append(tell("canvas.step-feedback", feedback=feedback))
    return [*lines, tell("canvas.step-post")]


GRADE_FILE = GradeFile(
    how_to_get=msg("canvas.how-to-get"),
    columns=columns,
    fill=fill,
    steps=steps,
    closed=closed,
    page_name=page_name,
    remarks=remarks,
    grade_apart=GRADE_APART,
)
