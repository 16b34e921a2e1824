"""Notes teams, who uploaded an attempt, and what each decision was about.

In format 3 an extension covered whoever became a partner, so those partners get it in writing.
"""

import json
import sqlite3
from collections import defaultdict
from datetime import datetime
from typing import Any

from grader.gradebook.statements import run_script

TABLES = """
ALTER TABLE people ADD COLUMN team INTEGER;
ALTER TABLE people ADD COLUMN left_input INTEGER NOT NULL DEFAULT 0;
CREATE INDEX people_by_team ON people (team);
CREATE TABLE forgotten (id_mark BLOB PRIMARY KEY, name_mark BLOB NOT NULL);
ALTER TABLE attempts ADD COLUMN uploader TEXT REFERENCES people ON DELETE SET NULL;
CREATE INDEX attempts_by_digest ON attempts (digest);
CREATE INDEX attempts_by_uploader ON attempts (uploader);
ALTER TABLE authors ADD COLUMN place INTEGER NOT NULL DEFAULT 0;
UPDATE authors SET place = attempt
"""
UPLOAD_SECONDS = 3600
"""An upload was stored within this time of being handed in, and has nothing from an LMS."""


def migrate(db: sqlite3.Connection) -> None:
    run_script(db, TABLES)
    authors: dict[int, set[str]] = defaultdict(set)
    latest: dict[str, int] = {}
    for student, attempt in db.execute("SELECT student, attempt FROM authors ORDER BY attempt"):
        authors[attempt].add(student)
        latest[student] = attempt
    for student, attempt in latest.items():
        if all(latest[member] == attempt for member in authors[attempt]):
            db.execute("UPDATE people SET team = ? WHERE id = ?", (attempt, student))
    _note_uploaders(db, authors)
    _note_subjects(db, authors)
    _share_extensions(db, authors, latest)


def _note_uploaders(db: sqlite3.Connection, authors: dict[int, set[str]]) -> None:
    rows = db.execute("SELECT id, submission, received FROM attempts").fetchall()
    for attempt, stored, received in rows:
        submission = json.loads(stored)
        if "time" in submission and not submission.get("origin") and len(authors[attempt]) == 1:
            time = datetime.fromisoformat(submission["time"])
            waited = datetime.fromisoformat(received).timestamp() - time.timestamp()
            if time.tzinfo and abs(waited) < UPLOAD_SECONDS:
                sql = "UPDATE attempts SET uploader = ? WHERE id = ?"
                db.execute(sql, (*authors[attempt], attempt))


def _note_subjects(db: sqlite3.Connection, authors: dict[int, set[str]]) -> None:
    holders: dict[int, set[str]] = defaultdict(set)
    rows = db.execute("SELECT student, number, decision FROM decisions").fetchall()
    for student, number, _ in rows:
        holders[number].add(student)
    for student, number, stored in rows:
        decision = json.loads(stored)
        [(attempt,)] = db.execute(
            "SELECT max(id) FROM attempts JOIN authors ON attempt = id "
            "WHERE student = ? AND digest = ?",
            (student, decision.get("digest")),
        )
        if attempt:
            decision |= {"attempt": attempt, "for_team": authors[attempt] <= holders[number]}
            sql = "UPDATE decisions SET decision = ? WHERE student = ? AND number = ?"
            db.execute(sql, (json.dumps(decision).encode(), student, number))


def _share_extensions(
    db: sqlite3.Connection, authors: dict[int, set[str]], latest: dict[str, int]
) -> None:
    last: dict[str, Any] = {}
    sql = "SELECT student, decision FROM decisions WHERE undone_at IS NULL ORDER BY number"
    for student, stored in db.execute(sql):
        if (decision := json.loads(stored))["action"]["type"] == "Extend":
            last[student] = decision
    for student, attempt in latest.items():
        granted = [last[member] for member in sorted(authors[attempt]) if member in last]
        longest: Any = max(
            granted, key=lambda d: datetime.fromisoformat(d["action"]["due"]), default={}
        )
        if longest.get("digest") and longest["action"] != last.get(student, {}).get("action"):
            db.execute(
                "INSERT INTO decisions (number, student, decision) "
                "SELECT max(number) + 1, ?, ? FROM decisions",
                (student, json.dumps(longest | {"reason": "a partner's extension"}).encode()),
            )
