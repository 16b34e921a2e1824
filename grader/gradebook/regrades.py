"""Stores regrade requests: a row for each student who shares one.

`grader.marking.regrades` has the rules of who may ask, and who answers.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from grader.gradebook.database import Database
from grader.gradebook.people import touch
from grader.gradebook.statements import AMONG
from grader.results import Author
from grader.scoring import RegradeRequest

# Like a decision, a request is about files. A later attempt may have them, as after a renaming.
SELECT = """
SELECT asked.student, number, coalesce((
    SELECT id FROM authors JOIN attempts ON id = authors.attempt
    WHERE authors.student = asked.student AND digest = first.digest ORDER BY place DESC LIMIT 1
), first.id), asker, name, request
FROM regrade_requests AS asked
JOIN people ON people.id = asker JOIN attempts AS first ON first.id = asked.attempt
"""


def requests_of(book: Database, students: Sequence[str]) -> dict[str, list[RegradeRequest]]:
    """Each student's requests, oldest first."""
    found = defaultdict(list)
    for student, request in _read(book, f"student IN {AMONG}", json.dumps(students)):
        found[student].append(request)
    return found


def holders_of(book: Database, number: int) -> dict[str, RegradeRequest]:
    """One request, as each student who shares it has it."""
    return dict(_read(book, "number = ?", number))


def open_requests(book: Database) -> list[tuple[str, RegradeRequest]]:
    """Those that wait for an answer, oldest first, each with the id of its asker."""
    return _read(book, "is_open AND student = asker")


def questioning(book: Database, marker: str) -> set[str]:
    """The students who have questioned what the marker with this name had marked."""
    marked_by = "json_extract(CAST(request AS TEXT), '$.marked_by')"
    rows = book.query(f"SELECT student FROM regrade_requests WHERE {marked_by} = ?", marker)
    return {student for (student,) in rows}


def store_request(
    book: Database, asker: str, attempt: int, copies: Mapping[str, RegradeRequest]
) -> int:
    """Store a new request, as each of these students has it, and give its number."""
    with book.transaction() as db:
        [(number,)] = db.execute("SELECT coalesce(max(number), 0) + 1 FROM regrade_requests")
        db.executemany(
            "INSERT INTO regrade_requests VALUES (?, ?, ?, ?, 1, ?)",
            ((number, s, asker, attempt, _stored(request)) for s, request in copies.items()),
        )
        touch(db, copies)
        return int(number)


def store_answer(book: Database, student: str, answered: RegradeRequest) -> None:
    with book.transaction() as db:
        db.execute(
            "UPDATE regrade_requests SET is_open = 0, request = ? WHERE student = ? AND number = ?",
            (_stored(answered), student, answered.number),
        )
        touch(db, [student])


def _stored(request: RegradeRequest) -> bytes:
    """Without what has a column, so that a student's id can change or go."""
    return msgspec.json.encode(replace(request, number=0, attempt=0, asker=None))


def _read(book: Database, where: str, *values: object) -> list[tuple[str, RegradeRequest]]:
    found = []
    for student, number, attempt, asker, name, stored in book.query(
        f"{SELECT} WHERE {where} ORDER BY number", *values
    ):
        request = msgspec.json.decode(stored, type=RegradeRequest)
        asked_by = Author(asker, name)
        found.append((student, replace(request, number=number, attempt=attempt, asker=asked_by)))
    return found
