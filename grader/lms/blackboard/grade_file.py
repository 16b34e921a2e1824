"""Blackboard's Grade Center file for working offline. It takes no feedback files."""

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
from grader.intake.roster import Roster
from grader.intake.tables import Table
from grader.lms.blackboard.roster import COLUMN_ID
from grader.messages import msg, tell

HEADING = re.compile(
    r"(?P<title>.*?)\s*\[[^\[\]0-9]*(?P<maximum>[0-9]+([\s.,][0-9]+)*)"
    r"(?P<shown>[^\[\]]*)\]\s*\|[0-9]+"
)
NOT_POINTS = re.compile("percent|pourcent|lett|text|compl", re.IGNORECASE)
TOTALS = re.compile("(weighted )?total( pondéré)?", re.IGNORECASE)


def columns(table: Table) -> list[GradeColumn]:
    found = []
    for at, heading in enumerate(table.header):
        if parts := HEADING.fullmatch(heading):
            maximum = None if NOT_POINTS.search(parts["shown"]) else maximum_in(parts["maximum"])
            found.append(GradeColumn(at, parts["title"], maximum))
        elif COLUMN_ID.search(heading):
            found.append(GradeColumn(at, heading.rpartition("|")[0].strip(), None))
    return [column for column in found if not TOTALS.fullmatch(column.title)]


def fill(table: Table, column: GradeColumn, filled: Sequence[FilledRow]) -> tuple[str, bytes]:
    """In the form of the download, since Blackboard tells the two apart by their extension."""
    tabs = table.separator == "\t"
    kept = [*table.columns("last", "first", "login", "id"), column.at]
    rows = (with_points(column, entry) for entry in filled)
    text = as_csv(table, kept, rows, separator="\t" if tabs else ",", quote_all=True)
    return "xls" if tabs else "csv", text.encode("utf-16" if table.utf16 else "utf-8-sig")


def steps(roster: Roster, grades: str, feedback: str) -> list[str]:
    return [
        tell("blackboard.step-grades", grades=grades),
        tell("blackboard.step-check"),
    ]


GRADE_FILE = GradeFile(
    how_to_get=msg("blackboard.how-to-get"),
    columns=columns,
    fill=fill,
    steps=steps,
    awaiting=("needsgrading", "needsmarking", "inprogress", "necessiteunenotation", "encours"),
)
