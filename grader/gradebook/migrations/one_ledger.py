"""Merges what export, sync, LTI and the webhook each kept of their sends into one ledger."""

import json
import re
import sqlite3
import zlib
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from grader.gradebook.statements import run_script

Entries = dict[tuple[str, str], dict[str, Any]]

CREATE = """
CREATE TABLE ledger (
    destination TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    entry BLOB NOT NULL,
    owed INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    due REAL DEFAULT 0,
    trouble TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (destination, student)
);
CREATE INDEX receipts_by_attempt ON receipts (attempt)
"""
FINISH = """
UPDATE ledger SET owed = o.owed, failures = o.tries, due = o.due, trouble = o.trouble
    FROM outbox o WHERE o.destination = ledger.destination AND o.student = ledger.student;
DROP TABLE outbox;
DROP TABLE replaced;
DROP TABLE sync_pushed;
ALTER TABLE lti_seats DROP COLUMN stamp;
ALTER TABLE lti_seats DROP COLUMN posted_after;
ALTER TABLE lti_seats DROP COLUMN shares
"""


def migrate(db: sqlite3.Connection) -> None:
    entries: Entries = defaultdict(lambda: {"traces": []})
    for take in (_from_export, _from_sync, _from_outbox, _from_lti):
        take(db, entries)
    run_script(db, CREATE)
    db.executemany(
        "INSERT INTO ledger (destination, student, entry) VALUES (?, ?, ?)",
        ((*key, json.dumps(entry).encode()) for key, entry in entries.items()),
    )
    run_script(db, FINISH)


def _from_export(db: sqlite3.Connection, entries: Entries) -> None:
    """The cells that an export replaces, which the LMS holds until the file is imported."""
    for student, lms, row, cell in db.execute("SELECT * FROM replaced"):
        if re.fullmatch(r"-?[0-9]+([.,][0-9]+)?", cell):
            trace = {"points": float(cell.replace(",", ".")), "row": row}
        else:
            trace = {"points": None, "word": cell, "row": row}
        entries[lms, student]["traces"].append(trace)


def _from_sync(db: sqlite3.Connection, entries: Entries) -> None:
    """That table did not name its LMS, which each attempt that it was pushed for does."""
    sql = (
        "SELECT json_extract(CAST(submission AS TEXT), '$.origin.lms') FROM attempts "
        "WHERE id IN (SELECT attempt FROM sync_taken) LIMIT 1"
    )
    for (lms,) in db.execute(sql).fetchall():
        for student, stored in db.execute("SELECT student, pushed FROM sync_pushed"):
            pushed, entry = json.loads(stored), entries[lms, student]
            entry |= {"arrived": pushed["key"] or None, "count": pushed["count"]}
            if pushed["held"]:
                points, signature = pushed["held"]
                entry["traces"].append({"points": points, "signature": signature})
            if pushed["shared"] is not None:
                entry["traces"].append({"points": pushed["shared"]})
            if intent := pushed["intent"]:
                reference = intent["reference"]
                entry["traces"].append({"points": intent["points"], "reference": reference})
                entry |= {"unanswered": reference, "left": intent["at"]}


def _from_outbox(db: sqlite3.Connection, entries: Entries) -> None:
    sql = "SELECT destination, student, letter, content, created, in_doubt FROM outbox"
    for destination, student, letter, key, created, in_doubt in db.execute(sql):
        reference = letter.removeprefix("msg_")
        entries[destination, student] |= {
            "send": {"key": key, "reference": reference, "since": _time(created)},
            "unanswered": reference if in_doubt else None,
        }


def _from_lti(db: sqlite3.Connection, entries: Entries) -> None:
    sql = (
        "SELECT student, stamp, posted_after, shares, c.title, a.title, a.id, line_item "
        "FROM lti_seats JOIN lti_activities a ON a.id = activity "
        "JOIN lti_courses c ON c.id = course WHERE stamp"
    )
    count = "SELECT count(*) FROM deliveries WHERE student = ? AND destination = ? AND sent"
    for student, stamp, posted_after, shares, course, title, number, address in db.execute(sql):
        column = zlib.crc32(urlsplit(address).path.encode())
        destination = " ".join(f"{course} / {title} [{number}-{column:08x}]".split())
        entry = entries[destination, student]
        [(delivered,)] = db.execute(count, (student, destination))
        # The outbox also doubted a score that the LMS had refused; the seat knew better.
        in_doubt = posted_after == delivered
        entry["unanswered"] = (entry.get("unanswered") or "unknown") if in_doubt else None
        entry["traces"] += ({"points": share, "out_of": 1} for share in json.loads(shares))
        entry["left"] = _time(stamp)


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
