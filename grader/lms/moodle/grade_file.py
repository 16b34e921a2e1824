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
from grader.messages import msg, tell
from grader.results import Submission

FRENCH = {
    "Upload grading worksheet": "Déposer un formulaire d’évaluation",
    "Upload feedback files in a zip": "Déposer des fichiers de feedback dans un ZIP",
}


def columns(table: Table) -> list[GradeColumn]:
    if not (table.columns("grade") and table.columns("graded")):
        raise UserError(msg("moodle.columns-missing", source=table.source))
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
        return tell("moodle.locked")
    # The row is the new attempt's. A grade on it could make Moodle open yet another.
    if squashed(table.cell(row, "status")).startswith(("reopened", "rouvert")):
        return tell("moodle.reopened")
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
        return tell("lms.menu", item=FRENCH[item] if french else item)

    lines = [
        tell(
            "moodle.step-open", language=tell("moodle.french") if french else tell("moodle.english")
        ),
        tell("moodle.step-grades", menu=menu("Upload grading worksheet"), grades=grades),
    ]
    if roster.table.columns("group"):
        lines.insert(
            0,
            tell("moodle.step-attempts"),
        )
    if feedback:
        lines.append(
            tell(
                "moodle.step-feedback",
                menu=menu("Upload feedback files in a zip"),
                feedback=feedback,
            )
        )
    if roster.table.columns("workflow"):
        lines.append(tell("moodle.step-release"))
    if not roster.table.columns("name"):
        lines.append(tell("moodle.step-reveal"))
    return lines


GRADE_FILE = GradeFile(
    how_to_get=msg("moodle.how-to-get"),
    columns=columns,
    fill=fill,
    steps=steps,
    is_for_one_assignment=True,
    closed=closed,
    if_outdated=msg("moodle.may-skip"),
    page_name=page_name,
)
