"""What follows when a later run knows better who wrote a hand-in."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec

from grader.results import Author
from grader.scoring import Decision

COPY_AUTHORS = (
    "INSERT OR IGNORE INTO authors SELECT ?, attempt, position FROM authors WHERE student = ?"
)
COPY_DELIVERIES = (
    "INSERT INTO deliveries SELECT NULL, ?, destination, sent, delivery "
    "FROM deliveries WHERE student = ?"
)
COPY_DECISIONS = (
    "INSERT OR IGNORE INTO decisions SELECT number, ?, decision, undone_by, undone_at "
    "FROM decisions WHERE student = ?"
)


def hand_over(db: sqlite3.Connection, old: str, heir: str) -> None:
    """Drop an id that stood for this person, who inherits its attempts and its decisions."""
    db.execute(COPY_AUTHORS, (heir, old))
    db.execute(COPY_DECISIONS, (heir, old))
    db.execute("DELETE FROM people WHERE id = ?", (old,))


def replace_group(
    db: sqlite3.Connection, group: Author, attempt: int, digest: str, members: Sequence[str]
) -> None:
    """The members take this attempt, with what was decided about it and sent for it.

    The id keeps anything else, which may be that of a student with the same number.
    """
    for table, copy, column, value in (
        ("authors", COPY_AUTHORS, "attempt", attempt),
        ("decisions", COPY_DECISIONS, _field("decision", "digest"), digest),
        ("deliveries", COPY_DELIVERIES, _field("delivery", "attempt"), attempt),
    ):
        rows = ((member, group.id, value) for member in members if member != group.id)
        db.executemany(f"{copy} AND {column} = ?", rows)
        if group.id not in members:
            db.execute(f"DELETE FROM {table} WHERE student = ? AND {column} = ?", (group.id, value))
    db.execute(
        "DELETE FROM people WHERE id = ? AND name = ? AND id NOT IN (SELECT student FROM authors)",
        (group.id, group.name),
    )


def _field(column: str, name: str) -> str:
    return f"json_extract(CAST({column} AS TEXT), '$.{name}')"


def correct_team(
    db: sqlite3.Connection, attempt: int, digest: str, old: Sequence[str], new: Iterable[str]
) -> None:
    """The same files under another team: who is left out has no claim to them.

    Who joins gets what staff decided about them for the whole team, unless marked already.
    """
    shared = set.intersection(*(_decided(db, student, digest) for student in old))
    for student in set(new) - set(old):
        if not _decided(db, student, digest):
            rows = ((student, old[0], number) for number in shared)
            db.executemany(f"{COPY_DECISIONS} AND number = ?", rows)
    gone = ((attempt, student) for student in set(old) - set(new))
    db.executemany("DELETE FROM authors WHERE attempt = ? AND student = ?", gone)


def _decided(db: sqlite3.Connection, student: str, digest: str) -> set[int]:
    """The numbers of the decisions that stand about these files."""
    sql = "SELECT number, decision FROM decisions WHERE student = ? AND undone_at IS NULL"
    return {
        number
        for number, stored in db.execute(sql, (student,))
        if msgspec.json.decode(stored, type=Decision).digest == digest
    }
