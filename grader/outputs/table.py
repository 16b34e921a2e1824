"""A grade as data: a row of grades.csv and grades.xlsx, and a file of results/."""

import csv
import io
from collections.abc import Iterable
from typing import Any

import msgspec

from grader.marking.spreadsheet.layout import part_heading
from grader.messages import Wording
from grader.results import Record, Rubric
from grader.scoring import Grade, part_maxima

Cell = str | float | None


class TableRow(Record, frozen=True):
    student: str
    attempt: int
    cells: tuple[Cell, ...]
    """Under `headings`."""
    marks: dict[str, float]
    """Staff's points, by part. The total's name is empty."""
    comment: str
    partners: tuple[str, ...]


def shown(points: float | None) -> float | None:
    """Two decimals, and none on a whole number."""
    if points is None:
        return None
    rounded = round(points, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def headings(rubric: Rubric) -> list[str]:
    parts = map(part_heading, part_maxima(rubric.settings))
    return ["student", "name", "score", "max_score", *parts, "needs_review"]


def reasons(grade: Grade, say: Wording) -> list[str]:
    """Why this grade cannot go to an LMS as it is."""
    found = [say(review.with_changes()) for review in grade.reviews]
    if grade.state == "missing":
        return [say("scoring.missing"), *found]
    if grade.state == "ungraded":
        cause = say("scoring.fault", fault=grade.fault) if grade.fault else say("scoring.queued")
        return [cause, *found]
    return found


def row_of(grade: Grade, say: Wording) -> TableRow:
    points = grade.score, grade.max_score, *(part.score for part in grade.parts.values())
    person = grade.student
    cells = person.id, person.name, *map(shown, points), " | ".join(reasons(grade, say))
    partners = tuple(partner.id for partner in grade.partners)
    return TableRow(person.id, grade.attempt, cells, grade.marks, grade.comment, partners)


def as_csv(rubric: Rubric, rows: Iterable[TableRow]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(inert, headings(rubric)))
    writer.writerows(map(inert, row.cells) for row in rows)
    return text.getvalue().encode()


def inert(cell: Cell) -> Cell:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    # A sign alone is no formula, and is how Moodle writes that there is no date.
    if isinstance(cell, str) and len(cell) > 1 and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell


def as_json(rubric: Rubric, grade: Grade, say: Wording) -> bytes:
    result, submission = grade.result, grade.submission
    outcomes = {outcome.check: outcome for outcome in result.outcomes} if result else {}
    checks: list[dict[str, Any]] = [
        {
            "id": check.id,
            "part": check.part,
            "title": say(check.title),
            "public": check.public,
            "status": (outcome := outcomes[check.id]).status,
            "score": round(grade.checks[check.id].score, 4),
            "max_score": round(grade.checks[check.id].max_score, 4),
            "by_staff": grade.checks[check.id].by_staff,
            "mended": grade.checks[check.id].is_as_mended,
            "message": say(outcome.message) if outcome.message else "",
        }
        for check in rubric.checks
        if check.id in grade.checks
    ]
    document = {
        "student": grade.student.id,
        "name": grade.student.name,
        "state": grade.state,
        "score": shown(grade.score),
        "auto_score": shown(grade.auto_score),
        "max_score": shown(grade.max_score),
        "parts": {
            name: {"score": shown(part.score), "max_score": shown(part.max_score)}
            | ({"charged": shown(part.charged)} if part.charged else {})
            for name, part in grade.parts.items()
        },
        "items": [
            {"part": item.part, "text": item.text, "points": shown(item.points)}
            for item in grade.items
        ],
        "lines": [
            {"kind": line.kind, "text": say(line.message), "points": shown(line.points)}
            for line in grade.lines
        ],
        "diagnoses": [diagnosis.mistake for diagnosis in result.diagnoses] if result else [],
        "slips": [
            {"file": slip.file, "line": slip.line}
            | ({"cell": slip.cell} if slip.cell else {})
            | {"kind": slip.kind, "cost": shown(cost)}
            for slip, cost in ((each.slip, each.cost) for each in grade.slips)
        ],
        "needs_review": reasons(grade, say),
        "doubts": [say(doubt.with_changes()) for doubt in grade.doubts],
        "to_mark": grade.to_mark,
        "comment": grade.comment,
        "placed_comments": [
            {"text": comment.text, **msgspec.structs.asdict(comment.place)}
            for comment in grade.placed_comments
        ],
        "earlier_comment": grade.earlier_comment.text if grade.earlier_comment else "",
        "partners": [partner.id for partner in grade.partners],
        "submitted": submission.time if submission else None,
        "late_days": grade.late_days,
        "graded_files": result.graded_files if result else [],
        "notes": [say(note) for note in result.findings.notes] if result else [],
        "versions": result.versions if result else {},
        "feedback": grade.page,
        "checks": checks,
    }
    return msgspec.json.format(msgspec.json.encode(document)) + b"\n"
