"""What follows when a later run knows better who wrote a hand-in."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec

from grader.scoring import Decision

COPY_DECISIONS = (
    "INSERT OR IGNORE INTO decisions SELECT number, ?, decision, undone_by, undone_at "
    "FROM decisions WHERE student = ?"
)


def hand_over(db: sqlite3.Connection, old: str, heirs: Sequence[str]) -> None:
    """Drop an id that stood for these people. They inherit its attempts and its decisions."""
    rows = [(heir, old) for heir in heirs]
    db.executemany(
        "INSERT OR IGNORE INTO authors SELECT ?, attempt, position FROM authors WHERE student = ?",
        rows,
    )
    db.executemany(COPY_DECISIONS, rows)
    db.execute("DELETE FROM people WHERE id = ?", (old,))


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
