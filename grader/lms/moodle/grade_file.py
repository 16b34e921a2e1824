"""Moodle's offline grading worksheet, and its zip of feedback files."""

import re
from collections.abc import Sequence

from grader.delivery.export.grade_file import (
    FilledRow,
    GradeColumn,
    GradeFile,
    as_csv,
    number_in,
    with_points,
)
from grader.errors import UserError
from grader.intake.dates import parse_date
from grader.intake.roster import Person, Roster
from grader.intake.tables import Row, Table, squashed
from grader.lms.moodle.roster import PARTICIPANT
from grader.results import Submission

FRENCH = {
    "Upload grading worksheet": "Déposer un formulaire d’évaluation",
    "Upload feedback files in a zip": "Déposer des fichiers de feedback dans un ZIP",
}


def columns(table: Table) -> list[GradeColumn]:
    if not (table.columns("grade") and table.columns("graded")):
        raise UserError(
            f"{table.source} lacks the column `Grade` or `Last modified (grade)`, which Moodle "
            "requires. Give the worksheet as Moodle wrote it, in English or French."
        )
    at = table.columns("grade")[0]
    rows = [row for row in table.rows if PARTICIPANT.fullmatch(table.cell(row, "id"))]
    written = {cell for row in rows if (cell := table.cell(row, "maximum"))}
    maxima = set(map(number_in, written))
    # Moodle writes them all with the grade item's decimals. A spreadsheet may have dropped zeros.
    numbers = filter(number_in, (*written, *(row.cells[at] for row in rows)))
    decimals = max((len(re.sub(r"^.*[.,]|^[^.,]*$", "", cell)) for cell in numbers), default=2)
    maximum = maxima.pop() if len(maxima) == 1 else None
    return [GradeColumn(at, table.header[at], maximum, decimals=decimals)]


def closed(table: Table, column: GradeColumn, row: Row) -> str | None:
    if squashed(table.cell(row, "editable")) in ("no", "non"):
        return "locked in Moodle"
    # The row is the new attempt's. A grade on it could make Moodle open yet another.
    if squashed(table.cell(row, "status")).startswith(("reopened", "rouvert")):
        return "reopened in Moodle, where a grade would go to the new, empty attempt"
    return None


def fill(table: Table, column: GradeColumn, filled: Sequence[FilledRow]) -> tuple[str, bytes]:
    graded = table.columns("graded")[0]

    def cells_of(entry: FilledRow) -> list[str]:
        # Moodle's reader takes a backslash before a quote for an escape, and rejects the file.
        cells = [cell.replace("\\", "&#92;") for cell in with_points(column, entry)]
        # It reads this date in English only, and skips a graded student whose date it cannot read.
        if _in_french(table) and (date := parse_date(cells[graded])):
            cells[graded] = f"{date:%Y-%m-%d %H:%M}"
        return cells

    # An empty comment would erase Moodle's, and the exported one has lost its formatting.
    kept = [at for at in range(len(table.header)) if at not in table.columns("comments")]
    return "csv", as_csv(table, kept, map(cells_of, filled)).encode("utf-8-sig")


def page_name(roster: Roster, person: Person, handed: Submission) -> tuple[str, bool] | None:
    group = handed.origin.group
    number = handed.origin.number if group else person.id
    # For groups, Moodle 4.1 wants the group's number, and would misread a participant's as one.
    unknown = roster.table.columns("group") and not handed.origin.prefix
    if unknown or not (number and number.isdigit()):
        return None
    name = " ".join(re.findall(r"[^\W_]+", group or person.name))[:80] or "Participant"
    return f"{name}_{number}_assignsubmission_file_feedback.html", bool(group)


def _in_french(table: Table) -> bool:
    return squashed(table.header[table.columns("grade")[0]]) == "note"


def steps(roster: Roster, grades: str, feedback: str) -> list[str]:
    french = _in_french(roster.table)

    def menu(item: str) -> str:
        return f"“{FRENCH[item] if french else item}”"

    lines = [
        f"Open the assignment's Submissions with Moodle in {'French' if french else 'English'}, "
        "as the worksheet is, and with no group selected.",
        f"Under “Actions”, choose {menu('Upload grading worksheet')} and give {grades} "
        "(UTF-8, comma). Check that the preview lists each grade.",
    ]
    if roster.table.columns("group"):
        lines.insert(
            0,
            "If the assignment grants further attempts automatically, set that to “Manually” for "
            "now: each member's grade would use up one of the group's.",
        )
    if feedback:
        lines.append(
            f"Only then choose {menu('Upload feedback files in a zip')} and give "
            f"{feedback}. In the other order, Moodle skips the grades."
        )
    if roster.table.columns("workflow"):
        lines.append("Set the marking workflow to “Released”, or students see no grade.")
    if not roster.table.columns("name"):
        lines.append("Reveal the students' identities, or no grade reaches the gradebook.")
    return lines


GRADE_FILE = GradeFile(
    how_to_get="in the assignment's Submissions, choose “Actions”, then “Download grading "
    "worksheet” (it needs the feedback type “Offline grading worksheet”)",
    columns=columns,
    fill=fill,
    steps=steps,
    is_for_one_assignment=True,
    closed=closed,
    if_outdated="skip these changes",
    page_name=page_name,
)
