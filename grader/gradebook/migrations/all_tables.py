"""Gives a gradebook the tables that format 3 made only when a command first needed them."""

import sqlite3

from grader.gradebook.statements import run_script

TABLES = """
CREATE TABLE IF NOT EXISTS receipts (
    id TEXT PRIMARY KEY,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE
);
CREATE INDEX IF NOT EXISTS receipts_by_student ON receipts (student);

CREATE TABLE IF NOT EXISTS outbox (
    destination TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    letter TEXT NOT NULL UNIQUE,
    content TEXT NOT NULL,
    created REAL NOT NULL,
    tries INTEGER NOT NULL,
    in_doubt INTEGER NOT NULL,
    owed INTEGER NOT NULL,
    due REAL,
    trouble TEXT NOT NULL,
    PRIMARY KEY (destination, student)
);
CREATE TABLE IF NOT EXISTS sync_taken (
    student TEXT REFERENCES people ON DELETE CASCADE,
    stamp TEXT,
    number INTEGER NOT NULL,
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    PRIMARY KEY (student, stamp)
);
CREATE TABLE IF NOT EXISTS sync_pushed (
    student TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    pushed BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS replaced (
    student TEXT REFERENCES people ON DELETE CASCADE,
    lms TEXT,
    person TEXT,
    cell TEXT,
    PRIMARY KEY (student, lms, person)
);

CREATE TABLE IF NOT EXISTS lti_platforms (
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    auth_url TEXT NOT NULL,
    token_url TEXT NOT NULL,
    keys_url TEXT NOT NULL,
    audience TEXT NOT NULL,
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    UNIQUE (issuer, client_id)
);
CREATE TABLE IF NOT EXISTS lti_codes (
    hash BLOB PRIMARY KEY,
    purpose TEXT NOT NULL,
    expires REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS lti_courses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform INTEGER NOT NULL REFERENCES lti_platforms ON DELETE CASCADE,
    deployment TEXT NOT NULL,
    context TEXT NOT NULL,
    title TEXT NOT NULL,
    UNIQUE (platform, deployment, context)
);
CREATE TABLE IF NOT EXISTS lti_activities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    link TEXT NOT NULL,
    title TEXT NOT NULL,
    family TEXT NOT NULL,
    line_item TEXT NOT NULL,
    scopes TEXT NOT NULL,
    UNIQUE (course, link)
);
CREATE TABLE IF NOT EXISTS lti_seats (
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    activity INTEGER NOT NULL REFERENCES lti_activities ON DELETE CASCADE,
    sub TEXT NOT NULL,
    stamp INTEGER NOT NULL DEFAULT 0,
    posted_after INTEGER,
    shares TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (student, activity)
);

CREATE TABLE fingerprints (
    fingerprint INTEGER NOT NULL,
    key TEXT NOT NULL REFERENCES results ON DELETE CASCADE,
    PRIMARY KEY (fingerprint, key)
) WITHOUT ROWID;
CREATE INDEX fingerprints_by_key ON fingerprints (key);
CREATE INDEX attempts_by_key ON attempts (key);
"""


def migrate(db: sqlite3.Connection) -> None:
    run_script(db, TABLES)
