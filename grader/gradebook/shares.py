"""Stores who marks whom. `grader.marking.sharing` has the rules of how work is shared out."""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from grader.gradebook.database import Database
from grader.gradebook.statements import AMONG


class Share(NamedTuple):
    marker: str
    """The id of a member of staff."""
    by_hand: bool = False
    """An instructor chose this marker for this student."""


def shares(book: Database) -> dict[str, Share]:
    """By student."""
    rows = book.query("SELECT student, marker, by_hand FROM shares")
    return {student: Share(marker, bool(by_hand)) for student, marker, by_hand in rows}


def share_of(book: Database, marker: str) -> set[str]:
    """The ids of one marker's students."""
    return {s for (s,) in book.query("SELECT student FROM shares WHERE marker = ?", marker)}


def store_shares(book: Database, by_student: Mapping[str, Share]) -> None:
    """These take the place of all that there were."""
    with book.transaction() as db:
        before = shares(book)
        db.executemany("DELETE FROM shares WHERE student = ?", zip(before.keys() - by_student))
        db.executemany(
            "INSERT OR REPLACE INTO shares VALUES (?, ?, ?)",
            ((s, *share) for s, share in by_student.items() if before.get(s) != share),
        )


def working_together(book: Database) -> list[tuple[str, str]]:
    """Pairs of ids that link each team, and all whose latest attempt is the same."""
    return book.query(
        "WITH latest AS (SELECT student, attempt, max(place) FROM authors GROUP BY student) "
        "SELECT student, min(student) OVER (PARTITION BY attempt) FROM latest UNION "
        "SELECT id, min(id) OVER (PARTITION BY team) FROM people WHERE team IS NOT NULL"
    )


def with_hand_in(book: Database) -> set[str]:
    return {student for (student,) in book.query("SELECT DISTINCT student FROM authors")}


def file_names_of(book: Database, students: Collection[str]) -> set[str]:
    """The paths in these students' attempts and in staff's replacements, packed and unpacked."""
    theirs = f"FROM authors JOIN attempts ON id = attempt WHERE student IN {AMONG}"
    replaced = "json_extract(CAST(decision AS TEXT), '$.action.files')"
    ids = json.dumps(list(students))
    sent = book.query(
        f"SELECT DISTINCT name FROM files WHERE digest IN (SELECT digest {theirs} "
        f"UNION SELECT {replaced} FROM decisions WHERE student IN {AMONG})",
        ids,
        ids,
    )
    unpacked = book.query(f"SELECT files FROM results WHERE key IN (SELECT key {theirs})", ids)
    names = {name.decode(errors="replace") for (name,) in sent}
    return names.union(*(json.loads(listed) for (listed,) in unpacked))


def deciders(book: Database) -> set[tuple[str, str]]:
    """Each student, with the name of each person who has marked them.

    A release, or a bonus for the class, is no marking.
    """
    return set(
        book.query(
            "SELECT DISTINCT student, json_extract(CAST(decision AS TEXT), '$.by') "
            "FROM decisions WHERE undone_at IS NULL "
            "AND json_extract(CAST(decision AS TEXT), '$.action.type') != 'Release' "
            "AND json_extract(CAST(decision AS TEXT), '$.action.for_class') IS NULL"
        )
    )


def class_stamp(book: Database) -> tuple[object, ...]:
    """Changes when someone joins or leaves the class, hands in, or changes team."""
    [people] = book.query("SELECT count(*), total(rowid), total(team), max(team) FROM people")
    [authors] = book.query("SELECT count(*), total(attempt), total(place) FROM authors")
    [shared] = book.query("SELECT count(*) FROM shares")
    return (*people, *authors, *shared)
