"""Adds the tables of staff, their invitations and shares, and of regrade requests."""

import sqlite3

from grader.gradebook.statements import run_script

TABLES = """
CREATE TABLE staff (
    id TEXT PRIMARY KEY,
    member BLOB NOT NULL,
    password BLOB
);
CREATE TABLE invitations (
    hash BLOB PRIMARY KEY,
    member TEXT NOT NULL REFERENCES staff ON DELETE CASCADE,
    expires REAL NOT NULL
);
CREATE TABLE shares (
    student TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    marker TEXT NOT NULL,
    by_hand INTEGER NOT NULL
);
CREATE INDEX shares_by_marker ON shares (marker);
CREATE TABLE regrade_requests (
    number INTEGER NOT NULL,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    asker TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    is_open INTEGER NOT NULL,
    request BLOB NOT NULL,
    PRIMARY KEY (student, number)
);
CREATE INDEX regrade_requests_by_number ON regrade_requests (number);
CREATE INDEX regrade_requests_by_asker ON regrade_requests (asker);
CREATE INDEX regrade_requests_by_attempt ON regrade_requests (attempt);
"""


def migrate(db: sqlite3.Connection) -> None:
    run_script(db, TABLES)
