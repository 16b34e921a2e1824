"""Says who the authors of an attempt are, and corrects that when a later run knows better.

Decisions never move with an attempt: they stay with the people for whom they were made.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from grader.gradebook.attempts import Attempt, Attempts
from grader.gradebook.people import touch
from grader.gradebook.statements import AMONG
from grader.results import Author, Submission

COPY_AUTHORS = (
    "INSERT OR IGNORE INTO authors SELECT ?, attempt, position, place FROM authors "
    "WHERE student = ?"
)
COPY_DELIVERIES = (
    "INSERT INTO deliveries SELECT NULL, ?, destination, sent, delivery "
    "FROM deliveries WHERE student = ?"
)
COPY_DECISIONS = (
    "INSERT OR IGNORE INTO decisions SELECT number, ?, decision, undone_by, undone_at "
    "FROM decisions WHERE student = ?"
)
NEXT_PLACE = "(SELECT coalesce(max(place), 0) + 1 FROM authors WHERE student = :student)"


class Teams(Attempts):
    def set_team(self, team: Sequence[str]) -> None:
        """Note that these people work together. What one of them uploaded becomes the team's."""
        with self.transaction(durable=False) as db:
            before = self.teams(team)
            if before.get(team[0]) == sorted(team):
                return
            [(number,)] = db.execute("SELECT coalesce(max(team), 0) + 1 FROM people")
            db.execute(
                f"UPDATE people SET team = ? WHERE id IN {AMONG}", (number, json.dumps(team))
            )
            touch(db, set(team).union(*before.values()))
            for upload in self._uploads(team):
                set_authors(db, upload, team)

    def join_attempt(self, number: int, student: str) -> None:
        """Make a student an author of another's attempt, which becomes their latest."""
        with self.transaction() as db:
            [attempt] = self._load([number])
            team = [*attempt.students, student]
            self.set_team(team)
            add_authors(db, number, team)
            make_latest(db, number, team)

    def leave_attempt(self, number: int, student: str) -> None:
        """Take back `join_attempt`."""
        with self.transaction() as db:
            [attempt] = self._load([number])
            if rest := [other for other in attempt.students if other != student]:
                set_authors(db, attempt, rest)
                self.set_team(rest)
                self.set_team([student])

    def _uploads(self, team: Sequence[str]) -> list[Attempt]:
        """What these people sent to the server, oldest first."""
        sql = f"SELECT id FROM attempts WHERE uploader IN {AMONG} ORDER BY id"
        return self._load([number for (number,) in self.query(sql, json.dumps(team))])

    def _correct_team(self, db: sqlite3.Connection, attempt: Attempt, team: Sequence[str]) -> None:
        """Give an attempt to the right team. Who is left out has no claim to the earlier ones."""
        old = attempt.students
        for student in set(old) - set(team):
            for earlier in self.attempts_of(student):
                if earlier.id < attempt.id and not earlier.uploader and earlier.students == old:
                    set_authors(db, earlier, [member for member in old if member in team])
        set_authors(db, attempt, team)
        for latest in (attempt, *(a for a in self._uploads(team) if a.id > attempt.id)):
            make_latest(db, latest.id, team)

    def _replace_group(self, db: sqlite3.Connection, submission: Submission) -> None:
        """Give its members the place of an LMS's group, which stood for them with no roster."""
        origin, members = submission.origin, [author.id for author in submission.authors]
        group = origin.number
        if group is None or (group in members and not origin.group):
            return
        # Groups and people are numbered apart, so a student may have this id too.
        for attempt in self.attempts_of(group):
            held = attempt.submission.origin
            same_folder = (held.number, held.prefix) == (group, origin.prefix)
            if same_folder and attempt.students == [group]:
                _hand_to_members(db, Author(group, held.name), attempt, members)
                touch(db, (group, *members))


def add_authors(db: sqlite3.Connection, attempt: int, team: Sequence[str]) -> None:
    """Make these people authors of an attempt. For those new to it, it becomes the latest."""
    db.executemany(
        f"INSERT INTO authors VALUES (:student, :attempt, :position, {NEXT_PLACE}) "
        "ON CONFLICT DO UPDATE SET position = excluded.position",
        ({"student": s, "attempt": attempt, "position": n} for n, s in enumerate(team)),
    )
    touch(db, team)


def set_authors(db: sqlite3.Connection, attempt: Attempt, team: Sequence[str]) -> None:
    gone = set(attempt.students) - set(team)
    sql = "DELETE FROM authors WHERE attempt = ? AND student = ?"
    db.executemany(sql, ((attempt.id, student) for student in gone))
    add_authors(db, attempt.id, team)
    touch(db, gone)


def make_latest(db: sqlite3.Connection, attempt: int, students: Iterable[str]) -> None:
    db.executemany(
        f"UPDATE authors SET place = {NEXT_PLACE} WHERE student = :student AND attempt = :attempt",
        ({"student": student, "attempt": attempt} for student in students),
    )


def hand_over(db: sqlite3.Connection, old: str, heir: str) -> None:
    """Drop an id that stood for this person, who inherits all that is known of it."""
    [(after,)] = db.execute(f"SELECT {NEXT_PLACE}", {"student": old})
    db.execute("UPDATE authors SET place = place + ? WHERE student = ?", (after, heir))
    db.execute(COPY_AUTHORS, (heir, old))
    db.execute(COPY_DECISIONS, (heir, old))
    # Where something has gone under the new id, that is the later word.
    elsewhere = "AND destination NOT IN (SELECT destination FROM deliveries WHERE student = ?1)"
    db.execute(
        f"UPDATE OR IGNORE ledger SET student = ?1 WHERE student = ?2 {elsewhere}", (heir, old)
    )
    db.execute(f"{COPY_DELIVERIES} {elsewhere} ORDER BY id", (heir, old))
    for table in ("shares", "regrade_requests"):
        db.execute(f"UPDATE OR IGNORE {table} SET student = ? WHERE student = ?", (heir, old))
    db.execute("UPDATE regrade_requests SET asker = ? WHERE asker = ?", (heir, old))
    db.execute("DELETE FROM people WHERE id = ?", (old,))


def _hand_to_members(
    db: sqlite3.Connection, group: Author, attempt: Attempt, members: Sequence[str]
) -> None:
    """The members take this attempt, with what was decided about it and sent for it.

    The id keeps anything else, which may be that of a student with the same number.
    """
    set_authors(db, attempt, members)
    for table, copy, column, value in (
        ("decisions", COPY_DECISIONS, _field("decision", "digest"), attempt.digest),
        ("deliveries", COPY_DELIVERIES, _field("delivery", "attempt"), attempt.id),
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
